#pragma once

#include <optional>
#include <string>
#include <vector>

#include "expressions/calls.hpp"
#include "expressions/random_expression.hpp"

// Seeded random calls of map, reduce and scan, and what they must give.
namespace expressions {

// What a program is made from. One recipe serves many shapes, since each program costs a device a compilation.
struct Recipe {
  enum class Kind { map, reduce, scan };
  enum class Combiner { none, sum, max, arg_max, affine };

  explicit Recipe(uint64_t seed);

  uint64_t seed;
  Kind kind;
  Combiner combiner = Combiner::none;
  std::vector<ballast_dtype> inputs;
  Expression expression;
  ballast_dtype accumulator = BALLAST_AUTO_DTYPE;
  ballast_dtype output;
  Call texts;
};

// A buffer, and a view of it.
struct Layout {
  std::vector<Number> buffer;
  Shape shape;
  Shape strides;
  int64_t offset = 0;

  // `coordinates` are of a shape to which this one broadcasts.
  [[nodiscard]] int64_t position(const Shape& coordinates) const;
};

class Trial {
 public:
  // Of about `elements` elements. Numbers that differ give different shapes, views, axes and values.
  Trial(const Recipe& recipe, uint64_t number, int64_t elements);

  // The output's whole buffer.
  [[nodiscard]] std::vector<Number> run(ballast_device device) const;
  // The first thing wrong with such a buffer.
  [[nodiscard]] std::optional<std::string> fault(std::vector<Number> buffer) const;
  [[nodiscard]] std::string describe() const;

 private:
  [[nodiscard]] Number evaluate(const Shape& coordinates, int64_t index) const;
  [[nodiscard]] Shape output_coordinates(const Shape& coordinates) const;

  const Recipe& recipe_;
  uint64_t number_;
  Shape shape_;
  Shape folded_axes_;  // ascending; every axis of a map
  bool keepdims_ = false;
  bool exclusive_ = false;
  int capture_ = 0;
  std::vector<Layout> inputs_;
  Layout output_;
};

}  // namespace expressions
