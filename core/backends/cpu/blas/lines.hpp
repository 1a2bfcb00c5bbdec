#pragma once

#include <array>

#include "backends/cpu/blas/diagonals.hpp"
#include "backends/cpu/blas/kernels.hpp"
#include "backends/cpu/blas/simd.hpp"

// Level 2 for every packing, along whichever lines of the matrix are contiguous: columns, rows or diagonals.
namespace ballast::cpu::BALLAST_ISA {

// Up to here a band's lines are too short for vectors to pay.
template <class T>
constexpr int64_t kNarrow = kIsComplex<T> ? 4 : 8;

template <class T>
using One = Pack<T, 1>;

// Element i of contiguous line j is at(j)[i], wherever the line starts to be stored.
template <class Stored>
struct Lines {
  Stored* start;
  int64_t step;
  int64_t growth;  // of a packed matrix's lines

  static Lines columns_of(const Matrix& a) {
    if (!a.is_packed()) return {start_of<Stored>(a), a.col_stride, 0};
    return a.uplo == Uplo::upper ? Lines{start_of<Stored>(a), 0, 1} : Lines{start_of<Stored>(a), a.rows, -1};
  }
  [[nodiscard]] Stored* at(int64_t j) const { return start + j * step + growth * (j * (j + 1) >> 1); }
};

// sums[i] += the sum over l of lines[l][i] * factors[l], with the lines conjugated if asked. A long run prefetches the
// sums `lead` bytes ahead, unless that is 0.
template <int kLines, class T, class Stored>
[[gnu::always_inline]] inline void add_multiples(T* sums, std::array<const Stored*, kLines> lines,
                                                 std::array<T, kLines> factors, Range range, bool conjugate,
                                                 int64_t lead = 0) {
  const auto add = [&]<class P>(P sum, int64_t i) __attribute__((always_inline)) {
    sum = P::load(sums + i);
#pragma GCC unroll 4
    for (int l = 0; l < kLines; ++l) {
      sum.add_multiple(P::load(lines[l] + i), factors[l], conjugate);
    }
    sum.store(sums + i);
  };
  // A short loop keeps too few cache lines on their way, and a store that crosses one costs two.
  if constexpr (constexpr int64_t kRun = 4 * kLanes<T>; kLines <= 2 && !kIs16Bit<Stored>) {
    if (range.size() >= 4 * kRun) {
      const int64_t head = -reinterpret_cast<uintptr_t>(sums + range.first) % kVectorBytes / sizeof(T);
      for (const int64_t end = range.first + head; range.first < end; ++range.first) add(One<T>{}, range.first);
      for (; range.size() >= kRun; range.first += kRun) {
        if (lead != 0) prefetch<4 * kVectorBytes>(sums + range.first, lead);
        unrolled<4>([&](int k)
                        __attribute__((always_inline)) { add(Pack<T, kLanes<T>>{}, range.first + k * kLanes<T>); });
      }
    }
  }
  for_each_pack<T>(range.first, range.end, add);
}

// sums[l] += the sum over i of lines[l][i] * x[i], with the lines conjugated if asked.
template <int kLines, class T, class Stored>
[[gnu::always_inline]] inline void add_dots(T* sums, std::array<const Stored*, kLines> lines, const T* x, Range range,
                                            bool conjugate) {
  using Wide = Pack<T, kLanes<T>>;
  constexpr int kChains = kLines == 1 ? 4 : kIsComplex<T> ? 1 : 2;
  const auto add = [&]<class P>(P* chain, int64_t i) __attribute__((always_inline)) {
    const P value = P::load(x + i);
#pragma GCC unroll 4
    for (int l = 0; l < kLines; ++l) chain[l].add_product(value, P::load(lines[l] + i), P::turn(conjugate));
  };
  int64_t i = range.first;
  Wide wide[kLines]{};
  if (range.size() >= 2 * kChains * Wide::kSize) {
    typename Wide::Dot chains[kChains][kLines];
    for (; i + kChains * Wide::kSize <= range.end; i += kChains * Wide::kSize) {
      unrolled<kChains>([&](int chain) __attribute__((always_inline)) {
        const int64_t at = i + chain * Wide::kSize;
        unrolled<kLines>([&](int l) __attribute__((always_inline)) {
          chains[chain][l].add(Wide::load(x + at), Wide::load(lines[l] + at));
        });
      });
    }
    unrolled<kChains * kLines>(
        [&](int k) { wide[k % kLines] = wide[k % kLines] + chains[k / kLines][k % kLines].total(conjugate); });
  }
  for (; i + Wide::kSize <= range.end; i += Wide::kSize) add(wide, i);
  One<T> tails[kLines]{};
  for (; i < range.end; ++i) add(tails, i);
#pragma GCC unroll 4
  for (int l = 0; l < kLines; ++l) {
    const T total = wide[l].sum();
    (One<T>::load(sums + l) + tails[l] + One<T>::load(&total)).store(sums + l);
  }
}

}  // namespace ballast::cpu::BALLAST_ISA
