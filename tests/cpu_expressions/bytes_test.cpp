// What the CPU computes in bytes is what it computes in 32 bits or more, which a second, wider result makes it use.
#include <gtest/gtest.h>

#include "expressions/calls.hpp"

namespace expressions {
namespace {

constexpr int64_t kPairs = 256 * 256;

// Element i is the byte f(i), which for a bool need not be 0 or 1.
template <class F>
Array bytes(ballast_dtype dtype, int64_t count, F f) {
  std::vector<uint8_t> values(count);
  for (int64_t i = 0; i < count; ++i) values[i] = static_cast<uint8_t>(f(i));
  return Array(support::upload_bytes(cpu(), dtype, values.data(), count, {count}));
}

void expect_same_on_all_pairs(ballast_dtype dtype, const std::string& body, const Arguments& captures = {}) {
  const Array x = bytes(dtype, kPairs, [](int64_t i) { return i / 256; });
  const Array y = bytes(dtype, kPairs, [](int64_t i) { return i; });
  for (const Arguments& inputs : {Arguments{x, y},
                                  {x.view({999}, {65}), y.view({999}, {-7}, kPairs - 1)},
                                  {x.view({}, {}, 600), y.view({5, 301}, {303, 1})}}) {
    const Arrays narrow = map({.map = "x, y => " + body, .inputs = inputs, .captures = captures});
    const Arrays wide = map({.map = "x, y => (" + body + ", index)", .inputs = inputs, .captures = captures});
    for (size_t i = 0; i < narrow.size(); ++i) {
      EXPECT_TRUE(support::download_bytes(narrow[i].handle()) == support::download_bytes(wide[i].handle())) << body;
    }
  }
}

TEST(Bytes, Arithmetic) {
  for (const char* operation : {"+", "-", "*", "&", "|", "^", "<<", ">>", "<", "<=", ">", "==", "!=", "&&", "||"}) {
    const std::string between = std::string(" ") + operation + " ";
    expect_same_on_all_pairs(BALLAST_UINT8, "x" + between + "y");
    expect_same_on_all_pairs(BALLAST_UINT8, "(x + y)" + between + "$0", {3});
    expect_same_on_all_pairs(BALLAST_UINT8, "uint8((int32(x) - y)" + between + "y)");
  }
  for (const char* body : {"-x", "~x", "min(x * y, y)", "max(x, y - 9)", "x > y ? x - y : y - x", "x ? y : 7",
                           "bool(x)", "(y, x)", "(x + y, x + y)", "x // y", "!x"}) {
    expect_same_on_all_pairs(BALLAST_UINT8, body);
  }
}

TEST(Bytes, AWiderValueKeepsItsHighBits) {
  for (const char* body : {"int32(x) + y > 200", "bool(int32(x) + y)", "uint8((int32(x) + y) >> 1)", "int32(x) < 256",
                           "int32(x) > -1", "uint8(max(int32(x) - y, 0))", "((int32(x) * y) & 511) == 5",
                           "uint8(int64(x) + 1000)", "bool(int32(x) << 8)", "(int32(x) | 256) == y", "~int32(x) < y"}) {
    expect_same_on_all_pairs(BALLAST_UINT8, body);
  }
  for (const int scalar : {0, 255, 256, 300, -1, 44})
    expect_same_on_all_pairs(BALLAST_UINT8, "int32(x) < $0", {scalar});
}

TEST(Bytes, AnyNonzeroByteIsTrue) {
  for (const char* body : {"x", "!x", "x & y", "x | y", "x ^ y", "x == y", "x < y", "x ? y : !y", "uint8(x)",
                           "uint8(x + y)", "(x & y) ^ (x | y)", "uint8(x ? y : x) * 3", "(x, x & y)"}) {
    expect_same_on_all_pairs(BALLAST_BOOL, body);
  }
}

TEST(Bytes, ReductionsFindOneElementAnywhere) {
  for (const Shape& shape : {Shape{1, 5}, {1, 70'001}, {9, 300}, {300, 37}}) {
    const int64_t count = shape[0] * shape[1];
    for (const int64_t at : {int64_t{0}, count / 2, count - 1}) {
      const auto reduced = [&](ballast_dtype dtype, int usual, int rare, const char* combine, ballast_dtype total) {
        const Array x = bytes(dtype, count, [=](int64_t i) { return i == at ? rare : usual << (i % 2); });
        std::vector<std::string> texts;
        for (const int64_t axis : {0, 1}) {
          const Arrays lines =
              reduce({.combine = combine, .inputs = {x.reshaped(shape)}, .dtype = total, .axes = Shape{axis}});
          texts.push_back(text_of(reduce({.combine = combine, .inputs = {lines[0]}, .dtype = total})));
        }
        EXPECT_EQ(texts[0], texts[1]);
        return texts[0];
      };
      EXPECT_EQ(reduced(BALLAST_UINT8, 60, 200, "a, b => max(a, b)", BALLAST_UINT8), "uint8 200");
      EXPECT_EQ(reduced(BALLAST_UINT8, 100, 3, "a, b => min(a, b)", BALLAST_UINT8), "uint8 3");
      for (const ballast_dtype dtype : {BALLAST_UINT8, BALLAST_BOOL}) {
        EXPECT_EQ(reduced(dtype, 0, 128, "a, b => a || b", BALLAST_BOOL), Array("bool 1").text());
        EXPECT_EQ(reduced(dtype, 0, 0, "a, b => a || b", BALLAST_BOOL), Array("bool 0").text());
        EXPECT_EQ(reduced(dtype, 2, 0, "a, b => a && b", BALLAST_BOOL), Array("bool 0").text());
        EXPECT_EQ(reduced(dtype, 2, 1, "a, b => a && b", BALLAST_BOOL), Array("bool 1").text());
      }
    }
  }
  EXPECT_EQ(text_of(reduce({.map = "x => int32(x) + 200",
                            .combine = "a, b => max(a, b)",
                            .finish = "m => m > 255",
                            .inputs = {"uint8 1 100 2"}})),
            Array("bool 1").text());
}

}  // namespace
}  // namespace expressions
