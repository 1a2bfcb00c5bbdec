#include "expressions/number.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdio>
#include <stdexcept>

namespace expressions {
namespace {

struct Format {
  int digits;
  int min_exponent;
  int max_exponent;
};

Format format_of(ballast_dtype dtype) { return dtype == BALLAST_FLOAT16 ? Format{11, -14, 15} : Format{8, -126, 127}; }

double round_to(Format format, long double x) {
  if (x == 0 || !std::isfinite(x)) return static_cast<double>(x);
  const int unit = std::max(std::ilogb(x), format.min_exponent) - format.digits + 1;
  const long double rounded = std::ldexp(std::nearbyint(std::ldexp(x, -unit)), unit);
  return static_cast<double>(std::ilogb(rounded) > format.max_exponent ? rounded * HUGE_VALL : rounded);
}

bool is_signed(ballast_dtype dtype) { return dtype == BALLAST_INT32 || dtype == BALLAST_INT64; }
Wide span_of(ballast_dtype dtype) { return Wide{1} << (8 * dtype_bytes(dtype)); }
Wide lowest(ballast_dtype dtype) { return is_signed(dtype) ? -span_of(dtype) / 2 : 0; }
long double value_of(const Number& x) { return is_whole(x.dtype) ? static_cast<long double>(x.whole) : x.re; }
Number truth(bool value) { return {BALLAST_BOOL, value ? 1 : 0}; }

[[noreturn]] void unknown(std::string_view name) { throw std::logic_error("no such operation: " + std::string(name)); }

Wide floor_divide(Wide a, Wide b) { return (a - ((a % b) + b) % b) / b; }

Wide whole_binary(std::string_view name, Wide a, Wide b, int width) {
  __extension__ using Bits = unsigned __int128;
  const int count = b < 0 || b > width ? width : static_cast<int>(b);
  if (name == "+") return a + b;
  if (name == "-") return a - b;
  if (name == "*") return static_cast<Wide>(static_cast<Bits>(a) * static_cast<Bits>(b));
  if (name == "//") return b == 0 ? 0 : floor_divide(a, b);
  if (name == "%") return b == 0 ? 0 : a - b * floor_divide(a, b);
  if (name == "&") return a & b;
  if (name == "|") return a | b;
  if (name == "^") return a ^ b;
  if (name == "<<") return static_cast<Wide>(static_cast<Bits>(a) << count);
  if (name == ">>") return a >> count;
  if (name == "min") return std::min(a, b);
  if (name == "max") return std::max(a, b);
  unknown(name);
}

// A double holds more than twice a float's digits, so rounding its result again gives the correctly rounded float.
double real_binary(std::string_view name, double a, double b) {
  if (name == "+") return a + b;
  if (name == "-") return a - b;
  if (name == "*") return a * b;
  if (name == "/") return a / b;
  if (name == "copysign") return std::copysign(a, b);
  if (std::isnan(a) || std::isnan(b)) return NAN;
  const bool a_is_less = a == b ? std::signbit(a) : a < b;
  if (name == "min") return a_is_less ? a : b;
  if (name == "max") return a_is_less ? b : a;
  unknown(name);
}

Number complex_binary(std::string_view name, const Number& a, const Number& b) {
  const auto times = [&](double x, double y) { return float_number(a.dtype, x * y).re; };
  if (name != "*") return float_number(a.dtype, real_binary(name, a.re, b.re), real_binary(name, a.im, b.im));
  return float_number(a.dtype, times(a.re, b.re) - times(a.im, b.im), times(a.re, b.im) + times(a.im, b.re));
}

}  // namespace

ballast_dtype promoted(ballast_dtype a, ballast_dtype b) {
  constexpr std::string_view kLetters = "-hgfdFDilILB?";
  constexpr std::array<std::string_view, 12> kTable{
      "hffdFDhhhhhh", "fgfdFDgggggg", "fffdFDffffff", "ddddDDdddddd", "FFFDFDFFFFFF", "DDDDDDDDDDDD",
      "hgfdFDill-ii", "hgfdFDlll-ll", "hgfdFDllILII", "hgfdFD--LLLL", "hgfdFDilILBB", "hgfdFDilILB?",
  };
  return static_cast<ballast_dtype>(kLetters.find(kTable.at(a - 1).at(b - 1)));
}

Number whole_number(ballast_dtype dtype, Wide value) {
  if (dtype == BALLAST_BOOL) return truth(value != 0);
  const Wide low = value & (span_of(dtype) - 1);
  return {dtype, low >= lowest(dtype) + span_of(dtype) ? low - span_of(dtype) : low};
}

Number float_number(ballast_dtype dtype, long double re, long double im) {
  const auto round = [&](long double x) { return is_double(dtype) ? static_cast<double>(x) : static_cast<float>(x); };
  return {dtype, 0, round(re), is_complex(dtype) ? round(im) : 0};
}

Number convert(const Number& x, ballast_dtype dtype) {
  if (dtype == BALLAST_BOOL) return truth(value_of(x) != 0 || x.im != 0);
  if (!is_whole(dtype)) return float_number(dtype, value_of(x), x.im);
  if (is_whole(x.dtype)) return whole_number(dtype, x.whole);
  const Wide truncated = std::isnan(x.re) ? 0 : static_cast<Wide>(std::clamp(x.re, -1e30, 1e30));
  return {dtype, std::clamp(truncated, lowest(dtype), lowest(dtype) + span_of(dtype) - 1)};
}

Number cast(const Number& x, ballast_dtype dtype) {
  return dtype_bytes(dtype) == 2 ? Number{dtype, 0, round_to(format_of(dtype), value_of(x))} : convert(x, dtype);
}

Number unary(std::string_view name, const Number& x) {
  const ballast_dtype part = support::real_dtype(x.dtype);
  if (name == "!") return truth(convert(x, BALLAST_BOOL).whole == 0);
  if (name == "isnan") return truth(std::isnan(x.re) || std::isnan(x.im));
  if (name == "isinf") return truth(std::isinf(x.re) || std::isinf(x.im));
  if (is_whole(x.dtype)) {
    if (name == "-") return whole_number(x.dtype, -x.whole);
    if (name == "~") return whole_number(x.dtype, x.dtype == BALLAST_BOOL ? 1 - x.whole : ~x.whole);
    if (name == "abs") return whole_number(x.dtype, std::max(x.whole, -x.whole));
    if (name == "sign") return whole_number(x.dtype, std::clamp<Wide>(x.whole, -1, 1));
    unknown(name);
  }
  if (name == "-") return float_number(x.dtype, -x.re, -x.im);
  if (name == "conj") return float_number(x.dtype, x.re, -x.im);
  if (name == "real") return float_number(part, x.re);
  if (name == "imag") return float_number(part, x.im);
  if (name == "abs") return float_number(part, std::abs(x.re));
  if (name == "sign") return float_number(part, x.re == 0 || std::isnan(x.re) ? x.re : std::copysign(1, x.re));
  if (name == "sqrt") return float_number(part, std::sqrt(x.re));
  if (name == "floor") return float_number(part, std::floor(x.re));
  if (name == "ceil") return float_number(part, std::ceil(x.re));
  if (name == "trunc") return float_number(part, std::trunc(x.re));
  if (name == "round") return float_number(part, std::nearbyint(x.re));
  if (name == "logb") return float_number(part, std::logb(x.re));
  unknown(name);
}

Number binary(std::string_view name, const Number& a, const Number& b) {
  if (name == "==") return truth(value_of(a) == value_of(b) && a.im == b.im);
  if (name == "!=") return truth(value_of(a) != value_of(b) || a.im != b.im);
  if (name == "<") return truth(value_of(a) < value_of(b));
  if (name == "<=") return truth(value_of(a) <= value_of(b));
  if (name == ">") return truth(value_of(a) > value_of(b));
  if (name == ">=") return truth(value_of(a) >= value_of(b));
  if (is_complex(a.dtype)) return complex_binary(name, a, b);
  if (is_real(a.dtype)) return float_number(a.dtype, real_binary(name, a.re, b.re));
  return whole_number(a.dtype, whole_binary(name, a.whole, b.whole, 8 * dtype_bytes(a.dtype)));
}

bool identical(const Number& a, const Number& b) {
  const auto same = [](double x, double y) {
    return std::isnan(x) ? std::isnan(y) : x == y && std::signbit(x) == std::signbit(y);
  };
  return a.dtype == b.dtype && a.whole == b.whole && same(a.re, b.re) && same(a.im, b.im);
}

std::string to_string(const Number& x) {
  const auto digits = [](long double value) {
    std::array<char, 48> text{};
    std::snprintf(text.data(), text.size(), "%.20Lg", value);
    return std::isnan(value) ? std::string("nan") : std::string(text.data());
  };
  return dtype_name(x.dtype) + " " + digits(value_of(x)) + (is_complex(x.dtype) ? " " + digits(x.im) : "");
}

void encode(const Number& x, std::byte* bytes) {
  if (!is_whole(x.dtype)) return support::encode(x.dtype, {x.re, x.im}, bytes);
  for (int byte = 0; byte < dtype_bytes(x.dtype); ++byte) bytes[byte] = static_cast<std::byte>(x.whole >> (8 * byte));
}

Number decode(ballast_dtype dtype, const std::byte* bytes) {
  if (!is_whole(dtype)) {
    const support::Number value = support::decode(dtype, bytes);
    return {dtype, 0, value.real(), value.imag()};
  }
  Wide value = 0;
  for (int byte = 0; byte < dtype_bytes(dtype); ++byte) value |= static_cast<Wide>(bytes[byte]) << (8 * byte);
  return dtype == BALLAST_BOOL ? Number{dtype, value} : whole_number(dtype, value);
}

}  // namespace expressions
