#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "support/arrays.hpp"

// What the CUDA tests have in common.
namespace ballast::test {

using Floats = std::vector<float>;

inline testing::AssertionResult fails_with(ballast_status status, ballast_status expected, const std::string& words) {
  const std::string message = status == BALLAST_OK ? "" : ballast_last_error();
  if (status == expected && message.find(words) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "status " << status << ": " << message;
}

// What call(arguments..., &result) makes.
template <class Result, class Call, class... Arguments>
Result made(Call call, const Arguments&... arguments) {
  Result result;
  check(call(arguments..., result.receive()));
  return result;
}

inline Device cuda() { return open_device("cuda:0"); }

inline Array view_as(ballast_array array, ballast_dtype dtype, const Shape& shape, const Shape& strides,
                     int64_t offset) {
  return made<Array>(ballast_array_view, array, dtype, shape.data(), std::ssize(shape), strides.data(),
                     std::ssize(strides), offset);
}

inline void write(ballast_array array, const Floats& values, ballast_stream stream = kDefaultStream) {
  check(ballast_array_write(stream, array, values.data(), std::ssize(values) * 4));
}

inline Floats read(ballast_array array, ballast_stream stream = kDefaultStream) {
  Floats values(describe(array).size);
  check(ballast_array_read(stream, array, values.data(), std::ssize(values) * 4));
  return values;
}

// Large enough that products of this order go to cuBLAS.
inline constexpr int64_t kOrder = 40;

inline Array square(ballast_device device) { return create(device, BALLAST_FLOAT32, {kOrder, kOrder}); }

// Made without a kernel.
inline Array square_of(ballast_device device, float value) {
  return upload(device, Floats(kOrder * kOrder, value), {kOrder, kOrder});
}

inline ballast_status multiply(ballast_array a, ballast_array b, ballast_array c,
                               ballast_stream stream = kDefaultStream,
                               ballast_precision precision = BALLAST_PRECISION_FULL) {
  return ballast_gemm(stream, a, b, c, 1, 0, 0, 0, BALLAST_OP_NONE, BALLAST_OP_NONE, precision);
}

// An element of the product of two squares, one of `value` and one of ones.
inline float sum_by_gemm(ballast_device device, float value, ballast_precision precision = BALLAST_PRECISION_FULL) {
  const Array c = square(device);
  check(multiply(square_of(device, value), square_of(device, 1), c, kDefaultStream, precision));
  return read(c).back();
}

// TF32 rounds this to 1, and float32 sums kOrder of them exactly.
inline constexpr float kFinerThanTf32 = 1 + 0x1p-14F;

}  // namespace ballast::test

// For a suite derived from OnDevice, which skips it where there is no CUDA, or fails it if that is required.
#define BALLAST_ON_CUDA(Suite) INSTANTIATE_TEST_SUITE_P(, Suite, testing::Values("cuda:0"), OnDevice::name_of)
