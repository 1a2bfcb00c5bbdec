#include <bit>

#include "backends/cpu/blas/lines.hpp"

// A symmetric or Hermitian matrix times a vector. A column adds to y as it is and, by its mirror image, as a row, so
// each element is read once.
namespace ballast::cpu::BALLAST_ISA {
namespace {

// A triangle that no cache holds is read faster in more streams, which also saves passes over x and y.
constexpr int64_t kCachedBytes = 16 << 20;
constexpr int64_t kLeadOfLine = 320;
constexpr int64_t kCacheWay = 4096;  // lines this far apart share their cache sets

// Columns j to j + kLines - 1. Vectors start at multiples of their width, so that y is read as it was last written.
template <int kLines, class T>
void add_columns(const MatVec& op, T alpha, int64_t j) {
  using P = Pack<T, kLanes<T>>;
  constexpr bool kFromMemory = kLines > 4;
  const int64_t n = op.a.rows;
  const bool lower = op.a.uplo == Uplo::lower;
  const bool hermitian = op.a.structure == Structure::hermitian;
  const bool conjugate = op.a.conjugate;
  const auto mirror_turn = P::turn(mirror_of(op.a).conjugate);
  const auto columns = Lines<T>::columns_of(op.a);
  const T* x = start_of<T>(op.x);
  T* y = start_of<T>(op.y);
  std::array<const T*, kLines> lines;
  std::array<T, kLines> factors;
  std::array<P, kLines> dots{};
  unrolled<kLines>([&](int l) {
    lines[l] = columns.at(j + l);
    factors[l] = One<T>::load(x + j + l).scaled(alpha).sum();
  });

  const auto add = [&](int64_t i, int64_t lead) __attribute__((always_inline)) {
    const P along = P::load(x + i);
    P sum = P::load(y + i);
    unrolled<kLines>([&](int l) __attribute__((always_inline)) {
      if constexpr (kFromMemory) prefetch<1>(lines[l] + i, lead);
      const P elements = P::load(lines[l] + i).held();
      sum.add_multiple(elements, factors[l], conjugate);
      dots[l].add_product(along, elements, mirror_turn);
    });
    sum.store(y + i);
  };
  // For a vector that meets the diagonal, or is moved back to end where the matrix does.
  const auto add_edge = [&](int64_t first) __attribute__((always_inline)) {
    const int64_t i = std::min(first, n - P::kSize);
    const auto untaken = P::lanes_from(first - i);
    const P along = P::load(x + i);
    P sum = P::load(y + i);
    unrolled<kLines>([&](int l) __attribute__((always_inline)) {
      const auto stored = untaken & (lower ? P::lanes_from(j + l + 1 - i) : ~P::lanes_from(j + l - i));
      const P elements = P::load_only(stored, lines[l] + i);
      P further = sum;
      further.add_multiple(elements, factors[l], conjugate);
      sum = further.only(stored, sum);
      dots[l].add_product(along.only(stored), elements, mirror_turn);
    });
    sum.store(y + i);
  };
  const Range any = lower ? Range{j + 1, n} : Range{0, j + kLines - 1};
  const Range all = lower ? Range{j + kLines, n} : Range{0, j};
  int64_t i = any.first & -P::kSize;
  for (; i < all.first; i += P::kSize) add_edge(i);
  int64_t lead = kLeadOfLine;
  if constexpr (kFromMemory) {
    // What follows a column is not stored, so its last vectors ask for the start of the next group instead.
    for (; i + P::kSize + kLeadOfLine / int64_t{sizeof(T)} <= all.end; i += P::kSize) add(i, lead);
    const int64_t next = std::min(j + kLines, n - 1);
    lead = (columns.at(next) + (lower ? next : 0) - (lines[0] + i)) * int64_t{sizeof(T)};
  }
  for (; i + P::kSize <= all.end; i += P::kSize) add(i, lead);
  for (; i < any.end; i += P::kSize) add_edge(i);

  std::array<T, kLines> totals;
  if constexpr (kLines > 1 && std::has_single_bit(unsigned{kLines}) && kLines <= P::kSize) {
    totals_of<kLines>(dots).store(totals.data());
  } else {
    unrolled<kLines>([&](int l) { totals[l] = dots[l].sum(); });
  }
  unrolled<kLines>([&](int l) {
    T pivot = lines[l][j + l];
    if constexpr (kIsComplex<T>) {
      if (hermitian) pivot.imag = 0;
    }
    auto total = One<T>::load(&totals[l]);
    total.add_product(One<T>::load(x + j + l), pivot, One<T>::turn(conjugate));
    (One<T>::load(y + j + l) + total.scaled(alpha)).store(y + j + l);
  });
}

}  // namespace

void symmetric_kernel(const MatVec& op, Range cols) {
  with_wide_type(op.dtype, [&]<class T>(T /*type*/) {
    const T alpha = element_of<T>(op.alpha);
    std::fill_n(start_of<T>(op.y), op.a.rows, T{});
    int64_t j = cols.first;
    if (op.a.rows * op.a.rows / 2 >= kCachedBytes / int64_t{sizeof(T)}) {
      if constexpr (kVectorBytes == 64) {
        const bool apart = op.a.is_packed() || op.a.col_stride * sizeof(T) % kCacheWay != 0;
        for (; apart && j + 12 <= cols.end; j += 12) add_columns<12>(op, alpha, j);
      }
      for (; j + 8 <= cols.end; j += 8) add_columns<8>(op, alpha, j);
    }
    for (; j + 4 <= cols.end; j += 4) add_columns<4>(op, alpha, j);
    for (; j < cols.end; ++j) add_columns<1>(op, alpha, j);
  });
}

}  // namespace ballast::cpu::BALLAST_ISA
