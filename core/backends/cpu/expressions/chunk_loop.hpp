#pragma once

#include <utility>

#include "backends/cpu/expressions/kernels.hpp"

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
Kernel kernel_for(Result (F::* /*call*/)(Operands...) const) {
  return [](const Instruction& instruction, std::byte* const* slots, int64_t chunks) {
    run_chunks<F, Result, Operands...>(instruction, slots, chunks, std::index_sequence_for<Operands...>{});
  };
}

// The kernel that applies a lambda to each element.
template <class F>
Kernel each(F /*lambda*/) {
  return kernel_for(&F::operator());
}

// Calls f(result, a, b) with the addresses of each run of `kRun` elements, for a kernel that is written in vectors.
template <int64_t kRun, class Result, class Operand, class F>
[[gnu::always_inline]] inline void for_each_run(const Instruction& instruction, std::byte* const* slots, int64_t chunks,
                                                F f) {
  const int last = instruction.arity - 1;
  auto* result = reinterpret_cast<Result*>(slots[instruction.result]);
  const std::byte* a = slots[instruction.operands[0]];
  const std::byte* b = slots[instruction.operands[last]];
  const int64_t a_step = instruction.steps[0];
  const int64_t b_step = instruction.steps[last];
  for (; chunks > 0; --chunks, result += kChunk, a += a_step, b += b_step) {
    for (int64_t i = 0; i < kChunk; i += kRun) {
      f(result + i, reinterpret_cast<const Operand*>(a) + i, reinterpret_cast<const Operand*>(b) + i);
    }
  }
}

template <class T, int kBytes = kVectorBytes>
struct Simd {
  using Vector [[gnu::vector_size(kBytes)]] = T;
  static constexpr int kLanes = kBytes / sizeof(T);

  static Vector load(const void* address) {
    Vector vector;
    __builtin_memcpy(&vector, address, kBytes);
    return vector;
  }
  static void store(void* address, Vector vector) { __builtin_memcpy(address, &vector, kBytes); }

  // Lanes kFirst, kFirst + 2, ... of a and then b.
  template <int kFirst>
  static Vector alternate(Vector a, Vector b) {
    return [&]<int... I>(std::integer_sequence<int, I...>) {
      return __builtin_shufflevector(a, b, (2 * I + kFirst)...);
    }(std::make_integer_sequence<int, kLanes>{});
  }

  // One half of a0, b0, a1, b1, ...
  template <int kHalf>
  static Vector zip(Vector a, Vector b) {
    return [&]<int... I>(std::integer_sequence<int, I...>) {
      return __builtin_shufflevector(a, b, (kHalf * kLanes / 2 + I / 2 + I % 2 * kLanes)...);
    }(std::make_integer_sequence<int, kLanes>{});
  }
};

}  // namespace ballast::cpu::BALLAST_ISA
