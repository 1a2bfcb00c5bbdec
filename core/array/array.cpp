#include "array/array.hpp"

#include <cstdlib>

#include "base/checked.hpp"
#include "runtime/device.hpp"
#include "runtime/pool.hpp"

namespace ballast {
namespace {

// With this, a count of elements in bytes, and the sum of two strides, cannot overflow.
constexpr int64_t kMaxElements = int64_t{1} << 58;

// Elements are surely distinct where each stride steps past all that the smaller ones reach.
bool may_repeat(const Dims& shape, const Dims& strides) {
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (shape[axis] == 1) continue;
    const int64_t step = std::abs(strides[axis]);
    int64_t reach = 0;
    for (int other = 0; other < shape.rank(); ++other) {
      const int64_t other_step = std::abs(strides[other]);
      if (other != axis && other_step <= step) reach += other_step * (shape[other] - 1);
    }
    if (step <= reach) return true;
  }
  return false;
}

}  // namespace

int64_t checked_size(const Dims& shape) {
  if (shape.rank() > kMaxRank)
    fail(Status::unsupported, "shape has ", shape.rank(), " axes, but the limit is ", kMaxRank);
  int64_t product = 1;  // of the nonzero extents, so that no part of a shape overflows either
  bool empty = false;
  for (const int64_t extent : shape) {
    if (extent < 0) fail(Status::invalid_argument, "shape is ", shape, ", but no length may be negative");
    empty |= extent == 0;
    if (__builtin_mul_overflow(product, std::max<int64_t>(extent, 1), &product) || product > kMaxElements) {
      fail(Status::unsupported, "shape is ", shape, ", but an array has at most 2^58 elements");
    }
  }
  return empty ? 0 : product;
}

Dims row_major_strides(const Dims& shape) {
  Dims strides = shape;
  int64_t stride = 1;
  for (int axis = shape.rank() - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= std::max<int64_t>(shape[axis], 1);
  }
  return strides;
}

Array::Array(std::shared_ptr<Storage> storage, DType dtype, const Dims& shape, const Dims& strides, int64_t offset)
    : storage_(std::move(storage)),
      shape_(shape),
      strides_(strides),
      offset_(offset),
      size_(checked_size(shape)),
      dtype_(dtype),
      contiguous_(true),
      may_overlap_itself_(false) {
  if (strides.rank() != shape.rank()) {
    fail(Status::invalid_argument, "strides is ", strides, ", but shape ", shape, " needs one for each axis");
  }
  if (empty()) {
    strides_ = row_major_strides(shape);
    offset_ = 0;
    return;
  }
  bool overflow = false;
  int64_t lowest = offset;
  int64_t highest = offset;
  int64_t dense = 1;
  for (int axis = rank() - 1; axis >= 0; --axis) {
    int64_t& stride = strides_[axis];
    if (shape[axis] == 1) {
      if (stride > kMaxElements || stride < -kMaxElements) stride = 0;  // it is never used
      continue;
    }
    int64_t reach = 0;
    overflow |= __builtin_mul_overflow(stride, shape[axis] - 1, &reach);
    int64_t& end = stride < 0 ? lowest : highest;
    overflow |= __builtin_add_overflow(end, reach, &end);
    contiguous_ &= stride == dense;
    dense *= shape[axis];
  }
  if (overflow || lowest < 0 || highest >= kMaxElements || (highest + 1) * size_of(dtype) > storage_->bytes()) {
    fail(Status::out_of_range, "shape ", shape, " with strides ", strides, " at offset ", offset,
         " reaches outside the storage, which holds ", storage_->bytes() / size_of(dtype), " elements of ", dtype);
  }
  const int64_t origin = device().properties().has_pointers ? reinterpret_cast<intptr_t>(memory()) : 0;
  first_byte_ = origin + lowest * size_of(dtype);
  end_byte_ = origin + (highest + 1) * size_of(dtype);
  may_overlap_itself_ = !contiguous_ && may_repeat(shape_, strides_);
}

Array Array::allocate(Device& device, DType dtype, const Dims& shape) {
  const int64_t bytes = checked_size(shape) * size_of(dtype);
  device.pool().end_loans();
  return {std::make_shared<Storage>(device, bytes), dtype, shape, row_major_strides(shape), 0};
}

void append(std::string& text, const Array& array) {
  text += concat(array.dtype(), array.shape());
  if (!array.is_contiguous()) text += concat(" strides", array.strides());
}

}  // namespace ballast
