#pragma once

#include <span>

#include "backend/expression_ops.hpp"
#include "base/inline_vector.hpp"

// The order in which a back end walks the axes of a call.
namespace ballast::expr {

// Bit k stands for axis k.
using AxisSet = unsigned;

constexpr bool contains(AxisSet axes, int axis) { return ((axes >> axis) & 1U) != 0; }
constexpr AxisSet every_axis(int rank) { return (1U << rank) - 1; }

// The inputs, then the outputs.
using Operands = InlineVector<Operand, kMaxInputs + kMaxOutputs>;

// Rewrites the operands' strides for fewer axes: those of one element go, and neighbours that every operand steps
// through as one become one.
class Iteration {
 public:
  Iteration(const Dims& shape, Operands& operands) : original_(shape), operands_(operands) {}

  // Appends the axes in `group`, those of larger `weights` first, and returns how many that came to.
  int append(AxisSet group, const Dims& weights);
  // As append, but an axis of one element stands in for none.
  void append_at_least_one(AxisSet group, const Dims& weights);

  // Rewrites the strides, and returns the shape that they belong to.
  const Dims& finish();

 private:
  static constexpr int kNoAxis = -1;
  [[nodiscard]] bool continues(int outer, int inner) const;

  const Dims& original_;
  Operands& operands_;
  Dims shape_;
  Dims axes_;  // the original axis whose stride each new one has
};

}  // namespace ballast::expr
