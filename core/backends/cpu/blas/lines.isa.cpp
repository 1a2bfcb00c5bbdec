#include <array>

#include "backends/cpu/blas/diagonals.hpp"
#include "backends/cpu/blas/kernels.hpp"
#include "backends/cpu/blas/simd.hpp"

// Level 2 for every packing, along whichever lines of the matrix are contiguous: columns, rows or diagonals.
namespace ballast::cpu::BALLAST_ISA {
namespace {

constexpr int kLinesAtOnce = 4;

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

// sums[i] += the sum over l of lines[l][i] * factors[l], with the lines conjugated if asked.
template <int kLines, class T, class Stored>
[[gnu::always_inline]] inline void add_multiples(T* sums, std::array<const Stored*, kLines> lines,
                                                 std::array<T, kLines> factors, Range range, bool conjugate) {
  for_each_pack<T>(range.first, range.end, [&]<class P>(P sum, int64_t i) __attribute__((always_inline)) {
    sum = P::load(sums + i);
#pragma GCC unroll 4
    for (int l = 0; l < kLines; ++l) {
      sum.add_product(P::load(lines[l] + i).conjugated(conjugate), factors[l], P::turn(false));
    }
    sum.store(sums + i);
  });
}

// sums[l] += the sum over i of lines[l][i] * x[i], with the lines conjugated if asked.
template <int kLines, class T, class Stored>
[[gnu::always_inline]] inline void add_dots(T* sums, std::array<const Stored*, kLines> lines, const T* x, Range range,
                                            bool conjugate) {
  using Wide = Pack<T, kLanes<T>>;
  constexpr int kChains = kLines == 1 ? 4 : 2;
  const auto add = [&]<class P>(P* chain, int64_t i) __attribute__((always_inline)) {
    const P value = P::load(x + i);
#pragma GCC unroll 4
    for (int l = 0; l < kLines; ++l) chain[l].add_product(value, P::load(lines[l] + i), P::turn(conjugate));
  };
  int64_t i = range.first;
  Wide wide[kLines]{};
  if (range.size() >= 2 * kChains * Wide::kSize) {
    Wide chains[kChains][kLines]{};
    for (; i + kChains * Wide::kSize <= range.end; i += kChains * Wide::kSize) {
      unrolled<kChains>([&](int chain) __attribute__((always_inline)) { add(chains[chain], i + chain * Wide::kSize); });
    }
    unrolled<kChains * kLines>([&](int k) { wide[k % kLines] = wide[k % kLines] + chains[k / kLines][k % kLines]; });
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

// Some diagonals of a matrix, as a term of a product with a vector.
template <class Stored>
class Term {
 public:
  using T = Computed<Stored>;

  Term(const Matrix& a, Diagonals diagonals)
      : diagonals_(diagonals),
        cols_{0, a.cols},
        batch_stride_(a.batch_stride),
        along_(a.row_stride + a.col_stride),
        conjugate_(a.conjugate) {
    const bool narrow = a.packing == Packing::band && (along_ == 1 || diagonals.count() <= kNarrow<T>);
    if (!narrow && has_contiguous_rows(a) && (a.cols > 1 || a.is_packed())) {
      walk_ = &Term::by_rows;
      lines_ = Lines<Stored>::columns_of(a.transposed());
    } else {
      walk_ = !narrow && has_contiguous_columns(a) ? &Term::by_columns : &Term::by_diagonals;
      lines_ = Lines<Stored>::columns_of(a);
    }
  }

  // sums[i - rows.first] += (row i of the item) * x
  void add(T* sums, int64_t item, const T* x, Range rows) const {
    if (diagonals_.count() <= 0) return;
    Lines<Stored> lines = lines_;
    lines.start += item * batch_stride_;
    (this->*walk_)(sums - rows.first, lines, x, rows);
  }

 private:
  // Takes the lines four at a time over the part that they share, and the ragged rest one at a time.
  template <class Span, class Several, class Single>
  [[gnu::always_inline]] static void in_groups(Range lines, Span span, Several several, Single single) {
    for (int64_t first = lines.first; first < lines.end; first += kLinesAtOnce) {
      const int64_t end = std::min(first + kLinesAtOnce, lines.end);
      const Range earliest = span(first);
      const Range latest = span(end - 1);
      Range shared{latest.first, earliest.end};
      if (end - first == kLinesAtOnce && shared.size() > 0) {
        several(first, shared);
        if (earliest.first == latest.first && earliest.end == latest.end) continue;
      } else {
        shared = {latest.end, latest.end};
      }
      for (int64_t line = first; line < end; ++line) {
        const Range own = span(line);
        single(line, {own.first, std::min(own.end, shared.first)});
        single(line, {shared.end, own.end});
      }
    }
  }

  void by_columns(T* sums, Lines<Stored> a, const T* x, Range rows) const {
    const bool conjugate = conjugate_;
    const Diagonals diagonals = diagonals_;
    in_groups(
        diagonals.cols_of(rows, cols_), [=](int64_t j) { return diagonals.rows_of({j, j + 1}, rows); },
        [=](int64_t j, Range range) {
          add_multiples<kLinesAtOnce, T, Stored>(sums, {a.at(j), a.at(j + 1), a.at(j + 2), a.at(j + 3)},
                                                 {x[j], x[j + 1], x[j + 2], x[j + 3]}, range, conjugate);
        },
        [=](int64_t j, Range range) { add_multiples<1, T, Stored>(sums, {a.at(j)}, {x[j]}, range, conjugate); });
  }

  void by_rows(T* sums, Lines<Stored> a, const T* x, Range rows) const {
    const bool conjugate = conjugate_;
    const Diagonals diagonals = diagonals_;
    const Range cols = cols_;
    in_groups(
        diagonals.rows_of(cols, rows), [=](int64_t i) { return diagonals.cols_of({i, i + 1}, cols); },
        [=](int64_t i, Range range) {
          add_dots<kLinesAtOnce, T, Stored>(sums + i, {a.at(i), a.at(i + 1), a.at(i + 2), a.at(i + 3)}, x, range,
                                            conjugate);
        },
        [=](int64_t i, Range range) {
          if (range.size() >= kLanes<T>) return add_dots<1, T, Stored>(sums + i, {a.at(i)}, x, range, conjugate);
          auto sum = One<T>::load(sums + i);
          for (int64_t j = range.first; j < range.end; ++j) {
            sum.add_product(One<T>::load(x + j), One<T>::load(a.at(i) + j), One<T>::turn(conjugate));
          }
          sum.store(sums + i);
        });
  }

  void by_diagonals(T* sums, Lines<Stored> a, const T* x, Range rows) const {
    const bool conjugate = conjugate_;
    const int64_t along = along_;
    // Where diagonals are interleaved, all of them take a stretch of rows while it is in the first cache.
    const int64_t stretch = along == 1 ? rows.size() : 256;
    for (int64_t first = rows.first; first < rows.end; first += stretch) {
      const Range some{first, std::min(first + stretch, rows.end)};
      for (int64_t d = diagonals_.lowest; d <= diagonals_.highest; ++d) {
        const Range range = Diagonals{d, d}.rows_of(cols_, some);
        const Stored* diagonal = a.at(d);
        for_each_pack<T>(range.first, range.end, [=]<class P>(P sum, int64_t i) __attribute__((always_inline)) {
          const P factors = along == 1 ? P::load(diagonal + i) : P::gather(diagonal + i * along, along);
          sum = P::load(sums + i);
          sum.add_product(P::load(x + d + i), factors, P::turn(conjugate));
          sum.store(sums + i);
        });
      }
    }
  }

  void (Term::*walk_)(T*, Lines<Stored>, const T*, Range) const;
  Lines<Stored> lines_;
  Diagonals diagonals_;
  Range cols_;
  int64_t batch_stride_;
  int64_t along_;
  bool conjugate_;
};

// Adds what a unit or a Hermitian diagonal gives.
template <class T>
void add_real_diagonal(T* sums, const Matrix& a, const T* x, Range rows) {
  for (int64_t i = rows.first; i < rows.end; ++i, ++sums) {
    auto term = One<T>::load(x + i);
    if constexpr (kIsComplex<T>) {
      if (!a.unit_diagonal) term.v *= static_cast<const T*>(a.memory)[a.position(i, i)].real;
    }
    (One<T>::load(sums) + term).store(sums);
  }
}

template <class Stored>
void multiply(const MatVec& op, Range rows) {
  using T = Computed<Stored>;
  const Matrix& a = op.a;
  const bool real_diagonal = a.unit_diagonal || a.structure == Structure::hermitian;
  const Term<Stored> stored(a, Diagonals::of(a, !real_diagonal));
  const Term<Stored> mirror(mirror_of(a), is_mirrored(a) ? Diagonals::of(a, false).transposed() : Diagonals{0, -1});
  const T alpha = element_of<T>(op.alpha);
  const T beta = element_of<T>(op.beta);
  const bool reads_y = op.beta != kZero;
  alignas(64) std::array<T, kMatVecBlockBytes / sizeof(T)> sums;
  for (int64_t item = 0; item < op.batch; ++item) {
    const T* x = start_of<T>(op.x.item(item));
    Stored* y = start_of<Stored>(op.y.item(item)) + rows.first * op.y.stride;
    for_each_pack<T>(0, rows.size(), [&](auto zero, int64_t i) { zero.store(&sums[i]); });
    stored.add(sums.data(), item, x, rows);
    mirror.add(sums.data(), item, x, rows);
    if (real_diagonal) add_real_diagonal(sums.data(), a.item(item), x, rows);
    const auto finish = [&]<class P>(P result, int64_t i, Stored* to) {
      result = P::load(&sums[i]).scaled(alpha);
      (reads_y ? result + P::load(to).scaled(beta) : result).store(to);
    };
    if (op.y.stride == 1) {
      for_each_pack<T>(0, rows.size(), [&](auto pack, int64_t i) { finish(pack, i, y + i); });
    } else {
      for (int64_t i = 0; i < rows.size(); ++i) finish(One<T>{}, i, y + i * op.y.stride);
    }
  }
}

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
  } else if (wide && has_contiguous_rows(a)) {
    const auto rows = Lines<T>::columns_of(a.transposed());
    for_each_pivot([=](int64_t i) {
      T known{};
      add_dots<1, T, T>(&known, {rows.at(i)}, x, others.cols_of({i, i + 1}, {0, n}), conjugate);
      divided(One<T>::load(x + i) - One<T>::load(&known), rows.at(i) + i).store(x + i);
    });
  } else {
    // Each unknown waits for the one before, which therefore comes last in its sum, and from a register.
    const T* start = start_of<T>(a);
    const int64_t along = a.row_stride + a.col_stride;
    const int64_t back = lower ? -1 : 1;
    const int64_t a_back = back * a.col_stride;
    const auto turn = One<T>::turn(conjugate);
    One<T> solved{};
    for_each_pivot([&](int64_t i) {
      const T* pivot = start + i * along;
      const int64_t terms = std::min(others.count(), lower ? i : n - 1 - i);
      auto sum = -One<T>::load(x + i);
      for (int64_t k = terms; k > 1; --k) sum.add_product(One<T>::load(x + i + k * back), pivot[k * a_back], turn);
      if (terms > 0) sum.add_product(solved, pivot[a_back], turn);
      solved = divided(-sum, pivot);
      solved.store(x + i);
    });
  }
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
        add_multiples<1, T, T>(line, {u}, {factor(v, alpha)}, range, conjugate_u);
      }
      if constexpr (kIsComplex<T>) {
        if (a.structure == Structure::hermitian) line[j].imag = 0;
      }
    }
  }
}

}  // namespace

void matvec_kernel(const MatVec& op, Range rows) {
  with_float_type(op.dtype, [&]<class T>(T /*type*/) { multiply<T>(op, rows); });
}

void substitution_kernel(const TriangularSolveVec& op) {
  with_wide_type(op.dtype, [&]<class T>(T /*type*/) {
    for (int64_t item = 0; item < op.batch; ++item) substitute(op.a.item(item), start_of<T>(op.x.item(item)));
  });
}

void rank_update_kernel(const RankUpdate& op, Range lines) {
  with_wide_type(op.dtype, [&]<class T>(T /*type*/) { update<T>(op, lines); });
}

}  // namespace ballast::cpu::BALLAST_ISA
