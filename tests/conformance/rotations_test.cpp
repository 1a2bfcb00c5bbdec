// rotg and rotmg, judged by what their rotations do.
#include <cmath>

#include "conformance/case.hpp"
#include "conformance/examples.hpp"

namespace ballast::test {
namespace {

class Rotations : public Examples {};

TEST_P(Rotations, GivensOfZeroAndInfinityIsAnExchange) {
  const Array a = vector({0});
  const Array b = vector({-kInf});
  const Array c = vector({9});
  const Array s = vector({9});
  check(ballast_rotg(kDefaultStream, a, b, c, s));
  EXPECT_TRUE(holds(a, {-kInf}) && holds(b, {1}) && holds(c, {0}) && holds(s, {1}));
}

TEST_P(Rotations, GivensZeroesTheSecondAtAnyScale) {
  for (const ballast_dtype dtype : kFloatDtypes) {
    if (!computes_in(dtype)) continue;
    const double huge = dtype == BALLAST_FLOAT16 ? 50 : real_dtype(dtype) == BALLAST_FLOAT64 ? 1e300 : 1e30;
    Random random(dtype);
    Numbers first;
    Numbers second;
    for (int i = 0; i < 200; ++i) {
      for (Numbers* values : {&first, &second}) {
        const Number away_from_zero = random.number() + random.pick({-2.0, 2.0});
        values->push_back(rounded(dtype, away_from_zero * random.pick({0.0, 1.0, 1.0, huge, 1 / huge})));
      }
    }
    if (dtype == BALLAST_COMPLEX128) {
      // Normalising the phase and the sine apart puts this pair 5 eps off the unit circle.
      first[0] = {2.7649827542116541e-300, 1.707880802534174e-301};
      second[0] = {2.6370879981752755, -0.5626311193592719};
    }
    const Array a = vector(first, dtype);
    const Array b = vector(second, dtype);
    const Array c = filled({200}, kNaN, real_dtype(dtype));
    const Array s = filled({200}, kNaN, dtype);
    check(ballast_rotg(kDefaultStream, a, b, c, s));
    const Numbers r = download_numbers(a);
    const Numbers cosines = download_numbers(c);
    const Numbers sines = download_numbers(s);
    for (size_t i = 0; i < r.size(); ++i) {
      SCOPED_TRACE(testing::Message() << dtype_name(dtype) << " a=" << first[i] << " b=" << second[i]);
      const double allowed = 4 * epsilon(dtype) * std::hypot(std::abs(first[i]), std::abs(second[i]));
      ASSERT_NEAR(std::norm(cosines[i]) + std::norm(sines[i]), 1, 4 * epsilon(dtype));
      ASSERT_LE(std::abs(cosines[i] * first[i] + sines[i] * second[i] - r[i]), allowed);
      ASSERT_LE(std::abs(cosines[i] * second[i] - std::conj(sines[i]) * first[i]), allowed);
    }
  }
}

TEST_P(Rotations, GivensFollowsTheSignsOfBlasAndStaysOnTheDevice) {
  const Array a = vector({3, -4, 0, 0});
  const Array b = vector({-4, 3, 2, 0});
  const Array c = filled({4}, kNaN);
  const Array s = filled({4}, kNaN);
  check(ballast_rotg(kDefaultStream, a, b, c, s));
  EXPECT_TRUE(holds(a, {-5, -5, 2, 0}, 1e-6));
  EXPECT_TRUE(holds(b, {-1 / 0.6, -0.6, 1, 0}, 1e-6));

  const Array x = vector({1, 0});
  const Array y = vector({0, 1});
  const Array first_c = select(c, 0, 0);
  const Array first_s = select(s, 0, 0);
  const ballast_value cosine = array_value(first_c);
  const ballast_value sine = array_value(first_s);
  check(ballast_rot(kDefaultStream, x, y, &cosine, &sine));
  EXPECT_TRUE(holds(x, {-0.6, 0.8}, 1e-6));
  EXPECT_TRUE(holds(y, {-0.8, -0.6}, 1e-6));
}

// H takes (x1, y1) to (the new x1, 0), keeps the weighted norm, and leaves the weights within 2^-24 to 2^24.
TEST_P(Rotations, ModifiedGivensKeepsTheWeightedNorm) {
  for (const ballast_dtype dtype : {BALLAST_FLOAT32, BALLAST_FLOAT64}) {
    if (!computes_in(dtype)) continue;
    Random random(dtype);
    for (int trial = 0; trial < 100; ++trial) {
      const auto weight = [&] { return random.uniform(1, 2) * random.pick({1.0, 1.0, 1e-9, 1e9, 1e-17, 1e17}); };
      const Array state = vector({weight(), weight(), random.uniform(), random.uniform()}, dtype);
      const Numbers old = download_numbers(state);
      SCOPED_TRACE(dtype_name(dtype) + testing::PrintToString(old));
      const Array param = filled({5}, kNaN, dtype);
      const auto entry = [&](int64_t i) { return select(state, 0, i); };
      check(ballast_rotmg(kDefaultStream, entry(0), entry(1), entry(2), entry(3), param));
      const Numbers now = download_numbers(state);
      const Array pair = vector({old[2], old[3]}, dtype);
      check(ballast_rotm(kDefaultStream, select(pair, 0, 0), select(pair, 0, 1), param));
      const Numbers rotated = download_numbers(pair);

      const double norm = std::sqrt((old[0] * old[2] * old[2] + old[1] * old[3] * old[3]).real());
      const double allowed = 8 * epsilon(dtype) * norm;
      ASSERT_NEAR(std::abs(std::sqrt(now[0]) * now[2]), norm, allowed);
      ASSERT_LE(std::abs(std::sqrt(now[0]) * (rotated[0] - now[2])), allowed);
      ASSERT_LE(std::abs(std::sqrt(now[1]) * rotated[1]), allowed);
      for (const int i : {0, 1}) ASSERT_LE(std::abs(std::log2(now[i].real())), 24);
    }
  }
}

// With x1 = 1 and a y1 too small to count, d1 is only rescaled: by 2^24 at a time, while it is outside (2^-24, 2^24).
TEST_P(Rotations, ModifiedGivensRescalesAtTheVeryLimits) {
  constexpr std::array<std::array<double, 3>, 7> kCases{{{0x1p24, 1, 0x1p12},
                                                         {0x1.8p23, 0x1.8p23, 1},
                                                         {0x1p48, 1, 0x1p24},
                                                         {0x1.8p-24, 0x1.8p-24, 1},
                                                         {0x1p-24, 1, 0x1p-12},
                                                         {0x1.8p-48, 0x1.8p-24, 0x1p-12},
                                                         {0x1p-48, 1, 0x1p-24}}};
  for (const auto [d1, new_d1, new_x1] : kCases) {
    const Array state = vector({d1, 1, 1, 0x1p-60});
    const auto entry = [&](int64_t i) { return select(state, 0, i); };
    check(ballast_rotmg(kDefaultStream, entry(0), entry(1), entry(2), entry(3), filled({5}, kNaN)));
    EXPECT_TRUE(holds(state, {new_d1, 1, new_x1, 0x1p-60})) << d1;
  }
}

BALLAST_ON_EVERY_DEVICE(Rotations);

}  // namespace
}  // namespace ballast::test
