#pragma once

#include <ballast/ballast.h>

#include <array>
#include <complex>
#include <string>
#include <vector>

// What the tests know of dtypes, written from their definitions and shared with nothing in the library.
namespace ballast::test {

// Holds any float's value exactly, and integers up to 2^53.
using Number = std::complex<double>;
using Numbers = std::vector<Number>;

constexpr std::array<ballast_dtype, 6> kFloatDtypes{BALLAST_FLOAT16, BALLAST_BFLOAT16,  BALLAST_FLOAT32,
                                                    BALLAST_FLOAT64, BALLAST_COMPLEX64, BALLAST_COMPLEX128};
constexpr std::array<ballast_dtype, 4> kWideFloatDtypes{BALLAST_FLOAT32, BALLAST_FLOAT64, BALLAST_COMPLEX64,
                                                        BALLAST_COMPLEX128};
constexpr std::array<ballast_dtype, 12> kAllDtypes{
    BALLAST_FLOAT16, BALLAST_BFLOAT16, BALLAST_FLOAT32, BALLAST_FLOAT64, BALLAST_COMPLEX64, BALLAST_COMPLEX128,
    BALLAST_INT32,   BALLAST_INT64,    BALLAST_UINT32,  BALLAST_UINT64,  BALLAST_UINT8,     BALLAST_BOOL};

std::string dtype_name(ballast_dtype dtype);
int64_t dtype_bytes(ballast_dtype dtype);
inline bool is_complex(ballast_dtype dtype) { return dtype == BALLAST_COMPLEX64 || dtype == BALLAST_COMPLEX128; }
inline bool is_16_bit(ballast_dtype dtype) { return dtype == BALLAST_FLOAT16 || dtype == BALLAST_BFLOAT16; }
ballast_dtype real_dtype(ballast_dtype dtype);

// Of a float dtype: the distance from 1 to the next number, and from 0 to the next.
double epsilon(ballast_dtype dtype);
double smallest_subnormal(ballast_dtype dtype);

// Floats round to nearest, ties to even. A real dtype drops the imaginary part.
void encode(ballast_dtype dtype, Number value, void* element);
Number decode(ballast_dtype dtype, const void* element);
Number rounded(ballast_dtype dtype, Number value);

// The dtype of a host type, where it has one.
template <class T>
inline constexpr ballast_dtype kDtypeOf = BALLAST_AUTO_DTYPE;
template <>
inline constexpr ballast_dtype kDtypeOf<float> = BALLAST_FLOAT32;
template <>
inline constexpr ballast_dtype kDtypeOf<double> = BALLAST_FLOAT64;
template <>
inline constexpr ballast_dtype kDtypeOf<std::complex<float>> = BALLAST_COMPLEX64;
template <>
inline constexpr ballast_dtype kDtypeOf<std::complex<double>> = BALLAST_COMPLEX128;
template <>
inline constexpr ballast_dtype kDtypeOf<int32_t> = BALLAST_INT32;
template <>
inline constexpr ballast_dtype kDtypeOf<int64_t> = BALLAST_INT64;
template <>
inline constexpr ballast_dtype kDtypeOf<uint32_t> = BALLAST_UINT32;
template <>
inline constexpr ballast_dtype kDtypeOf<uint64_t> = BALLAST_UINT64;
template <>
inline constexpr ballast_dtype kDtypeOf<uint8_t> = BALLAST_UINT8;

}  // namespace ballast::test
