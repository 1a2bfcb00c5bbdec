#pragma once

#include "expr/builder.hpp"

// Operations that are no node of their own, spelled out in those that are.
namespace ballast::expr {

Wire is_nan(Wire x);
Wire is_infinite(Wire x);
Wire is_finite(Wire x);
Wire copy_sign(Wire magnitude, Wire sign);
Wire logb(Wire x);
// `exponent` is an int32.
Wire ldexp(Wire x, Wire exponent);
// A float32 from which rounding to a 16-bit type gives what rounding `x` itself would.
Wire narrow_to_odd(Wire x);

// As in C, for integers and floats.
Wire truncated_remainder(Wire a, Wire b);
// As in Python.
Wire floor_quotient(Wire a, Wire b);
Wire floor_remainder(Wire a, Wire b);
// Wraps. A negative exponent gives 1 / base^-exponent, truncated.
Wire integer_power(Wire base, Wire exponent);
// The same in float64, for a whole base and exponent of that type. It is exact where the result is an integer that
// fits.
Wire whole_power(Wire base, Wire exponent);

struct Complex {
  Wire re;
  Wire im;
};

Complex operator*(const Complex& z, const Complex& w);
Complex operator/(const Complex& z, const Complex& w);
Wire abs(const Complex& z);
Complex sign(const Complex& z);
Complex sqrt(const Complex& z);
Complex exp(const Complex& z);
Complex log(const Complex& z);
Complex pow(const Complex& z, const Complex& w);

}  // namespace ballast::expr
