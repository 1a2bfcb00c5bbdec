#include <array>
#include <cstdlib>

#include "backends/cpu/blas/diagonals.hpp"
#include "backends/cpu/blas/kernels.hpp"
#include "backends/cpu/blas/squares.hpp"

namespace ballast::cpu::BALLAST_ISA {
namespace {

constexpr int64_t kTransposedSide = 64;  // of a block that is transposed within the first cache
constexpr int64_t kRaggedSide = 16;      // of a block that a band's edge may cross

template <class T>
struct Block {
  T* start;
  int64_t down;
  int64_t across;
  int64_t next;  // to the next item

  static Block of(const Matrix& a, int64_t i, int64_t j) {
    return {static_cast<T*>(a.memory) + a.position(i, j), a.is_packed() ? 1 : a.row_stride, a.col_stride,
            a.batch_stride};
  }
  [[nodiscard]] T* at(int64_t i, int64_t j, int64_t item) const { return start + i * down + j * across + item * next; }
};

struct Extent {
  int64_t rows;
  int64_t cols;
  int64_t items;
};

// What happens to each element on its way.
template <class T>
struct Change {
  T alpha;
  bool scales;
  bool conjugates;

  [[nodiscard]] bool is_none() const { return !scales && !conjugates; }

  template <class P, class Source, class Target>
  void apply(const Source* from, Target* to) const {
    const P value = P::load(from).conjugated(conjugates);
    (scales ? value.scaled(alpha) : value).store(to);
  }
};

template <class Source, class Target>
[[gnu::noinline]] void change_each(const Source* from, int64_t from_step, Target* to, int64_t to_step, int64_t size,
                                   Change<Computed<Source>> change) {
  for (; size > 0; --size, from += from_step, to += to_step) change.template apply<Pack<Computed<Source>, 1>>(from, to);
}

// Transposes one square, or two that are side by side in the target and share registers.
template <int kSquares, class T>
[[gnu::always_inline]] inline void move_squares(const T* from, int64_t from_step, T* to, int64_t to_step) {
  constexpr int kSide = kSquareSide<T>;
  using Row = Pack<double, 2 * kSquares>;
  const auto row = [&](int i) { return Pack<double, 2>::load(reinterpret_cast<const double*>(from + i * from_step)); };
  std::array<Row, kSide> rows;
  unrolled<kSide>([&](int i) {
    if constexpr (kSquares == 1) {
      rows[i] = row(i);
    } else {
      rows[i] = Row::joined(row(i), row(i + kSide));
    }
  });
  transpose_squares(rows);
  unrolled<kSide>([&](int i) { rows[i].store(reinterpret_cast<double*>(to + i * to_step)); });
}

// The last squares of a row or a column overlap those before.
template <int kSquares, class T>
void transpose(Block<T> from, Block<T> to, Extent extent) {
  constexpr int64_t kSide = kSquareSide<T>;
  constexpr int64_t kRows = kSquares * kSide;
  // In small items the loop along a column would be too short, so the batch goes innermost.
  if (extent.items * kRows > extent.rows && extent.rows < 4 * kRows) {
    for (int64_t col = 0; col < extent.cols; col += kSide) {
      for (int64_t row = 0; row < extent.rows; row += kRows) {
        const int64_t i = std::min(row, extent.rows - kRows);
        const int64_t j = std::min(col, extent.cols - kSide);
        const T* source = from.start + i * from.down + j;
        T* target = to.at(i, j, 0);
        for (int64_t left = extent.items; left > 0; --left, source += from.next, target += to.next) {
          move_squares<kSquares>(source, from.down, target, to.across);
        }
      }
    }
    return;
  }
  const int64_t back = -extent.rows & (kRows - 1);
  for (int64_t item = 0; item < extent.items; ++item) {
    for (int64_t col = 0; col < extent.cols; col += kSide) {
      const int64_t j = std::min(col, extent.cols - kSide);
      const T* source = from.start + item * from.next + j;
      T* target = to.at(0, j, item);
      for (int64_t left = extent.rows / kRows; left > 0; --left, source += kRows * from.down, target += kRows) {
        move_squares<kSquares>(source, from.down, target, to.across);
      }
      if (back > 0) move_squares<kSquares>(source - back * from.down, from.down, target - back, to.across);
    }
  }
}

// Copies bits, to a target that is best walked down its columns.
template <class T>
[[gnu::noinline]] void move(Block<T> from, Block<T> to, Extent extent) {
  constexpr int64_t kSide = kSquareSide<T>;
  const auto [rows, cols, items] = extent;
  if (to.down == 1 && from.across == 1 && rows >= kSide && cols >= kSide) {
    constexpr int kWide = kVectorBytes > 16 ? 2 : 1;
    return rows >= kWide * kSide ? transpose<kWide>(from, to, extent) : transpose<1>(from, to, extent);
  }
  const bool items_innermost = items > rows;
  const int64_t inner = items_innermost ? items : rows;
  const int64_t from_step = items_innermost ? from.next : from.down;
  const int64_t to_step = items_innermost ? to.next : to.down;
  for (int64_t outer = 0; outer < (items_innermost ? rows : items); ++outer) {
    for (int64_t j = 0; j < cols; ++j) {
      const T* source = items_innermost ? from.at(outer, j, 0) : from.at(0, j, outer);
      T* target = items_innermost ? to.at(outer, j, 0) : to.at(0, j, outer);
#pragma GCC unroll 2
      for (int64_t left = inner; left > 0; --left, source += from_step, target += to_step) *target = *source;
    }
  }
}

template <class Source, class Target>
[[gnu::noinline]] void copy_dense(Block<Source> from, Block<Target> to, Extent extent,
                                  const Change<Computed<Source>>& change) {
  using T = Computed<Source>;
  constexpr bool kSameType = std::is_same_v<Source, Target>;
  auto& [rows, cols, items] = extent;
  if (rows == 1 || (cols > 1 && std::abs(to.across) < std::abs(to.down))) {
    std::swap(rows, cols);
    std::swap(from.down, from.across);
    std::swap(to.down, to.across);
  }
  const auto follows = [&](int64_t from_step, int64_t to_step) {
    return from_step == rows * from.down && to_step == rows * to.down;
  };
  if (follows(from.across, to.across)) rows *= std::exchange(cols, 1);
  if (cols == 1 && follows(from.next, to.next)) rows *= std::exchange(items, 1);

  const auto for_each_line = [&](auto f) {
    for (int64_t item = 0; item < extent.items; ++item) {
      for (int64_t j = 0; j < extent.cols; ++j) f(from.at(0, j, item), to.at(0, j, item), extent.rows);
    }
  };
  if (from.down == 1 && to.down == 1) {
    return for_each_line([change](const Source* source, Target* target, int64_t size) {
      if (kSameType && change.is_none()) {
        for_each_pack<T>(0, size, [=]<class P>(P /*pack*/, int64_t i) {
          typename VectorOf<char, P::kSize * sizeof(Target)>::Type bits;
          std::memcpy(&bits, source + i, sizeof bits);
          std::memcpy(target + i, &bits, sizeof bits);
        });
      } else {
        for_each_pack<T>(0, size,
                         [=]<class P>(P /*pack*/, int64_t i) { change.template apply<P>(source + i, target + i); });
      }
    });
  }
  if constexpr (kSameType) {
    if (from.down == 0 && to.down == 1 && change.is_none()) {
      return for_each_line(
          [](Source* source, Target* target, int64_t size) { std::fill_n(target, size, Source{*source}); });
    }
    if (change.is_none() || to.down == 1) {
      move(from, to, extent);
      if (!change.is_none()) copy_dense(to, to, extent, change);
      return;
    }
  } else if (to.down == 1 && rows > 1 && rows * cols <= kTransposedSide * kTransposedSide) {
    // Changing the layout and the type in two steps lets each use vectors.
    std::array<Source, kTransposedSide * kTransposedSide> moved;
    const Block<Source> between{moved.data(), 1, rows, rows * cols};
    const int64_t turn = std::ssize(moved) / (rows * cols);
    for (; items > 0; items -= turn, from.start += turn * from.next, to.start += turn * to.next) {
      move(from, between, {rows, cols, std::min(turn, items)});
      copy_dense(between, to, {rows, cols, std::min(turn, items)}, change);
    }
    return;
  }
  for_each_line([&](const Source* source, Target* target, int64_t size) {
    change_each(source, from.down, target, to.down, size, change);
  });
}

// Copies some diagonals of one matrix to another, whose columns are its nearer lines.
template <class Source, class Target>
struct Copier {
  const Matrix& source;
  const Matrix& target;
  Diagonals diagonals;
  int64_t items;
  Change<Computed<Source>> change;

  // Halves the patch until it is dense and suits the cache, or is small.
  void copy(Patch patch) const {
    patch.rows = diagonals.rows_of(patch.cols, patch.rows);
    patch.cols = diagonals.cols_of(patch.rows, patch.cols);
    const auto [rows, cols] = patch;
    if (rows.size() <= 0 || cols.size() <= 0) return;
    const bool in_line = has_contiguous_columns(source) && has_contiguous_columns(target);
    const bool packed = source.is_packed() || target.is_packed();
    const bool dense = !packed && diagonals.cover(patch);
    const bool fits = rows.size() * cols.size() <= kTransposedSide * kTransposedSide;
    if (dense && (in_line || fits)) {
      return copy_dense(Block<Source>::of(source, rows.first, cols.first),
                        Block<Target>::of(target, rows.first, cols.first), {rows.size(), cols.size(), items}, change);
    }
    if constexpr (std::is_same_v<Source, Target>) {
      const bool few = std::max(rows.size(), cols.size()) <= 2 * kRaggedSide && items <= rows.size();
      if (few && !packed && change.is_none()) return move_each(patch);
    }
    if (in_line || (packed ? fits : std::max(rows.size(), cols.size()) <= kRaggedSide)) return copy_columns(patch);
    Patch second = patch;
    Range& first_half = rows.size() > cols.size() ? patch.rows : patch.cols;
    Range& second_half = rows.size() > cols.size() ? second.rows : second.cols;
    first_half.end = second_half.first = first_half.first + first_half.size() / kRaggedSide * (kRaggedSide / 2);
    copy(patch);
    copy(second);
  }

  // A column of a small triangle takes longer to plan than to copy.
  void move_each(const Patch& patch) const {
    const auto from = Block<Source>::of(source, 0, 0);
    const auto to = Block<Target>::of(target, 0, 0);
    for (int64_t item = 0; item < items; ++item) {
      for (int64_t j = patch.cols.first; j < patch.cols.end; ++j) {
        const Range rows = diagonals.rows_of({j, j + 1}, patch.rows);
        for (int64_t i = rows.first; i < rows.end; ++i) *to.at(i, j, item) = *from.at(i, j, item);
      }
    }
  }

  void copy_run(const Source* from, int64_t from_step, Target* to, int64_t to_step, int64_t size) const {
    if (!std::is_same_v<Source, Target> || !change.is_none()) {
      return change_each(from, from_step, to, to_step, size, change);
    }
    for (; size > 0; --size, from += from_step, to += to_step) std::memmove(to, from, sizeof(Target));
  }

  // The elements of a packed matrix are evenly spaced along its own lines alone.
  void copy_columns(const Patch& patch) const {
    const bool evenly_spaced = source.packing != Packing::packed_rows;
    for (int64_t j = patch.cols.first; j < patch.cols.end; ++j) {
      const Range rows = diagonals.rows_of({j, j + 1}, patch.rows);
      const auto from = Block<Source>::of(source, rows.first, j);
      const auto to = Block<Target>::of(target, rows.first, j);
      if (evenly_spaced && rows.size() > kRaggedSide) {
        copy_dense(from, to, {rows.size(), 1, items}, change);
      } else if (evenly_spaced && rows.size() >= items) {
        for (int64_t item = 0; item < items; ++item) {
          copy_run(from.at(0, 0, item), from.down, to.at(0, 0, item), to.down, rows.size());
        }
      } else {
        for (int64_t i = rows.first; i < rows.end; ++i) {
          copy_run(Block<Source>::of(source, i, j).start, from.next, to.at(i - rows.first, 0, 0), to.next, items);
        }
      }
    }
  }
};

template <class T>
Change<T> change_of(Coefficient alpha, const Matrix& source) {
  return {element_of<T>(alpha), alpha != kOne, source.conjugate};
}

// Sets the diagonal to alpha times the source's. That of a Hermitian matrix is real, on either side.
template <class T>
void copy_hermitian_diagonal(const Repack& op, Range range) {
  const auto change = change_of<T>(op.alpha, op.source);
  for (int64_t i = range.first; i < range.end; ++i) {
    const T* from = static_cast<T*>(op.source.memory) + op.source.position(i, i);
    T* to = static_cast<T*>(op.target.memory) + op.target.position(i, i);
    for (int64_t left = op.batch; left > 0; --left, from += op.source.batch_stride, to += op.target.batch_stride) {
      T value = op.source.unit_diagonal ? T{1, 0} : *from;
      if (op.source.structure == Structure::hermitian) value.imag = 0;
      change.template apply<Pack<T, 1>>(&value, &value);
      *to = {value.real, op.target.structure == Structure::hermitian ? 0 : value.imag};
    }
  }
}

template <class T>
void repack(const Repack& op, const Patch& patch) {
  const Matrix& source = op.source;
  const Diagonals wanted = Diagonals::of(op.target, !op.target.unit_diagonal);
  const auto copy = [&](const Matrix& from, Diagonals diagonals, Coefficient alpha) {
    const Diagonals both = diagonals.within(wanted);
    if (both.count() <= 0) return;
    Copier<T, T>{from, op.target, both, op.batch, change_of<Computed<T>>(alpha, from)}.copy(patch);
  };
  const auto fill = [&](Diagonals diagonals, Coefficient value) {
    const auto computed = element_of<Computed<T>>(value);
    T element;
    Pack<Computed<T>, 1>::load(&computed).store(&element);
    copy(Matrix::general(&element, 0, source.rows, source.cols, 0, 0, 0), diagonals, kOne);
  };
  if (op.alpha == kZero) return fill(wanted, kZero);

  const bool hermitian = source.structure == Structure::hermitian || op.target.structure == Structure::hermitian;
  Diagonals known = Diagonals::of(source, true);
  if (hermitian || source.unit_diagonal) {
    copy(source, {known.lowest, -1}, op.alpha);
    copy(source, {1, known.highest}, op.alpha);
    if (!hermitian) fill({0, 0}, op.alpha);
    if constexpr (kIsComplex<T>) {
      const Range diagonal = Diagonals{0, 0}.rows_of(patch.cols, patch.rows);
      if (hermitian && !op.target.unit_diagonal) copy_hermitian_diagonal<T>(op, diagonal);
    }
  } else {
    copy(source, known, op.alpha);
  }
  if (is_mirrored(source)) {
    copy(mirror_of(source), Diagonals::of(source, false).transposed(), op.alpha);
    known = {1 - known.count(), known.count() - 1};
  }
  fill({wanted.lowest, known.lowest - 1}, kZero);
  fill({known.highest + 1, wanted.highest}, kZero);
}

template <class Source, class Target>
void convert(const Repack& op, const Patch& patch) {
  Copier<Source, Target>{op.source, op.target, Diagonals::of(op.target, true), op.batch,
                         change_of<float>(op.alpha, op.source)}
      .copy(patch);
}

bool is_nearer_along_rows(const Matrix& a) {
  if (a.is_packed()) return a.packing == Packing::packed_rows;
  return a.cols > 1 && (a.rows == 1 || std::abs(a.col_stride) < std::abs(a.row_stride));
}

}  // namespace

void copy_kernel(const Conversion& op, const Patch& patch) {
  if (is_nearer_along_rows(op.target)) {
    const Conversion transposed{{op, op.alpha, op.source.transposed(), op.target.transposed()}, op.target_dtype};
    return copy_kernel(transposed, {patch.cols, patch.rows});
  }
  with_float_type(is_16_bit(op.dtype) ? op.dtype : op.target_dtype, [&]<class T>(T /*type*/) {
    if (op.dtype == op.target_dtype) return repack<T>(op, patch);
    if constexpr (kIs16Bit<T>) is_16_bit(op.dtype) ? convert<T, float>(op, patch) : convert<float, T>(op, patch);
  });
}

}  // namespace ballast::cpu::BALLAST_ISA
