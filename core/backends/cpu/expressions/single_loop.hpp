#pragma once

#include <optional>

#include "backends/cpu/expressions/lowering.hpp"

namespace ballast::cpu {

// A map that one kernel computes whole, from its inputs straight into its outputs. It needs no blocks and no padding,
// and where its operands lie in steps, it moves each element once.
class SingleLoop {
 public:
  static constexpr size_t kMaxLines = 6;
  using Lines = std::array<Line, kMaxLines>;

  static std::optional<SingleLoop> recognise(const Listing& listing);

  // The values that it reads: inputs, or else uniform ones.
  [[nodiscard]] std::span<const int32_t> operands() const { return {operands_.data(), arity()}; }

  // `lines` has the operands and then the outputs. Where `dense`, none of them is stepped.
  void run(Lines& lines, int64_t count, bool dense) const;

 private:
  explicit SingleLoop(const Instruction& instruction);
  [[nodiscard]] size_t arity() const { return instruction_.arity; }

  std::array<int32_t, 4> operands_;
  Instruction instruction_;  // whose slots are the lines
};

}  // namespace ballast::cpu
