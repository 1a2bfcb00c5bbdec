#include "expressions/random_expression.hpp"
#include "expressions/refusals.hpp"

namespace expressions {
namespace {

constexpr ballast_status kInvalid = BALLAST_INVALID_EXPRESSION;

std::string repeated(const std::string& part, int times) {
  std::string text;
  for (int i = 0; i < times; ++i) text += part;
  return text;
}

TEST(Messages, PointAtTheMistake) {
  EXPECT_REFUSED(kInvalid, "map, column 10: unknown name 'z'\n  x => x + z\n           ^",
                 mapped("x => x + z", {"int32 1"}));
  EXPECT_REFUSED(kInvalid, "line 2, column 3: expected a value, found '*'\n  x+*2\n    ^",
                 mapped("x =>\nx+*2", {"int32 1"}));
  EXPECT_REFUSED(kInvalid, "x + z\n  " + repeated(" ", 63) + "^",
                 mapped("x => " + repeated("x + ", 100) + "z", {"int32 1"}));
  EXPECT_REFUSED(kInvalid, "combine, column 13", reduce({.combine = "a, b => a + c", .inputs = {"int32 1"}}));
  EXPECT_REFUSED(kInvalid, "finish, column 6",
                 reduce({.combine = "a, b => a + b", .finish = "s => index", .inputs = {"int32 1"}}));
}

TEST(Messages, SayWhatIsWrongWithTheText) {
  const std::pair<const char*, const char*> rows[] = {
      {"x + 1", "column 3: expected '=>'"},
      {"x =>", "column 5: expected a value, found the end"},
      {"x => (x", "expected ')'"},
      {"x => x x", "column 8: expected an operator"},
      {"x => x, x", "a tuple needs parentheses"},
      {"x => x ? 1", "expected ':'"},
      {"x => d = x d", "expected ';'"},
      {"x => (d = x; d) + d", "column 19: unknown name 'd'"},
      {"x, x => x", "two parameters have this name"},
      {"x, y => x", "2 parameters, but the call has 1"},
      {"x => 1.0f", "column 6: this is not a number"},
      {"x => 010", "octal"},
      {"x => 18446744073709551616", "does not fit in 64 bits"},
      {"x => x + 2147483648", "column 8: 2147483648 does not fit in int32"},
      {"x => uint8(x) + (x ? 1 : -1)", "-1 does not fit in uint8"},
      {"x => x \xc3\x97 2", "column 8: this character has no meaning here\n  x => x ?? 2"},
      {"x => system(x)", "unknown function 'system'; there are abs "},
      {"x => min(x)", "'min' takes 2 arguments, not 1"},
      {"x => $0", "there is no $0"},
      {"x => count", "only the finish of a reduction"},
      {"x => (x, x) + x", "'+' takes single values"},
      {"x => (x, x)[2]", "a tuple of 2 has no component 2"},
      {"x => (a, b) = (x, x, x); a", "2 names are given a tuple of 3"},
      {"x => x ? (x, x) : x", "one branch is a tuple of 2 and the other is one value"},
  };
  for (const auto& row : rows) EXPECT_REFUSED(kInvalid, row.second, mapped(row.first, {"int32 1"})) << row.first;
}

TEST(Messages, SayWhatIsWrongWithTheTypes) {
  constexpr ballast_status kMismatch = BALLAST_DTYPE_MISMATCH;
  EXPECT_REFUSED(kMismatch, "column 8: '&' takes integers or bool, not float32", mapped("x => x & 1", {"float32 1"}));
  EXPECT_REFUSED(kMismatch, "'<' takes real values", mapped("z => z < 1", {"complex64 1 0"}));
  EXPECT_REFUSED(kMismatch, "real(z)", mapped("z => float32(z)", {"complex64 1 0"}));
  EXPECT_REFUSED(kMismatch, "both int32 and uint64", mapped("x, y => x + y", {"uint64 1", "int32 1"}));
  EXPECT_REFUSED(kMismatch, "write int32(...)",
                 map({.map = "x => x / 2", .inputs = {"int32 1"}, .outputs = {"int32 0"}}));
  EXPECT_REFUSED(kMismatch, "write uint32(...)", map({.inputs = {"int32 1"}, .outputs = {"uint32 0"}}));
  EXPECT_REFUSED(kMismatch, "the accumulator is int32",
                 reduce({.combine = "a, b => hypot(a, b)", .inputs = {"int32 1"}, .dtype = BALLAST_INT32}));
}

TEST(Messages, HostScalarsAreCheckedOnEveryCall) {
  const Array out("uint8 9");
  EXPECT_EQ(mapped("x => x + $0", {"uint8 0"}, {255}), "uint8 255");
  map({.map = "x => x + $0", .inputs = {"uint8 0"}, .captures = {7}, .outputs = {out}});
  EXPECT_REFUSED(BALLAST_INVALID_ARGUMENT, "captures[0] is 256, which does not fit in uint8",
                 map({.map = "x => x + $0", .inputs = {"uint8 0"}, .captures = {256}, .outputs = {out}}));
  EXPECT_EQ(out.text(), "uint8 7");
}

TEST(Limits, HoldExactly) {
  EXPECT_EQ(mapped("x => x" + repeated(" ", 65530), {"int32 1"}), "int32 1");
  EXPECT_REFUSED(kInvalid, "the limit is 65536", mapped("x => x" + repeated(" ", 65531), {"int32 1"}));
  EXPECT_EQ(mapped("x => " + repeated("(", 256) + "x" + repeated(")", 256), {"int32 1"}), "int32 1");
  EXPECT_EQ(mapped("x => x" + repeated("+x", 16383), {"int32 1"}), "int32 16384");
  EXPECT_REFUSED(kInvalid, "limit of 16384", mapped("x => x" + repeated("+x", 16384), {"int32 1"}));
  EXPECT_REFUSED(kInvalid, "limit of 8", mapped("x => " + repeated("x = (x, x); ", 100) + "x", {"int32 1"}));
}

TEST(Limits, EveryKindOfNestingIsBounded) {
  for (const char* opening : {"(", "{", "-", "abs(", "x**", "x?x:", "(y="}) {
    EXPECT_REFUSED(kInvalid, "limit of 256", mapped("x => " + repeated(opening, 10000) + "x", {"int32 1"})) << opening;
  }
  // Local names chain without nesting.
  EXPECT_EQ(mapped("x => w = 1.5; " + repeated("w = x ? w : 2; ", 4000) + "w * x", {"float32 2"}), "float32 3");
}

TEST(Limits, InputsAndCaptures) {
  const auto sum_of = [](int count, const Argument& each) {
    std::string body = "x => x";
    for (int i = 0; i < count; ++i) body += " + $" + std::to_string(i);
    return mapped(body, {"int32 0"}, Arguments(count, each));
  };
  const Array one = Array("int32 1").reshaped({});
  EXPECT_EQ(sum_of(23, one), "int32 23");
  EXPECT_REFUSED(kInvalid, "the limit is 24", sum_of(24, one));
  EXPECT_EQ(sum_of(63, 1), "int32 63");
  EXPECT_REFUSED(BALLAST_INVALID_ARGUMENT, "the limit is 64", sum_of(64, 1));
}

TEST(Limits, ProgramsOutliveTheCache) {
  const Array x("int32 1");
  for (int round = 0; round < 2; ++round) {
    for (int i = 0; i < 3000; ++i)
      ASSERT_EQ(mapped("x => x + " + std::to_string(i), {x}), "int32 " + std::to_string(i + 1));
  }
}

TEST(Typos, GiveAResultOrARefusal) {
  const std::string original =
      "x, y => d = x - $0 ** 2; (v, i) = (abs(d) << 1, index(0)); v > 1.5e0 ? (v, i)[0] : {-y // 2}";
  const Arguments inputs{"int32 1", "float32 2"};
  Random random(3);
  int accepted = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    std::string text = original;
    const char other = original[random.below(std::ssize(original))];
    text.replace(random.below(std::ssize(text)), random.below(3), random.below(2), other);
    if (random.one_in(8)) text.resize(random.below(std::ssize(text)));
    try {
      mapped(text, inputs, {1});
      ++accepted;
    } catch (const Failure& refusal) {
      ASSERT_NE(refusal.status(), BALLAST_INTERNAL) << text << '\n' << refusal.what();
    }
  }
  EXPECT_GT(accepted, 500);
}

}  // namespace
}  // namespace expressions
