#include <functional>

#include "backends/cpu/expressions/arithmetic.hpp"
#include "backends/cpu/expressions/fold_loop.hpp"
#include "backends/cpu/expressions/line_loop.hpp"

namespace ballast::cpu::BALLAST_ISA {
namespace {

template <class T, class Combine>
[[gnu::noinline]] void combine(void* result, const void* earlier, const void* later, int64_t count) {
#pragma omp simd
  for (int64_t i = 0; i < count; ++i) {
    static_cast<T*>(result)[i] = Combine{}(static_cast<const T*>(earlier)[i], static_cast<const T*>(later)[i]);
  }
}

// A term reads kParts numbers from each of kOperands.
template <class T, class Combine, class Term, int kOperands = 1, int kParts = 1>
void fold(void* accumulator, const void* first, const void* second, const Rows& rows) {
  auto* const lanes = static_cast<T*>(accumulator);
  const auto* const a = static_cast<const T*>(first);
  const auto* const b = static_cast<const T*>(second);
  const auto add = [=, width = rows.width]<int kRows, bool kFresh>(int64_t start, int64_t lane, int64_t count)
                       __attribute__((always_inline)) {
#pragma omp simd
                         for (int64_t k = 0; k < count; ++k) {
                           const int64_t at = start + lane + k;
                           T total = kFresh ? Term{}(a, b, at) : Combine{}(lanes[lane + k], Term{}(a, b, at));
#pragma GCC unroll 3
                           for (int row = 1; row < kRows; ++row)
                             total = Combine{}(total, Term{}(a, b, at + row * width));
                           lanes[lane + k] = total;
                         }
                       };
  for_each_term<kParts * sizeof(T), kOperands>(a, b, rows, add);
}

// The last steps of a single full row, whose lengths are known.
template <class T, class Combine, int kHalf>
[[gnu::always_inline]] inline void halve_from(T* lanes) {
#pragma omp simd
  for (int i = 0; i < kHalf; ++i) lanes[i] = Combine{}(lanes[i], lanes[i + kHalf]);
  if constexpr (kHalf > 1) halve_from<T, Combine, kHalf / 2>(lanes);
}

template <class T, class Combine>
void halve(void* accumulator, int64_t filled, int64_t width) {
  auto* const lanes = static_cast<T*>(accumulator);
  for (auto half = static_cast<int64_t>(std::bit_floor<uint64_t>(filled - 1)); half > 0; filled = half, half /= 2) {
    if (width == 1 && filled == 2 * kChunk) return halve_from<T, Combine, kChunk>(lanes);
    combine<T, Combine>(lanes, lanes, lanes + half * width, (filled - half) * width);
  }
}

template <class T, class Combine, class Term>
FoldKernels kernels(Combine /*combine*/, Term /*term*/) {
  return {combine<T, Combine>, fold<T, Combine, Term>, halve<T, Combine>};
}

constexpr auto kItself = [](auto* a, auto* /*b*/, int64_t i) { return a[i]; };
constexpr auto kMagnitude = [](auto* a, auto* /*b*/, int64_t i) { return magnitude(a[i]); };
constexpr auto kProduct = [](auto* a, auto* b, int64_t i) { return a[i] * b[i]; };
constexpr auto kSquare = [](auto* a, auto* /*b*/, int64_t i) { return a[i] * a[i]; };
constexpr auto kSquaredModulus = [](auto* a, auto* /*b*/, int64_t i) {
  return a[2 * i] * a[2 * i] + a[2 * i + 1] * a[2 * i + 1];
};
constexpr auto kTaxicab = [](auto* a, auto* /*b*/, int64_t i) { return magnitude(a[2 * i]) + magnitude(a[2 * i + 1]); };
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
void fold_product_lines(void* accumulator, Line a, Line b, int64_t width, bool fresh) {
  auto* const lanes = static_cast<T*>(accumulator);
  for_each_vector<T, 1, kGatherBytes>(width, [=]<class S>(S /*width*/, int64_t i) {
    const auto term = gather<S, sizeof(T)>(a.from(i)) * gather<S, sizeof(T)>(b.from(i));
    S::store(lanes + i, fresh ? term : S::load(lanes + i) + term);
  });
}

template <class T>
void fold_taxicab_line(void* accumulator, Line z, Line /*same*/, int64_t width, bool fresh) {
  auto* const lanes = static_cast<T*>(accumulator);
  for_each_vector<T, 1, kGatherBytes>(width, [=]<class S>(S /*width*/, int64_t i) {
    typename S::Vector term;
    if constexpr (S::kLanes == 1) {
      term[0] = kTaxicab(reinterpret_cast<const T*>(z.from(i).first), lanes, 0);
    } else {
      const auto half = [=](int64_t at) { return magnitude(gather<S, 2 * sizeof(T)>(z.from(at))); };
      term = S::sums_of_pairs(half(i), half(i + S::kLanes / 2));
    }
    S::store(lanes + i, fresh ? term : S::load(lanes + i) + term);
  });
}

template <class T>
FoldKernels taxicab_kernels() {
  return {.fold = fold<T, std::plus<>, decltype(kTaxicab), 1, 2>, .fold_lines = fold_taxicab_line<T>};
}

template <class T>
FoldKernels sum_kernels(Opcode term) {
  if (term == Opcode::multiply) {
    FoldKernels products{.fold = fold<T, std::plus<>, decltype(kProduct), 2>};
    // Steps of two float32 are gathered faster in a loop of their own.
    if constexpr (sizeof(T) > 4) products.fold_lines = fold_product_lines<T>;
    return products;
  }
  return term == Opcode::abs ? kernels<T>(std::plus{}, kMagnitude) : FoldKernels{};
}

// Magnitudes are in the order of their bits, with NaN last. Doubles are judged by their upper half, on the safe side.
template <class T>
bool all_medium(const T* parts, int64_t count, T lowest, T highest) {
  constexpr int kShift = 8 * sizeof(T) - 32;
  const Bits<T> floor = std::bit_cast<Bits<T>>(lowest);
  const Bits<T> ceiling = std::bit_cast<Bits<T>>(highest);
  // Only 32-bit extremes are cheap. Doubling drops the sign, and subtracting 1 then sends zero to the top.
  using S = Simd<Bits<T>>;
  using Halves = typename Simd<uint32_t>::Vector;
  Halves least = ~Halves{};
  Halves most{};
  const auto take = [&](typename S::Vector bits) {
    const auto doubled = std::bit_cast<Halves>(bits + bits);
    const auto lowered = std::bit_cast<Halves>(bits + bits - 1);
    most = doubled > most ? doubled : most;
    least = lowered < least ? lowered : least;
  };
  int64_t i = 0;
#pragma GCC unroll 4
  for (; i + S::kLanes <= count; i += S::kLanes) take(S::load(parts + i));
  for (; i < count; ++i) take(typename S::Vector{} + std::bit_cast<Bits<T>>(parts[i]));
  bool medium = true;
  for (int half = kShift / 32; half < kVectorBytes / 4; half += sizeof(T) / 4) {
    medium &= least[half] > (2 * floor) >> kShift && most[half] < (2 * ceiling) >> kShift;
  }
  return medium;
}

template <class T, int kParts, class Term>
bool fold_norm(void* lanes, const void* elements, const Rows& rows, double lowest, double highest) {
  if (!all_medium<T>(static_cast<const T*>(elements), kParts * rows.width * rows.count, lowest, highest)) return false;
  fold<T, std::plus<>, Term, 1, kParts>(lanes, elements, elements, rows);
  return true;
}

}  // namespace

NormKernel norm_kernel(DType stored) {
  switch (stored) {
    case DType::float32: return fold_norm<float, 1, decltype(kSquare)>;
    case DType::float64: return fold_norm<double, 1, decltype(kSquare)>;
    case DType::complex64: return fold_norm<float, 2, decltype(kSquaredModulus)>;
    default: return fold_norm<double, 2, decltype(kSquaredModulus)>;
  }
}

FoldKernels taxicab_fold_kernels(DType part) {
  return part == DType::float32 ? taxicab_kernels<float>() : taxicab_kernels<double>();
}

FoldKernels fold_kernels(Opcode combine, DType type, std::optional<Opcode> term) {
  if (type == DType::uint8) {
    if (term) return {};
    const bool least = combine == Opcode::min || combine == Opcode::bit_and;
    return least ? kernels<uint8_t>(kMinimum, kItself) : kernels<uint8_t>(kMaximum, kItself);
  }
  if (!term) return with_type(type, [&]<class T>(T) { return plain_kernels<T>(combine); });
  if (combine != Opcode::add || !is_float(type)) return {};
  return type == DType::float32 ? sum_kernels<float>(*term) : sum_kernels<double>(*term);
}

}  // namespace ballast::cpu::BALLAST_ISA
