#include "array/views.hpp"

#include <algorithm>

#include "base/checked.hpp"

namespace ballast {
namespace {

void need_two_axes(const Array& array) {
  if (array.rank() < 2) fail(Status::shape_mismatch, "array has shape ", array.shape(), ", but two axes are needed");
}

Dims resolve_unknown_extent(const Dims& shape, int64_t size) {
  Dims resolved = shape;
  int64_t* unknown = std::ranges::find(resolved, -1);
  if (std::ranges::count(shape, -1) > 1)
    fail(Status::invalid_argument, "shape is ", shape, ", but only one length may be -1");
  if (unknown != resolved.end()) {
    *unknown = 1;
    const int64_t known = checked_size(resolved);
    if (known == 0) fail(Status::shape_mismatch, "shape is ", shape, ", in which -1 could be any length");
    *unknown = size / known;
  }
  if (checked_size(resolved) != size) {
    fail(Status::shape_mismatch, "shape is ", shape, ", but the array has ", size, " elements");
  }
  return resolved;
}

}  // namespace

int checked_axis(int64_t axis, int rank, std::string_view argument) {
  if (axis < -rank || axis >= rank)
    fail(Status::out_of_range, argument, " is ", axis, ", but there are ", rank, " axes");
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

Array slice(const Array& array, int64_t axis, int64_t start, int64_t stop, int64_t step) {
  const int at = checked_axis(axis, array.rank());
  if (step == 0) fail(Status::invalid_argument, "step is 0, but a slice must advance");
  const int64_t extent = array.shape()[at];
  const int64_t least = step > 0 ? 0 : -1;
  const auto clip = [&](int64_t bound) {
    return std::clamp(bound < 0 ? bound + extent : bound, least, extent + least);
  };
  const int64_t first = clip(start);
  const int64_t distance = clip(stop) - first;
  const bool any = step > 0 ? distance > 0 : distance < 0;

  Dims shape = array.shape();
  Dims strides = array.strides();
  shape[at] = any ? (distance - (step > 0 ? 1 : -1)) / step + 1 : 0;
  const int64_t offset = any ? array.offset() + first * strides[at] : 0;
  if (shape[at] > 1) strides[at] *= step;
  return array.view(shape, strides, offset);
}

Array select(const Array& array, int64_t axis, int64_t index) {
  const int at = checked_axis(axis, array.rank());
  Dims shape = array.shape();
  Dims strides = array.strides();
  if (index < -shape[at] || index >= shape[at]) {
    fail(Status::out_of_range, "index is ", index, ", but axis ", at, " has length ", shape[at]);
  }
  const int64_t offset = array.offset() + (index < 0 ? index + shape[at] : index) * strides[at];
  shape.erase(at);
  strides.erase(at);
  return array.view(shape, strides, offset);
}

Array permute(const Array& array, const Dims& axes) {
  Dims shape;
  Dims strides;
  unsigned seen = 0;
  for (const int64_t axis : axes) {
    const int from = checked_axis(axis, array.rank(), "an entry of axes");
    seen |= 1U << from;
    shape.push_back(array.shape()[from]);
    strides.push_back(array.strides()[from]);
  }
  if (axes.rank() != array.rank() || seen + 1 != 1U << array.rank()) {
    fail(Status::invalid_argument, "axes is ", axes, ", but it must name each of ", array.rank(), " axes once");
  }
  return array.view(shape, strides, array.offset());
}

Array transpose(const Array& array) {
  need_two_axes(array);
  Dims shape = array.shape();
  Dims strides = array.strides();
  std::swap(shape[array.rank() - 2], shape.back());
  std::swap(strides[array.rank() - 2], strides.back());
  return array.view(shape, strides, array.offset());
}

Array insert_axis(const Array& array, int64_t axis) {
  const int at = checked_axis(axis, array.rank() + 1);
  Dims shape = array.shape();
  Dims strides = array.strides();
  shape.insert(at, 1);
  strides.insert(at, 0);
  return array.view(shape, strides, array.offset());
}

Array diagonal(const Array& array, int64_t k) {
  need_two_axes(array);
  const int row = array.rank() - 2;
  Dims shape = array.shape();
  Dims strides = array.strides();
  k = std::clamp(k, -shape[row], shape.back());
  shape[row] = std::min(shape[row] + std::min<int64_t>(k, 0), shape.back() - std::max<int64_t>(k, 0));
  const int64_t offset = array.offset() + (k > 0 ? k * strides.back() : -k * strides[row]);
  strides[row] += strides.back();
  shape.pop_back();
  strides.pop_back();
  return array.view(shape, strides, offset);
}

Array reshape(const Array& array, const Dims& shape) {
  const Dims target = resolve_unknown_extent(shape, array.size());
  Dims strides = row_major_strides(target);
  if (array.is_contiguous()) return array.view(target, strides, array.offset());

  // From the last axis, each new one is cut from a run of evenly spaced elements, which old axes extend.
  int old = array.rank();
  int64_t run = 1;
  int64_t spacing = 0;
  for (int axis = target.rank() - 1; axis >= 0; --axis) {
    while (run % target[axis] != 0) {
      --old;
      if (array.shape()[old] == 1) continue;
      if (run == 1) spacing = array.strides()[old];
      if (array.strides()[old] != run * spacing) {
        fail(Status::invalid_argument, "shape is ", target, ", which no view of ", array,
             " can have: copy the array first");
      }
      run *= array.shape()[old];
    }
    strides[axis] = spacing;
    spacing *= target[axis];
    run /= target[axis];
  }
  return array.view(target, strides, array.offset());
}

Array broadcast_to(const Array& array, const Dims& shape, std::string_view argument) {
  checked_size(shape);
  Dims widened = shape;
  if (!broadcast_shapes(widened, array.shape()) || widened != shape) {
    fail(Status::shape_mismatch, argument, " has shape ", array.shape(), ", which does not broadcast to shape ", shape);
  }
  return array.view(shape, broadcast_strides(array, shape.rank()), array.offset());
}

Array complex_part(const Array& array, int64_t part) {
  if (!is_complex(array.dtype())) fail(Status::dtype_mismatch, "array is ", array.dtype(), ", but must be complex");
  if (part != 0 && part != 1) fail(Status::invalid_argument, "part is ", part, ", but must be 0 or 1");
  Dims strides = array.strides();
  for (int64_t& stride : strides) stride *= 2;
  return array.view_as(real_part(array.dtype()), array.shape(), strides, 2 * array.offset() + part);
}

bool broadcast_shapes(Dims& shape, const Dims& other) {
  if (shape == other) return true;
  Dims widened = shape;
  while (widened.rank() < other.rank()) widened.insert(0, 1);
  const int shift = widened.rank() - other.rank();
  for (int axis = 0; axis < other.rank(); ++axis) {
    int64_t& extent = widened[axis + shift];
    if (extent == 1) extent = other[axis];
    if (extent != other[axis] && other[axis] != 1) return false;
  }
  shape = widened;
  return true;
}

Dims broadcast_strides(const Array& array, int rank) {
  Dims strides = Dims::filled(rank - array.rank(), 0);
  for (int axis = 0; axis < array.rank(); ++axis) {
    strides.push_back(array.shape()[axis] == 1 ? 0 : array.strides()[axis]);
  }
  return strides;
}

}  // namespace ballast
