#pragma once

#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "backends/cpu/isa.hpp"
#include "base/dtype.hpp"

// What each opcode does to one element, in forms that the compiler vectorises.
namespace ballast::cpu::BALLAST_ISA {

using Mask = int32_t;

template <class T>
using Bits = std::conditional_t<sizeof(T) == 4, uint32_t, uint64_t>;

// The type in which arithmetic on T wraps.
template <class T>
using Wrapping = std::conditional_t<std::is_integral_v<T>, Bits<T>, T>;

// Calls f with a value of the type that holds `type` between nodes.
template <class F>
auto with_type(DType type, F f) {
  switch (type) {
    case DType::float32: return f(float{});
    case DType::float64: return f(double{});
    case DType::int64: return f(int64_t{});
    case DType::uint32: return f(uint32_t{});
    case DType::uint64: return f(uint64_t{});
    default: return f(int32_t{});
  }
}

constexpr Mask mask(bool condition) { return condition ? -1 : 0; }

template <class T>
T negate(T a) {
  return static_cast<T>(-static_cast<Wrapping<T>>(a));
}

// Vectors of floats serve as well as floats, from here to `maximum`.
template <class T>
constexpr bool kIsFloats = !std::is_integral_v<T>;

template <class T>
auto bits_of(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::bit_cast<Bits<T>>(value);
  } else {
    return std::bit_cast<decltype(value < value)>(value);
  }
}

template <class T>
T magnitude(T a) {
  if constexpr (std::is_floating_point_v<T>) {
    return std::fabs(a);
  } else if constexpr (kIsFloats<T>) {
    return std::bit_cast<T>(bits_of(a) & ~bits_of(-T{}));
  } else if constexpr (std::is_signed_v<T>) {
    return a < 0 ? negate(a) : a;
  } else {
    return a;
  }
}

// The two choices differ only for zeros of either sign or with a NaN. Their union keeps a minus, and keeps a NaN one.
template <class T>
T minimum(T a, T b) {
  if constexpr (kIsFloats<T>) {
    return std::bit_cast<T>(bits_of(a < b ? a : b) | bits_of(b < a ? b : a));
  } else {
    return a < b ? a : b;
  }
}

// As `minimum`, but a minus is kept only where both choices have it.
template <class T>
T maximum(T a, T b) {
  if constexpr (kIsFloats<T>) {
    const auto first = bits_of(a > b ? a : b);
    const auto second = bits_of(b > a ? b : a);
    return std::bit_cast<T>((first | second) ^ ((first ^ second) & bits_of(-T{})));
  } else {
    return a > b ? a : b;
  }
}

template <class T>
T quotient(T a, T b) {
  if (std::is_signed_v<T> && b == T(-1)) return negate(a);
  return b == 0 ? 0 : a / b;
}

template <class T>
T modulus(T a, T b) {
  return b == 0 || (std::is_signed_v<T> && b == T(-1)) ? 0 : a % b;
}

template <class T>
T shift_left(T a, T count) {
  return count < 8 * sizeof(T) ? a << count : 0;
}

template <class T>
T shift_right(T a, Bits<T> count) {
  constexpr Bits<T> kLast = 8 * sizeof(T) - 1;
  if constexpr (std::is_signed_v<T>) {
    return a >> (count < kLast ? count : kLast);
  } else {
    return count <= kLast ? a >> count : 0;
  }
}

template <class To, class From>
To convert(From a) {
  if constexpr (std::is_floating_point_v<From> && std::is_integral_v<To>) {
    constexpr To kLowest = std::numeric_limits<To>::min();
    constexpr To kHighest = std::numeric_limits<To>::max();
    constexpr From kPastHighest = 2 * static_cast<From>((kHighest >> 1) + 1);
    const From floored = a > static_cast<From>(kLowest) ? a : static_cast<From>(kLowest);
    const auto truncated = static_cast<To>(a < kPastHighest ? floored : 0);
    return a >= kPastHighest ? kHighest : truncated;
  } else {
    return static_cast<To>(a);
  }
}

}  // namespace ballast::cpu::BALLAST_ISA
