#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "support/numbers.hpp"

// The documented arithmetic, one value at a time. It shares no code with core, and takes other routes where it can.
namespace expressions {

namespace support = ballast::test;
using support::dtype_bytes;
using support::dtype_name;
using support::is_complex;

using Wide = __int128;

struct Number {
  ballast_dtype dtype = BALLAST_BOOL;
  Wide whole = 0;  // integers and bool
  double re = 0;
  double im = 0;
};

constexpr bool is_real(ballast_dtype dtype) { return dtype <= BALLAST_FLOAT64; }
constexpr bool is_whole(ballast_dtype dtype) { return dtype >= BALLAST_INT32; }
constexpr bool is_double(ballast_dtype dtype) { return dtype == BALLAST_FLOAT64 || dtype == BALLAST_COMPLEX128; }
// Zero where the two have no common type.
ballast_dtype promoted(ballast_dtype a, ballast_dtype b);

// Wraps.
Number whole_number(ballast_dtype dtype, Wide value);
// Rounds to the precision in which `dtype` computes.
Number float_number(ballast_dtype dtype, long double re, long double im = 0);

Number convert(const Number& x, ballast_dtype dtype);
// Unlike `convert`, rounds to 16 bits.
Number cast(const Number& x, ballast_dtype dtype);

Number unary(std::string_view name, const Number& x);
// The operands have one dtype.
Number binary(std::string_view name, const Number& a, const Number& b);

// Bit for bit, but any NaN equals any other.
bool identical(const Number& a, const Number& b);
std::string to_string(const Number& x);

void encode(const Number& x, std::byte* bytes);
Number decode(ballast_dtype dtype, const std::byte* bytes);

}  // namespace expressions
