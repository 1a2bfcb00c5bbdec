#include "support/devices.hpp"

#include <algorithm>

#include "expressions/trial.hpp"

namespace expressions {
namespace {

class Expressions : public support::OnDevice {
 protected:
  [[nodiscard]] bool promises_the_same_bits() const {
    return computes_in(BALLAST_FLOAT64) && support::figure(device(), BALLAST_DEVICE_ROUNDS_CORRECTLY) == 1 &&
           support::figure(device(), BALLAST_DEVICE_KEEPS_SUBNORMALS) == 1;
  }

  [[nodiscard]] Array repeated(const Number& value, int64_t count) const {
    return {device(), value.dtype, std::vector(count, value)};
  }

  // The CPU answers to the evaluator, and every other device to the CPU's bits.
  void run_trials(uint64_t seed, std::initializer_list<int64_t> sizes) const {
    const Recipe recipe(seed);
    uint64_t number = 0;
    for (const int64_t elements : sizes) {
      const Trial trial(recipe, number++, elements);
      SCOPED_TRACE(trial.describe());
      const std::vector<Number> on_cpu = trial.run(cpu());
      ASSERT_EQ(trial.fault(on_cpu).value_or(""), "");
      if (backend() == "cpu") continue;
      const std::vector<Number> on_device = trial.run(device());
      const auto [found, expected] = std::ranges::mismatch(on_device, on_cpu, identical);
      ASSERT_TRUE(found == on_device.end()) << "element " << found - on_device.begin() << " of the buffer is "
                                            << to_string(*found) << ", but on the CPU " << to_string(*expected);
    }
  }

  // A device compiles for each recipe and kind of layout, so it gets fewer of them.
  void run_seeds(uint64_t first, uint64_t rounds) const {
    const uint64_t count = rounds * (backend() == "cpu" ? 360 : 36);
    for (uint64_t seed = first; seed < first + count && !HasFailure(); ++seed) {
      if (backend() == "cpu") {
        run_trials(seed, {1, 2, 7, 16, 17, 40, 90, 300, 1100, seed % 5 == 0 ? 70000 : 4200});
      } else {
        run_trials(seed, {40, 1100, 70000});
      }
    }
  }
};

TEST_P(Expressions, RandomCallsAreRightAndHaveTheSameBits) {
  if (!promises_the_same_bits()) GTEST_SKIP() << "the device's properties say that it computes differently";
  run_seeds(0, 1);
}

// Run by the CTest label `long`.
TEST_P(Expressions, DISABLED_MoreRandomCalls) {
  if (!promises_the_same_bits()) GTEST_SKIP() << "the device's properties say that it computes differently";
  run_seeds(3600, 5);
}

// What core spells out in several operations, and the random calls leave to the language tests.
TEST_P(Expressions, FormulasHaveTheSameBits) {
  if (!promises_the_same_bits()) GTEST_SKIP() << "the device's properties say that it computes differently";
  constexpr const char* kReal = "x, y => (x // y, x % y, ldexp(x, y), copysign(x, y), rsqrt(x), x ** 3, bfloat16(x))";
  constexpr const char* kComplex = "z, w => (z / w, abs(z), sqrt(z), sign(z), z ** -2, real(w) * z)";
  const std::pair<ballast_dtype, const char*> rows[] = {
      {BALLAST_FLOAT32, kReal},
      {BALLAST_FLOAT64, kReal},
      {BALLAST_COMPLEX64, kComplex},
      {BALLAST_COMPLEX128, kComplex},
      {BALLAST_INT32, "a, b => (a ** b, a // b, fmod(a, b), bfloat16(a))"}};
  Random random(4);
  for (const auto& row : rows) {
    const ballast_dtype dtype = row.first;
    const char* text = row.second;
    std::array<std::vector<Number>, 2> values;
    for (int i = 0; i < 20000; ++i) values[i % 2].push_back(random.number(dtype, true));
    const auto run = [&](ballast_device on) {
      return map({.map = text, .inputs = {Array(on, dtype, values[0]), Array(on, dtype, values[1])}});
    };
    const Arrays expected = run(cpu());
    const Arrays found = run(device());
    for (size_t output = 0; output < found.size(); ++output) {
      const std::vector<Number> a = found[output].read();
      const std::vector<Number> b = expected[output].read();
      for (size_t i = 0; i < a.size(); ++i) {
        ASSERT_TRUE(identical(a[i], b[i]))
            << text << '[' << output << "] of " << to_string(values[0][i]) << ", " << to_string(values[1][i]) << " is "
            << to_string(a[i]) << ", but on the CPU " << to_string(b[i]);
      }
    }
  }
}

TEST_P(Expressions, ASumOfSquaresLeavesItsInputAlone) {
  const Array x(support::upload<float>(device(), {0, 1, 2, 3}));
  EXPECT_EQ(text_of(reduce({.map = "x => x*x", .combine = "a, b => a + b", .inputs = {x}, .identity = {0}})),
            "float32 14");
  EXPECT_EQ(x.text(), "float32 0 1 2 3");
}

TEST_P(Expressions, AScanOfOnesCounts) {
  const std::vector<Number> sums =
      scan({.combine = "a, b => a + b", .inputs = {repeated({BALLAST_INT32, 1}, 30000)}})[0].read();
  for (int i = 0; i < 30000; ++i) ASSERT_EQ(static_cast<int>(sums[i].whole), i + 1);
}

TEST_P(Expressions, AScanHasOneBitPattern) {
  const Number item = float_number(BALLAST_FLOAT32, 0.01);
  const auto sums = [](const Array& x) { return scan({.combine = "a, b => a + b", .inputs = {x}})[0].read(); };
  const std::vector<Number> expected = sums(Array(cpu(), item.dtype, std::vector(250000, item)));
  EXPECT_NEAR(expected.back().re, 2500, 0.01);
  const Array x = repeated(item, 250000);
  for (int run = 0; run < 10; ++run) ASSERT_TRUE(std::ranges::equal(sums(x), expected, identical));
}

TEST_P(Expressions, LongSumsDoNotDrift) {
  const Array tenths(support::full(device(), BALLAST_FLOAT32, {1 << 24}, 0.1));
  for (const int64_t columns : {1, 2, 256}) {
    const Call call{.combine = "a, b => a + b", .inputs = {tenths.reshaped({-1, columns})}, .axes = Shape{0}};
    EXPECT_NEAR(reduce(call)[0].read().back().re * static_cast<double>(columns), 1677721.6, 16) << columns;
  }
}

TEST_P(Expressions, TheFirstTieWinsAcrossTiles) {
  std::vector<float> values(100000);
  values[1] = values[70000] = 5;
  int64_t position = 0;
  check(ballast_argmax_host(BALLAST_DEFAULT_STREAM, support::upload(device(), values), nullptr, BALLAST_ALL_AXES, 0,
                            &position));
  EXPECT_EQ(position, 1);
}

BALLAST_ON_EVERY_DEVICE(Expressions);

}  // namespace
}  // namespace expressions
