#include "backends/cpu/blas/divisor.hpp"
#include "backends/cpu/blas/tiles.hpp"

// Vectors run along the rows of b, so a tile's columns are a few of those rows. An upper triangle is walked from its
// last element with negated strides, which makes it a lower one.
namespace ballast::cpu::BALLAST_ISA {
namespace {

// With 32 registers, twice the rows share each load of b.
template <class T>
constexpr int kTileRows = kVectorBytes == 64 && !kIsComplex<T> ? 2 * kTileColumns<T> : kTileColumns<T>;

template <class T>
struct Triangle {
  // The rows from `row` on of each of `items` items, whose first elements are at these addresses.
  struct Step {
    const T* a;
    T* b;
    int64_t row;
    int64_t last;
    int64_t items;
  };

  static constexpr int most_columns(int /*registers*/) { return kTileRows<T>; }

  template <int kCount, int kVectors, int kRows>
  static void run(const Sweep& op, const Step& step, Lookahead& ahead) {
    using Sums = Tile<T, kCount, kVectors, kRows>;
    const T alpha = element_of<T>(op.alpha);
    const bool solves = op.solves;
    const bool unit = op.a.unit_diagonal;
    const bool conjugate = op.a.conjugate;
    const auto turn = Sums::P::turn(conjugate);
    const int64_t a_down = op.a.row_stride;
    const int64_t a_across = op.a.col_stride;
    const int64_t b_down = op.b.row_stride;
    // Copied whole, the step would be one wide load, which waits until every earlier store has reached the cache.
    const int64_t row = step.row;
    const int64_t last = step.last;
    const T* a = step.a + row * a_down;
    T* b = step.b;
    // A triangle of one tile has no Lookahead, and at some addresses the processor's prefetcher loses a large one.
    const int64_t lead = step.items > 1 && op.a.rows == kRows ? kLead / 4 : 0;
    for (int64_t items = step.items; items > 0; --items, a += op.a.batch_stride, b += op.b.batch_stride) {
      if (ahead.is_active()) ahead.step();
      if constexpr (kVectors == 1 && kRows * kRows * sizeof(T) >= 256) prefetch<1>(a, lead);
      Sums tile{last};
      tile.add_products(row, b, b_down, a, a_across, a_down, turn);
      const auto line = [&](int i) { return b + (row + i) * b_down; };
      const auto pivot = [&](int i) { return a + i * a_down + (row + i) * a_across; };
      const auto add_to_later_rows = [&](int i, const auto& x) __attribute__((always_inline)) {
#pragma GCC unroll 7
        for (int later = i + 1; later < kRows; ++later)
          tile.add_product(later, x, pivot(i)[(later - i) * a_down], turn);
      };
      if (solves) {
        // Each row waits for the division before it, so all else is done first.
        unrolled<kRows>([&](int i) __attribute__((always_inline)) {
          const auto given = tile.load(line(i));
          unrolled<Sums::kRegisters>([&](int v) { tile.sums[i][v] = given[v].scaled(alpha) - tile.sums[i][v]; });
        });
        unrolled<kRows>([&](int i) __attribute__((always_inline)) {
          auto x = tile.sums[i];
          if (!unit) {
            const Divisor<T> divisor(*pivot(i), conjugate);
            unrolled<Sums::kRegisters>([&](int v) { x[v] = divisor.divide(x[v]); });
          }
          tile.store(x, line(i));
          unrolled<Sums::kRegisters>([&](int v) { x[v] = -x[v]; });
          add_to_later_rows(i, x);
        });
        continue;
      }
      unrolled<kRows>([&](int i) __attribute__((always_inline)) {
        const auto x = tile.load(line(i));
        if (!unit) tile.add_product(i, x, *pivot(i), turn);
        auto& sums = tile.sums[i];
        unrolled<Sums::kRegisters>([&](int v) { sums[v] = (unit ? sums[v] + x[v] : sums[v]).scaled(alpha); });
        tile.store(sums, line(i));
        add_to_later_rows(i, x);
      });
    }
  }
};

// A solve goes down, since it needs the new rows above. A product goes up, since it needs the old ones.
template <class T>
void sweep_lower(const Sweep& op, Lookahead& ahead) {
  constexpr int64_t kRows = kTileRows<T>;
  const int64_t n = op.a.rows;
  const int64_t steps = (n + kRows - 1) / kRows;
  const int64_t turn = std::max<int64_t>(2, items_a_turn<T>(n * std::max(n, op.b.cols)));
  ahead.set_steps(Tiling<T, Triangle<T>>::count(op.b.cols) * steps);
  for (int64_t item = 0; item < op.batch; item += turn) {
    const int64_t items = std::min(turn, op.batch - item);
    const T* a = start_of<T>(op.a) + item * op.a.batch_stride;
    T* b = start_of<T>(op.b) + item * op.b.batch_stride;
    Tiling<T, Triangle<T>>::cover(op.b.cols, [&](auto functions, int64_t column, int64_t last) {
      for (int64_t step = 0; step < steps; ++step) {
        const int64_t row = (op.solves ? step : steps - 1 - step) * kRows;
        functions[std::min(kRows, n - row) - 1](op, {a, b + column, row, last, items}, ahead);
      }
    });
  }
}

}  // namespace

void sweep_kernel(const Sweep& op, Lookahead& ahead) {
  Sweep lower = op;
  if (op.a.uplo == Uplo::upper) {
    lower.a.offset = op.a.position(op.a.rows - 1, op.a.rows - 1);
    lower.a.row_stride = -op.a.row_stride;
    lower.a.col_stride = -op.a.col_stride;
    lower.b.offset = op.b.position(op.b.rows - 1, 0);
    lower.b.row_stride = -op.b.row_stride;
  }
  with_wide_type(op.dtype, [&]<class T>(T /*type*/) { sweep_lower<T>(lower, ahead); });
}

}  // namespace ballast::cpu::BALLAST_ISA
