#include "backends/cpu/expressions/pairing.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "backends/cpu/expressions/combiner.hpp"

namespace ballast::cpu {
namespace {

// Bounds the recursion. Longer expressions lose little by working on separate parts.
constexpr size_t kMaxNodes = 96;

constexpr DType complex_of(DType part) { return part == DType::float32 ? DType::complex64 : DType::complex128; }

// Appends complex nodes to a function. Those of an attempt that fails stay unused.
class Pairer {
 public:
  Pairer(Function& function, uint32_t uniform_inputs)
      : nodes_(function.nodes), uniform_(find_uniform_nodes(function, uniform_inputs)) {}

  // The node for real + i * imag, if there is one.
  NodeId pair(NodeId real, NodeId imag) {
    const auto [entry, is_new] = pairs_.try_emplace({real, imag}, kNoNode);
    if (is_new) entry->second = make_pair(real, imag);
    return entry->second;
  }

  // The node for |re| + |im| of a complex input, or for whether that is nonzero, or else `id` itself.
  NodeId taxicab(NodeId id) {
    const Node both = nodes_[id];
    const bool is_truth = both.opcode == Opcode::bit_or && both.type == DType::boolean;
    const Opcode each = is_truth ? Opcode::convert : Opcode::abs;
    if ((!is_truth && both.opcode != Opcode::add) || !is(both.operands[0], each) || !is(both.operands[1], each))
      return id;
    const NodeId real = nodes_[both.operands[0]].operands[0];
    const NodeId imag = nodes_[both.operands[1]].operands[0];
    if (!is_input(real, imag)) return id;
    const NodeId size = call(PairOperation::taxicab, nodes_[real].type, {pair(real, imag)});
    return is_truth ? append({.opcode = Opcode::convert, .type = both.type, .operands = {size, kNoNode, kNoNode}})
                    : size;
  }

  [[nodiscard]] bool multiplies_two_inputs(NodeId id) const {
    if (!is_call(id, PairOperation::multiply)) return false;
    const auto& [z, w, none] = nodes_[id].operands;
    return is(z, Opcode::load) && is(w, Opcode::load) && nodes_[z].immediate != nodes_[w].immediate;
  }

 private:
  [[nodiscard]] bool is(NodeId id, Opcode opcode) const { return nodes_[id].opcode == opcode; }
  [[nodiscard]] bool is_input(NodeId real, NodeId imag) const {
    return is(real, Opcode::load) && is(imag, Opcode::load_imag) && nodes_[real].immediate == nodes_[imag].immediate;
  }
  [[nodiscard]] bool is_call(NodeId id, PairOperation operation) const {
    return id != kNoNode && is(id, Opcode::call) && nodes_[id].immediate == static_cast<uint64_t>(operation);
  }
  [[nodiscard]] bool is_product(NodeId id, NodeId a, NodeId b) const {
    const auto& [first, second, none] = nodes_[id].operands;
    return is(id, Opcode::multiply) && ((first == a && second == b) || (first == b && second == a));
  }

  NodeId append(const Node& node) {
    nodes_.push_back(node);
    return static_cast<NodeId>(nodes_.size() - 1);
  }

  NodeId call(PairOperation operation, DType type, std::initializer_list<NodeId> operands) {
    if (std::ranges::count(operands, kNoNode) > 0) return kNoNode;
    Node node{.opcode = Opcode::call, .type = type, .immediate = static_cast<uint64_t>(operation)};
    std::ranges::copy(operands, node.operands.begin());
    return append(node);
  }

  NodeId make_pair(NodeId real, NodeId imag) {
    using enum PairOperation;
    const Node re = nodes_[real];
    const Node im = nodes_[imag];
    const DType type = complex_of(re.type);
    if (is_input(real, imag)) return append({.opcode = Opcode::load, .type = type, .immediate = re.immediate});
    if (uniform_[real] && uniform_[imag]) return call(join, type, {real, imag});
    if (im.opcode == Opcode::negate) return call(conjugate, type, {pair(real, im.operands[0])});
    if (re.opcode == Opcode::subtract && im.opcode == Opcode::add) return pair_product(re, im);
    if (re.opcode != im.opcode) return kNoNode;
    if (re.opcode != Opcode::add && re.opcode != Opcode::subtract && re.opcode != Opcode::multiply) return kNoNode;

    NodeId a = pair(re.operands[0], im.operands[0]);
    NodeId b = pair(re.operands[1], im.operands[1]);
    if (re.opcode != Opcode::add) return call(re.opcode == Opcode::subtract ? subtract : multiply_parts, type, {a, b});
    for (const auto& [product, fused] : {std::pair{multiply, multiply_add}, {multiply_parts, multiply_parts_add}}) {
      if (is_call(b, product)) std::swap(a, b);
      if (is_call(a, product)) return call(fused, type, {nodes_[a].operands[0], nodes_[a].operands[1], b});
    }
    return call(add, type, {a, b});
  }

  // (a + bi)(c + di) = (ac - bd) + (ad + bc)i
  NodeId pair_product(const Node& re, const Node& im) {
    if (!is(re.operands[0], Opcode::multiply) || !is(re.operands[1], Opcode::multiply)) return kNoNode;
    const auto [a, c, no_third] = nodes_[re.operands[0]].operands;
    const auto [b, d, no_other] = nodes_[re.operands[1]].operands;
    if (!is_product(im.operands[0], a, d) || !is_product(im.operands[1], b, c)) return kNoNode;
    const NodeId z = pair(a, b);
    const NodeId w = pair(c, d);
    const DType type = complex_of(re.type);
    return is_call(z, PairOperation::conjugate)
               ? call(PairOperation::conjugate_multiply, type, {nodes_[z].operands[0], w})
               : call(PairOperation::multiply, type, {z, w});
  }

  std::vector<Node>& nodes_;
  std::vector<bool> uniform_;
  std::map<std::pair<NodeId, NodeId>, NodeId> pairs_;
};

void pair_outputs(Program& program, Pairer& pairer) {
  auto result = program.map.results.begin();
  for (const DType output : program.outputs) {
    if (!is_complex(output)) {
      ++result;
    } else if (const NodeId whole = pairer.pair(result[0], result[1]); whole == kNoNode) {
      result += 2;
    } else {
      *result = whole;
      result = program.map.results.erase(result + 1);
    }
  }
}

// The one operation on complex numbers that a combiner of two components is, if any.
std::optional<Opcode> complex_operation(Function combine) {
  if (sole_operation(combine, 0) == Opcode::add && sole_operation(combine, 1) == Opcode::add) return Opcode::add;
  if (combine.nodes.size() > kMaxNodes) return std::nullopt;
  // The operands become inputs 0 and 1.
  for (Node& node : combine.nodes) {
    if (node.opcode != Opcode::parameter) continue;
    node.opcode = node.immediate % 2 == 0 ? Opcode::load : Opcode::load_imag;
    node.immediate /= 2;
  }
  Pairer pairer(combine, 0);
  const NodeId whole = pairer.pair(combine.results[0], combine.results[1]);
  return pairer.multiplies_two_inputs(whole) ? std::optional(Opcode::multiply) : std::nullopt;
}

void pair_accumulator(Program& program, Pairer& pairer) {
  const DType part = program.accumulator[0];
  if (program.accumulator != std::vector{part, part} || !is_float(part)) return;
  const std::optional<Opcode> operation = complex_operation(program.combine);
  if (!operation) return;
  const NodeId whole = pairer.pair(program.map.results[0], program.map.results[1]);
  if (whole == kNoNode) return;
  const DType type = complex_of(part);
  program.map.results = {whole};
  program.accumulator = {type};
  program.combine = combiner_of(*operation, type);
  for (Node& node : program.finish.nodes) {
    if (node.opcode == Opcode::parameter) node = {node.immediate == 0 ? Opcode::load : Opcode::load_imag, part};
  }
}

}  // namespace

Program pair_complex_parts(Program program, uint32_t uniform_inputs) {
  if (program.map.nodes.size() > kMaxNodes) return program;
  Pairer pairer(program.map, uniform_inputs);
  if (program.accumulator.empty()) {
    pair_outputs(program, pairer);
  } else {
    pair_accumulator(program, pairer);
    program.map.results[0] = pairer.taxicab(program.map.results[0]);
  }
  return program;
}

}  // namespace ballast::cpu
