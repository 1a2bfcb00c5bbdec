#include "backends/cpu/expressions/narrowing.hpp"

#include <algorithm>
#include <utility>

#include "backends/cpu/expressions/combiner.hpp"

namespace ballast::cpu {
namespace {

constexpr uint64_t kLargestByte = 255;

// What a byte says of the value that it stands for.
enum class Form {
  exact,
  low,    // its last eight bits
  truth,  // whether it is nonzero, of a bool
};

struct Byte {
  NodeId id;
  Form form;
};

class Narrower {
 public:
  explicit Narrower(const Program& program) : program_(program) {}

  // False if some node needs more than a byte.
  bool translate() {
    return std::ranges::all_of(program_.map.nodes, [this](const Node& node) {
      const std::optional<Byte> byte = is_float(node.type) ? std::nullopt : narrowed(node);
      if (byte) bytes_.push_back(*byte);
      return byte.has_value();
    });
  }

  [[nodiscard]] Byte byte_of(NodeId original) const { return bytes_[original]; }
  Byte as_number(Byte byte) { return byte.form == Form::truth ? apply(Opcode::convert, {byte}, Form::exact) : byte; }
  std::vector<Node> nodes() && { return std::move(nodes_); }

 private:
  Byte apply(Opcode opcode, std::initializer_list<Byte> operands, Form form, uint64_t immediate = 0) {
    Node node{.opcode = opcode, .type = DType::uint8, .immediate = immediate};
    std::ranges::transform(operands, node.operands.begin(), &Byte::id);
    nodes_.push_back(node);
    return {static_cast<NodeId>(nodes_.size() - 1), form};
  }

  std::optional<Byte> narrowed(const Node& node) {
    if (node.operands[0] == kNoNode) return leaf(node);
    const Byte a = bytes_[node.operands[0]];
    const Byte b = node.operands[1] == kNoNode ? a : bytes_[node.operands[1]];
    if (node.opcode == Opcode::select) {
      const Byte c = bytes_[node.operands[2]];
      return apply(node.opcode, {a, b, c}, std::max(b.form, c.form));
    }
    if (node.opcode == Opcode::convert) {
      if (node.type != DType::boolean) return as_number(a);
      return a.form == Form::low ? std::nullopt : std::optional(Byte{a.id, Form::truth});
    }
    return program_.map.nodes[node.operands[0]].type == DType::boolean ? logic(node.opcode, a, b)
                                                                       : arithmetic(node.opcode, a, b);
  }

  std::optional<Byte> leaf(const Node& node) {
    Form form = Form::exact;
    uint64_t immediate = node.immediate;
    if (node.opcode == Opcode::load) {
      const DType stored = program_.inputs[node.immediate].dtype;
      if (size_of(stored) > 1) return std::nullopt;
      if (stored == DType::boolean) form = Form::truth;
    } else if (node.opcode == Opcode::constant && immediate > kLargestByte) {
      immediate &= kLargestByte;
      form = Form::low;
    }
    return apply(node.opcode, {}, form, immediate);
  }

  std::optional<Byte> logic(Opcode opcode, Byte a, Byte b) {
    switch (opcode) {
      case Opcode::bit_and: return apply(Opcode::min, {a, b}, std::max(a.form, b.form));
      case Opcode::bit_or: return apply(Opcode::max, {a, b}, std::max(a.form, b.form));
      case Opcode::bit_xor: return apply(opcode, {as_number(a), as_number(b)}, Form::exact);
      case Opcode::bit_not: return apply(Opcode::equal, {a, apply(Opcode::constant, {}, Form::exact)}, Form::exact);
      default: return std::nullopt;
    }
  }

  std::optional<Byte> arithmetic(Opcode opcode, Byte a, Byte b) {
    const bool exact = a.form == Form::exact && b.form == Form::exact;
    switch (opcode) {
      case Opcode::add:
      case Opcode::subtract:
      case Opcode::multiply: return apply(opcode, {a, b}, Form::low);
      case Opcode::negate:
      case Opcode::bit_not: return apply(opcode, {a}, Form::low);
      case Opcode::bit_or:
      case Opcode::bit_xor: return apply(opcode, {a, b}, std::max(a.form, b.form));
      case Opcode::bit_and:
        if (nodes_[b.id].opcode == Opcode::constant && nodes_[b.id].immediate == kLargestByte &&
            b.form == Form::exact) {
          return Byte{a.id, Form::exact};
        }
        return apply(opcode, {a, b}, std::min(a.form, b.form));
      case Opcode::shift_left: return exact ? std::optional(apply(opcode, {a, b}, Form::low)) : std::nullopt;
      case Opcode::shift_right:
      case Opcode::min:
      case Opcode::max:
      case Opcode::less:
      case Opcode::less_equal:
      case Opcode::equal:
      case Opcode::not_equal: return exact ? std::optional(apply(opcode, {a, b}, Form::exact)) : std::nullopt;
      default: return std::nullopt;
    }
  }

  const Program& program_;
  std::vector<Byte> bytes_;  // for each node of the map
  std::vector<Node> nodes_;
};

// The program's combiner, if bytes can stand for its operands.
std::optional<Opcode> byte_combiner(const Program& program) {
  if (program.accumulator.size() != 1) return std::nullopt;
  const std::optional<Opcode> operation = sole_operation(program.combine, 0);
  if (operation == Opcode::min || operation == Opcode::max) return operation;
  const bool is_logic = operation == Opcode::bit_and || operation == Opcode::bit_or;
  return is_logic && program.accumulator[0] == DType::boolean ? operation : std::nullopt;
}

// The function with a first node that loads a byte, from which its parameter is converted.
Function taking_a_byte(Function function) {
  for (Node& node : function.nodes) {
    for (NodeId& operand : node.operands) operand += operand == kNoNode ? 0 : 1;
    if (node.opcode == Opcode::parameter) node = {Opcode::convert, node.type, {0, kNoNode, kNoNode}};
  }
  for (NodeId& result : function.results) ++result;
  function.nodes.insert(function.nodes.begin(), {Opcode::load, compute_type(DType::uint8)});
  return function;
}

}  // namespace

bool may_narrow(const Program& program, std::span<const uint64_t> scalars) {
  return std::ranges::all_of(program.outputs, [](DType dtype) { return size_of(dtype) == 1; }) &&
         std::ranges::all_of(scalars, [](uint64_t bits) { return bits <= kLargestByte; });
}

Program narrow_to_bytes(Program program) {
  Narrower narrower(program);
  if (!narrower.translate()) return program;
  if (program.accumulator.empty()) {
    for (NodeId& result : program.map.results) result = narrower.as_number(narrower.byte_of(result)).id;
  } else {
    const std::optional<Opcode> operation = byte_combiner(program);
    const Byte term = narrower.byte_of(program.map.results[0]);
    if (!operation || term.form == Form::low) return program;
    program.map.results = {term.id};
    program.accumulator = {DType::uint8};
    program.combine = combiner_of(*operation, DType::uint8);
    program.finish = taking_a_byte(std::move(program.finish));
  }
  program.map.nodes = std::move(narrower).nodes();
  return program;
}

}  // namespace ballast::cpu
