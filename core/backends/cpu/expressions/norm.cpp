#include "backends/cpu/expressions/norm.hpp"

#include <bit>
#include <cmath>
#include <limits>

#include "backends/cpu/expressions/combiner.hpp"

namespace ballast::cpu {
namespace {

// A place in a function's graph. Following a wrong opcode leads nowhere, which equals nothing.
struct Trail {
  const Function& function;
  NodeId id;

  [[nodiscard]] bool is(Opcode opcode) const { return id != kNoNode && function.nodes[id].opcode == opcode; }
  [[nodiscard]] Trail operand(Opcode opcode, int index) const {
    return {function, is(opcode) ? function.nodes[id].operands[index] : kNoNode};
  }
  [[nodiscard]] double constant() const {
    if (!is(Opcode::constant)) return std::numeric_limits<double>::quiet_NaN();
    const Node& node = function.nodes[id];
    return node.type == DType::float32 ? std::bit_cast<float>(static_cast<uint32_t>(node.immediate))
                                       : std::bit_cast<double>(node.immediate);
  }
  [[nodiscard]] bool is_zero() const { return is(Opcode::constant) && function.nodes[id].immediate == 0; }
  bool operator==(const Trail& other) const { return id != kNoNode && id == other.id; }
};

using Range = std::pair<double, double>;

// a = abs(part); s = a < lowest; l = highest < a; t = a * (s ? up : l ? down : 1); q = t * t;
// (s ? q : 0, s || l ? 0 : q, l ? q : 0)
std::optional<Range> medium_range(Trail small, Trail medium, Trail large, Opcode part) {
  using enum Opcode;
  const Trail s = small.operand(select, 0);
  const Trail l = large.operand(select, 0);
  const Trail q = small.operand(select, 1);
  const Trail a = s.operand(less, 0);
  const Trail t = q.operand(multiply, 0);
  const Trail scale = t.operand(multiply, 1);
  const Trail either = medium.operand(select, 0);
  const Range range{s.operand(less, 1).constant(), l.operand(less, 0).constant()};
  const bool matches =
      a.operand(abs, 0).is(part) && l.operand(less, 1) == a && t.operand(multiply, 0) == a &&
      q.operand(multiply, 1) == t && scale.operand(select, 0) == s &&
      std::isfinite(scale.operand(select, 1).constant()) && scale.operand(select, 2).operand(select, 0) == l &&
      scale.operand(select, 2).operand(select, 2).constant() == 1 && either.operand(bit_or, 0) == s &&
      either.operand(bit_or, 1) == l && small.operand(select, 2).is_zero() && medium.operand(select, 1).is_zero() &&
      medium.operand(select, 2) == q && large.operand(select, 1) == q && large.operand(select, 2).is_zero();
  return matches && 0 < range.first && range.first < range.second ? std::optional(range) : std::nullopt;
}

}  // namespace

std::optional<Norm> recognise_norm(const Program& program) {
  if (program.inputs.size() != 1 || program.accumulator.size() != 3) return std::nullopt;
  const DType dtype = program.inputs[0].dtype;
  if (!is_float(dtype) || is_16_bit(dtype)) return std::nullopt;
  for (size_t i = 0; i < 3; ++i) {
    if (sole_operation(program.combine, i) != Opcode::add) return std::nullopt;
  }
  const auto term = [&](size_t sum, int part) {
    const Trail whole{program.map, program.map.results[sum]};
    return is_complex(dtype) ? whole.operand(Opcode::add, part) : whole;
  };
  const std::optional<Range> range = medium_range(term(0, 0), term(1, 0), term(2, 0), Opcode::load);
  if (!range || (is_complex(dtype) && medium_range(term(0, 1), term(1, 1), term(2, 1), Opcode::load_imag) != range)) {
    return std::nullopt;
  }
  return Norm{BALLAST_CHOSEN_ISA(norm_kernel)(dtype), range->first, range->second};
}

}  // namespace ballast::cpu
