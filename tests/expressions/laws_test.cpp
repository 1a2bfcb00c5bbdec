#include "expressions/refusals.hpp"

namespace expressions {
namespace {

constexpr ballast_status kInvalid = BALLAST_INVALID_EXPRESSION;
constexpr const char* kWelford = "(n, m, s), (k, u, t) => d = u - m; (n + k, m + d*k/(n + k), s + t + d*d*n*k/(n + k))";

TEST(Laws, AMapFoldedIntoTheCombinerIsRefusedWithTheRightSpelling) {
  for (const char* x : {"float32 0 1 2 3", "int32 0 1 2 3", "float16 0 1 2 3", "uint8 0 1 2 3"}) {
    const Call faulty{.combine = "a, b => a + b*b", .inputs = {x}, .identity = {0}};
    EXPECT_REFUSED(kInvalid, "not commutative: f(2, 3) is 11 but f(3, 2) is 7", reduce(faulty));
    EXPECT_REFUSED(kInvalid, "write map `x => x*x` and combine `a, b => a + b`", reduce(faulty));
    EXPECT_REFUSED(kInvalid, "not associative: f(f(2, 2), 2) is 10 but f(2, f(2, 2)) is 38", scan(faulty));
    EXPECT_TRUE(text_of(reduce({.map = "x => x*x", .combine = "a, b => a + b", .inputs = {x}})).ends_with(" 14"));
  }
  EXPECT_REFUSED(kInvalid, "write map `x => abs(x - 1)` and combine `a, b => max(a, b)`",
                 reduce({.combine = "top, v => max(abs(v - 1), top)", .inputs = {"float32 1"}}));
  EXPECT_REFUSED(kInvalid, "write map `x => 1`", reduce({.combine = "n, v => n + 1", .inputs = {"float32 1"}}));
}

TEST(Laws, FaultyCombinersAreRefused) {
  for (const char* x : {"float32 1", "float64 1", "int64 1", "complex64 1 0"}) {
    for (const char* body :
         {"a - b", "a / b", "(a + b) / 2", "a + abs(b)", "a*a + b*b", "a + $0*b", "abs(a - b)", "b"}) {
      const Call call{.combine = std::string("a, b => ") + body, .inputs = {x}, .captures = {1}};
      EXPECT_REFUSED(kInvalid, " is not ", reduce(call)) << body << " of " << x;
    }
  }
  EXPECT_REFUSED(kInvalid, " is not ",
                 reduce({.map = "x => x * 1e-12", .combine = "a, b => a - b", .inputs = {"float32 1"}}));
  EXPECT_REFUSED(kInvalid, " is not ", reduce({.combine = "a, b => a - b", .inputs = {"float32"}, .identity = {0}}));
}

TEST(Laws, AMapThatErasesSmallValuesHidesNoFault) {
  for (const char* map : {"x => sqrt(x - 20)", "x => max(x - 20, 0)", "x => x > 5000 ? x : 0"}) {
    for (const char* x : {"float32 1", "int32 1"}) {
      EXPECT_REFUSED(kInvalid, " is not ", reduce({.map = map, .combine = "a, b => a - b", .inputs = {x}})) << map;
      EXPECT_REFUSED(kInvalid, " is not ", scan({.map = map, .combine = "a, b => a + b*b", .inputs = {x}})) << map;
    }
  }
}

TEST(Laws, OneComponentHidesNoFaultInAnother) {
  const std::pair<const char*, const char*> folds[] = {
      {"x => (x < 0, x >= 0 && x < 2, x >= 2)", "(a, b, c), (d, e, f) => (a + d, b + e, c)"},
      {"x => (x > 100, x * x, cos(x))", "(n, a, s), (m, b, t) => (n + m, a + b, s - t)"},
      {"x => (x, index)", "a, b => a"},
      {"x => (x > 100, x)", "(n, a), (m, b) => (n + m, a)"},
  };
  for (const auto& [map, combine] : folds) {
    EXPECT_REFUSED(kInvalid, "not commutative", reduce({.map = map, .combine = combine, .inputs = {"float32 1"}}))
        << map;
  }
}

TEST(Laws, SoundCombinersAreAccepted) {
  const std::pair<const char*, const char*> folds[] = {
      {"", "a, b => a + b"},
      {"", "a, b => a * b"},
      {"", "a, b => max(a, b)"},
      {"", "a, b => a < b ? a : b"},
      {"", "a, b => hypot(a, b)"},
      {"", "a, b => a + b + a * b"},
      {"", "a, b => a && b"},
      {"", "a, b => log(exp(a) + exp(b))"},
      {"", "a, b => m = max(a, b); m + log1p(exp(-abs(a - b)))"},
      {"x => log(x)", "a, b => a + b"},
      {"x => x * 1e30 + 1", "a, b => a + b"},
      {"x => abs(x)", "a, b => pow(pow(a, $0) + pow(b, $0), 1 / $0)"},
      {"x => (x, 1)", "(m, s), (n, t) => k = max(m, n); (k, s * exp(m - k) + t * exp(n - k))"},
      {"x => (x, index)", "(v, i), (w, j) => v > w || v == w && i < j ? (v, i) : (w, j)"},
      {"x => (x > 0, index)", "a, b => a[0] > b[0] || a[0] == b[0] && a[1] < b[1] ? a : b"},
      {"x => (abs(x), index)", "v, i, w, j => v >= w ? (v, i) : (w, j)"},
      {"x => (abs(x - $0), index)", "v, i, w, j => v < w ? (v, i) : (w, j)"},
      {"x => (x > 100, tanh(x / 16))", "(n, a), (m, b) => (n + m, (a + b) / (1 + a * b))"},
      {"x => sqrt(x - 20)", "a, b => hypot(a, b)"},
      {"x => (1, x, 0)", kWelford},
      {"x => (1.0, x + 1e6, 0.0)", kWelford},
  };
  for (const char* x : {"float16 1", "bfloat16 1", "float32 1", "float64 1", "int32 1", "uint8 1"}) {
    for (const auto& [map, combine] : folds) {
      const Call call{.map = map, .combine = combine, .inputs = {x}, .captures = {3}};
      EXPECT_NO_THROW(reduce(call)) << map << ", " << combine << " of " << x;
      EXPECT_NO_THROW(scan(call)) << map << ", " << combine << " of " << x;
    }
  }
  EXPECT_NO_THROW(reduce({.combine = "a, b => a * b", .inputs = {"complex64 1 0"}}));
  EXPECT_NO_THROW(reduce({.combine = "a, b => (a + b) % $0", .inputs = {"int32 1"}, .captures = {7}}));
  EXPECT_NO_THROW(reduce({.combine = kWelford, .inputs = {"int64 1", "float32 1", "float32 0"}}));
}

TEST(Laws, AScanNeedNotCommute) {
  const Call affine{.combine = "(a, b), (c, d) => (a*c, b*c + d)",
                    .finish = "(a, b) => b",
                    .inputs = {"float32 2 3 4", "float32 1 1 1"}};
  EXPECT_EQ(text_of(scan(affine)), "float32 1 4 17");
  EXPECT_REFUSED(kInvalid, "not commutative", reduce(affine));
  EXPECT_EQ(text_of(scan({.combine = "a, b => isnan(b) ? a : b", .inputs = {"float32 1 nan 3 nan"}})),
            "float32 1 1 3 3");
}

TEST(Accumulators, FollowTheMapAndTheCombiner) {
  const auto sum = [](const char* x, ballast_dtype dtype = BALLAST_AUTO_DTYPE) {
    return text_of(reduce({.combine = "a, b => a + b", .inputs = {x}, .dtype = dtype}));
  };
  EXPECT_EQ(sum("float16 2048 1"), "float32 2049");
  EXPECT_EQ(sum("uint8 200 100"), "int64 300");
  EXPECT_EQ(sum("bool 1 1 0"), "int64 2");
  EXPECT_EQ(sum("int32 2147483647 1"), "int32 -2147483648");
  EXPECT_EQ(sum("uint8 200 100", BALLAST_UINT8), "uint8 44");
  EXPECT_EQ(sum("float32 16777216 1", BALLAST_FLOAT64), "float64 16777217");
  EXPECT_EQ(text_of(reduce({.combine = "a, b => hypot(a, b)", .inputs = {"int32 3 4"}})), "float64 5");
  EXPECT_EQ(text_of(reduce({.map = "x => (1, x, 0)", .combine = kWelford, .inputs = {"float32 1 3"}})),
            "int64 2; float32 2; float32 2");
}

}  // namespace
}  // namespace expressions
