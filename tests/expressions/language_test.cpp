#include <gtest/gtest.h>

#include <cmath>
#include <complex>

#include "expressions/calls.hpp"
#include "expressions/random_expression.hpp"
#include "expressions/refusals.hpp"

namespace expressions {
namespace {

struct Row {
  const char* text;
  std::vector<const char*> inputs;
  const char* expected;
};

void expect_rows(std::initializer_list<Row> rows) {
  for (const Row& row : rows) {
    SCOPED_TRACE(row.text);
    EXPECT_NO_THROW(EXPECT_EQ(mapped(row.text, {row.inputs.begin(), row.inputs.end()}), row.expected));
  }
}

TEST(Syntax, Forms) {
  expect_rows({
      {"x,y=>x-y", {"int32 5", "int32 3"}, "int32 2"},
      {"(x, y) => x - y", {"int32 5", "int32 3"}, "int32 2"},
      {"(x) =>\n\t-x", {"int32 5"}, "int32 -5"},
      {"_, _, z => z", {"int32 1 2", "int32 2", "int32 3"}, "int32 3 3"},
      {"x => d = x - 1; e = d * d; e + d", {"int32 4"}, "int32 12"},
      {"x => { x = x + 1; x * x }", {"int32 4"}, "int32 25"},
      {"x => (x = x + 1; x) * x", {"int32 4"}, "int32 20"},
      {"x => (d = x + 1; d, d * 2)", {"int32 4"}, "int32 5; int32 10"},
      {"x => t = (x, -x); (t, t[0] + 1, t[-1])", {"int32 4"}, "int32 4; int32 -4; int32 5; int32 -4"},
      {"x => (p, q) = x > 0 ? (x, 1) : (1, x); p - q", {"int32 4 -4"}, "int32 3 5"},
      {"index, pi => index + pi", {"int32 1", "int32 2"}, "int32 3"},
      {"x => x + 0xfe + .5 + 1e1 + 2.E-1", {"float64 0"}, "float64 264.7"},
      {"x => (true, false, inf, nan, pi, 2j)",
       {"bool 0"},
       "bool 1; bool 0; float64 inf; float64 nan; float64 3.141592653589793; complex128 0 2"},
      {"", {"int32 1 2", "float32 3"}, "int32 1 2; float32 3 3"},
  });
}

TEST(Syntax, Precedence) {
  expect_rows({
      {"x => x - 2 - 3 * 4 // 5 % 3", {"int32 10"}, "int32 6"},
      {"x => -x ** 2", {"int32 3"}, "int32 -9"},
      {"x => x ** 3 ** 2", {"int32 2"}, "int32 512"},
      {"x => x << 1 + 1 | 1 ^ 3 & 2", {"int32 1"}, "int32 7"},
      {"x => x < 2 == x > 0", {"int32 1 2"}, "bool 1 0"},
      {"x => x == 1 || x == 2 && false", {"int32 1 2"}, "bool 1 0"},
      {"x => x < 0 ? -x : x > 5 ? 5 : x", {"int32 -2 9 3"}, "int32 2 5 3"},
      {"x => !x + ~x", {"int32 0 1"}, "int32 0 -2"},
  });
}

TEST(Syntax, WhatCAndPythonReadDifferentlyIsRefused) {
  for (const char* text : {"x => 0 < x < 2", "x => 0 <= x + 1 > 2", "x => x == 1 != x"}) {
    EXPECT_REFUSED(BALLAST_INVALID_EXPRESSION, "comparisons do not chain", mapped(text, {"int32 3"}));
  }
  for (const char* text : {"x => x & 1 == 0", "x => 4 > x | 1", "x => x > 0 & x < 9 ^ x"}) {
    EXPECT_REFUSED(BALLAST_INVALID_EXPRESSION, "needs parentheses", mapped(text, {"int32 3"}));
  }
  expect_rows({
      {"x => ((0 < x) < 2, (x & 1) == 0, x & (1 == 0))", {"int32 4"}, "bool 1; bool 1; int32 0"},
      {"x => x > 0 & x < 9 | x == -1", {"int32 -1 0 3"}, "bool 1 0 1"},
  });
}

TEST(Types, PromoteByTheTable) {
  for (ballast_dtype a = BALLAST_FLOAT16; a <= BALLAST_BOOL; ++a) {
    for (ballast_dtype b = BALLAST_FLOAT16; b <= BALLAST_BOOL; ++b) {
      const Call call{.map = "x, y => x ? x : y", .inputs = {Array(cpu(), a, {{a}}), Array(cpu(), b, {{b}})}};
      if (promoted(a, b) == 0) {
        EXPECT_THROW(map(call), Failure);
      } else {
        EXPECT_EQ(map(call)[0].info().dtype, promoted(a, b)) << dtype_name(a) << ' ' << dtype_name(b);
      }
    }
  }
}

TEST(Types, WeakValuesAdopt) {
  expect_rows({
      {"x => x * 0.1", {"float32 3"}, "float32 0.3"},
      {"x => 1 / 3 * x", {"float32 1"}, "float32 0.33333334"},
      {"x => x * 0.5", {"int32 3"}, "float64 1.5"},
      {"x => x * 1j", {"float32 3"}, "complex64 0 3"},
      {"x => x + (x > 0 ? 1 : -0.5)", {"float32 3 -3"}, "float32 4 -3.5"},
      {"x => x + 18446744073709551615", {"uint64 0"}, "uint64 18446744073709551615"},
      {"x => x + -9223372036854775808", {"int64 0"}, "int64 -9223372036854775808"},
      {"x => x + -2147483648", {"int32 0"}, "int32 -2147483648"},
      {"x => (x > 0) - (x < 0)", {"float32 2 0 -2"}, "int64 1 0 -1"},
      {"x => x / 256", {"uint8 64"}, "float64 0.25"},
      {"x => x * 2 ** -1", {"float32 3"}, "float32 1.5"},
      {"x => x == 0.1", {"float16 0.1 0.2"}, "bool 1 0"},
  });
  EXPECT_EQ(mapped("x, a => a * x - $0", {"float32 1 2", 0.5}, {1}), "float32 -0.5 0");
  EXPECT_EQ(mapped("x => -$0 * x", {"float32 2"}, {ballast_value{BALLAST_VALUE_COMPLEX, 0, 1, 2}}), "complex64 -2 -4");
  EXPECT_EQ(mapped("x => x ^ $0", {"uint64 1"}, {ballast_value{BALLAST_VALUE_UNSIGNED, -1, 0, 0}}),
            "uint64 18446744073709551614");
  EXPECT_EQ(mapped("x => $0 ? x : -x", {"int32 2"}, {ballast_value{BALLAST_VALUE_BOOL, 0, 0, 0}}), "int32 -2");
  EXPECT_EQ(mapped("x => $0 * x", {"float32 1 2"}, {Array("float64 3").reshaped({})}), "float64 3 6");
  EXPECT_EQ(text_of(map({.map = "() => 200", .outputs = {"uint8 0"}})), "uint8 200");
}

TEST(Types, ArithmeticOnLiteralsIsExactOrRefused) {
  expect_rows({
      {"x => (x + -7 // 2, x + -7 % 2, x + (-8 >> 1 ^ 6 & 3 | 8), x + abs(-2))",
       {"int32 0"},
       "int32 -4; int32 1; int32 -2; int32 2"},
      {"x => x / 2**63", {"int64 4611686018427387904"}, "float64 0.5"},
      {"x => (x + 2**63, x + (1 << 63), x + (2**63 - 1) * 2)",
       {"uint64 1"},
       "uint64 9223372036854775809; uint64 9223372036854775809; uint64 18446744073709551615"},
      {"x => (x + -2**63, x + (-1)**1001, x + (0 << 999))",
       {"int64 0"},
       "int64 -9223372036854775808; int64 -1; int64 0"},
  });
  for (const char* body : {"10**20", "max(10, 2)**20", "10**18 // 1 * 100", "2**64", "1 << 64", "2**63 * 2**63",
                           "-2**63 - 1", "2**63 + 2**63", "-(2**63 + 1)"}) {
    EXPECT_REFUSED(BALLAST_INVALID_EXPRESSION, "does not fit in 64 bits",
                   mapped(std::string("x => x * (") + body + ")", {"float64 1"}));
  }
}

TEST(Types, ComputedHostIntegersKeepTheirValue) {
  EXPECT_EQ(mapped("x => min(x, max($0, 0))", {"uint8 10 100 250"}, {300}), "uint8 10 100 250");
  EXPECT_EQ(mapped("x => (x > -$0, x == $0 + 255)", {"uint8 0 250"}, {1}), "bool 1 1; bool 0 0");
  EXPECT_EQ(mapped("x => (x // ($0 * $0), x % ($0 * $0))", {"int32 70000"}, {65537}), "int32 0; int32 70000");
  EXPECT_EQ(mapped("x => clamp(x, -$0, $0 + 300)", {"uint8 0 255"}, {1}), "uint8 0 255");
  EXPECT_EQ(mapped("x => x + 2 * $0", {"uint8 100"}, {100}), "uint8 44");
  EXPECT_EQ(mapped("x => (x > -$0, x == $0 + 4, max(x, -$0), x % ($0 + 1))", {"uint64 5"}, {1}),
            "bool 1; bool 1; uint64 5; uint64 1");
  EXPECT_EQ(mapped("x => (max(x, $0 + 299), min(x, -$0))", {"uint8 7"}, {1}), "uint8 255; uint8 0");
  EXPECT_EQ(mapped("x => x < $0 * 1", {"int32 5"}, {ballast_value{BALLAST_VALUE_UNSIGNED, INT64_MIN, 0, 0}}), "bool 1");
}

TEST(Types, APowerOfHostIntegersKeepsItsValueForAFloat) {
  EXPECT_EQ(mapped("x => (x * 2**$0, x / 2**$0, x * (3 * 2**$0))", {"float32 1"}, {-3}),
            "float32 0.125; float32 8; float32 0.375");
  EXPECT_EQ(mapped("x => p = 2**$0; (x * sign(p), x * ceil(p), x * clamp(p, 0, 1), x * (2 * (x > 0 ? p : 1)), p > 0)",
                   {"float32 1"}, {-3}),
            "float32 1; float32 1; float32 0.125; float32 0.25; bool 1");
  EXPECT_EQ(mapped("x => (x * $0**3, x * (-1)**$0)", {"float64 1"}, {10'000'000}), "float64 1e+21; float64 1");
  EXPECT_EQ(mapped("x => x * 10**$0", {"float64 1"}, {15}), "float64 1e+15");
  EXPECT_EQ(mapped("x => x * 10**$0", {"float32 1"}, {30}), "float32 1e+30");
  EXPECT_EQ(mapped("x => (x * 2**$0, x & (2**$0 - 1))", {"int32 13"}, {3}), "int32 104; int32 5");
}

TEST(Types, SixteenBitFloatsRoundOnce) {
  expect_rows({
      {"x => x + 1 - x", {"float16 4096"}, "float16 1"},
      {"x => float16(x + 1) - x", {"float16 4096"}, "float16 0"},
      {"x => x * x / x", {"float16 1000"}, "float16 1000"},
      // Each is just above a tie, onto which rounding to float32 first would move it.
      {"x => float16(x)", {"float64 2049.0000001 -2049.0000001 2049 1e300 1e-300"}, "float16 2050 -2050 2048 inf 0"},
      {"x => bfloat16(x)", {"float64 257.0000001"}, "bfloat16 258"},
      {"x => bfloat16(x) == 1082130432", {"int32 1077936129 1077936128"}, "bool 1 0"},
      {"x => float16(2049.0000001)", {"bool 0"}, "float16 2050"},
  });
  EXPECT_EQ(text_of(map({.inputs = {"float64 2049.0000001"}, .outputs = {"float16 0"}})), "float16 2050");
  EXPECT_EQ(text_of(map({.inputs = {2049.0000001}, .outputs = {"float16 0"}})), "float16 2050");
}

TEST(Integers, EdgeCases) {
  expect_rows({
      {"a, b => (a // b, a % b, fmod(a, b))",
       {"int32 7 -7 7 -7 7 -2147483648", "int32 2 2 -2 -2 0 -1"},
       "int32 3 -4 -4 3 0 -2147483648; int32 1 1 -1 -1 0 0; int32 1 -1 1 -1 0 0"},
      {"a => (a // -1, -a, abs(a))",
       {"int64 -9223372036854775808"},
       "int64 -9223372036854775808; int64 -9223372036854775808; int64 -9223372036854775808"},
      {"a, n => (a << n, a >> n)", {"int32 -5", "int32 1 31 32 -1"}, "int32 -10 -2147483648 0 0; int32 -3 -1 -1 -1"},
      {"a => (a + 100 >> 1, -a, ~a, a << 1, a * a)",
       {"uint8 200"},
       "uint8 22; uint8 56; uint8 55; uint8 144; uint8 64"},
      {"x => (int32(x), uint32(x), uint8(x))",
       {"float32 -1.9 300.5 1e20 -inf nan"},
       "int32 -1 300 2147483647 -2147483648 0; uint32 0 300 4294967295 0 0; uint8 0 255 255 0 0"},
      {"x => (int32(x), uint8(x), bool(x))", {"int64 4294967296 -1"}, "int32 0 -1; uint8 0 255; bool 1 1"},
      {"a => (a ** 39, a ** 0)", {"int64 3"}, "int64 4052555153018976267; int64 1"},
      {"a, n => a ** n",
       {"int64 3 0 2 2 -1 -1 1 0", "int64 39 0 64 -1 -3 -2 -5 -1"},
       "int64 4052555153018976267 1 0 0 -1 1 1 0"},
      {"a, n => pow(a, n)", {"uint8 3", "uint8 6"}, "uint8 217"},
      {"a => (floor(a), sign(a), clamp(a, -1, 3), isfinite(a))",
       {"int32 -7 9"},
       "int32 -7 9; int32 -1 1; int32 -1 3; bool 1 1"},
  });
}

TEST(Floats, EdgeCases) {
  expect_rows({
      {"a, b => (a // b, a % b)",
       {"float64 1 -7 7 -0.0 6 1 -1", "float64 0.1 2 -2 2 -2 0 inf"},
       "float64 9 -4 -4 -0 -3 inf -1; float64 0.09999999999999995 1 -1 0 -0 nan inf"},
      {"a, b => (min(a, b), max(a, b))",
       {"float32 0 nan 1", "float32 -0.0 1 nan"},
       "float32 -0 nan nan; float32 0 nan nan"},
      {"x => round(x)", {"float32 0.5 1.5 2.5 -0.5"}, "float32 0 2 2 -0"},
      {"x => sign(x)", {"float32 -3 -0.0 nan"}, "float32 -1 -0 nan"},
      {"x => copysign(2, x)", {"float32 -0.0 1"}, "float32 -2 2"},
      {"x => (isnan(x), isinf(x), isfinite(x))", {"float32 nan -inf 1"}, "bool 1 0 0; bool 0 1 0; bool 0 0 1"},
      {"x => (x ** 3, x ** -1, x ** 0.5, rsqrt(x))", {"float32 4"}, "float32 64; float32 0.25; float32 2; float32 0.5"},
      {"x => ldexp(x, -logb(x))", {"float32 1e-45 48"}, "float32 1 1.5"},
      {"x, n => ldexp(x, n)", {"float32 1", "int64 4294967296 -4294967296"}, "float32 inf 0"},
  });
}

TEST(Floats, LdexpAndLogbAreExact) {
  Random random(1);
  for (const ballast_dtype dtype : {BALLAST_FLOAT32, BALLAST_FLOAT64}) {
    std::vector<Number> x;
    std::vector<Number> n;
    const int reach = dtype == BALLAST_FLOAT32 ? 300 : 2200;
    for (int i = 0; i < 50000; ++i) {
      x.push_back(random.number(dtype, true));
      n.push_back({BALLAST_INT32, random.below(2 * reach) - reach});
    }
    const Arrays results = map(
        {.map = "x, n => (ldexp(x, n), logb(x))", .inputs = {Array(cpu(), dtype, x), Array(cpu(), BALLAST_INT32, n)}});
    const std::vector<Number> scaled = results[0].read();
    const std::vector<Number> exponents = results[1].read();
    for (size_t i = 0; i < x.size(); ++i) {
      const long double exact = std::ldexp(static_cast<long double>(x[i].re), static_cast<int>(n[i].whole));
      ASSERT_TRUE(identical(scaled[i], float_number(dtype, exact))) << to_string(x[i]) << ", " << to_string(n[i]);
      ASSERT_TRUE(identical(exponents[i], unary("logb", x[i]))) << to_string(x[i]);
    }
  }
}

TEST(Floats, MathFunctions) {
  const double x = 0.3;
  const std::pair<std::string, double> rows[] = {
      {"exp(x)", std::exp(x)},         {"exp2(x)", std::exp2(x)},         {"expm1(x)", std::expm1(x)},
      {"log(x)", std::log(x)},         {"log2(x)", std::log2(x)},         {"log10(x)", std::log10(x)},
      {"log1p(x)", std::log1p(x)},     {"sin(x)", std::sin(x)},           {"cos(x)", std::cos(x)},
      {"tan(x)", std::tan(x)},         {"asin(x)", std::asin(x)},         {"acos(x)", std::acos(x)},
      {"atan(x)", std::atan(x)},       {"sinh(x)", std::sinh(x)},         {"cosh(x)", std::cosh(x)},
      {"tanh(x)", std::tanh(x)},       {"cbrt(x)", std::cbrt(x)},         {"erf(x)", std::erf(x)},
      {"pow(2, x)", std::exp2(x)},     {"atan2(x, 2)", std::atan2(x, 2)}, {"hypot(x, 2)", std::hypot(x, 2)},
      {"fmod(2, x)", std::fmod(2, x)},
  };
  for (const auto& [body, expected] : rows) {
    EXPECT_NEAR(map({.map = "x => " + body, .inputs = {"float64 0.3"}})[0].read()[0].re, expected, 1e-14) << body;
    EXPECT_NEAR(map({.map = "x => " + body, .inputs = {"float32 0.3"}})[0].read()[0].re, expected, 1e-6) << body;
  }
}

TEST(Complex, EdgeCases) {
  expect_rows({
      {"z => sign(z)", {"complex64 inf 0 0 -inf"}, "complex64 1 0 0 -1"},
      {"z => exp(z)", {"complex64 -inf inf -inf nan"}, "complex64 0 0 0 0"},
      {"z => (real(z), imag(z), conj(z), abs(z), z * z, z ** 2)",
       {"complex64 3 4"},
       "float32 3; float32 4; complex64 3 -4; float32 5; complex64 -7 24; complex64 -7 24"},
      {"x => (real(x), imag(x), conj(x), complex(x, 1))",
       {"float32 3"},
       "float32 3; float32 0; float32 3; complex64 3 1"},
      {"z => (2 * z, z / 2, z + 1)", {"complex64 inf -0.0"}, "complex64 inf -0; complex64 inf -0; complex64 inf -0"},
      {"z => 1 - z", {"complex64 3 4"}, "complex64 -2 -4"},
      {"z => z / z", {"complex64 3e38 3e38 1e-45 1e-45"}, "complex64 1 0 1 0"},
      {"z => 1 / z", {"complex128 inf 0 0 2"}, "complex128 0 0 0 -0.5"},
      {"z => sqrt(z)", {"complex128 -4 0 -4 -0.0 0 0 3 4 nan inf"}, "complex128 0 2 0 -2 0 0 2 1 inf inf"},
      {"z => (abs(z), isnan(z), isinf(z), bool(z))",
       {"complex64 inf nan 0 0"},
       "float32 inf 0; bool 1 0; bool 1 0; bool 1 0"},
      {"z => (z == 1 + 2j, z != 1)", {"complex64 1 2 1 0"}, "bool 1 0; bool 1 0"},
      {"z => (sign(z), z ** 2.5)", {"complex64 0 0"}, "complex64 0 0; complex64 0 0"},
  });
}

// Over the whole range of float32, against a type in which nothing here overflows.
TEST(Complex, FunctionsAreAccurateAtEveryScale) {
  using Exact = std::complex<long double>;
  const std::pair<const char*, Exact (*)(Exact, Exact)> rows[] = {
      {"z, w => z / w", [](Exact z, Exact w) { return z / w; }},
      {"z, w => abs(z)", [](Exact z, Exact) { return Exact(std::abs(z)); }},
      {"z, w => sign(z)", [](Exact z, Exact) { return z / std::abs(z); }},
      {"z, w => sqrt(z)", [](Exact z, Exact) { return std::sqrt(z); }},
      {"z, w => log(z)", [](Exact z, Exact) { return std::log(z); }},
      {"z, w => exp(z)", [](Exact z, Exact) { return std::exp(z); }},
  };
  Random random(2);
  const auto draw = [&] {
    std::vector<Number> values;
    for (int i = 0; i < 20000; ++i) {
      const Number z = random.number(BALLAST_COMPLEX64, false);
      const long double scale =
          std::ldexp(1.0L, random.among<int>({-145, -128, 0, 5, 126, static_cast<int>(random.below(250)) - 125}));
      values.push_back(float_number(z.dtype, z.re * scale, z.im * scale));
    }
    return values;
  };
  const std::vector<Number> z = draw();
  const std::vector<Number> w = draw();
  const Arguments inputs{Array(cpu(), BALLAST_COMPLEX64, z), Array(cpu(), BALLAST_COMPLEX64, w)};
  for (const auto& [text, function] : rows) {
    const std::vector<Number> results = map({.map = text, .inputs = inputs})[0].read();
    for (size_t i = 0; i < z.size(); ++i) {
      const Exact exact = function({z[i].re, z[i].im}, {w[i].re, w[i].im});
      if (!(std::max(std::abs(exact.real()), std::abs(exact.imag())) < 3.4e38)) continue;
      ASSERT_LE(std::abs(Exact(results[i].re, results[i].im) - exact), 6e-7 * std::abs(exact) + 3e-45)
          << text << " of " << to_string(z[i]) << " and " << to_string(w[i]) << " is " << to_string(results[i]);
    }
  }
}

}  // namespace
}  // namespace expressions
