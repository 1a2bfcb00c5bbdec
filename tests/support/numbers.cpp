#include "support/numbers.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

namespace ballast::test {
namespace {

struct Format {
  const char* name;
  int bytes;
  int fraction_bits;
  int min_exponent;
};

const Format& format_of(ballast_dtype dtype) {
  static constexpr std::array<Format, 12> kFormats{{{"float16", 2, 10, -14},
                                                    {"bfloat16", 2, 7, -126},
                                                    {"float32", 4, 23, -126},
                                                    {"float64", 8, 52, -1022},
                                                    {"complex64", 8, 23, -126},
                                                    {"complex128", 16, 52, -1022},
                                                    {"int32", 4, 0, 0},
                                                    {"int64", 8, 0, 0},
                                                    {"uint32", 4, 0, 0},
                                                    {"uint64", 8, 0, 0},
                                                    {"uint8", 1, 0, 0},
                                                    {"bool", 1, 0, 0}}};
  return kFormats.at(dtype - BALLAST_FLOAT16);
}

constexpr int kSignBit = 0x8000;

int infinity_bits(const Format& format) { return (kSignBit - 1) >> format.fraction_bits << format.fraction_bits; }

// The bits of a float count its steps from zero, so a carry out of the fraction needs no care.
uint16_t to_16_bits(const Format& format, double value) {
  const int sign = std::signbit(value) ? kSignBit : 0;
  const int infinity = infinity_bits(format);
  if (std::isnan(value)) return infinity | 1 << (format.fraction_bits - 1);
  if (std::isinf(value)) return sign | infinity;
  const int exponent = value == 0 ? format.min_exponent : std::max(std::ilogb(value), format.min_exponent);
  const int steps = static_cast<int>(std::nearbyint(std::ldexp(std::abs(value), format.fraction_bits - exponent)));
  return sign | std::min(((exponent - format.min_exponent) << format.fraction_bits) + steps, infinity);
}

double from_16_bits(const Format& format, uint16_t bits) {
  const int magnitude = bits & (kSignBit - 1);
  if (magnitude > infinity_bits(format)) return NAN;
  const int binade = std::max((magnitude >> format.fraction_bits) - 1, 0);
  const double value = magnitude == infinity_bits(format)
                           ? INFINITY
                           : std::ldexp(magnitude - (binade << format.fraction_bits),
                                        binade + format.min_exponent - format.fraction_bits);
  return (bits & kSignBit) != 0 ? -value : value;
}

template <class T, class Value>
void store(Value value, void* element) {
  const auto converted = static_cast<T>(value);
  std::memcpy(element, &converted, sizeof converted);
}

template <class T>
T load(const void* element) {
  T value;
  std::memcpy(static_cast<void*>(&value), element, sizeof value);
  return value;
}

}  // namespace

std::string dtype_name(ballast_dtype dtype) { return format_of(dtype).name; }
int64_t dtype_bytes(ballast_dtype dtype) { return format_of(dtype).bytes; }

ballast_dtype real_dtype(ballast_dtype dtype) {
  if (!is_complex(dtype)) return dtype;
  return dtype == BALLAST_COMPLEX64 ? BALLAST_FLOAT32 : BALLAST_FLOAT64;
}

double epsilon(ballast_dtype dtype) { return std::ldexp(1.0, -format_of(dtype).fraction_bits); }
double smallest_subnormal(ballast_dtype dtype) { return std::ldexp(epsilon(dtype), format_of(dtype).min_exponent); }

void encode(ballast_dtype dtype, Number value, void* element) {
  switch (dtype) {
    case BALLAST_FLOAT32: return store<float>(value.real(), element);
    case BALLAST_FLOAT64: return store<double>(value.real(), element);
    case BALLAST_COMPLEX64: return store<std::complex<float>>(value, element);
    case BALLAST_COMPLEX128: return store<Number>(value, element);
    case BALLAST_INT32: return store<int32_t>(value.real(), element);
    case BALLAST_INT64: return store<int64_t>(value.real(), element);
    case BALLAST_UINT32: return store<uint32_t>(value.real(), element);
    case BALLAST_UINT64: return store<uint64_t>(value.real(), element);
    case BALLAST_UINT8: return store<uint8_t>(value.real(), element);
    case BALLAST_BOOL: return store<uint8_t>(value != 0.0, element);
    default: return store<uint16_t>(to_16_bits(format_of(dtype), value.real()), element);
  }
}

Number decode(ballast_dtype dtype, const void* element) {
  switch (dtype) {
    case BALLAST_FLOAT32: return load<float>(element);
    case BALLAST_FLOAT64: return load<double>(element);
    case BALLAST_COMPLEX64: return load<std::complex<float>>(element);
    case BALLAST_COMPLEX128: return load<Number>(element);
    case BALLAST_INT32: return load<int32_t>(element);
    case BALLAST_INT64: return static_cast<double>(load<int64_t>(element));
    case BALLAST_UINT32: return load<uint32_t>(element);
    case BALLAST_UINT64: return static_cast<double>(load<uint64_t>(element));
    case BALLAST_UINT8:
    case BALLAST_BOOL: return load<uint8_t>(element);
    default: return from_16_bits(format_of(dtype), load<uint16_t>(element));
  }
}

Number rounded(ballast_dtype dtype, Number value) {
  std::array<char, sizeof(Number)> element;
  encode(dtype, value, element.data());
  return decode(dtype, element.data());
}

}  // namespace ballast::test
