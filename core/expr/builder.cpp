#include "expr/builder.hpp"

#include <algorithm>
#include <cmath>

#include "base/error.hpp"
#include "expr/limits.hpp"
#include "expr/scalars.hpp"

namespace ballast::expr {
namespace {

// Only operations that every back end rounds alike, so that folding changes no bit.
template <class Number>
std::optional<Number> fold_arithmetic(Opcode opcode, Number a, Number b) {
  switch (opcode) {
    case Opcode::add: return a + b;
    case Opcode::subtract: return a - b;
    case Opcode::multiply: return a * b;
    case Opcode::negate: return -a;
    default: break;
  }
  if constexpr (std::is_floating_point_v<Number>) {
    if (opcode == Opcode::divide) return a / b;
    if (opcode == Opcode::sqrt) return std::sqrt(a);
  } else {
    if (opcode == Opcode::bit_not) return ~a;
    if (opcode == Opcode::shift_left && b < 64) return a << b;
  }
  return std::nullopt;
}

// Literals have 64 bits until they meet a typed value, so arithmetic on narrower constants is left to the back end.
std::optional<uint64_t> fold(const Node& node, std::span<const Node> nodes) {
  if (node.operands[0] == kNoNode) return std::nullopt;
  const Node& a = nodes[node.operands[0]];
  const Node& b = node.operands[1] == kNoNode ? a : nodes[node.operands[1]];
  if (a.opcode != Opcode::constant || b.opcode != Opcode::constant) return std::nullopt;
  if (node.opcode == Opcode::convert) return to_bits(from_bits(a.immediate, a.type), node.type);
  if (size_of(node.type) != 8) return std::nullopt;
  if (is_integer(node.type)) return fold_arithmetic(node.opcode, a.immediate, b.immediate);
  const auto real =
      fold_arithmetic(node.opcode, std::bit_cast<double>(a.immediate), std::bit_cast<double>(b.immediate));
  return real ? std::optional(std::bit_cast<uint64_t>(*real)) : std::nullopt;
}

}  // namespace

size_t Builder::Hash::operator()(const Node& node) const {
  uint64_t hash =
      node.immediate ^ (static_cast<uint64_t>(node.opcode) << 40) ^ (static_cast<uint64_t>(node.type) << 48);
  for (const NodeId operand : node.operands) hash = hash * 1000003 + static_cast<uint64_t>(operand);
  return hash;
}

Wire Builder::add(const Node& node) {
  if (const auto bits = fold(node, nodes_))
    return add({.opcode = Opcode::constant, .type = node.type, .immediate = *bits});
  const auto [entry, is_new] = ids_.try_emplace(node, static_cast<NodeId>(nodes_.size()));
  if (is_new) {
    if (nodes_.size() == kMaxNodes) fail(Status::invalid_expression, "more operations than the limit of ", kMaxNodes);
    nodes_.push_back(node);
  }
  return {*this, entry->second};
}

Wire Builder::constant(const Scalar& value, DType dtype) {
  return add({.opcode = Opcode::constant, .type = compute_type(dtype), .immediate = to_bits(value, dtype)});
}

Wire Builder::leaf(Opcode opcode, const Source& source) {
  return add({.opcode = opcode, .type = compute_type(source.dtype), .immediate = std::bit_cast<uint64_t>(source)});
}

Function Builder::extract(std::span<const Wire> results) const {
  std::vector<bool> needed(nodes_.size());
  for (const Wire& result : results) needed[result.id()] = true;
  for (size_t id = nodes_.size(); id-- > 0;) {
    for (const NodeId operand : nodes_[id].operands) {
      if (needed[id] && operand != kNoNode) needed[operand] = true;
    }
  }

  Function function;
  std::vector<NodeId> new_ids(nodes_.size());
  for (size_t id = 0; id < nodes_.size(); ++id) {
    if (!needed[id]) continue;
    new_ids[id] = static_cast<NodeId>(function.nodes.size());
    for (NodeId& operand : function.nodes.emplace_back(nodes_[id]).operands) {
      if (operand != kNoNode) operand = new_ids[operand];
    }
  }
  for (const Wire& result : results) function.results.push_back(new_ids[result.id()]);
  return function;
}

std::optional<Scalar> Wire::constant() const {
  if (node().opcode != Opcode::constant) return std::nullopt;
  return from_bits(node().immediate, type());
}

Wire apply(Opcode opcode, Wire a, Wire b) { return a.builder().add({opcode, a.type(), {a.id(), b.id(), kNoNode}}); }

Wire compare(Opcode opcode, Wire a, Wire b) {
  return a.builder().add({opcode, DType::boolean, {a.id(), b.id(), kNoNode}});
}

Wire select(Wire condition, Wire if_true, Wire if_false) {
  if (const auto known = condition.constant()) return known->integer != 0 ? if_true : if_false;
  if (if_true.id() == if_false.id()) return if_true;
  return condition.builder().add({Opcode::select, if_true.type(), {condition.id(), if_true.id(), if_false.id()}});
}

Wire convert(Wire a, DType type) {
  return a.type() == type ? a : a.builder().add({Opcode::convert, type, {a.id(), kNoNode, kNoNode}});
}

Wire bitcast(Wire a) {
  const bool wide = size_of(a.type()) == 8;
  const DType integer = wide ? DType::uint64 : DType::uint32;
  const DType real = wide ? DType::float64 : DType::float32;
  return a.builder().add({Opcode::bitcast, a.type() == real ? integer : real, {a.id(), kNoNode, kNoNode}});
}

Wire call(std::string_view function, Wire a, Wire b) {
  const uint64_t number = std::ranges::find(kMathFunctions, function, &MathFunction::name) - kMathFunctions.begin();
  return a.builder().add({Opcode::call, a.type(), {a.id(), b.id(), kNoNode}, number});
}

}  // namespace ballast::expr
