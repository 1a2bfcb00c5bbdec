// Inputs on which other libraries' level 1 has given wrong answers.
#include <cmath>

#include "conformance/examples.hpp"

namespace ballast::test {
namespace {

class KnownVectorFaults : public Examples {};

TEST_P(KnownVectorFaults, ScalingByZeroKeepsNaN) {
  const Array x = vector({kNaN, kInf, 3});
  check(ballast_scal(kDefaultStream, x, 0, 0));
  EXPECT_TRUE(holds(x, {kNaN, kNaN, 0}));
}

TEST_P(KnownVectorFaults, RealAlphaScalesComplexPartsApart) {
  const Array x = vector({{kInf, 1}, {1, kNaN}}, BALLAST_COMPLEX64);
  check(ballast_scal(kDefaultStream, x, 2, 0));
  EXPECT_TRUE(holds(x, {{kInf, 2}, {2, kNaN}}));
}

TEST_P(KnownVectorFaults, AxpyWithZeroAlphaReadsNothing) {
  const Array y = vector({5, 7});
  check(ballast_axpy(kDefaultStream, vector({kNaN, kInf}), y, 0, 0));
  EXPECT_TRUE(holds(y, {5, 7}));
}

TEST_P(KnownVectorFaults, FirstOfEqualsWins) {
  EXPECT_EQ(iamax(vector({0, 5, 5})), 1);
  EXPECT_EQ(iamax(vector({0, 1, 1})), 1);
  EXPECT_EQ(iamax(vector({0, 0, 0})), 0);
  EXPECT_EQ(iamin(vector({5, -1, 1})), 1);
  Numbers sparse(100'000);
  sparse[1] = sparse[70'000] = 5;
  EXPECT_EQ(iamax(vector(sparse)), 1);
}

TEST_P(KnownVectorFaults, IndexCountsElementsOfTheView) {
  const Array x = vector({1, 9, 2, 9, 3});
  EXPECT_EQ(iamax(slice(x, 0, 0, 5, 2)), 2);
  EXPECT_EQ(iamax(slice(x, 0, 2, 5)), 1);
  EXPECT_EQ(iamax(reversed(vector({9, 1, 9, 2}), 0)), 1);
}

TEST_P(KnownVectorFaults, ComplexMagnitudeAddsTheParts) {
  EXPECT_EQ(iamax(vector({3, {1, 5}}, BALLAST_COMPLEX64)), 1);
  EXPECT_EQ(iamax(vector({{3, 3}, 5}, BALLAST_COMPLEX64)), 0);
  EXPECT_EQ(asum(vector({{3, -4}, {-1, 2}}, BALLAST_COMPLEX64)), 10);
}

TEST_P(KnownVectorFaults, FirstNaNWinsAndNothingGivesMinusOne) {
  EXPECT_EQ(iamax(vector({5, kInf, kNaN, 8})), 2);
  EXPECT_EQ(iamin(vector({5, 0, kNaN, kNaN})), 2);
  EXPECT_EQ(iamax(vector({kInf, {1, kNaN}, kNaN}, BALLAST_COMPLEX64)), 1);
  Numbers late(100'000, kInf);
  late[70'000] = late[99'999] = kNaN;
  EXPECT_EQ(iamax(vector(late)), 70'000);
  EXPECT_EQ(iamax(vector({})), -1);
  EXPECT_EQ(iamin(vector({})), -1);
}

TEST_P(KnownVectorFaults, NormStaysInRange) {
  EXPECT_FLOAT_EQ(nrm2(vector({3e30, 4e30})), 5e30);
  EXPECT_FLOAT_EQ(nrm2(vector({3e-23, 4e-23})), 5e-23);
  EXPECT_FLOAT_EQ(nrm2(vector({2e19})), 2e19);
  EXPECT_FLOAT_EQ(nrm2(vector({1e-30})), 1e-30);
  EXPECT_FLOAT_EQ(nrm2(vector({{3e30, -4e30}}, BALLAST_COMPLEX64)), 5e30);
  EXPECT_EQ(nrm2(vector({1000}, BALLAST_FLOAT16)), 1000);
  EXPECT_EQ(nrm2(vector({1, kInf, 1e-30})), kInf);
  EXPECT_TRUE(std::isnan(nrm2(vector({kInf, kNaN, 1e-30}))));
  if (!computes_in(BALLAST_FLOAT64)) return;
  EXPECT_DOUBLE_EQ(nrm2(vector({1e200, 1e200}, BALLAST_FLOAT64)), std::sqrt(2.0) * 1e200);
}

// Somewhere in the range the two elements fall on either side of each threshold of the scaled sums.
TEST_P(KnownVectorFaults, NormIsRightAtEveryExponent) {
  for (const auto& [dtype, limit] : {std::pair{BALLAST_FLOAT32, 124}, {BALLAST_FLOAT64, 1020}}) {
    if (!computes_in(dtype)) continue;
    Numbers pairs;
    Numbers expected;
    for (int exponent = -limit; exponent <= limit; ++exponent) {
      pairs.insert(pairs.end(), {std::ldexp(3, exponent), std::ldexp(-4, exponent)});
      expected.emplace_back(std::ldexp(5, exponent));
    }
    Array norms;
    check(ballast_nrm2_new(kDefaultStream, shaped({2 * limit + 1, 2}, pairs, dtype), norms.receive()));
    EXPECT_TRUE(holds(norms, expected, 2 * epsilon(dtype)));
  }
}

TEST_P(KnownVectorFaults, LongSumsDoNotDrift) {
  EXPECT_NEAR(asum(full(device(), BALLAST_FLOAT32, {1 << 24}, 0.1)) / 1'677'721.6, 1, 1e-5);
  EXPECT_EQ(asum(filled({100'000}, 1, BALLAST_FLOAT16)), 100'000);
}

TEST_P(KnownVectorFaults, SubnormalsAreKeptOrDeclaredLost) {
  const Array x = vector({0x1p-126});
  check(ballast_scal(kDefaultStream, x, 0.5, 0));
  const bool kept = download<float>(x)[0] == 0x1p-127F;
  EXPECT_TRUE(kept || figure(device(), BALLAST_DEVICE_KEEPS_SUBNORMALS) == 0);
}

TEST_P(KnownVectorFaults, ScansRepeat) {
  const auto running_sums = [](ballast_array x) {
    Array sums;
    check(ballast_cumsum_new(kDefaultStream, x, 0, BALLAST_AUTO_DTYPE, sums.receive()));
    return sums;
  };
  Numbers expected = counting(30'001);
  expected.erase(expected.begin());
  EXPECT_TRUE(holds(running_sums(filled({30'000}, 1, BALLAST_INT32)), expected));
  const Array hundredths = filled({250'000}, 0.01);
  const Bytes first = download_bytes(running_sums(hundredths));
  for (int run = 0; run < 20; ++run) ASSERT_TRUE(download_bytes(running_sums(hundredths)) == first);
}

TEST_P(KnownVectorFaults, MisfitNamesBothShapes) {
  Array result;
  EXPECT_EQ(ballast_dot_new(kDefaultStream, filled({400, 20}, 1), filled({3, 20}, 1), result.receive()),
            BALLAST_SHAPE_MISMATCH);
  const std::string message = ballast_last_error();
  EXPECT_NE(message.find("(400, 20)"), std::string::npos) << message;
  EXPECT_NE(message.find("(3, 20)"), std::string::npos) << message;
}

BALLAST_ON_EVERY_DEVICE(KnownVectorFaults);

}  // namespace
}  // namespace ballast::test
