#include "expr/scalars.hpp"

#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "base/half.hpp"
#include "base/text.hpp"

namespace ballast::expr {
namespace {

template <class Visitor>
auto visit(const Scalar& value, Visitor visitor) {
  if (value.kind >= Kind::real) return visitor(value.real);
  if (value.kind == Kind::unsigned_integer) return visitor(static_cast<uint64_t>(value.integer));
  return visitor(value.kind == Kind::boolean ? int64_t{value.integer != 0} : value.integer);
}

template <class Integer, class Number>
uint64_t integer_bits(Number value) {
  using Limits = std::numeric_limits<Integer>;
  using Bits = std::make_unsigned_t<Integer>;
  if constexpr (std::is_floating_point_v<Number>) {
    if (std::isnan(value)) return 0;
    if (value <= static_cast<Number>(Limits::min())) return static_cast<Bits>(Limits::min());
    if (value >= static_cast<Number>(Limits::max())) return static_cast<Bits>(Limits::max());
  }
  return static_cast<Bits>(static_cast<Integer>(value));
}

// Rounds to odd, after which rounding to a 16-bit type gives what rounding once would.
float narrow_to_odd(long double exact) {
  const auto nearest = static_cast<float>(exact);
  if (nearest == exact || std::isnan(nearest)) return nearest;
  const uint32_t truncated = std::bit_cast<uint32_t>(nearest) - (std::abs(nearest) > std::abs(exact) ? 1 : 0);
  return std::bit_cast<float>(truncated | 1U);
}

}  // namespace

bool fits(const Scalar& value, DType dtype) {
  if (value.kind >= Kind::real || value.kind == Kind::boolean) return true;
  if (own_dtype(value) == DType::uint64) return dtype == DType::uint64 || !is_integer(dtype);
  switch (dtype) {
    case DType::int32: return std::in_range<int32_t>(value.integer);
    case DType::uint8: return std::in_range<uint8_t>(value.integer);
    case DType::uint32: return std::in_range<uint32_t>(value.integer);
    case DType::uint64: return value.integer >= 0;
    default: return true;
  }
}

uint64_t to_bits(const Scalar& value, DType dtype) {
  return visit(value, [dtype](auto number) -> uint64_t {
    switch (dtype) {
      case DType::float16: return std::bit_cast<uint32_t>(from_float16(to_float16(narrow_to_odd(number))));
      case DType::bfloat16: return std::bit_cast<uint32_t>(from_bfloat16(to_bfloat16(narrow_to_odd(number))));
      case DType::float32: return std::bit_cast<uint32_t>(static_cast<float>(number));
      case DType::int32: return integer_bits<int32_t>(number);
      case DType::int64: return integer_bits<int64_t>(number);
      case DType::uint8: return integer_bits<uint8_t>(number);
      case DType::uint32: return integer_bits<uint32_t>(number);
      case DType::uint64: return integer_bits<uint64_t>(number);
      case DType::boolean: return number != 0 ? 1 : 0;
      default: return std::bit_cast<uint64_t>(static_cast<double>(number));
    }
  });
}

Scalar from_bits(uint64_t bits, DType compute_type) {
  switch (compute_type) {
    case DType::float32: return Scalar::of_real(std::bit_cast<float>(static_cast<uint32_t>(bits)));
    case DType::float64: return Scalar::of_real(std::bit_cast<double>(bits));
    case DType::int32: return Scalar::of_integer(static_cast<int32_t>(bits));
    default: return {kind(compute_type), static_cast<int64_t>(bits)};
  }
}

std::string describe(const Scalar& value) {
  if (value.kind == Kind::boolean) return value.integer != 0 ? "true" : "false";
  if (value.kind == Kind::complex) return concat(value.real, std::signbit(value.imag) ? "" : "+", value.imag, 'j');
  return visit(value, [](auto number) { return concat(number); });
}

}  // namespace ballast::expr
