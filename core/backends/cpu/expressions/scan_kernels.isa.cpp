#include "backend/expression_ops.hpp"
#include "backends/cpu/expressions/arithmetic.hpp"
#include "backends/cpu/expressions/kernels.hpp"
#include "backends/cpu/expressions/simd.hpp"

namespace ballast::cpu::BALLAST_ISA {
namespace {

// Each lane takes one group through its serial sum. Squares are transposed on the way in and out to make it so.
template <class T>
void sum_groups(void* prefix_memory, void* total_memory, const void* item_memory, int64_t groups, int64_t lead) {
  using S = Simd<T>;
  constexpr int64_t kPieces = S::kSide * kScanRadix;
  auto* prefixes = static_cast<T*>(prefix_memory);
  auto* totals = static_cast<T*>(total_memory);
  const auto* items = static_cast<const T*>(item_memory);
  int64_t group = 0;
  for (; group + S::kLanes <= groups; group += S::kLanes) {
    prefetch<kVectorBytes * kScanRadix>(items + group * kScanRadix, lead);
    typename S::Vector sum{};
#pragma GCC unroll 8
    for (int64_t child = 0; child < kScanRadix; child += S::kSide) {
      const int64_t at = group * kScanRadix + child;
      typename S::Vector rows[S::kSide];
      for (int i = 0; i < S::kSide; ++i) rows[i] = S::load_pieces(items + at + i * kScanRadix, kPieces * sizeof(T));
      S::transpose_pieces(rows);
      for (int i = 0; i < S::kSide; ++i) rows[i] = sum = child + i == 0 ? rows[i] : sum + rows[i];
      S::transpose_pieces(rows);
      for (int i = 0; i < S::kSide; ++i) S::store_pieces(prefixes + at + i * kScanRadix, kPieces * sizeof(T), rows[i]);
    }
    S::store(totals + group, sum);
  }
  for (; group < groups; ++group) {
    const int64_t at = group * kScanRadix;
    T sum = prefixes[at] = items[at];
    for (int64_t child = 1; child < kScanRadix; ++child) prefixes[at + child] = sum += items[at + child];
    totals[group] = sum;
  }
}

template <class T>
void add_carries(void* result, const void* carries, const void* prefixes, int64_t groups) {
  for (int64_t group = 0; group < groups; ++group) {
    const T carry = static_cast<const T*>(carries)[group];
    T* const out = static_cast<T*>(result) + group * kScanRadix;
    const T* const in = static_cast<const T*>(prefixes) + group * kScanRadix;
#pragma omp simd
    for (int child = 0; child < kScanRadix; ++child) out[child] = carry + in[child];
  }
}

}  // namespace

RunningSumKernels running_sum_kernels(DType type) {
  return with_type(type,
                   []<class T>(T) { return RunningSumKernels{sum_groups<Wrapping<T>>, add_carries<Wrapping<T>>}; });
}

}  // namespace ballast::cpu::BALLAST_ISA
