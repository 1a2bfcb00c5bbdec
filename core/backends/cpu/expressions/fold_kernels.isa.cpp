#include <functional>

#include "backends/cpu/expressions/arithmetic.hpp"
#include "backends/cpu/expressions/kernels.hpp"

namespace ballast::cpu::BALLAST_ISA {
namespace {

template <class T, class Combine>
[[gnu::noinline]] void combine(void* result, const void* earlier, const void* later, int64_t count) {
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) {
    static_cast<T*>(result)[i] = Combine{}(static_cast<const T*>(earlier)[i], static_cast<const T*>(later)[i]);
  }
}

template <class T, class Combine, class Term>
void fold(void* accumulator, const void* first, const void* second, int64_t width, int64_t rows, bool fresh) {
  auto* const lanes = static_cast<T*>(accumulator);
  const auto* a = static_cast<const T*>(first);
  const auto* b = static_cast<const T*>(second);
  const auto term = [&](int64_t i) { return Term{}(a[i], b[i]); };
  const Combine plus;
  for (int64_t taken = 0; rows > 0; rows -= taken, a += taken * width, b += taken * width, fresh = false) {
    taken = fresh || rows < 4 ? 1 : 4;
    if (fresh) {
#pragma omp simd
      for (int64_t i = 0; i < width; ++i) lanes[i] = term(i);
    } else if (taken == 1) {
#pragma omp simd
      for (int64_t i = 0; i < width; ++i) lanes[i] = plus(lanes[i], term(i));
    } else {
#pragma omp simd
      for (int64_t i = 0; i < width; ++i) {
        lanes[i] = plus(plus(plus(plus(lanes[i], term(i)), term(i + width)), term(i + 2 * width)), term(i + 3 * width));
      }
    }
  }
}

template <class T, class Combine>
void halve(void* accumulator, int64_t filled, int64_t width) {
  auto* const lanes = static_cast<T*>(accumulator);
  for (auto half = static_cast<int64_t>(std::bit_floor<uint64_t>(filled - 1)); half > 0; filled = half, half /= 2) {
    combine<T, Combine>(lanes, lanes, lanes + half * width, (filled - half) * width);
  }
}

template <class T, class Combine, class Term>
FoldKernels kernels(Combine /*combine*/, Term /*term*/) {
  return {combine<T, Combine>, fold<T, Combine, Term>, halve<T, Combine>};
}

constexpr auto kItself = [](auto a, auto /*b*/) { return a; };
constexpr auto kMagnitude = [](auto a, auto /*b*/) { return magnitude(a); };
constexpr auto kMinimum = [](auto a, auto b) { return minimum(a, b); };
constexpr auto kMaximum = [](auto a, auto b) { return maximum(a, b); };

template <class T>
FoldKernels plain_kernels(Opcode opcode) {
  switch (opcode) {
    case Opcode::add: return kernels<Wrapping<T>>(std::plus{}, kItself);
    case Opcode::multiply: return kernels<Wrapping<T>>(std::multiplies{}, kItself);
    case Opcode::min: return kernels<T>(kMinimum, kItself);
    case Opcode::max: return kernels<T>(kMaximum, kItself);
    case Opcode::bit_and: return sizeof(T) == 4 ? kernels<uint32_t>(std::bit_and{}, kItself) : FoldKernels{};
    case Opcode::bit_or: return sizeof(T) == 4 ? kernels<uint32_t>(std::bit_or{}, kItself) : FoldKernels{};
    default: return {};
  }
}

template <class T>
FoldKernels sum_kernels(Opcode term) {
  if (term == Opcode::multiply) return kernels<T>(std::plus{}, std::multiplies{});
  return term == Opcode::abs ? kernels<T>(std::plus{}, kMagnitude) : FoldKernels{};
}

}  // namespace

FoldKernels fold_kernels(Opcode combine, DType type, std::optional<Opcode> term) {
  if (!term) return with_type(type, [&]<class T>(T) { return plain_kernels<T>(combine); });
  if (combine != Opcode::add || !is_float(type)) return {};
  return type == DType::float32 ? sum_kernels<float>(*term) : sum_kernels<double>(*term);
}

}  // namespace ballast::cpu::BALLAST_ISA
