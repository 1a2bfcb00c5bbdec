#include "backends/cpu/blas/lines.hpp"

namespace ballast::cpu::BALLAST_ISA {
namespace {

constexpr int kLinesAtOnce = 4;

// Some diagonals of a matrix, as a term of a product with a vector.
template <class Stored>
class Term {
 public:
  using T = Computed<Stored>;

  Term(const Matrix& a, Diagonals diagonals, Range cols)
      : diagonals_(diagonals),
        cols_(cols),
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
  for (int64_t i = rows.first; i < rows.end; ++i) {
    auto term = One<T>::load(x + i);
    if constexpr (kIsComplex<T>) {
      if (!a.unit_diagonal) term.v *= static_cast<const T*>(a.memory)[a.position(i, i)].real;
    }
    (One<T>::load(sums + i) + term).store(sums + i);
  }
}

template <class Stored>
void multiply(const MatVec& op, const Patch& patch) {
  const auto [rows, cols] = patch;
  const Range on_diagonal = Diagonals{0, 0}.rows_of(cols, rows);
  using T = Computed<Stored>;
  const Matrix& a = op.a;
  const bool real_diagonal = a.unit_diagonal || a.structure == Structure::hermitian;
  const Term<Stored> stored(a, Diagonals::of(a, !real_diagonal), cols);
  const Term<Stored> mirror(mirror_of(a), is_mirrored(a) ? Diagonals::of(a, false).transposed() : Diagonals{0, -1},
                            cols);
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
    if (real_diagonal) add_real_diagonal(sums.data() - rows.first, a.item(item), x, on_diagonal);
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

}  // namespace

void matvec_kernel(const MatVec& op, const Patch& patch) {
  with_float_type(op.dtype, [&]<class T>(T /*type*/) { multiply<T>(op, patch); });
}

void add_parts_kernel(const BlasOp& op, void* parts, int64_t size) {
  with_wide_type(op.dtype, [&]<class T>(T /*type*/) {
    T* sums = static_cast<T*>(parts);
    for (int64_t part = 1; part < op.batch; ++part) {
      for_each_pack<T>(0, size, [=]<class P>(P /*pack*/, int64_t i) {
        (P::load(sums + i) + P::load(sums + part * size + i)).store(sums + i);
      });
    }
  });
}

}  // namespace ballast::cpu::BALLAST_ISA
