#pragma once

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
  void bind(const Operand& operand, const Dims& shape, int rank);
  // Elements are in row-major order of the axes from `first_axis` to the last, and then those before it.
  void frame(const Window& window, int first_axis);

  // Elements [start, start + count), where they lie or else gathered in `room`. The caller may read `reach` of them.
  const std::byte* read(int64_t start, int64_t count, int64_t reach, std::byte* room) const {
    if (const std::byte* run = contiguous(start, count); run != nullptr && reach * bytes_ <= end_ - run) return run;
    gather(start, count, room);
    return room;
  }
  void gather(int64_t start, int64_t count, std::byte* packed) const;
  void scatter(int64_t start, int64_t count, const std::byte* packed) const;
  // Asks for the memory a little past those elements, if the operand is one dense or lightly stepped run.
  void prefetch_past(int64_t start, int64_t count) const;
  // What reading one more element brings into the cache.
  [[nodiscard]] int64_t bytes_spanned() const;
  [[nodiscard]] bool is_stepped() const { return bytes_spanned() > bytes_; }
  // For an output too large to stay in the cache, until the next `bind`. It saves reading what is overwritten.
  void stream() { streams_ = true; }
  [[nodiscard]] bool streams() const { return streams_; }
  [[nodiscard]] int64_t element_bytes() const { return bytes_; }
  // Fills a chunk with the first element.
  void repeat(std::byte* chunk) const { copy_(chunk, {0, 1}, address(origin_), {0, 0}, 1, kChunk); }

  // Null unless those elements are next to each other in memory.
  [[nodiscard]] std::byte* contiguous(int64_t start, int64_t count) const {
    if (strides_[0] != 1 || memory_ == nullptr) return nullptr;
    return rank_ == 1 ? address(origin_ + start) : contiguous_in_row(start, count);
  }

  [[nodiscard]] bool ascends() const { return rank_ == 1 && strides_[0] > 0; }
  [[nodiscard]] bool is_flat() const { return rank_ == 1 || strides_[0] != 1 || is_index_; }

 private:
  [[nodiscard]] std::byte* address(int64_t position) const { return memory_ + position * bytes_; }
  [[nodiscard]] std::byte* contiguous_in_row(int64_t start, int64_t count) const;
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
  std::byte* end_ = nullptr;     // of the operand's last element in memory
  int64_t origin_ = 0;
  int rank_ = 1;
  std::array<int64_t, kMaxRank + 1> extents_{};  // innermost first
  std::array<int64_t, kMaxRank + 1> strides_{};
};

}  // namespace ballast::cpu
