// Inputs on which other libraries' levels 2 and 3 have given wrong answers.
#include <algorithm>
#include <cmath>

#include "conformance/case.hpp"
#include "conformance/examples.hpp"
#include "conformance/oracle.hpp"

namespace ballast::test {
namespace {

// Orders of a triangle that reach a single leaf, one halving, and the vendor's products.
constexpr std::array<int64_t, 4> kOrders{2, 19, 70, 300};

class KnownMatrixFaults : public Examples {
 protected:
  Array scaled_identity(int64_t n, double value) const {
    Array a = full(device(), BALLAST_FLOAT32, {n, n}, 0);
    assign(diagonal(a), real_value(value));
    return a;
  }

  void expect_full_precision(int64_t n) const {
    const Array c = create(device(), BALLAST_FLOAT32, {n, n});
    gemm(scaled_identity(n, 1024.5), scaled_identity(n, 1), c);
    EXPECT_TRUE(holds_only(diagonal(c), 1024.5));
    assign(diagonal(c), real_value(0));
    EXPECT_EQ(asum(reshape(c, {-1})), 0);
  }
};

// n x cols ones, with another value in the last row.
Numbers ones_ending_in(double last, int64_t n, int64_t cols) {
  Numbers values(n * cols, 1);
  std::fill(values.end() - cols, values.end(), last);
  return values;
}

TEST_P(KnownMatrixFaults, ZeroBetaDoesNotReadTheOutput) {
  const Array c = filled({1, 1}, kNaN, BALLAST_COMPLEX64);
  gemm(filled({1, 1}, {1, 1}, BALLAST_COMPLEX64), filled({1, 1}, 2, BALLAST_COMPLEX64), c);
  EXPECT_TRUE(holds(c, {{2, 2}}));
  const Array y = vector({kNaN, kInf});
  gemv(shaped({2, 2}, {1, 2, 3, 4}), vector({1, 1}), y);
  EXPECT_TRUE(holds(y, {3, 7}));
  const Array long_y = filled({600}, kNaN);
  gemv(filled({600, 600}, 1), filled({600}, 1), long_y);
  EXPECT_TRUE(holds_only(long_y, 600));
}

TEST_P(KnownMatrixFaults, ZeroAlphaDoesNotReadTheInputs) {
  for (const int64_t n : kOrders) {
    const Array unknown = filled({n, n}, kNaN);
    const Array c = filled({n, n}, 5);
    gemm(unknown, unknown, c, 0, 1);
    gemv(unknown, select(unknown, 0, 0), select(c, 0, 0), 0, 1);
    EXPECT_TRUE(holds_only(c, 5));
  }
}

TEST_P(KnownMatrixFaults, EmptyInnerDimensionScalesTheOutput) {
  const Array a = filled({2, 0}, 0);
  const Array c = filled({2, 2}, 1);
  gemm(a, transpose(a), c, 1, 2);
  EXPECT_TRUE(holds(c, {2, 2, 2, 2}));
  Array made;
  check(ballast_matmul_new(kDefaultStream, a, transpose(a), made.receive()));
  EXPECT_TRUE(holds(made, {0, 0, 0, 0}));
  const Array y = vector({5, 7});
  gemv(a, vector({}), y);
  EXPECT_TRUE(holds(y, {0, 0}));
}

// One running sum of these would end 1% too high.
TEST_P(KnownMatrixFaults, LongColumnsDoNotDrift) {
  constexpr int64_t kLength = 1'000'000;
  const Array x = full(device(), BALLAST_FLOAT32, {kLength}, 0.1);
  const Array y = filled({33}, 0);
  gemv(transpose(full(device(), BALLAST_FLOAT32, {kLength, 33}, 1)), x, y);
  EXPECT_TRUE(holds(y, Numbers(33, 1e5), 5e-4));
}

TEST_P(KnownMatrixFaults, StridedVectorMayEndWithItsBuffer) {
  const Array buffer = vector({2, -9, 4, -9, 6});
  const Array x = slice(buffer, 0, 0, 5, 2);
  lower_trsv(scaled_identity(3, 2), x);
  EXPECT_TRUE(holds(buffer, {1, -9, 2, -9, 3}));
  check(ballast_trmv(kDefaultStream, scaled_identity(3, 2), x, BALLAST_LOWER, kPlain, 0));
  check(ballast_tbmv(kDefaultStream, filled({1, 3}, 2), x, BALLAST_LOWER, kPlain, 0));
  check(ballast_tpmv(kDefaultStream, vector({2, 0, 0, 2, 0, 2}), x, BALLAST_LOWER, kPlain, 0, BALLAST_COLUMN_MAJOR));
  EXPECT_TRUE(holds(buffer, {8, -9, 16, -9, 24}));
}

TEST_P(KnownMatrixFaults, ZeroPivotGivesInfinity) {
  for (const int64_t batch : {1, 2000}) {
    const Array b = filled({batch, 1, 1}, 5);
    lower_trsm(filled({batch, 1, 1}, 0), b);
    EXPECT_TRUE(holds_only(b, kInf));
  }
  for (const int64_t n : kOrders) {
    const Array a = scaled_identity(n, 1);
    assign(select(diagonal(a), 0, -1), real_value(0));
    const Array b = filled({n, n}, 1);
    lower_trsm(a, b);
    EXPECT_TRUE(holds(b, ones_ending_in(kInf, n, n)));
    const Array x = filled({n}, 1);
    lower_trsv(a, x);
    EXPECT_TRUE(holds(x, ones_ending_in(kInf, n, 1)));
  }
}

// The reciprocal of this pivot overflows, though the quotient does not.
TEST_P(KnownMatrixFaults, TinyPivotIsDividedBy) {
  if (figure(device(), BALLAST_DEVICE_KEEPS_SUBNORMALS) == 0) GTEST_SKIP() << "the device flushes subnormals";
  for (const int64_t n : kOrders) {
    const Array b = filled({n, n}, 0x1p-120);
    lower_trsm(scaled_identity(n, 0x1p-130), b);
    EXPECT_TRUE(holds_only(b, 1024));
  }
}

// Each of these times its own rounded reciprocal is not 1. The last one's reciprocal is subnormal.
TEST_P(KnownMatrixFaults, WholeQuotientsAreExact) {
  for (const double pivot : {41.0, -55.0, 0x1.ap127}) {
    for (const int64_t n : kOrders) {
      const Array b = filled({n, n}, pivot);
      lower_trsm(scaled_identity(n, pivot), b);
      EXPECT_TRUE(holds_only(b, 1)) << "for pivot " << pivot << " at order " << n;
      const Array x = filled({n}, pivot);
      lower_trsv(scaled_identity(n, pivot), x);
      EXPECT_TRUE(holds_only(x, 1)) << "for pivot " << pivot << " at order " << n;
    }
  }
}

TEST_P(KnownMatrixFaults, ComplexPivotsOfAnySizeDivide) {
  for (const double size : {1e-30, 1e30}) {
    const Array b = filled({1, 1}, Number(-5, 10) * size, BALLAST_COMPLEX64);
    lower_trsm(filled({1, 1}, Number(3, 4) * size, BALLAST_COMPLEX64), b);
    EXPECT_TRUE(holds(b, {{1, 2}}, 1e-6));
  }
}

// Items that share a register must not share a scale, a branch or a NaN.
TEST_P(KnownMatrixFaults, EachItemOfABatchHasItsOwnPivots) {
  constexpr int64_t kOrder = 32;
  constexpr int64_t kBatch = 1101;
  const Numbers pivots{{3e-30, 4e-30}, {4e30, -3e30}, 2, {0, -8}, kNaN};
  Numbers a(kBatch * kOrder * kOrder);
  Numbers x;
  Numbers expected;
  for (int64_t row = 0; row < kBatch * kOrder; ++row) {
    const Number pivot = a[row * kOrder + row % kOrder] = pivots[row / kOrder % pivots.size()];
    x.push_back(pivot * Number(1, 2));
    expected.push_back(std::isnan(pivot.real()) ? Number(kNaN, kNaN) : Number(1, 2));
  }
  const Array solution = shaped({kBatch, kOrder}, x, BALLAST_COMPLEX64);
  lower_trsv(shaped({kBatch, kOrder, kOrder}, a, BALLAST_COMPLEX64), solution);
  EXPECT_TRUE(holds(solution, expected, 1e-6));
}

// The residual is within half the spacing of subnormals.
TEST_P(KnownMatrixFaults, SubnormalComplexNumbersDivideStably) {
  if (figure(device(), BALLAST_DEVICE_KEEPS_SUBNORMALS) == 0) GTEST_SKIP() << "the device flushes subnormals";
  const Number pivot = rounded(BALLAST_COMPLEX64, {-0.006180074, 0.003170732});
  const Number value = rounded(BALLAST_COMPLEX64, {-1.01884e-40, 7.234e-41});
  const Array b = filled({1, 1}, value, BALLAST_COMPLEX64);
  lower_trsm(filled({1, 1}, pivot, BALLAST_COMPLEX64), b);
  EXPECT_LE(std::abs(download_numbers(b)[0] * pivot - value), 0x1p-150);
}

TEST_P(KnownMatrixFaults, IllConditionedSolvesAreBackwardStable) {
  constexpr int64_t kOrder = 16;
  constexpr int64_t kItem = kOrder * kOrder;
  Random random(1);
  for (const auto& [batch, cols] : {std::pair<int64_t, int64_t>{200, kOrder}, {1100, 1}}) {
    Numbers a(batch * kItem);
    for (int64_t at = 0; at < std::ssize(a); ++at) {
      const int64_t i = at % kItem / kOrder;
      const int64_t j = at % kOrder;
      if (j <= i)
        a[at] = rounded(BALLAST_FLOAT32, j < i ? random.uniform() : random.pick({-1, 1}) * random.uniform(0.2, 0.4));
    }
    Numbers b(batch * kOrder * cols);
    for (Number& value : b) value = rounded(BALLAST_FLOAT32, random.uniform());
    const Array solution = shaped({batch, kOrder, cols}, b);
    lower_trsm(shaped({batch, kOrder, kOrder}, a), solution);
    const Numbers x = download_numbers(solution);

    const auto item_of = [](const Numbers& all, int64_t item, int64_t width) {
      const auto first = all.begin() + item * kOrder * width;
      return Dense{kOrder, width, {first, first + kOrder * width}};
    };
    for (int64_t item = 0; item < batch; ++item) {
      const Dense product = item_of(a, item, kOrder) * item_of(x, item, cols);
      for (int64_t at = 0; at < kOrder * cols; ++at) {
        const Exact& got = product.values[at];
        ASSERT_LE(std::abs(got.real - b[item * kOrder * cols + at].real()), 3 * epsilon(BALLAST_FLOAT32) * got.norm)
            << "element " << at << " of item " << item << " of " << batch;
      }
    }
  }
}

TEST_P(KnownMatrixFaults, NaNDoesNotRunBackwardsThroughASolve) {
  const Array b = shaped({2, 1}, {1, kNaN});
  lower_trsm(shaped({2, 2}, {1, 0, 2, 1}), b);
  EXPECT_TRUE(holds(b, {1, kNaN}));
  for (const int64_t n : kOrders) {
    const Array wide = shaped({n, n}, ones_ending_in(kNaN, n, n));
    lower_trsm(scaled_identity(n, 1), wide);
    EXPECT_TRUE(holds(wide, ones_ending_in(kNaN, n, n)));
    const Array x = vector(ones_ending_in(kNaN, n, 1));
    lower_trsv(scaled_identity(n, 1), x);
    EXPECT_TRUE(holds(x, ones_ending_in(kNaN, n, 1)));
  }
}

// Where vectors overlap to cover a row, an element that is left out by a factor of 0 would turn into NaN.
TEST_P(KnownMatrixFaults, InfinityAnywhereInARowCountsOnce) {
  for (const int64_t n : {5, 11, 19, 35}) {
    const Array y = filled({n}, 0);
    Numbers values(n * n, 1);
    for (int64_t i = 0; i < n; ++i) values[i * n + i] = kInf;
    gemv(shaped({n, n}, values), filled({n}, 1), y);
    EXPECT_TRUE(holds_only(y, kInf));
    gemv(filled({n, n}, 1), filled({n}, kInf), y);
    EXPECT_TRUE(holds_only(y, kInf));
  }
}

// Only row 0 and the last meet the infinity. In other rows of the same vector, a factor of 0 would turn it into NaN.
TEST_P(KnownMatrixFaults, InfinityInASymmetricMatrixReachesTwoRows) {
  for (const int64_t n : {17, 35}) {
    Numbers values(n * n, 1);
    values[n - 1] = values[(n - 1) * n] = kInf;
    Numbers expected(n, static_cast<double>(n));
    expected.front() = expected.back() = kInf;
    const Array y = filled({n}, 0);
    for (const ballast_uplo uplo : {BALLAST_LOWER, BALLAST_UPPER}) {
      check(ballast_symv(kDefaultStream, shaped({n, n}, values), filled({n}, 1), y, uplo, 1, 0, 0, 0));
      EXPECT_TRUE(holds(y, expected));
      check(ballast_symv(kDefaultStream, filled({n, n}, 1), filled({n}, kInf), y, uplo, 1, 0, 0, 0));
      EXPECT_TRUE(holds_only(y, kInf));
    }
  }
}

// A triangle that is filled out with zeros turns the infinity into NaN in every row.
TEST_P(KnownMatrixFaults, InfinityMeetsOnlyTheStoredTriangle) {
  for (const int64_t n : kOrders) {
    const Array a = scaled_identity(n, 1);
    const Numbers values = ones_ending_in(kInf, n, n);
    const Array b = shaped({n, n}, values);
    check(ballast_trmm(kDefaultStream, a, b, BALLAST_LOWER, BALLAST_LEFT, kPlain, 0, 1, 0));
    check(ballast_trmm(kDefaultStream, a, transpose(b), BALLAST_UPPER, BALLAST_RIGHT, kPlain, 1, 1, 0));
    EXPECT_TRUE(holds(b, values));

    const Array x = vector(ones_ending_in(kInf, n, 1));
    check(ballast_trmv(kDefaultStream, a, x, BALLAST_LOWER, kPlain, 0));
    check(ballast_trmv(kDefaultStream, a, x, BALLAST_UPPER, BALLAST_OP_TRANSPOSE, 1));
    check(ballast_tbmv(kDefaultStream, filled({2, n}, 0), x, BALLAST_LOWER, kPlain, 1));
    check(
        ballast_tpmv(kDefaultStream, filled({n * (n + 1) / 2}, 0), x, BALLAST_LOWER, kPlain, 1, BALLAST_COLUMN_MAJOR));
    EXPECT_TRUE(holds(x, ones_ending_in(kInf, n, 1)));
  }
}

TEST_P(KnownMatrixFaults, MatrixNeedsNoUnitStride) {
  const Array y = filled({2}, kNaN);
  gemv(view(vector(counting(12)), {2, 2}, {2, 6}), vector({1, 1}), y);
  EXPECT_TRUE(holds(y, {6, 10}));
}

TEST_P(KnownMatrixFaults, NeighboursKeepWhatAnotherStreamWrites) {
  const Array buffer = vector({0, 1, 2, 3, 4, 0, 0, 5, 6, 7, 8, 0, 0, 0, 0, 0, 0, 0});
  const auto matrix_at = [&](int64_t offset) { return view(buffer, {2, 2}, {2, 1}, offset); };
  const Array neighbours = view(buffer, {3, 2}, {6, 5});
  const Stream ours = create_stream(device());
  const Stream theirs = create_stream(device());
  const Array ones = filled({3, 2}, 1);
  check(ballast_device_synchronize(device()));
  const int64_t copies = figure(device(), BALLAST_DEVICE_STAGING_COPIES);
  constexpr int kRounds = 50;
  for (int round = 0; round < kRounds; ++round) {
    check(ballast_axpy(theirs, ones, neighbours, 1, 0));
    gemm(matrix_at(1), matrix_at(7), matrix_at(13), 1, 0, ours);
    check(ballast_trsm(ours, matrix_at(1), matrix_at(13), BALLAST_LOWER, BALLAST_LEFT, kPlain, 0, 1, 0));
    check(ballast_trmm(ours, matrix_at(1), matrix_at(13), BALLAST_LOWER, BALLAST_LEFT, kPlain, 0, 1, 0));
  }
  EXPECT_TRUE(holds(matrix_at(13), {19, 22, 43, 50}));
  EXPECT_TRUE(holds_only(neighbours, kRounds));
  EXPECT_EQ(figure(device(), BALLAST_DEVICE_STAGING_COPIES), copies);
}

TEST_P(KnownMatrixFaults, OutputMayBeBothInputs) {
  const Array a = full(device(), BALLAST_FLOAT32, {2, 999, 999}, 1);
  gemm(a, a, a);
  EXPECT_TRUE(holds_only(a, 999));
}

TEST_P(KnownMatrixFaults, OutputThatOverlapsItselfIsRefused) {
  const Array a = filled({2, 2, 2}, 1);
  const Array c = filled({2, 2}, 5);
  EXPECT_EQ(ballast_matmul(kDefaultStream, a, a, view(c, {2, 2, 2}, {0, 2, 1})), BALLAST_OVERLAP);
  EXPECT_TRUE(holds_only(c, 5));
}

TEST_P(KnownMatrixFaults, Float32IsNotQuietlyRounded) { expect_full_precision(256); }
TEST_P(KnownMatrixFaults, Float32IsNotQuietlyRoundedAtOrder4096) { expect_full_precision(4096); }

TEST_P(KnownMatrixFaults, Tf32LastsOneCall) {
  const Array c = filled({256, 256}, kNaN);
  check(ballast_gemm(kDefaultStream, scaled_identity(256, 1024.5), scaled_identity(256, 1), c, 1, 0, 0, 0, kPlain,
                     kPlain, BALLAST_PRECISION_TF32));
  EXPECT_TRUE(holds(diagonal(c), Numbers(256, 1024.5), 0x1p-10));
  expect_full_precision(256);
}

// The partial sums pass the largest float16, and then cancel.
TEST_P(KnownMatrixFaults, SixteenBitProductsAccumulateInFloat32) {
  constexpr int64_t kLength = 4096;
  for (const int64_t n : {1, 8, 80}) {
    Numbers signs(kLength * n, 64);
    std::fill(signs.begin() + kLength / 2 * n, signs.end() - n, -64);
    const Array c = filled({n, n}, kNaN, BALLAST_FLOAT16);
    gemm(filled({n, kLength}, 4, BALLAST_FLOAT16), shaped({kLength, n}, signs, BALLAST_FLOAT16), c);
    EXPECT_TRUE(holds_only(c, 512));
  }
}

TEST_P(KnownMatrixFaults, WorkFollowsItsStream) {
  const Stream stream = create_stream(device());
  const Array a = create(device(), BALLAST_FLOAT32, {1024, 1024});
  const Array c = create(device(), BALLAST_FLOAT32, {1024, 1024});
  const ballast_value one = real_value(1);
  check(ballast_array_assign(stream, a, &one));
  gemm(a, a, c, 1, 0, stream);
  check(ballast_stream_synchronize(stream));
  EXPECT_TRUE(holds_only(c, 1024));
}

BALLAST_ON_EVERY_DEVICE(KnownMatrixFaults);

}  // namespace
}  // namespace ballast::test
