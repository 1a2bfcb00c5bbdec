// Wherever the CPU has loops of its own for an expression, they give the bits of a spelling that it has none for.
#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "expressions/calls.hpp"

namespace expressions {
namespace {

constexpr const char* kAdd = "a, b => a + b";
const Shape kLastAxis{-1};

std::vector<double> noise(int64_t count) {
  std::mt19937_64 random(count);
  std::vector<double> values(count);
  for (double& value : values) value = std::ldexp(static_cast<double>(random() >> 11), -52) - 1;
  return values;
}

Array make(ballast_dtype dtype, const std::vector<double>& values) {
  const std::string cast = "x => " + support::dtype_name(support::real_dtype(dtype)) + "(x)";
  Array parts = map({.map = cast, .inputs = {Array(support::upload(cpu(), values))}})[0];
  if (!support::is_complex(dtype)) return parts;
  const int64_t count = std::ssize(values) / 2;
  return map({.map = "x, y => complex(x, y)", .inputs = {parts.view({count}, {2}), parts.view({count}, {2}, 1)}})[0];
}

Array part(const Array& z, const std::string& name) { return map({.map = "z => " + name + "(z)", .inputs = {z}})[0]; }

bool same_bits(const Array& a, const Array& b) {
  return support::download_bytes(a.handle()) == support::download_bytes(b.handle());
}

// A third component hides the search.
void expect_same_choice(const Array& x, const std::string& keeps_first, const std::string& key = "x") {
  const Arrays found = reduce({.map = "x => (" + key + ", index)",
                               .combine = "(v, i), (w, j) => (" + keeps_first + ") ? (v, i) : (w, j)",
                               .inputs = {x},
                               .axes = kLastAxis});
  const Arrays expected = reduce({.map = "x => (" + key + ", index, index)",
                                  .combine = "(v, i, p), (w, j, q) => (" + keeps_first + ") ? (v, i, p) : (w, j, q)",
                                  .inputs = {x},
                                  .axes = kLastAxis});
  EXPECT_TRUE(same_bits(found[0], expected[0]) && same_bits(found[1], expected[1]))
      << keeps_first << " of " << key << " over " << testing::PrintToString(x.shape()) << " gave " << text_of(found);
}

TEST(Shortcuts, ASearchChoosesAsTheTreeDoes) {
  const std::string tie = "v == w || isnan(v) && isnan(w) ? ";
  const std::vector<std::string> orders{tie + "i < j : v > w || isnan(v)", tie + "i < j : v < w || isnan(v)",
                                        tie + "i > j : v > w || isnan(v)", tie + "i < j : v > w || isnan(w)"};
  for (const int64_t n : {1, 31, 95, 96, 1000, 40'003}) {
    // The rows have many ties, two NaNs, only zeros of both signs, and their extremes at the ends.
    std::vector<double> values = noise(4 * n);
    for (double& value : values) value = std::round(value * 50);
    values[n + n / 3] = values[2 * n - 1] = NAN;
    for (int64_t i = 0; i < n; ++i) values[2 * n + i] = i % 3 == 0 ? -0.0 : 0.0;
    values[3 * n] = -99;
    values[4 * n - 1] = 99;
    for (const ballast_dtype dtype :
         {BALLAST_FLOAT32, BALLAST_FLOAT64, BALLAST_INT32, BALLAST_UINT64, BALLAST_UINT8, BALLAST_BOOL}) {
      const Array x = make(dtype, values);
      for (const std::string& order : orders) {
        expect_same_choice(x.reshaped({4, n}), order);
        expect_same_choice(x.view({n}, {-1}, n - 1), order);
        expect_same_choice(x.view({n, 4}, {1, n}), order);
      }
      if (dtype != BALLAST_FLOAT32 && dtype != BALLAST_FLOAT64) continue;
      for (const char* key : {"abs(x)", "-abs(x)"}) {
        for (const std::string& order : {orders[0], orders[1]}) expect_same_choice(x.reshaped({4, n}), order, key);
      }
    }
  }
}

TEST(Shortcuts, ASearchWithRepeatedIndicesSettlesTiesAsItsCombinerDoes) {
  const Array x = Array("float32 0 -0 -1 -1").reshaped({2, 2});
  const auto zero_kept = [&](const std::string& keeps_first) {
    return text_of(reduce({.map = "x => (x, index(0))",
                           .combine = "(v, i), (w, j) => (v == w || isnan(v) && isnan(w) ? " + keeps_first +
                                      " : v > w || isnan(v)) ? (v, i) : (w, j)",
                           .finish = "(v, i) => 1 / v",
                           .inputs = {x}}));
  };
  EXPECT_EQ(zero_kept("i < j"), Array("float32 -inf").reshaped({}).text());
  EXPECT_EQ(zero_kept("i <= j"), Array("float32 inf").reshaped({}).text());
}

TEST(Shortcuts, ComplexNumbersRoundAsTheirParts) {
  const std::pair<std::string, std::string> spellings[] = {
      {"z * w", "(a*c - b*d, a*d + b*c)"},
      {"conj(z) * w", "(a*c + b*d, a*d - b*c)"},
      {"z * w + z", "(a*c - b*d + a, a*d + b*c + b)"},
      {"w - conj(z)", "(c - a, d + b)"},
      {"3 * z + w", "(3*a + c, 3*b + d)"},
      {"complex(2, -3) * z", "(2*a + 3*b, 2*b - 3*a)"},
      {"complex(abs(real(z)) + abs(imag(z)), imag(w))", "(abs(a) + abs(b), d)"}};
  for (const ballast_dtype dtype : {BALLAST_COMPLEX64, BALLAST_COMPLEX128}) {
    for (const int64_t n : {5, 9001}) {
      const Array z = make(dtype, noise(2 * n));
      const Array w = make(dtype, noise(2 * n + 2)).view({n}, {1});
      const Arguments parts{part(z, "real"), part(z, "imag"), part(w, "real"), part(w, "imag")};
      const auto agree = [](const Arrays& whole, const Arrays& apart) {
        return same_bits(part(whole[0], "real"), apart[0]) && same_bits(part(whole[0], "imag"), apart[1]);
      };
      for (const auto& [whole, apart] : spellings) {
        const Call paired{.map = "z, w => " + whole, .combine = kAdd, .inputs = {z, w}};
        const Call separate{
            .map = "a, b, c, d => " + apart, .combine = "(a, b), (c, d) => (a + c, b + d)", .inputs = parts};
        EXPECT_TRUE(agree(map(paired), map(separate))) << whole << " of " << n;
        EXPECT_TRUE(agree(reduce(paired), reduce(separate))) << "the sum of " << whole << " of " << n;
      }
    }
  }
}

// Two more outputs hide the single loop. The buffers are compared whole, so nothing between the steps may change.
TEST(Shortcuts, ASingleLoopGivesWhatBlocksDo) {
  const std::pair<std::string, size_t> bodies[] = {{"x", 1},
                                                   {"$0 * x", 1},
                                                   {"$0 * x + y", 1},
                                                   {"x * y", 1},
                                                   {"x - y", 1},
                                                   {"$0", 1},
                                                   {"conj(y)", 1},
                                                   {"y, x", 2},
                                                   {"$0 * x + $1 * y, $0 * y - $1 * x", 2},
                                                   {"$0 * x + $1 * y, $1 * y - $0 * x", 2},
                                                   {"x * x + y * y, x * y - y * x", 2}};
  for (const ballast_dtype dtype : support::kWideFloatDtypes) {
    for (const int64_t n : {1, 15, 16, 67, 70'001}) {
      for (const auto& [x_step, y_step] : {std::pair<int64_t, int64_t>{1, 1}, {2, 1}, {1, 3}, {-2, 2}, {-1, -1}}) {
        for (const auto& [body, outputs] : bodies) {
          if (n > 100 && &body != &bodies[2].first && outputs == 1) continue;
          const Array start = make(dtype, noise(12 * n + 2));
          const auto run = [&, &body = body, outputs = outputs, x_step = x_step, y_step = y_step](bool hidden) {
            const Array buffer = map({.map = "x => x", .inputs = {start}})[0];
            const Array x = buffer.view({n}, {x_step}, x_step < 0 ? 3 * n - 1 : 0);
            const Array y = buffer.view({n}, {y_step}, y_step < 0 ? 6 * n - 1 : 3 * n);
            Call call{.map = "x, y => (" + body + (hidden ? ", x, y)" : ")"),
                      .inputs = {x, y},
                      .captures = {0.6, -0.8},
                      .outputs = {x, y}};
            call.outputs.erase(call.outputs.begin() + static_cast<int64_t>(outputs), call.outputs.end());
            for (int spare = 0; hidden && spare < 2; ++spare)
              call.outputs.emplace_back(support::create(cpu(), dtype, {n}));
            map(call);
            return buffer;
          };
          EXPECT_TRUE(same_bits(run(false), run(true))) << body << " of " << n << ' ' << support::dtype_name(dtype)
                                                        << " in steps of " << x_step << ", " << y_step;
        }
      }
    }
  }
}

// Math functions, 16-bit loads and complex pairs have no loop for one element, so they take turns with those that have.
TEST(Shortcuts, OneElementAloneHasTheBitsOfOneAmongMany) {
  std::vector<double> values = noise(24);
  for (double& value : values) value *= 50;
  for (const ballast_dtype dtype :
       {BALLAST_FLOAT16, BALLAST_FLOAT32, BALLAST_FLOAT64, BALLAST_COMPLEX64, BALLAST_INT32, BALLAST_UINT8}) {
    const Array x = make(dtype, values);
    for (const char* text : {"x => x", "x => x * x - $0 * x", "x => exp(x / 50) + sqrt(abs(x))",
                             "x => real(x) < $0 ? x : x + x", "x => (int64(real(x)) & 3) == 1 || x == 0"}) {
      const Array many = map({.map = text, .inputs = {x}, .captures = {3}})[0];
      for (int64_t i = 0; i < x.shape()[0]; ++i) {
        const Array one = map({.map = text, .inputs = {x.view({}, {}, i)}, .captures = {3}})[0];
        EXPECT_TRUE(same_bits(one, many.view({}, {}, i)))
            << text << " of " << support::dtype_name(dtype) << " at " << i;
      }
    }
  }
}

TEST(Shortcuts, ASumOfProductsInStepsHasTheBitsOfADenseOne) {
  for (const ballast_dtype dtype : support::kWideFloatDtypes) {
    for (const int64_t n : {7, 203, 70'001}) {
      const Array buffer = make(dtype, noise(6 * n));
      const Array x = buffer.view({n}, {2});
      const Array y = buffer.view({n}, {-3}, 3 * n - 1);
      const Arrays dense = map({.map = "x, y => (x, y)", .inputs = {x, y}});
      for (const char* term :
           {"x, y => x * y", "x, y => conj(x) * y", "x, y => y * y", "x, y => abs(real(y)) + abs(imag(y))"}) {
        const auto sum = [&](const Array& a, const Array& b) {
          return reduce({.map = term, .combine = kAdd, .inputs = {a, b}})[0];
        };
        EXPECT_TRUE(same_bits(sum(x, y), sum(dense[0], dense[1])) && same_bits(sum(dense[0], y), sum(x, dense[1])))
            << term << " of " << n << ' ' << support::dtype_name(dtype);
      }
    }
  }
}

// Every number of lanes, with and without a ragged end, in rows that follow each other and rows that lie apart.
TEST(Shortcuts, RowsReduceAsTheTreeDoes) {
  const std::array<std::string, 3> spellings[] = {{"x => x", kAdd, "a, b => a - -b"},
                                                  {"x => x * x", kAdd, "a, b => a - -b"},
                                                  {"x => abs(x)", kAdd, "a, b => a - -b"},
                                                  {"x => 3 * x + 1", kAdd, "a, b => a - -b"},
                                                  {"x => x", "a, b => max(a, b)", "a, b => -min(-a, -b)"},
                                                  {"x => x", "a, b => min(a, b)", "a, b => -max(-a, -b)"}};
  for (const ballast_dtype dtype : {BALLAST_FLOAT32, BALLAST_FLOAT64}) {
    for (const int64_t n : {16, 17, 31, 32, 37, 70, 128, 170, 255, 256, 601, 1500, 2048, 4095, 4096, 4097}) {
      const int64_t rows = n < 100 ? 300 : 7;
      // The second row has a NaN, which must not reach the first. The third has only zeros, of both signs.
      std::vector<double> values = noise(rows * (n + 3));
      values[n + 3] = NAN;
      for (int64_t i = 2 * n; i < 3 * n + 6; ++i) values[i] = i % 5 == 0 ? 0.0 : -0.0;
      for (const int64_t pitch : {n, n + 3}) {
        const Array x = make(dtype, values).view({rows, n}, {pitch, 1});
        for (const auto& [term, plain, hidden] : spellings) {
          const auto totals = [&, &term = term](const std::string& combine) {
            return reduce({.map = term,
                           .combine = combine,
                           .finish = "s => isnan(s) ? 99 : s",
                           .inputs = {x},
                           .axes = kLastAxis})[0];
          };
          EXPECT_TRUE(same_bits(totals(plain), totals(hidden)))
              << term << ", " << plain << " over " << n << " of " << pitch;
        }
      }
    }
  }
}

// Points on the unit circle keep the product in range. A third component hides that it is one of complex numbers.
TEST(Shortcuts, AComplexProductRoundsAsItsParts) {
  for (const ballast_dtype dtype : {BALLAST_COMPLEX64, BALLAST_COMPLEX128}) {
    for (const Shape& shape : {Shape{5, 1}, {9001, 1}, {70, 37}}) {
      const Array z = part(make(dtype, noise(2 * shape[0] * shape[1])), "sign").reshaped(shape);
      const Array whole = reduce({.combine = "z, w => z * w", .inputs = {z}, .axes = Shape{0}})[0];
      const Arrays apart = reduce({.map = "z => (real(z), imag(z), 1)",
                                   .combine = "(a, b, p), (c, d, q) => (a*c - b*d, a*d + b*c, p + q)",
                                   .inputs = {z},
                                   .axes = Shape{0}});
      EXPECT_TRUE(same_bits(part(whole, "real"), apart[0]) && same_bits(part(whole, "imag"), apart[1]))
          << testing::PrintToString(shape);
    }
  }
}

TEST(Shortcuts, ASumOfComplexMagnitudesRoundsAsItsParts) {
  for (const ballast_dtype dtype : {BALLAST_COMPLEX64, BALLAST_COMPLEX128}) {
    for (const Shape& shape : {Shape{1, 5}, {1, 70'001}, {9, 300}, {70, 37}}) {
      const Array z = make(dtype, noise(2 * shape[0] * shape[1])).reshaped(shape);
      for (const Shape& axes : {Shape{0}, kLastAxis}) {
        const Arrays whole =
            reduce({.map = "z => abs(real(z)) + abs(imag(z))", .combine = kAdd, .inputs = {z}, .axes = axes});
        const Arrays apart = reduce({.map = "a, b => abs(a) + abs(b)",
                                     .combine = "a, b => a - -b",
                                     .inputs = {part(z, "real"), part(z, "imag")},
                                     .axes = axes});
        EXPECT_TRUE(same_bits(whole[0], apart[0])) << testing::PrintToString(shape) << " along " << axes[0];
      }
    }
  }
}

TEST(Shortcuts, AComplexNumberIsTrueIfEitherPartIs) {
  const Arrays truths =
      reduce({.combine = "a, b => a || b",
              .inputs = {Array("complex64 0 -0  0 1e-45  1 -1  nan 0  -inf inf  -0 0").reshaped({6, 1})},
              .dtype = BALLAST_BOOL,
              .axes = kLastAxis});
  EXPECT_EQ(text_of(truths), Array("bool 0 1 1 1 1 0").text());
}

Array norm(const Array& x) {
  support::Array result;
  check(ballast_nrm2_new(BALLAST_DEFAULT_STREAM, x.handle(), result.receive()));
  return Array(std::move(result));
}

TEST(Shortcuts, ANormOfMediumValuesIsTheRootOfTheirSquares) {
  for (const ballast_dtype dtype : support::kWideFloatDtypes) {
    std::vector<double> values = noise(50'002);
    values[7] = 0;
    const Array x = make(dtype, values);
    const Arrays expected = reduce({.map = "x => real(x) * real(x) + imag(x) * imag(x)",
                                    .combine = kAdd,
                                    .finish = "s => sqrt(s)",
                                    .inputs = {x}});
    EXPECT_TRUE(same_bits(norm(x), expected[0])) << support::dtype_name(dtype);
  }
}

TEST(Shortcuts, ANormFindsOneExtremeValueAnywhere) {
  for (const ballast_dtype dtype : support::kWideFloatDtypes) {
    const bool wide = support::real_dtype(dtype) == BALLAST_FLOAT64;
    for (const int exponent : {wide ? 1000 : 120, wide ? -1000 : -120, wide ? -1074 : -149}) {
      for (const int64_t at : {0, 1, 4099, 10'004, 10'005}) {
        std::vector<double> values = exponent > 0 ? noise(10'006) : std::vector<double>(10'006);
        values[at] = -std::ldexp(1.0, exponent);
        EXPECT_EQ(norm(make(dtype, values)).read()[0].re, -values[at]) << support::dtype_name(dtype) << " at " << at;
      }
    }
  }
}

TEST(Shortcuts, ARunningSumHasTheTreeOfAnyScan) {
  for (const ballast_dtype dtype : {BALLAST_FLOAT32, BALLAST_FLOAT64}) {
    for (const Shape& shape : {Shape{1, 17}, {1, 4097}, {1, 140'001}, {9, 300}, {70, 50}}) {
      const Array x = make(dtype, noise(shape[0] * shape[1])).reshaped(shape);
      for (const bool exclusive : {false, true}) {
        const auto sums = [&](const char* combine) {
          return scan(
              {.combine = combine, .inputs = {x}, .identity = {0}, .axes = kLastAxis, .exclusive = exclusive})[0];
        };
        EXPECT_TRUE(same_bits(sums(kAdd), sums("a, b => a - -b"))) << testing::PrintToString(shape);
      }
    }
  }
}

// Tiles are wider from 256 rows of 1,024, for these dtypes but the last.
TEST(Shortcuts, TilesOfAnyWidthCoverATransposedInput) {
  for (const ballast_dtype dtype : {BALLAST_FLOAT16, BALLAST_FLOAT32, BALLAST_FLOAT64}) {
    for (const Shape& shape : {Shape{255, 1024}, {256, 1023}, {256, 1024}, {301, 1111}}) {
      const std::string pattern = support::dtype_name(dtype) + "((index(0) * 7 + index(1)) % 1999)";
      const auto matrix = [&](const Shape& strides) {
        return Array(support::full(cpu(), dtype, {shape[0] * shape[1]}, 1)).view(shape, strides);
      };
      const Array x = map({.map = "() => " + pattern, .outputs = {matrix({1, shape[0]})}})[0];
      const Array y = map({.map = "x => -x", .inputs = {x}, .outputs = {matrix({shape[1], 1})}})[0];
      EXPECT_TRUE(same_bits(y, map({.map = "y => -" + pattern, .inputs = {y}})[0]))
          << pattern << testing::PrintToString(shape);
    }
  }
}

TEST(Shortcuts, OutputsLargerThanTheCacheAreWhole) {
  constexpr int64_t kSide = 2560;
  constexpr int64_t kCount = kSide * kSide;
  const Array x(support::create(cpu(), BALLAST_INT64, {kCount}));
  const Array buffer(support::full(cpu(), BALLAST_INT64, {kCount + 16}, -1));
  const auto holds = [](const std::string& claim, const Array& array) {
    return text_of(reduce(
               {.map = "x => " + claim, .combine = "a, b => a && b", .inputs = {array}, .dtype = BALLAST_BOOL})) ==
           Array("bool 1").text();
  };
  map({.map = "() => index", .outputs = {x}});
  for (const int64_t offset : {3, 8}) {
    const Array out = buffer.view({kCount}, {1}, offset);
    map({.map = "x => 3 * x + 1", .inputs = {x}, .outputs = {out}});
    EXPECT_TRUE(holds("x == 3 * index + 1", out));
    scan({.combine = kAdd, .inputs = {x}, .outputs = {out}});
    EXPECT_TRUE(holds("2 * x == index * (index + 1)", out));
    const Array square = out.reshaped({kSide, kSide});
    map({.inputs = {x.view({kSide, kSide}, {1, kSide})}, .outputs = {square}});
    EXPECT_TRUE(holds("x == index(0) + index(1) * " + std::to_string(kSide), square));
  }
  constexpr int64_t kRows = kCount / 80;
  const Array column_sums = reduce({.combine = kAdd, .inputs = {x.reshaped({kRows, 80})}, .axes = Shape{0}})[0];
  EXPECT_TRUE(
      holds("x == " + std::to_string(kRows) + " * index + " + std::to_string(40 * kRows * (kRows - 1)), column_sums));
  EXPECT_TRUE(holds("x == 2 * index", x.view({kCount / 2}, {2})));
  EXPECT_TRUE(holds("x + index == " + std::to_string(kCount - 1), x.view({kCount}, {-1}, kCount - 1)));
  EXPECT_TRUE(holds("x == -1", buffer.view({3}, {1})) && holds("x == -1", buffer.view({8}, {1}, kCount + 8)));
}

TEST(MathFunctions, AreAccurateAndDoNotDependOnPosition) {
  using Reference = double (*)(double);
  const std::pair<std::string, Reference> functions[] = {
      {"exp", std::exp},     {"exp2", std::exp2},   {"expm1", std::expm1}, {"log", std::log},   {"log2", std::log2},
      {"log10", std::log10}, {"log1p", std::log1p}, {"sin", std::sin},     {"cos", std::cos},   {"tan", std::tan},
      {"asin", std::asin},   {"acos", std::acos},   {"atan", std::atan},   {"sinh", std::sinh}, {"cosh", std::cosh},
      {"tanh", std::tanh},   {"cbrt", std::cbrt},   {"erf", std::erf}};
  std::vector<double> values = noise(203);
  for (double& value : values) value = static_cast<float>(std::abs(value));
  for (const ballast_dtype dtype : {BALLAST_FLOAT32, BALLAST_FLOAT64}) {
    const Array x = make(dtype, values);
    for (const auto& [name, reference] : functions) {
      const Array y = part(x, name);
      const std::vector<Number> found = y.read();
      for (size_t i = 0; i < values.size(); ++i) {
        const double expected = reference(values[i]);
        ASSERT_NEAR(found[i].re, expected, 5 * support::epsilon(dtype) * std::abs(expected)) << name;
      }
      EXPECT_TRUE(same_bits(part(x.view({3}, {1}, 101), name), y.view({3}, {1}, 101))) << name;
    }
  }
}

TEST(MathFunctions, GiveExactPowersAndRoots) {
  for (const std::string dtype : {"float32", "float64"}) {
    EXPECT_EQ(mapped("x => log10(x)", {(dtype + " 1 1000 1e7").c_str()}), dtype + " 0 3 7");
    EXPECT_EQ(mapped("x => cbrt(x)", {(dtype + " 8 -64").c_str()}), dtype + " 2 -4");
    EXPECT_EQ(mapped("x => log2(exp2(x))", {(dtype + " -100 3 29").c_str()}), dtype + " -100 3 29");
    EXPECT_EQ(mapped("x => pow(x, x)", {(dtype + " 3 5").c_str()}), dtype + " 27 3125");
  }
}

}  // namespace
}  // namespace expressions
