// The five reported faults of other libraries that Ballast was first built to get right, on their reported inputs.
#include "conformance/examples.hpp"

namespace ballast::test {
namespace {

class FiveJobs : public Examples {
 protected:
  static ballast_status reduce(ballast_array x, const char* map, const char* combine, ballast_value* result) {
    const ballast_value input = array_value(x);
    const ballast_value zero = integer_value(0);
    int64_t count = 0;
    return ballast_reduce_host(kDefaultStream, map, combine, "", &zero, 1, nullptr, 0, BALLAST_AUTO_DTYPE, &input, 1,
                               result, 1, &count);
  }
};

TEST_P(FiveJobs, IndexGoesToHostOrDeviceInAnyOrder) {
  const Array x = vector({1, -7, 3});
  for (const Shape& shape : {Shape{}, Shape{1}}) {
    const Array index = filled(shape, 99, BALLAST_INT64);
    check(ballast_iamax(kDefaultStream, x, index));
    EXPECT_EQ(iamax(x), 1);
    EXPECT_TRUE(holds(index, {1}));
  }
}

TEST_P(FiveJobs, TriangleIsSolvedInEitherLayout) {
  const Array by_rows = shaped({3, 3}, {1, 0, 0, 2, -1, 0, 3, -2, 1});
  const Array by_columns = transpose(shaped({3, 3}, {1, 2, 3, 0, -1, -2, 0, 0, 1}));
  for (const Array* a : {&by_rows, &by_columns}) {
    for (const Shape& shape : {Shape{3, 1}, Shape{3}}) {
      const Array b = shaped(shape, {-1, -1, 0.5});
      lower_trsm(*a, b);
      EXPECT_TRUE(holds(b, {-1, -1, 1.5}));
    }
  }
}

TEST_P(FiveJobs, WriteToShrunkArrayIsKept) {
  for (const bool parent_lives : {true, false}) {
    Array parent;
    check(ballast_array_copy(kDefaultStream, broadcast(shaped({5, 1}, counting(5)), {5, 5}), BALLAST_FLOAT32,
                             parent.receive()));
    const Array rows = slice(parent, 0, 0, 4);
    if (!parent_lives) parent.reset();
    assign(select(select(rows, 0, 0), 0, 0), integer_value(1234));
    EXPECT_TRUE(holds(rows, {1234, 0, 0, 0, 0, 1, 1, 1, 1, 1, 2, 2, 2, 2, 2, 3, 3, 3, 3, 3}));
    if (parent_lives) {
      EXPECT_TRUE(holds(select(parent, 1, 0), {1234, 1, 2, 3, 4}));
    }
  }
}

TEST_P(FiveJobs, SumOfSquaresLeavesItsInput) {
  const Array x = vector({0, 1, 2, 3});
  ballast_value sum{};
  check(reduce(x, "x => x * x", "a, b => a + b", &sum));
  EXPECT_EQ(sum.real, 14);
  EXPECT_TRUE(holds(x, {0, 1, 2, 3}));
  EXPECT_EQ(reduce(x, "", "a, b => a + b*b", &sum), BALLAST_INVALID_EXPRESSION);
}

TEST_P(FiveJobs, OneProductServesEveryFloatAndBatch) {
  for (const ballast_dtype dtype : kFloatDtypes) {
    if (!computes_in(dtype)) continue;
    const Array c = filled({2, 2, 2}, kNaN, dtype);
    gemm(shaped({2, 2, 2}, {1, 2, 3, 4, 0, 1, 1, 0}, dtype), transpose(shaped({2, 2}, {5, 7, 6, 8}, dtype)), c);
    EXPECT_TRUE(holds(c, {19, 22, 43, 50, 7, 8, 5, 6}));
  }
}

BALLAST_ON_EVERY_DEVICE(FiveJobs);

}  // namespace
}  // namespace ballast::test
