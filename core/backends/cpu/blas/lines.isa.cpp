#include "backends/cpu/blas/lines.hpp"

#include "backends/cpu/blas/divisor.hpp"

// Substitution and rank updates, which take one line at a time.
namespace ballast::cpu::BALLAST_ISA {
namespace {

constexpr int64_t kUncachedElements = 1 << 22;

template <class T>
void substitute(const Matrix& a, T* x) {
  const int64_t n = a.rows;
  const bool lower = a.uplo == Uplo::lower;
  const bool conjugate = a.conjugate;
  const bool unit = a.unit_diagonal;
  const Diagonals others = Diagonals::of(a, false);
  const auto for_each_pivot = [=](auto f) {
    for (int64_t left = n, i = lower ? 0 : n - 1; left > 0; --left, i += lower ? 1 : -1) f(i);
  };
  const auto divided = [=](One<T> value, const T* pivot) {
    return unit ? value : Divisor<T>(*pivot, conjugate).divide(value);
  };
  const bool wide = a.is_packed() || others.count() > 2 * kNarrow<T>;
  if (wide && has_contiguous_columns(a)) {
    const auto columns = Lines<T>::columns_of(a);
    for_each_pivot([=](int64_t j) {
      const One<T> solved = divided(One<T>::load(x + j), columns.at(j) + j);
      solved.store(x + j);
      add_multiples<1, T, T>(x, {columns.at(j)}, {(-solved).sum()}, others.rows_of({j, j + 1}, {0, n}), conjugate);
    });
    return;
  }
  // Each unknown waits for the one before, which therefore comes last in its sum, and from a register. A vector that
  // held any of the last few would wait for their stores to finish.
  constexpr int64_t kRecent = kIsComplex<T> ? 2 : 4;
  const bool by_rows = wide && has_contiguous_rows(a);
  const auto rows = Lines<T>::columns_of(a.transposed());
  const int64_t back = lower ? -1 : 1;
  const int64_t across = by_rows ? 1 : a.col_stride;
  const auto turn = One<T>::turn(conjugate);
  One<T> solved{};
  for_each_pivot([&](int64_t i) {
    const T* pivot = rows.at(i) + i * across;
    int64_t terms = std::min(others.count(), lower ? i : n - 1 - i);
    T earlier{};
    if (by_rows && terms > kRecent) {
      const Range range = lower ? Range{i - terms, i - kRecent} : Range{i + 1 + kRecent, i + 1 + terms};
      add_dots<1, T, T>(&earlier, {rows.at(i)}, x, range, conjugate);
      terms = kRecent;
    }
    auto sum = -(One<T>::load(x + i) - One<T>::load(&earlier));
    for (int64_t k = terms; k > 1; --k) sum.add_product(One<T>::load(x + i + k * back), pivot[k * back * across], turn);
    if (terms > 0) sum.add_product(solved, pivot[back * across], turn);
    solved = divided(-sum, pivot);
    solved.store(x + i);
  });
}

template <class T>
void update(const RankUpdate& op, Range lines) {
  // Line j gains u * (alpha * v[j]). In a column v is the primed vector, and in a row u is.
  const bool by_columns = has_contiguous_columns(op.a);
  const Matrix a = by_columns ? op.a : op.a.transposed();
  const Diagonals diagonals = Diagonals::of(a, true);
  const bool conjugate_u = op.conjugate && !by_columns;
  const bool conjugate_v = op.conjugate && by_columns;
  const bool twice = op.y && is_mirrored(a);
  const T alpha = element_of<T>(op.alpha);
  const T second_alpha = element_of<T>(op.conjugate ? op.alpha.conjugate() : op.alpha);
  // Where lines follow each other, a prefetch runs on into the next.
  const bool is_one_run = a.structure == Structure::general && a.col_stride > 0 && a.col_stride <= a.rows + kLanes<T>;
  const int64_t lead = is_one_run && a.rows * a.cols >= kUncachedElements ? kLead : 0;
  const Vector& y = op.y ? *op.y : op.x;
  for (int64_t item = 0; item < op.batch; ++item) {
    const auto columns = Lines<T>::columns_of(a.item(item));
    const T* u = start_of<T>((by_columns ? op.x : y).item(item));
    const T* v = start_of<T>((by_columns ? y : op.x).item(item));
    for (int64_t j = lines.first; j < lines.end; ++j) {
      const auto factor = [=](const T* of, T by) {
        return One<T>::load(of + j).conjugated(conjugate_v).scaled(by).sum();
      };
      const Range range = diagonals.rows_of({j, j + 1}, {0, a.rows});
      T* line = columns.at(j);
      if (twice) {
        add_multiples<2, T, T>(line, {u, v}, {factor(v, alpha), factor(u, second_alpha)}, range, conjugate_u);
      } else {
        add_multiples<1, T, T>(line, {u}, {factor(v, alpha)}, range, conjugate_u, lead);
      }
      if constexpr (kIsComplex<T>) {
        if (a.structure == Structure::hermitian) line[j].imag = 0;
      }
    }
  }
}

}  // namespace

void substitution_kernel(const TriangularSolveVec& op) {
  with_wide_type(op.dtype, [&]<class T>(T /*type*/) {
    for (int64_t item = 0; item < op.batch; ++item) substitute(op.a.item(item), start_of<T>(op.x.item(item)));
  });
}

void rank_update_kernel(const RankUpdate& op, Range lines) {
  with_wide_type(op.dtype, [&]<class T>(T /*type*/) { update<T>(op, lines); });
}

}  // namespace ballast::cpu::BALLAST_ISA
