#pragma once

#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <vector>

#include "expressions/number.hpp"

namespace expressions {

// SplitMix64, so that a seed means the same with every standard library.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t next() {
    uint64_t z = state_ += 0x9e3779b97f4a7c15U;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
  }
  int64_t below(int64_t limit) { return static_cast<int64_t>(next() % static_cast<uint64_t>(limit)); }
  bool one_in(int64_t chances) { return below(chances) == 0; }
  template <class T>
  T among(std::initializer_list<T> choices) {
    return choices.begin()[below(std::ssize(choices))];
  }

  ballast_dtype dtype() { return static_cast<ballast_dtype>(1 + below(BALLAST_BOOL)); }
  // With `extremes`, often a signed zero, a subnormal, an infinity, NaN or the end of a range.
  Number number(ballast_dtype dtype, bool extremes);

 private:
  uint64_t state_;
};

struct Element {
  std::span<const Number> inputs;  // x0, x1, ...
  int64_t index;
  int64_t capture;  // $0
};

// A lambda's body, with the dtype and the values that the documentation says it has.
struct Expression {
  std::string text;
  ballast_dtype dtype;
  std::function<Number(const Element&)> evaluate;
};

// Uses only operations whose bits are promised, and reads every input.
Expression random_expression(Random& random, std::span<const ballast_dtype> inputs);
Expression cast(const Expression& operand, ballast_dtype dtype);

}  // namespace expressions
