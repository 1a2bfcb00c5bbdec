#pragma once

#include <utility>

#include "backends/cpu/expressions/kernels.hpp"
#include "backends/cpu/expressions/simd.hpp"

// Loops over any count of elements, which may lie in steps.
namespace ballast::cpu::BALLAST_ISA {

// Wider vectors take longer to piece together than they save.
constexpr int kGatherBytes = kVectorBytes < 32 ? kVectorBytes : 32;

// Calls f(a Simd, position) to cover `count` elements of kParts numbers with whole vectors, and then one at a time.
template <class T, int kParts, int kBytes = kVectorBytes, class F>
[[gnu::always_inline]] inline void for_each_vector(int64_t count, F f) {
  constexpr int64_t kAtOnce = Simd<T, kBytes>::kLanes / kParts;
  int64_t i = 0;
  for (; i + kAtOnce <= count; i += kAtOnce) f(Simd<T, kBytes>{}, i);
  for (; i < count; ++i) f(Simd<T, kParts * sizeof(T)>{}, i);
}

// A loop over elements in steps has too few cache lines on their way, unless it asks for them. The usual step is two.
template <int kElementBytes>
void prefetch_along(Line line) {
  prefetch<1>(line.first, kLead / 2 / kElementBytes * line.step);
}

// A vector of a line's first elements.
template <class S, int kElementBytes>
typename S::Vector gather(Line line) {
  prefetch_along<kElementBytes>(line);
  return S::template load_pieces<kElementBytes>(line.first, line.step);
}

// Applies f to the elements of its operands' lines, which the result's follows.
template <class T, size_t... I, class F>
[[gnu::always_inline]] inline void run_lines(const Line* given, int64_t count, std::index_sequence<I...> /*operands*/,
                                             F f) {
  constexpr int kRun = sizeof(T) > 8 ? 2 : 4;
  Line operands[] = {given[I]...};
  Line result = given[sizeof...(I)];
  const auto step = [&]() __attribute__((always_inline)) {
    const T value = f(load_element<T>(operands[I].first)...);
    __builtin_memcpy(result.first, &value, sizeof value);
    ((operands[I] = operands[I].from(1)), ...);
    result = result.from(1);
  };
  for (; count >= kRun; count -= kRun) {
    (prefetch_along<sizeof(T)>(operands[I]), ...);
#pragma GCC unroll 4
    for (int i = 0; i < kRun; ++i) step();
  }
  for (; count > 0; --count) step();
}

// The loop that applies F to one element at a time. A coefficient comes first, and is then kept in a register.
template <class F, class T, size_t kArity>
void line_loop(const Line* lines, int64_t count) {
  if constexpr (kArity > 1) {
    if (lines[0].step == 0) {
      const auto with_first = [first = load_element<T>(lines[0].first)](auto... rest) { return F{}(first, rest...); };
      return run_lines<T>(lines + 1, count, std::make_index_sequence<kArity - 1>{}, with_first);
    }
  }
  run_lines<T>(lines, count, std::make_index_sequence<kArity>{}, F{});
}

}  // namespace ballast::cpu::BALLAST_ISA
