// A search may end at a value that none can beat, and at no other, wherever that lies among its vectors and threads.
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "expressions/calls.hpp"

namespace expressions {
namespace {

using Routine = decltype(&ballast_argmax_new);

template <class T>
Array array_of(ballast_dtype dtype, const std::vector<T>& values) {
  const int64_t count = std::ssize(values);
  return Array(support::upload_bytes(cpu(), dtype, values.data(), count * int64_t{sizeof(T)}, {count}));
}

template <class T>
std::vector<T> along_rows(Routine routine, const Array& x) {
  const int64_t last_axis = -1;
  support::Array result;
  check(routine(BALLAST_DEFAULT_STREAM, x.handle(), &last_axis, 1, 0, result.receive()));
  const auto bytes = support::download_bytes(result);
  std::vector<T> values(bytes.size() / sizeof(T));
  std::memcpy(values.data(), bytes.data(), bytes.size());
  return values;
}

// Calls f(values, place) for vectors of `usual` with `runner_up` a little before that place, and `winner` at it and at
// the end. They start with one element to spare, so that the rest is not aligned.
template <class T, class F>
void for_each_placing(T usual, T runner_up, T winner, F f) {
  for (const int64_t n : {1, 3, 15, 16, 33, 64, 95, 96, 127, 128, 257, 700, 4097, 600'001}) {
    for (const int64_t place : {int64_t{0}, int64_t{17}, int64_t{255}, int64_t{256}, n / 3, n * 5 / 6, n - 1}) {
      if (place >= n) continue;
      SCOPED_TRACE(testing::Message() << +winner << " at " << place << " of " << n);
      std::vector<T> values(n + 1, usual);
      values[1 + place / 2] = runner_up;
      values[1 + place] = values[n] = winner;
      f(values, place);
    }
  }
}

// As one vector, and as rows, which are searched one at a time or, where they are short, side by side.
template <class T, class Result>
void expect_result(Routine routine, ballast_dtype dtype, const std::vector<T>& values, Result expected) {
  const int64_t n = std::ssize(values) - 1;
  const Array x = array_of(dtype, values);
  EXPECT_EQ(along_rows<Result>(routine, x.view({n}, {1}, 1)), std::vector{expected});
  EXPECT_EQ(along_rows<Result>(routine, x.view({3, n}, {0, 1}, 1)), std::vector(3, expected));
}

template <class T>
void expect_extremes(ballast_dtype dtype) {
  constexpr T kLeast = std::numeric_limits<T>::min();
  constexpr T kGreatest = std::numeric_limits<T>::max();
  const auto expect = [&](Routine locate, Routine find, T runner_up, T winner) {
    for_each_placing<T>(100, runner_up, winner, [&](const std::vector<T>& values, int64_t place) {
      expect_result(locate, dtype, values, place);
      expect_result(find, dtype, values, winner);
    });
  };
  for (const int short_by : {0, 1}) {
    expect(ballast_argmax_new, ballast_max_new, kGreatest - short_by - 1, kGreatest - short_by);
    expect(ballast_argmin_new, ballast_min_new, kLeast + short_by + 1, kLeast + short_by);
  }
}

TEST(Search, FindsTheFirstExtremeInteger) {
  expect_extremes<uint8_t>(BALLAST_UINT8);
  expect_extremes<int32_t>(BALLAST_INT32);
  expect_extremes<uint32_t>(BALLAST_UINT32);
  expect_extremes<int64_t>(BALLAST_INT64);
  expect_extremes<uint64_t>(BALLAST_UINT64);
}

TEST(Search, EndsAtANanButNotAtAnInfinity) {
  for (const auto& [routine, infinity] : {std::pair{&ballast_argmax_new, INFINITY}, {&ballast_argmin_new, -INFINITY}}) {
    for_each_placing<float>(1, infinity, NAN, [routine](const std::vector<float>& values, int64_t place) {
      expect_result(routine, BALLAST_FLOAT32, values, place);
    });
  }
}

TEST(Search, TakesAllTrueBytesAsEqual) {
  for_each_placing<uint8_t>(0, 0, 2, [](std::vector<uint8_t>& values, int64_t place) {
    values.back() = 255;
    expect_result(ballast_argmax_new, BALLAST_BOOL, values, place);
    expect_result(ballast_max_new, BALLAST_BOOL, values, uint8_t{1});
  });
  for_each_placing<uint8_t>(9, 1, 0, [](const std::vector<uint8_t>& values, int64_t place) {
    expect_result(ballast_argmin_new, BALLAST_BOOL, values, place);
    expect_result(ballast_min_new, BALLAST_BOOL, values, uint8_t{0});
  });
  for_each_placing<uint8_t>(9, 1, 200, [](const std::vector<uint8_t>& values, int64_t /*place*/) {
    for (const Routine routine : {ballast_argmin_new, ballast_argmax_new})
      expect_result(routine, BALLAST_BOOL, values, int64_t{0});
  });
}

template <class T>
void expect_truths(ballast_dtype dtype) {
  for (const T usual : {0, 4}) {
    for (const T rare : {0, 128}) {
      for_each_placing<T>(usual, usual, rare, [&](std::vector<T>& values, int64_t place) {
        values.back() = usual;
        values[1 + place] = rare;
        const auto zeros = std::count(values.begin() + 1, values.end(), 0);
        expect_result(ballast_any_new, dtype, values, uint8_t{zeros < std::ssize(values) - 1});
        expect_result(ballast_all_new, dtype, values, uint8_t{zeros == 0});
      });
    }
  }
}

TEST(Search, TellsWhetherAnyOrAllAreTrue) {
  expect_truths<uint8_t>(BALLAST_BOOL);
  expect_truths<uint8_t>(BALLAST_UINT8);
  expect_truths<double>(BALLAST_FLOAT64);
}

// A true bit is not all that these keep.
TEST(Search, IsNotForTheBitsOfIntegers) {
  for_each_placing<uint8_t>(1, 1, 6, [](const std::vector<uint8_t>& values, int64_t /*place*/) {
    const Call call{.combine = "a, b => a | b", .inputs = {array_of(BALLAST_UINT8, values)}, .dtype = BALLAST_UINT8};
    EXPECT_EQ(text_of(reduce(call)), "uint8 7");
  });
}

}  // namespace
}  // namespace expressions
