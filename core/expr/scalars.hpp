#pragma once

#include <cstdint>
#include <string>

#include "base/scalar.hpp"

// Host numbers as the bits that a Program holds.
namespace ballast::expr {

// The type that a host number has until it meets another: bool, int64, float64, complex128, or uint64 past int64.
constexpr DType own_dtype(const Scalar& value) {
  switch (value.kind) {
    case Kind::boolean: return DType::boolean;
    case Kind::real: return DType::float64;
    case Kind::complex: return DType::complex128;
    default: return value.kind == Kind::unsigned_integer && value.integer < 0 ? DType::uint64 : DType::int64;
  }
}

// False for an integer outside the range of an integer dtype.
bool fits(const Scalar& value, DType dtype);

// The value, or its real part, cast to a dtype that is not complex, as bits of that dtype's compute_type.
uint64_t to_bits(const Scalar& value, DType dtype);
Scalar from_bits(uint64_t bits, DType compute_type);

inline Scalar imaginary_part(const Scalar& value) {
  return Scalar::of_real(value.kind == Kind::complex ? value.imag : 0);
}

std::string describe(const Scalar& value);

}  // namespace ballast::expr
