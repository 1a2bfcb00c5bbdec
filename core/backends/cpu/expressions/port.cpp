#include "backends/cpu/expressions/port.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>

namespace ballast::cpu {

namespace {

constexpr int64_t kLine = 64;
constexpr int64_t kPrefetchDistance = 2048;

// Lines that are partly written go through the cache, which a short row cannot repay.
bool is_worth_streaming(const std::byte* first, int64_t pitch, int64_t bytes) {
  return bytes >= 1024 || ((reinterpret_cast<intptr_t>(first) | pitch | bytes) & 63) == 0;
}

// Calls f<bytes>(), so that a copy of one element is a move of a register.
template <class F>
void with_size(int64_t bytes, F f) {
  switch (bytes) {
    case 1: return f.template operator()<1>();
    case 2: return f.template operator()<2>();
    case 4: return f.template operator()<4>();
    case 8: return f.template operator()<8>();
    default: return f.template operator()<16>();
  }
}

}  // namespace

Port::Port(Input input)
    : bytes_(size_of(input.dtype)), is_index_(input.is_index), copy_(BALLAST_CHOSEN_ISA(rectangle_copy)(bytes_)) {}

void Port::clear_axes() {
  rank_ = 1;
  extents_[0] = strides_[0] = 1;
}

void Port::add_outer_axis(int64_t extent, int64_t stride) {
  if (extent == 1) return;
  int64_t& last_extent = extents_[rank_ - 1];
  int64_t& last_stride = strides_[rank_ - 1];
  if (last_extent == 1) last_stride = stride;
  if (stride == last_extent * last_stride) {
    last_extent *= extent;
  } else {
    extents_[rank_] = extent;
    strides_[rank_++] = stride;
  }
}

void Port::bind_axes(const Dims& shape, int rank) {
  end_ = origin_ + 1;
  clear_axes();
  for (int axis = rank - 1; axis >= 0; --axis) {
    add_outer_axis(shape[axis], operand_->strides[axis]);
    end_ += (shape[axis] - 1) * std::max<int64_t>(operand_->strides[axis], 0);
  }
}

void Port::repeat(std::byte* chunk) const {
  with_size(bytes_, [&]<size_t kBytes>() {
    std::array<std::byte, kBytes> element;
    std::memcpy(&element, address(origin_), kBytes);
    for (int64_t i = 0; i < kChunk; ++i) std::memcpy(chunk + i * kBytes, &element, kBytes);
  });
}

void Port::frame(const Window& window, int first_axis) {
  origin_ = operand_->offset;
  clear_axes();
  const auto add = [&](int axis) {
    origin_ += window.corner[axis] * operand_->strides[axis];
    add_outer_axis(window.extent[axis], operand_->strides[axis]);
  };
  for (int axis = first_axis - 1; axis >= 0; --axis) add(axis);
  for (int axis = window.extent.rank() - 1; axis >= first_axis; --axis) add(axis);
}

int64_t Port::position_on_axes(int64_t element) const {
  int64_t position = origin_;
  for (int axis = 0; axis < rank_ - 1; element /= extents_[axis++])
    position += element % extents_[axis] * strides_[axis];
  return position + element * strides_[rank_ - 1];
}

// Calls f(done, position, steps, rows, cols) for rectangles of the two innermost axes that make up the elements.
template <class F>
void Port::for_each_rectangle(int64_t start, int64_t count, F f) const {
  if (rank_ == 1) return f(0, origin_ + start * strides_[0], Steps{0, strides_[0]}, 1, count);
  std::array<int64_t, kMaxRank + 1> index{};
  int64_t position = origin_;
  for (int axis = 0; start != 0; start /= extents_[axis++]) {
    index[axis] = start % extents_[axis];
    position += index[axis] * strides_[axis];
  }
  for (int64_t done = 0; done < count;) {
    const int64_t left = count - done;
    const int64_t cols = std::min(extents_[0] - index[0], left);
    int64_t rows = cols == extents_[0] ? extents_[1] - index[1] : 1;
    if (rows * cols > left) rows = left / cols;
    f(done, position, Steps{strides_[1], strides_[0]}, rows, cols);
    done += rows * cols;
    position += rows * strides_[1] - index[0] * strides_[0];
    index[0] = 0;
    index[1] += rows;
    for (int axis = 1; axis < rank_ - 1 && index[axis] == extents_[axis]; ++axis) {
      position += strides_[axis + 1] - extents_[axis] * strides_[axis];
      index[axis] = 0;
      ++index[axis + 1];
    }
  }
}

int64_t Port::bytes_spanned() const { return is_index_ ? 0 : std::min(std::abs(strides_[0]) * bytes_, kLine); }

void Port::prefetch_past(int64_t start, int64_t count) const {
  const int64_t step = strides_[0] * bytes_;
  if (is_index_ || rank_ > 1 || std::abs(step) > kLine) return;
  const int64_t sign = step < 0 ? -1 : 1;
  const std::byte* const first = address(origin_ + start * strides_[0]);
  int64_t ahead = sign * kPrefetchDistance;
#pragma GCC unroll 4
  for (int64_t left = ceil_div(count * std::abs(step), kLine); left > 0; --left, ahead += sign * kLine) {
    prefetch<1>(first, ahead);
  }
}

void Port::gather(int64_t start, int64_t count, std::byte* packed) const {
  for_each_rectangle(start, count, [&](int64_t done, int64_t position, Steps steps, int64_t rows, int64_t cols) {
    if (is_index_) {
      BALLAST_CHOSEN_ISA(write_positions)(reinterpret_cast<int64_t*>(packed) + done, position, steps, rows, cols);
    } else {
      copy_(packed + done * bytes_, {cols, 1}, address(position), steps, rows, cols);
    }
  });
}

void Port::scatter(int64_t start, int64_t count, const std::byte* packed) const {
  if (count == 1 && rank_ == 1) {
    return with_size(bytes_, [&]<size_t kBytes>() { std::memcpy(line(start).first, packed, kBytes); });
  }
  for_each_rectangle(start, count, [&](int64_t done, int64_t position, Steps steps, int64_t rows, int64_t cols) {
    const std::byte* const source = packed + done * bytes_;
    if (!streams_ || steps.col != 1 || !is_worth_streaming(address(position), steps.row * bytes_, cols * bytes_)) {
      return copy_(address(position), steps, source, {cols, 1}, rows, cols);
    }
    const auto stream_row = BALLAST_CHOSEN_ISA(stream_bytes);
    for (int64_t row = 0; row < rows; ++row) {
      stream_row(address(position + row * steps.row), source + row * cols * bytes_, cols * bytes_);
    }
  });
}

}  // namespace ballast::cpu
