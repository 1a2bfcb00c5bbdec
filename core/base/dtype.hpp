#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace ballast {

// The values are those of the C ABI, whose generated thunks assert it.
enum class DType : uint8_t {
  float16 = 1,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
  int32,
  int64,
  uint32,
  uint64,
  uint8,
  boolean,
};

// In the order in which one can stand in for the next without losing its meaning.
enum class Kind : uint8_t { boolean, unsigned_integer, signed_integer, real, complex };

struct DTypeTraits {
  DType dtype;
  std::string_view name;
  Kind kind;
  int64_t bytes;
};

inline constexpr std::array<DTypeTraits, 12> kDTypes{{
    {DType::float16, "float16", Kind::real, 2},
    {DType::bfloat16, "bfloat16", Kind::real, 2},
    {DType::float32, "float32", Kind::real, 4},
    {DType::float64, "float64", Kind::real, 8},
    {DType::complex64, "complex64", Kind::complex, 8},
    {DType::complex128, "complex128", Kind::complex, 16},
    {DType::int32, "int32", Kind::signed_integer, 4},
    {DType::int64, "int64", Kind::signed_integer, 8},
    {DType::uint32, "uint32", Kind::unsigned_integer, 4},
    {DType::uint64, "uint64", Kind::unsigned_integer, 8},
    {DType::uint8, "uint8", Kind::unsigned_integer, 1},
    {DType::boolean, "bool", Kind::boolean, 1},
}};

constexpr const DTypeTraits& traits(DType dtype) { return kDTypes[static_cast<size_t>(dtype) - 1]; }
constexpr std::string_view name(DType dtype) { return traits(dtype).name; }
constexpr Kind kind(DType dtype) { return traits(dtype).kind; }
constexpr int64_t size_of(DType dtype) { return traits(dtype).bytes; }

constexpr bool is_complex(DType dtype) { return kind(dtype) == Kind::complex; }
constexpr bool is_float(DType dtype) { return kind(dtype) >= Kind::real; }  // real or complex
constexpr bool is_16_bit(DType dtype) { return size_of(dtype) == 2; }
constexpr bool is_integer(DType dtype) { return kind(dtype) != Kind::boolean && !is_float(dtype); }

// The type of a complex number's parts; any other type is its own.
constexpr DType real_part(DType dtype) {
  if (dtype == DType::complex64) return DType::float32;
  return dtype == DType::complex128 ? DType::float64 : dtype;
}

inline void append(std::string& text, DType dtype) { text += name(dtype); }

}  // namespace ballast
