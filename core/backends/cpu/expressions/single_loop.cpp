#include "backends/cpu/expressions/single_loop.hpp"

#include <algorithm>
#include <numeric>

namespace ballast::cpu {
namespace {

// One that reads `operands`, and gives two results.
Instruction twin(LineLoop loop, std::array<int32_t, 4> operands, int32_t arity) {
  return {.kernel = {.on_lines = loop}, .arity = arity, .operands = operands};
}

// (y, x)
Instruction as_exchange(const Listing& listing, const Instruction& first, const Instruction& second) {
  const int64_t bytes = listing.values[first.result].bytes;
  const Kernel copy = BALLAST_CHOSEN_ISA(copy_kernel)(bytes);
  if (first.kernel != copy || second.kernel != copy || first.steps[0] == 0 || second.steps[0] == 0) return {};
  return twin(BALLAST_CHOSEN_ISA(exchange_loop)(bytes), {second.operands[0], first.operands[0]}, 2);
}

// (c * x + s * y, c * y - s * x)
Instruction as_rotation(const Listing& listing, const Instruction& first, const Instruction& second) {
  const DType type = listing.values[first.result].bytes == 4 ? DType::float32 : DType::float64;
  const auto of_products = [&](Opcode opcode) {
    return BALLAST_CHOSEN_ISA(node_kernel)({opcode, type, type, Opcode::multiply, Opcode::multiply});
  };
  const auto [c, x, s, y] = first.operands;
  const auto is_uniform = [&](int32_t value) { return listing.values[value].uniform; };
  const bool matches = first.kernel == of_products(Opcode::add) && second.kernel == of_products(Opcode::subtract) &&
                       second.operands == std::array{c, y, s, x} && is_uniform(c) && is_uniform(s);
  return matches ? twin(BALLAST_CHOSEN_ISA(rotation_loop)(type), first.operands, 4) : Instruction{};
}

// Without a kernel if there is none.
Instruction as_one_instruction(const Listing& listing) {
  const std::vector<Instruction>& body = listing.body;
  if (body.empty() && listing.results.size() == 1) {
    const int32_t source = listing.results[0];
    const int64_t bytes = listing.values[source].bytes;
    return {.kernel = BALLAST_CHOSEN_ISA(copy_kernel)(bytes),
            .arity = 1,
            .operands = {source},
            .steps = {static_cast<int32_t>(bytes * kChunk)}};
  }
  if (!std::ranges::equal(body, listing.results, {}, &Instruction::result) || body.size() > 2) return {};
  if (body.size() == 1) return body[0];
  if (std::ranges::count(std::span(body[1].operands).first(body[1].arity), body[0].result) > 0) return {};
  return body[0].arity == 1 ? as_exchange(listing, body[0], body[1]) : as_rotation(listing, body[0], body[1]);
}

}  // namespace

std::optional<SingleLoop> SingleLoop::recognise(const Listing& listing) {
  const Instruction instruction = as_one_instruction(listing);
  return instruction.kernel.on_lines != nullptr ? std::optional(SingleLoop(instruction)) : std::nullopt;
}

SingleLoop::SingleLoop(const Instruction& instruction) : operands_(instruction.operands), instruction_(instruction) {
  std::iota(instruction_.operands.begin(), instruction_.operands.end(), 0);
  instruction_.result = instruction.arity;
}

void SingleLoop::run(Lines& lines, int64_t count, bool dense) const {
  const Kernel& kernel = instruction_.kernel;
  if (dense && count >= kChunk && kernel.on_chunks != nullptr) {
    std::array<std::byte*, kMaxLines> slots;
    for (size_t i = 0; i <= arity(); ++i) {
      slots[i] = lines[i].first;
      lines[i] = lines[i].from(count & -kChunk);
    }
    kernel.on_chunks(instruction_, slots.data(), count / kChunk);
    count %= kChunk;
  }
  if (count > 0) kernel.on_lines(lines.data(), count);
}

}  // namespace ballast::cpu
