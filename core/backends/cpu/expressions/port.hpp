#pragma once

#include <algorithm>
#include <cstdlib>

#include "backend/expression_ops.hpp"
#include "backends/cpu/expressions/kernels.hpp"
#include "backends/cpu/expressions/tiling.hpp"

namespace ballast::cpu {

// An operand, seen as the flat sequence of its elements within a window. Each port merges axes by its own strides, so
// a contiguous operand is used in place whatever the layout of the others.
class Port {
 public:
  explicit Port(Input input);

  // The window is the whole of the first `rank` axes.
  void bind(const Operand& operand, const Dims& shape, int rank) {
    operand_ = &operand;
    streams_ = false;
    origin_ = operand.offset;
    if (!is_index_) memory_ = static_cast<std::byte*>(operand.memory);
    if (rank > 1) return bind_axes(shape, rank);
    rank_ = 1;
    extents_[0] = rank == 0 ? 1 : shape[0];
    strides_[0] = extents_[0] == 1 ? 1 : operand.strides[0];
    end_ = origin_ + 1 + (extents_[0] - 1) * std::max<int64_t>(strides_[0], 0);
  }
  // Elements are in row-major order of the axes from `first_axis` to the last, and then those before it.
  void frame(const Window& window, int first_axis);

  // Elements [start, start + count), where they lie or else gathered in `room`. The caller may read `reach` of them.
  const std::byte* read(int64_t start, int64_t count, int64_t reach, std::byte* room) const {
    const std::byte* const run = contiguous(start, count);
    if (run != nullptr && reach * bytes_ <= address(end_) - run) return run;
    gather(start, count, room);
    return room;
  }
  void gather(int64_t start, int64_t count, std::byte* packed) const;
  void scatter(int64_t start, int64_t count, const std::byte* packed) const;
  // Asks for the memory a little past those elements, if the operand is one dense or lightly stepped run.
  void prefetch_past(int64_t start, int64_t count) const;
  // What reading one more element brings into the cache.
  [[nodiscard]] int64_t bytes_spanned() const;
  [[nodiscard]] bool is_stepped() const { return !is_index_ && std::abs(strides_[0]) > 1; }
  // For an output too large to stay in the cache, until the next `bind`. It saves reading what is overwritten.
  void stream() { streams_ = true; }
  [[nodiscard]] bool streams() const { return streams_; }
  [[nodiscard]] int64_t element_bytes() const { return bytes_; }
  // Fills a chunk with the first element.
  void repeat(std::byte* chunk) const;

  // Null unless those elements are next to each other in memory.
  [[nodiscard]] std::byte* contiguous(int64_t start, int64_t count) const {
    if (strides_[0] != 1 || memory_ == nullptr) return nullptr;
    if (rank_ > 1 && (count > extents_[0] || start % extents_[0] + count > extents_[0])) return nullptr;
    return address(position(start));
  }

  // Where an element lies, which for an index is its value.
  [[nodiscard]] int64_t position(int64_t element) const {
    return rank_ == 1 ? origin_ + element * strides_[0] : position_on_axes(element);
  }
  // How many elements at a time are evenly spaced in memory, and those from `start` on.
  [[nodiscard]] int64_t line_length() const { return is_index_ ? 0 : extents_[0]; }
  [[nodiscard]] bool is_line() const { return rank_ == 1 && !is_index_; }
  [[nodiscard]] Line line(int64_t start) const { return {address(position(start)), strides_[0] * bytes_}; }
  [[nodiscard]] bool is_dense() const { return strides_[0] == 1; }
  [[nodiscard]] bool is_run() const { return is_line() && is_dense(); }

  [[nodiscard]] bool ascends() const { return rank_ == 1 && strides_[0] > 0; }
  [[nodiscard]] bool ascends_in_rows_of(int64_t length) const { return extents_[0] % length == 0 && strides_[0] > 0; }
  [[nodiscard]] bool is_flat() const { return rank_ == 1 || strides_[0] != 1 || is_index_; }

 private:
  [[nodiscard]] std::byte* address(int64_t position) const { return memory_ + position * bytes_; }
  [[nodiscard]] int64_t position_on_axes(int64_t element) const;
  void bind_axes(const Dims& shape, int rank);
  void clear_axes();
  void add_outer_axis(int64_t extent, int64_t stride);
  template <class F>
  void for_each_rectangle(int64_t start, int64_t count, F f) const;

  int64_t bytes_;
  bool is_index_;
  bool streams_ = false;
  RectangleCopy copy_;
  const Operand* operand_ = nullptr;
  std::byte* memory_ = nullptr;  // null for an index
  int64_t end_ = 0;              // the position after the operand's last element in memory
  int64_t origin_ = 0;
  int rank_ = 1;
  std::array<int64_t, kMaxRank + 1> extents_{};  // innermost first
  std::array<int64_t, kMaxRank + 1> strides_{};
};

}  // namespace ballast::cpu
