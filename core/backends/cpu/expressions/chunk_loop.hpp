#pragma once

#include <type_traits>
#include <utility>

#include "backends/cpu/expressions/line_loop.hpp"

namespace ballast::cpu::BALLAST_ISA {

template <class F, class Result, class... Operands, size_t... I>
[[gnu::always_inline]] inline void run_chunks(const Instruction& instruction, std::byte* const* slots, int64_t chunks,
                                              std::index_sequence<I...> /*operands*/) {
  auto* result = reinterpret_cast<Result*>(slots[instruction.result]);
  const std::byte* operands[] = {slots[instruction.operands[I]]...};
  const int64_t steps[] = {instruction.steps[I]...};
  const Result* const end = result + chunks * kChunk;
  do {
#pragma omp simd
    for (int i = 0; i < kChunk; ++i) result[i] = F{}(reinterpret_cast<const Operands*>(operands[I])[i]...);
    ((operands[I] += steps[I]), ...);
    result += kChunk;
  } while (result != end);
}

template <class F, class Result, class... Operands>
void run_first(const Instruction& instruction, std::byte* const* slots, int64_t /*chunks*/) {
  [&]<size_t... I>(std::index_sequence<I...>) {
    const Result result = F{}(load_element<Operands>(slots[instruction.operands[I]])...);
    __builtin_memcpy(slots[instruction.result], &result, sizeof result);
  }(std::index_sequence_for<Operands...>{});
}

template <class F, class Result, class... Operands>
Kernel kernel_for(Result (F::* /*call*/)(Operands...) const) {
  Kernel kernel{[](const Instruction& instruction, std::byte* const* slots, int64_t chunks) {
    run_chunks<F, Result, Operands...>(instruction, slots, chunks, std::index_sequence_for<Operands...>{});
  }};
  kernel.on_first = run_first<F, Result, Operands...>;
  if constexpr ((std::is_floating_point_v<Result> || sizeof(Result) == 1) &&
                (std::is_same_v<Result, Operands> && ...)) {
    kernel.on_lines = line_loop<F, Result, sizeof...(Operands)>;
  }
  return kernel;
}

// The kernel that applies a lambda to each element.
template <class F>
Kernel each(F /*lambda*/) {
  return kernel_for(&F::operator());
}

// Calls f(result, a, b, c) with the addresses of each run of `kRun` elements, for a kernel that is written in vectors.
// Operands past the instruction's arity repeat its last.
template <int64_t kRun, class Result, class Operand, class F>
[[gnu::always_inline]] inline void for_each_run(const Instruction& instruction, std::byte* const* slots, int64_t chunks,
                                                F f) {
  auto* result = reinterpret_cast<Result*>(slots[instruction.result]);
  const std::byte* operands[3];
  int64_t steps[3];
  for (int k = 0; k < 3; ++k) {
    const int given = k < instruction.arity ? k : instruction.arity - 1;
    operands[k] = slots[instruction.operands[given]];
    steps[k] = instruction.steps[given];
  }
  for (; chunks > 0; --chunks, result += kChunk) {
    const auto at = [&](int k, int64_t i) { return reinterpret_cast<const Operand*>(operands[k]) + i; };
    for (int64_t i = 0; i < kChunk; i += kRun) f(result + i, at(0, i), at(1, i), at(2, i));
    for (int k = 0; k < 3; ++k) operands[k] += steps[k];
  }
}

}  // namespace ballast::cpu::BALLAST_ISA
