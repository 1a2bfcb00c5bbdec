#include <functional>

#include "backends/cpu/expressions/fold_loop.hpp"
#include "backends/cpu/expressions/line_loop.hpp"
#include "backends/cpu/expressions/pairs.hpp"

namespace ballast::cpu::BALLAST_ISA {
namespace {

template <class T, class Combine, class Term>
struct PairFold {
  using Z = Complex<T>;

  static void combine(void* result, const void* earlier, const void* later, int64_t count) {
    for_each_vector<T, 2>(count, [=]<class S>(S /*width*/, int64_t i) {
      S::store(static_cast<Z*>(result) + i,
               Combine{}(S::load(static_cast<const Z*>(earlier) + i), S::load(static_cast<const Z*>(later) + i)));
    });
  }

  template <int kOperands>
  static void fold(void* accumulator, const void* a, const void* b, const Rows& rows) {
    auto* const lanes = static_cast<Z*>(accumulator);
    const auto add = [=, width = rows.width]<int kRows, bool kFresh>(int64_t start, int64_t lane,
                                                                     int64_t count) __attribute__((always_inline)) {
      for_each_vector<T, 2>(count, [=]<class S>(S /*width*/, int64_t i) __attribute__((always_inline)) {
        const auto term = [&](int row) {
          const int64_t at = start + row * width + lane + i;
          return Term{}(S::load(static_cast<const Z*>(a) + at), S::load(static_cast<const Z*>(b) + at));
        };
        auto total = kFresh ? term(0) : Combine{}(S::load(lanes + lane + i), term(0));
        for (int row = 1; row < kRows; ++row) total = Combine{}(total, term(row));
        S::store(lanes + lane + i, total);
      });
    };
    for_each_term<sizeof(Z), kOperands>(a, b, rows, add);
  }

  static void fold_lines(void* accumulator, Line a, Line b, int64_t width, bool fresh) {
    auto* const lanes = static_cast<Z*>(accumulator);
    for_each_vector<T, 2, kGatherBytes>(width, [=]<class S>(S /*width*/, int64_t i) {
      const auto term = Term{}(gather<S, sizeof(Z)>(a.from(i)), gather<S, sizeof(Z)>(b.from(i)));
      S::store(lanes + i, fresh ? term : Combine{}(S::load(lanes + i), term));
    });
  }
};

constexpr auto kItself = [](auto z, auto /*w*/) { return z; };

template <class T, class Combine>
FoldKernels of_items() {
  using Fold = PairFold<T, Combine, decltype(kItself)>;
  return {.combine = Fold::combine, .fold = Fold::template fold<1>};
}

template <class T, bool kConjugate>
FoldKernels of_products() {
  using Fold = PairFold<T, std::plus<>, Product<kConjugate>>;
  return {.fold = Fold::template fold<2>, .fold_lines = Fold::fold_lines};
}

template <class T>
FoldKernels kernels(Opcode combine, std::optional<PairOperation> term) {
  if (combine == Opcode::multiply) return term ? FoldKernels{} : of_items<T, Product<false>>();
  if (!term) return of_items<T, std::plus<>>();
  if (term == PairOperation::multiply) return of_products<T, false>();
  return term == PairOperation::conjugate_multiply ? of_products<T, true>() : FoldKernels{};
}

}  // namespace

FoldKernels pair_fold_kernels(Opcode combine, DType part, std::optional<PairOperation> term) {
  return part == DType::float32 ? kernels<float>(combine, term) : kernels<double>(combine, term);
}

}  // namespace ballast::cpu::BALLAST_ISA
