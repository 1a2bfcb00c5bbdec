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

void check_device(const Stream& stream, const Array& array, std::string_view argument);
// Refuses an output that is read-only or may overlap itself.
void check_writable(const Array& array, std::string_view argument);
void check_shape(const Array& array, const Dims& expected, std::string_view argument);

}  // namespace ballast
