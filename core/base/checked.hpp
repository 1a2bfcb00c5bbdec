#pragma once

#include <bit>
#include <cstdint>
#include <string_view>
#include <utility>

#include "base/error.hpp"

namespace ballast {

inline int64_t checked_add(int64_t a, int64_t b, std::string_view what) {
  int64_t sum = 0;
  if (__builtin_add_overflow(a, b, &sum)) fail(Status::out_of_range, what, " overflows 64 bits: ", a, " + ", b);
  return sum;
}

inline int64_t checked_multiply(int64_t a, int64_t b, std::string_view what) {
  int64_t product = 0;
  if (__builtin_mul_overflow(a, b, &product)) fail(Status::out_of_range, what, " overflows 64 bits: ", a, " * ", b);
  return product;
}

// For a vendor's narrower integer.
template <class Narrow>
Narrow narrow(int64_t value, std::string_view what) {
  if (!std::in_range<Narrow>(value)) fail(Status::unsupported, what, " is ", value, ", too large for this device");
  return static_cast<Narrow>(value);
}

// For a >= 0 and b > 0.
constexpr int64_t ceil_div(int64_t a, int64_t b) { return a / b + (a % b != 0 ? 1 : 0); }
constexpr int64_t round_up(int64_t a, int64_t b) { return ceil_div(a, b) * b; }
constexpr int64_t power_of_two_from(int64_t a) { return static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(a))); }

}  // namespace ballast
