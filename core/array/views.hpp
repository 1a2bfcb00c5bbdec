#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "array/array.hpp"

// Every function here gives an alias. Axes and indices count from the end where negative, as in NumPy.
namespace ballast {

int checked_axis(int64_t axis, int rank, std::string_view argument = "axis");

// NumPy's array[start:stop:step] on one axis: the bounds are clipped, so the extremes of int64 mean "to the end".
Array slice(const Array& array, int64_t axis, int64_t start, int64_t stop, int64_t step);
// NumPy's array[index] on one axis, which goes.
Array select(const Array& array, int64_t axis, int64_t index);
Array permute(const Array& array, const Dims& axes);
// Swaps the last two axes.
Array transpose(const Array& array);
Array insert_axis(const Array& array, int64_t axis);
// Of the last two axes; `k` above the main one.
Array diagonal(const Array& array, int64_t k);
// One extent may be -1. Refused where the strides cannot express it.
Array reshape(const Array& array, const Dims& shape);
Array broadcast_to(const Array& array, const Dims& shape, std::string_view argument = "array");
// The real (0) or the imaginary (1) parts of a complex array.
Array complex_part(const Array& array, int64_t part);

// Widens `shape` so that `other` broadcasts to it; false, leaving it unchanged, where they do not fit.
bool broadcast_shapes(Dims& shape, const Dims& other);
inline bool can_broadcast(const Dims& a, const Dims& b) {
  if (a == b) return true;
  Dims both = a;
  return broadcast_shapes(both, b);
}
// The strides of `array` as broadcast to a shape of `rank` axes: 0 on every axis that it lacks or has only one of.
Dims broadcast_strides(const Array& array, int rank);

}  // namespace ballast
