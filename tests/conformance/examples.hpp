#pragma once

#include <limits>

#include "support/arrays.hpp"
#include "support/devices.hpp"

// For tests that spell out their operands and results.
namespace ballast::test {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();
constexpr double kInf = std::numeric_limits<double>::infinity();

constexpr ballast_op kPlain = BALLAST_OP_NONE;

class Examples : public OnDevice {
 protected:
  Array vector(const Numbers& values, ballast_dtype dtype = BALLAST_FLOAT32) const {
    return upload_numbers(device(), dtype, values);
  }
  Array shaped(const Shape& shape, const Numbers& values, ballast_dtype dtype = BALLAST_FLOAT32) const {
    return upload_numbers(device(), dtype, values, shape);
  }
  Array filled(const Shape& shape, Number value, ballast_dtype dtype = BALLAST_FLOAT32) const {
    return shaped(shape, Numbers(size_of(shape), value), dtype);
  }
};

// 0, 1, 2, ...
Numbers counting(int64_t count);

// Whether an array has these values in row-major order, to within a relative error. NaN equals NaN.
testing::AssertionResult holds(ballast_array array, const Numbers& expected, double relative_error = 0);
testing::AssertionResult holds_only(ballast_array array, Number expected);

void gemm(ballast_array a, ballast_array b, ballast_array c, double alpha = 1, double beta = 0,
          ballast_stream stream = kDefaultStream);
void gemv(ballast_array a, ballast_array x, ballast_array y, double alpha = 1, double beta = 0);
void lower_trsm(ballast_array a, ballast_array b);
void lower_trsv(ballast_array a, ballast_array x);
int64_t iamax(ballast_array x);
int64_t iamin(ballast_array x);
double nrm2(ballast_array x);
double asum(ballast_array x);

}  // namespace ballast::test
