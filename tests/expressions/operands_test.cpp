#include <cmath>
#include <thread>

#include "expressions/refusals.hpp"

namespace expressions {
namespace {

constexpr const char* kAdd = "a, b => a + b";

int64_t staging_copies() { return support::figure(cpu(), BALLAST_DEVICE_STAGING_COPIES); }
Array two_by_three() { return Array("int32 1 2 3 4 5 6").reshaped({2, 3}); }

TEST(Broadcasting, FollowsNumPy) {
  const Arrays sum = map({.map = "x, y => x + y", .inputs = {Array("int32 10 20").reshaped({2, 1}), "int32 1 2 3"}});
  EXPECT_EQ(text_of(sum), "int32 11 12 13 21 22 23");
  EXPECT_EQ(sum[0].shape(), (Shape{2, 3}));
  EXPECT_EQ(text_of(map({.inputs = {"int32 7 8 9"}, .outputs = {two_by_three()}})), "int32 7 8 9 7 8 9");
  EXPECT_EQ(map({.map = "x => -x", .inputs = {two_by_three().view({3, 2}, {1, 3})}})[0].info().contiguous, 1);
  EXPECT_EQ(map({.map = "x, y => x + y", .inputs = {Array("int32").reshaped({0, 1}), "int32 1 2"}})[0].shape(),
            (Shape{0, 2}));
}

TEST(Broadcasting, AMismatchGivesBothShapes) {
  const Array x("float32 0");
  EXPECT_REFUSED(BALLAST_SHAPE_MISMATCH, "(3, 20), which does not broadcast with the earlier inputs' (400, 20)",
                 reduce({.map = "x, y => abs(x - y)",
                         .combine = kAdd,
                         .inputs = {x.view({400, 20}, {0, 0}), x.view({3, 20}, {0, 0})}}));
  EXPECT_REFUSED(BALLAST_SHAPE_MISMATCH, "(2, 3), which does not broadcast to the output's (3,)",
                 map({.inputs = {two_by_three()}, .outputs = {"int32 0 0 0"}}));
  EXPECT_REFUSED(BALLAST_SHAPE_MISMATCH, "captures[0] has shape (2,)", mapped("x => x + $0", {x}, {"float32 1 2"}));
  EXPECT_THROW(reduce({.combine = "a, b => a", .inputs = {x.view({1L << 40, 1}, {0, 0}), x.view({1L << 40}, {0})}}),
               Failure);
}

TEST(Index, IsAPositionNotAnAddress) {
  const Array transposed = two_by_three().view({3, 2}, {1, 3});
  EXPECT_EQ(mapped("x => (index, index(0), index(-1))", {transposed}),
            "int64 0 1 2 3 4 5; int64 0 0 1 1 2 2; int64 0 1 0 1 0 1");
  EXPECT_EQ(text_of(map({.map = "() => index", .outputs = {transposed}})), "int32 0 1 2 3 4 5");
  EXPECT_EQ(text_of(reduce({.map = "x => index", .combine = kAdd, .inputs = {transposed}, .axes = Shape{0}})),
            "int64 3 3");
  EXPECT_EQ(text_of(scan({.map = "x => index", .combine = kAdd, .inputs = {transposed}})), "int64 0 0 1 1 3 3");
  EXPECT_REFUSED(BALLAST_OUT_OF_RANGE, "index(k)", mapped("x => index(2)", {transposed}));
}

TEST(Overlap, AnInputIsReadAsItWas) {
  const Array x("int32 1 2 3 4");
  const int64_t before = staging_copies();
  map({.map = "x => 2 * x", .inputs = {x}, .outputs = {x}});
  scan({.combine = kAdd, .inputs = {x}, .outputs = {x}});
  EXPECT_EQ(x.text(), "int32 2 6 12 20");
  EXPECT_EQ(staging_copies(), before);

  map({.inputs = {x.view({4}, {-1}, 3)}, .outputs = {x}});
  EXPECT_EQ(x.text(), "int32 20 12 6 2");
  map({.map = "x => x - $0", .inputs = {x}, .captures = {x.view({}, {})}, .outputs = {x}});
  EXPECT_EQ(x.text(), "int32 0 -8 -14 -18");
  reduce({.combine = kAdd, .inputs = {x.reshaped({2, 2})}, .axes = Shape{1}, .outputs = {x.view({2}, {1}, 2)}});
  EXPECT_EQ(x.text(), "int32 0 -8 -8 -32");
  EXPECT_EQ(staging_copies(), before + 3);
}

TEST(Overlap, OutputsMayNot) {
  const Array x("int32 1 2 3 4");
  EXPECT_REFUSED(BALLAST_OVERLAP, "outputs[1] may overlap outputs[0]", map({.map = "() => (0, 0)", .outputs = {x, x}}));
  EXPECT_REFUSED(BALLAST_OVERLAP, "outputs[0]", map({.map = "() => 0", .outputs = {x.view({2}, {0})}}));
  EXPECT_EQ(x.text(), "int32 1 2 3 4");
}

TEST(Reductions, Axes) {
  const auto sum = [](const Shape& axes, bool keepdims = false) {
    return reduce({.combine = kAdd, .inputs = {two_by_three()}, .axes = axes, .keepdims = keepdims});
  };
  EXPECT_EQ(text_of(sum({0})), "int32 5 7 9");
  EXPECT_EQ(text_of(sum({-1})), "int32 6 15");
  EXPECT_EQ(text_of(sum({})), "int32 1 2 3 4 5 6");
  EXPECT_EQ(sum({1, 0})[0].shape(), Shape{});
  EXPECT_EQ(sum({1}, true)[0].shape(), (Shape{2, 1}));
  EXPECT_REFUSED(BALLAST_INVALID_ARGUMENT, "axis 1 twice", sum({1, -1}));
  EXPECT_REFUSED(BALLAST_OUT_OF_RANGE, "axis", sum({2}));
}

TEST(Reductions, TheIdentityIsTheResultOfNothingAndNeverPads) {
  Call call{.combine = kAdd,
            .finish = "s => (s + $0, count)",
            .inputs = {"float32 1 2"},
            .captures = {0.5},
            .identity = {100}};
  EXPECT_EQ(text_of(reduce(call)), "float32 3.5; int64 2");
  call.inputs = {Array("float32").reshaped({2, 0})};
  call.axes = Shape{1};
  EXPECT_EQ(text_of(reduce(call)), "float32 100.5 100.5; int64 0 0");
  call.identity = {};
  EXPECT_REFUSED(BALLAST_INVALID_ARGUMENT, "nothing to reduce", reduce(call));
  call.axes = Shape{0};
  EXPECT_EQ(text_of(reduce(call)), "float32; int64");

  EXPECT_EQ(text_of(reduce({.combine = "a, b => max(a, b)", .inputs = {"int32"}, .identity = {-HUGE_VAL}})),
            "int32 -2147483648");
  EXPECT_REFUSED(BALLAST_INVALID_ARGUMENT, "identity[0] is 0.5",
                 reduce({.combine = kAdd, .inputs = {"int32 1"}, .identity = {0.5}}));
  EXPECT_REFUSED(BALLAST_INVALID_ARGUMENT, "identity has 2",
                 reduce({.combine = kAdd, .inputs = {"int32 1"}, .identity = {0, 0}}));
}

TEST(Scans, AnExclusiveOneStartsWithTheIdentity) {
  Call call{.combine = kAdd, .inputs = {two_by_three()}, .identity = {0}, .axes = Shape{1}, .exclusive = true};
  EXPECT_EQ(text_of(scan(call)), "int32 0 1 3 0 4 9");
  call.identity = {};
  EXPECT_REFUSED(BALLAST_INVALID_ARGUMENT, "identity is missing", scan(call));
}

template <class Routine, class... Dtype>
std::string whole(Routine routine, const Array& x, Dtype... dtype) {
  ballast_array result = 0;
  check(routine(BALLAST_DEFAULT_STREAM, x.handle(), nullptr, BALLAST_ALL_AXES, 0, dtype..., &result));
  return Array(support::Array(result)).text();
}

TEST(Scans, MayReadNoArray) {
  EXPECT_EQ(text_of(scan({.map = "x => 2", .combine = kAdd, .inputs = {two_by_three()}})), "int64 2 2 2 4 4 4");
  EXPECT_EQ(text_of(reduce({.map = "x => 2", .combine = kAdd, .inputs = {two_by_three()}, .axes = Shape{0}})),
            "int64 4 4 4");
}

TEST(NamedReductions, FollowNumPy) {
  EXPECT_EQ(whole(ballast_sum_new, "bool 1 1 0", BALLAST_AUTO_DTYPE), "int64 2");
  EXPECT_EQ(whole(ballast_sum_new, "complex64", BALLAST_AUTO_DTYPE), "complex64 0 0");
  EXPECT_EQ(whole(ballast_prod_new, "complex64 0 1 0 2", BALLAST_AUTO_DTYPE), "complex64 -2 0");
  EXPECT_EQ(whole(ballast_prod_new, "int32", BALLAST_AUTO_DTYPE), "int32 1");
  EXPECT_EQ(whole(ballast_mean_new, "int32 2147483647 2147483646", BALLAST_AUTO_DTYPE), "float64 2147483646.5");
  EXPECT_EQ(whole(ballast_mean_new, "float32", BALLAST_AUTO_DTYPE), "float32 nan");
  EXPECT_EQ(whole(ballast_min_new, "float16 2 nan 1"), "float16 nan");
  EXPECT_EQ(whole(ballast_max_new, "uint8 2 200"), "uint8 200");
  EXPECT_EQ(whole(ballast_max_new, "bool 0 1"), "bool 1");
  EXPECT_EQ(whole(ballast_argmax_new, "float32 5 inf nan 8 nan"), "int64 2");
  EXPECT_EQ(whole(ballast_argmax_new, "uint64 1 18446744073709551615 18446744073709551615"), "int64 1");
  EXPECT_EQ(whole(ballast_argmin_new, "float32 1 0 -0.0"), "int64 1");
  EXPECT_EQ(whole(ballast_argmin_new, Array("int32 1 9 2 9 0").view({3}, {-2}, 4)), "int64 0");
  EXPECT_EQ(whole(ballast_any_new, "float32 0 0.5"), "bool 1");
  EXPECT_EQ(whole(ballast_any_new, "float32"), "bool 0");
  EXPECT_EQ(whole(ballast_all_new, "complex64 0 1 nan 0"), "bool 1");
  EXPECT_EQ(whole(ballast_all_new, "int32 2 0"), "bool 0");
  EXPECT_REFUSED(BALLAST_INVALID_ARGUMENT, "nothing to reduce", whole(ballast_argmin_new, "float32"));
  EXPECT_REFUSED(BALLAST_DTYPE_MISMATCH, "no order", whole(ballast_max_new, "complex64 1 0"));
}

TEST(Copies, ConvertAsACastWould) {
  const auto assigned = [](const Array& target, const Argument& source) {
    support::assign(target.handle(), source.value);
    return target.text();
  };
  EXPECT_EQ(assigned("int32 0 0", "float32 -1.5 1e20"), "int32 -1 2147483647");
  EXPECT_EQ(assigned("bool 0 0", "complex64 0 1 0 0"), "bool 1 0");
  EXPECT_EQ(assigned("complex64 0 0 0 0", 2), "complex64 2 0 2 0");
  EXPECT_EQ(assigned("uint8 0", 2.9), "uint8 2");
  EXPECT_REFUSED(BALLAST_INVALID_ARGUMENT, "300, which does not fit in uint8", assigned("uint8 0", 300));
  EXPECT_REFUSED(BALLAST_DTYPE_MISMATCH, "imaginary part", assigned("float32 0", "complex64 1 2"));
}

TEST(Threads, CompileTheSameTextsAtOnce) {
  const Array x("int32 1 2");
  std::vector<std::jthread> threads;
  for (int thread = 0; thread < 8; ++thread) {
    threads.emplace_back([&] {
      for (int i = 0; i < 100; ++i) {
        const Call call{.map = "x => x * " + std::to_string(i), .combine = kAdd, .inputs = {x}};
        EXPECT_EQ(text_of(reduce(call)), "int32 " + std::to_string(3 * i));
      }
    });
  }
}

}  // namespace
}  // namespace expressions
