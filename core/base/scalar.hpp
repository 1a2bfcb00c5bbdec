#pragma once

#include <cstdint>

#include "base/dtype.hpp"

namespace ballast {

// A BLAS alpha or beta. Every float dtype's values fit exactly.
struct Coefficient {
  double real = 0;
  double imag = 0;

  [[nodiscard]] Coefficient conjugate() const { return {real, -imag}; }
  friend bool operator==(const Coefficient&, const Coefficient&) = default;
};

inline constexpr Coefficient kZero{0, 0};
inline constexpr Coefficient kOne{1, 0};
inline constexpr Coefficient kMinusOne{-1, 0};

// A host number with a kind but no width: it adopts the type of what it meets.
struct Scalar {
  Kind kind = Kind::signed_integer;
  int64_t integer = 0;  // boolean and integer kinds; the bit pattern for an unsigned one
  double real = 0;
  double imag = 0;

  static Scalar of_integer(int64_t value) { return {Kind::signed_integer, value, 0, 0}; }
  static Scalar of_real(double value) { return {Kind::real, 0, value, 0}; }
  static Scalar of_complex(double real, double imag) { return {Kind::complex, 0, real, imag}; }
};

}  // namespace ballast
