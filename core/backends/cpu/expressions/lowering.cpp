#include "backends/cpu/expressions/lowering.hpp"

#include <algorithm>
#include <utility>

#include "backends/cpu/expressions/math_library.hpp"
#include "base/error.hpp"

namespace ballast::cpu {
namespace {

// A node's kernel, and the nodes that it reads.
struct Choice {
  Kernel kernel;
  std::vector<NodeId> operands;
};

// Only pairing and narrowing make nodes of these types, whose values are elements as they lie in memory.
constexpr bool is_as_stored(DType type) { return is_complex(type) || type == DType::uint8; }

class Lowering {
 public:
  Lowering(const Function& function, const Interface& interface)
      : nodes_(function.nodes),
        interface_(interface),
        uses_(nodes_.size()),
        uniform_(find_uniform_nodes(function, interface.uniform_inputs)),
        needed_(nodes_.size()),
        choices_(nodes_.size()),
        value_of_(nodes_.size()) {}

  Listing run() && {
    for (size_t i = 0; i < interface_.arguments.size(); ++i) {
      const DType type = interface_.arguments[i];
      add_value(interface_.loads ? size_of(type) : register_bytes(type), is_uniform_input(i));
    }
    count_uses();
    choose_kernels();
    for (NodeId id = 0; id < std::ssize(nodes_); ++id) {
      if (needed_[id]) value_of_[id] = emit_node(id);
    }
    for_each_result(
        [&](std::span<const NodeId> parts, std::optional<DType> stored) { add_result(emit_result(parts, stored)); });
    return std::move(listing_);
  }

 private:
  [[nodiscard]] bool is_uniform_input(uint64_t input) const {
    return interface_.loads && (interface_.uniform_inputs >> input & 1U) != 0;
  }

  [[nodiscard]] std::span<const NodeId> operands_of(NodeId id) const {
    const auto& operands = nodes_[id].operands;
    return {operands.begin(), std::ranges::find(operands, kNoNode)};
  }

  template <class F>
  void for_each_result(F f) const {
    const NodeId* next = interface_.results.data();
    if (interface_.outputs.empty()) {
      for (const NodeId& result : interface_.results) f({&result, 1}, std::nullopt);
    }
    for (const DType stored : interface_.outputs) {
      const size_t parts = is_complex(stored) && !is_complex(nodes_[*next].type) ? 2 : 1;
      f({next, parts}, stored);
      next += parts;
    }
  }

  // Whether an output is an input's elements as they are stored. A bool is not: any nonzero byte becomes 1.
  [[nodiscard]] bool is_plain_copy(std::span<const NodeId> parts, std::optional<DType> stored) const {
    const Node& first = nodes_[parts.front()];
    const Node& last = nodes_[parts.back()];
    return first.opcode == Opcode::load && interface_.arguments[first.immediate] == stored &&
           stored != DType::boolean &&
           (parts.size() == 1 || (last.opcode == Opcode::load_imag && last.immediate == first.immediate));
  }

  void count_uses() {
    for_each_result([&](std::span<const NodeId> parts, std::optional<DType> stored) {
      if (is_plain_copy(parts, stored)) return;
      for (const NodeId part : parts) {
        needed_[part] = true;
        ++uses_[part];
      }
    });
    for (auto id = static_cast<NodeId>(nodes_.size()); id-- > 0;) {
      if (uses_[id] == 0) continue;
      for (const NodeId operand : operands_of(id)) ++uses_[operand];
    }
  }

  // From the last node back, so that a node which its user absorbs is never needed.
  void choose_kernels() {
    for (auto id = static_cast<NodeId>(nodes_.size()); id-- > 0;) {
      if (!needed_[id] || operands_of(id).empty()) continue;
      choices_[id] = choose(id);
      for (const NodeId operand : choices_[id].operands) needed_[operand] = true;
    }
  }

  [[nodiscard]] Choice choose(NodeId id) const {
    const Node& node = nodes_[id];
    std::vector<NodeId> operands(operands_of(id).begin(), operands_of(id).end());
    if (node.opcode == Opcode::call) return {{}, operands};
    for (const unsigned absorbed : {0b11U, 0b01U, 0b10U}) {
      if (Choice choice = fuse(node, operands, absorbed); choice.kernel) return choice;
    }
    using enum Opcode;
    if (node.opcode == add || node.opcode == multiply || node.opcode == bit_and || node.opcode == bit_or) {
      if (Choice choice = fuse(node, {operands[1], operands[0]}, 0b01U); choice.kernel) return choice;
    }
    Choice choice = fuse(node, operands, 0);
    if (!choice.kernel) {
      fail(Status::internal, "the CPU has no kernel for opcode ", static_cast<int>(node.opcode), " in ", node.type);
    }
    return choice;
  }

  // `absorbed` has a bit for each operand that the kernel is to compute itself.
  [[nodiscard]] Choice fuse(const Node& node, const std::vector<NodeId>& operands, unsigned absorbed) const {
    if (absorbed >> operands.size() != 0) return {};
    Pattern pattern{node.opcode, node.type, node.type};
    Choice choice;
    for (size_t i = 0; i < operands.size(); ++i) {
      const NodeId operand = operands[i];
      if ((absorbed >> i & 1U) == 0) {
        choice.operands.push_back(operand);
        continue;
      }
      if (uses_[operand] != 1 || uniform_[operand] || operands_of(operand).empty()) return {};
      (i == 0 ? pattern.left : pattern.right) = nodes_[operand].opcode;
      for (const NodeId inner : operands_of(operand)) choice.operands.push_back(inner);
    }
    pattern.operand_type = nodes_[choice.operands.front()].type;
    choice.kernel = BALLAST_CHOSEN_ISA(node_kernel)(pattern);
    return choice;
  }

  int32_t add_value(int64_t bytes, bool uniform) {
    listing_.values.push_back({bytes, uniform});
    return static_cast<int32_t>(listing_.values.size() - 1);
  }

  int32_t emit(Instruction instruction, const std::vector<int32_t>& operands, int64_t bytes, bool uniform) {
    for (const int32_t operand : operands) {
      const Listing::Value& value = listing_.values[operand];
      instruction.operands[instruction.arity] = operand;
      instruction.steps[instruction.arity++] = value.uniform ? 0 : static_cast<int32_t>(value.bytes * kChunk);
    }
    instruction.result = add_value(bytes, uniform);
    (uniform ? listing_.prologue : listing_.body).push_back(instruction);
    return instruction.result;
  }

  [[nodiscard]] std::vector<int32_t> values_of(std::span<const NodeId> ids) const {
    std::vector<int32_t> values;
    for (const NodeId id : ids) values.push_back(value_of_[id]);
    return values;
  }

  int32_t emit_node(NodeId id) {
    const Node& node = nodes_[id];
    const int64_t bytes = register_bytes(node.type);
    const auto argument = static_cast<int32_t>(node.immediate);
    switch (node.opcode) {
      case Opcode::parameter: return argument;
      case Opcode::load:
      case Opcode::load_imag: {
        if (is_as_stored(node.type)) return argument;
        const Kernel kernel =
            BALLAST_CHOSEN_ISA(load_kernel)(interface_.arguments[argument], node.opcode == Opcode::load_imag);
        return kernel ? emit({kernel}, {argument}, bytes, uniform_[id]) : argument;
      }
      case Opcode::scalar:
      case Opcode::constant: return listing_.leaves.emplace_back(Listing::Leaf{add_value(bytes, true), node}).value;
      case Opcode::call: {
        if (is_complex(node.type) || is_complex(nodes_[node.operands[0]].type)) {
          const Kernel kernel =
              BALLAST_CHOSEN_ISA(pair_kernel)(static_cast<PairOperation>(node.immediate), real_part(node.type));
          return emit({kernel}, values_of(choices_[id].operands), bytes, uniform_[id]);
        }
        const MathCall call = find_math_call(kMathFunctions[node.immediate], node.type);
        return emit({call.kernel, call.function}, values_of(choices_[id].operands), bytes, uniform_[id]);
      }
      default: return emit({choices_[id].kernel}, values_of(choices_[id].operands), bytes, uniform_[id]);
    }
  }

  int32_t emit_result(std::span<const NodeId> parts, std::optional<DType> stored) {
    if (is_plain_copy(parts, stored)) return static_cast<int32_t>(nodes_[parts[0]].immediate);
    const bool is_packed = !stored || is_as_stored(nodes_[parts[0]].type);
    const Kernel kernel = is_packed ? Kernel{} : BALLAST_CHOSEN_ISA(store_kernel)(*stored);
    if (!kernel) return value_of_[parts[0]];
    return emit({kernel}, values_of(parts), size_of(*stored), uniform_[parts.front()] && uniform_[parts.back()]);
  }

  void add_result(int32_t value) {
    // Storing one result could overwrite the argument that is another.
    const bool exposed = interface_.aliasing != Aliasing::none && interface_.results.size() > 1 &&
                         interface_.outputs.size() != 1 && value < std::ssize(interface_.arguments);
    const bool repeated = interface_.aliasing != Aliasing::none && std::ranges::count(listing_.results, value) > 0;
    const auto [bytes, uniform] = listing_.values[value];
    if (uniform || exposed || repeated) value = emit({BALLAST_CHOSEN_ISA(copy_kernel)(bytes)}, {value}, bytes, false);
    listing_.results.push_back(value);
  }

  const std::vector<Node>& nodes_;
  const Interface& interface_;
  std::vector<int> uses_;
  std::vector<bool> uniform_;
  std::vector<bool> needed_;
  std::vector<Choice> choices_;
  std::vector<int32_t> value_of_;
  Listing listing_;
};

}  // namespace

std::vector<bool> find_uniform_nodes(const Function& function, uint32_t uniform_inputs) {
  std::vector<bool> uniform;
  for (const Node& node : function.nodes) {
    const auto is_uniform = [&](NodeId operand) { return operand == kNoNode || uniform[operand]; };
    if (node.opcode == Opcode::load || node.opcode == Opcode::load_imag) {
      uniform.push_back((uniform_inputs >> node.immediate & 1U) != 0);
    } else {
      uniform.push_back(node.opcode != Opcode::parameter && std::ranges::all_of(node.operands, is_uniform));
    }
  }
  return uniform;
}

Listing lower(const Function& function, const Interface& interface) { return Lowering(function, interface).run(); }

}  // namespace ballast::cpu
