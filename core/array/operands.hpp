#pragma once

#include <string_view>

#include "array/array.hpp"
#include "base/scalar.hpp"
#include "runtime/stream.hpp"

// The rules that the operands of every routine follow.
namespace ballast {

// An array, or else a host scalar.
struct Value {
  Value() = default;
  Value(const Array& array) : array(&array) {}     // NOLINT(google-explicit-constructor)
  Value(const Scalar& scalar) : scalar(scalar) {}  // NOLINT(google-explicit-constructor)

  const Array* array = nullptr;
  Scalar scalar;
};

// The stream that the caller chose, or if that is null the default stream of the array's device.
inline Stream& stream_for(Stream* chosen, const Array& array) {
  return chosen != nullptr ? *chosen : array.device().default_stream();
}

// Every call makes these checks, so only their refusals are out of line.
[[noreturn, gnu::cold]] void refuse_device(const Stream& stream, const Array& array, std::string_view argument);
[[noreturn, gnu::cold]] void refuse_to_write(const Array& array, std::string_view argument);

inline void check_device(const Stream& stream, const Array& array, std::string_view argument) {
  if (&array.device() != &stream.device()) refuse_device(stream, array, argument);
}

// Refuses an output that is read-only or may overlap itself.
inline void check_writable(const Array& array, std::string_view argument) {
  if (array.storage()->read_only() || array.may_overlap_itself()) refuse_to_write(array, argument);
}

inline void check_shape(const Array& array, const Dims& expected, std::string_view argument) {
  if (array.shape() != expected) {
    fail(Status::shape_mismatch, argument, " has shape ", array.shape(), ", but must have shape ", expected);
  }
}

}  // namespace ballast
