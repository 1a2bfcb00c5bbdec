// Cuts an op into one part for each thread. Every part writes a block of the output that no other touches.
#include <cmath>
#include <functional>
#include <numeric>

#include "backends/cpu/blas/diagonals.hpp"
#include "backends/cpu/blas/vendor.hpp"
#include "backends/cpu/blas/work.hpp"

namespace ballast::cpu::vendor {
namespace {

// Cuts fall on multiples of this, which suits OpenBLAS's register tiles and keeps threads off each other's cache lines.
constexpr int64_t kStep = 16;

double product_cost(DType dtype, int64_t m, int64_t n, int64_t k) {
  const double area = static_cast<double>(m) * static_cast<double>(n);
  return arithmetic_cost(dtype, area * static_cast<double>(k));
}

// Calls f(item, part, parts) for all parts of all items. Items are cut only as far as it takes to keep threads level.
template <class F>
void for_each_part(int64_t batch, double item_cost, F f) {
  const int64_t callers = useful_callers();
  const auto worthwhile = static_cast<int64_t>(std::clamp(item_cost / kTaskCost, 1.0, static_cast<double>(callers)));
  const int64_t parts = batch >= 8 * callers ? 1 : std::min(worthwhile, callers / std::gcd(batch, callers));
  const int64_t tasks = batch * parts;
  const auto run_task = [&](int64_t task, int /*worker*/) { f(task / parts, task % parts, parts); };
  if (callers > 1 && item_cost * static_cast<double>(batch) >= 2 * kTaskCost) return parallel_for(tasks, run_task);
  for (int64_t task = 0; task < tasks; ++task) run_task(task, 0);
}

// The part of [0, length) between two cuts, where position(share) places the cut that has that share before it.
template <class Position>
Range between_cuts(int64_t length, int64_t part, int64_t parts, Position position) {
  const auto cut = [&](int64_t at) {
    const double where = position(static_cast<double>(at) / static_cast<double>(parts)) * static_cast<double>(length);
    return at == parts ? length : std::min<int64_t>(length, std::lround(where / kStep) * kStep);
  };
  return {cut(part), cut(part + 1)};
}

Range even_part(int64_t length, int64_t part, int64_t parts) {
  return between_cuts(length, part, parts, std::identity());
}

// Each part packs its own rows of a and columns of b, so the grid is the one whose blocks are nearest to square.
Patch grid_part(const Matrix& c, int64_t part, int64_t parts) {
  const auto packed = [&](int64_t down) { return c.rows / down + c.cols / (parts / down); };
  int64_t best = 1;
  for (int64_t down = 2; down <= parts; ++down) {
    if (parts % down == 0 && packed(down) < packed(best)) best = down;
  }
  return {even_part(c.rows, part % best, best), even_part(c.cols, part / best, parts / best)};
}

bool is_empty(const Patch& patch) { return patch.rows.size() == 0 || patch.cols.size() == 0; }

Matrix block_of(const Matrix& a, int64_t item, Range rows, Range cols) {
  return a.item(item).block(rows.first, cols.first, rows.size(), cols.size());
}

void multiply(DType dtype, Coefficient alpha, const Matrix& a, const Matrix& b, Coefficient beta, const Matrix& c) {
  run_here(Gemm{{dtype, 1}, alpha, a, b, beta, c, dtype});
}

}  // namespace

void run(const MatVec& op) {
  const double cost = traffic_cost(op.dtype, static_cast<double>(op.a.rows) * static_cast<double>(op.a.cols));
  for_each_part(op.batch, cost, [&](int64_t item, int64_t part, int64_t parts) {
    const Range rows = even_part(op.a.rows, part, parts);
    if (rows.size() == 0) return;
    run_here(MatVec{{op.dtype, 1},
                    op.alpha,
                    block_of(op.a, item, rows, {0, op.a.cols}),
                    op.x.item(item),
                    op.beta,
                    op.y.item(item).part(rows.first, rows.size())});
  });
}

void run(const Gemm& any_layout) {
  const Gemm op = any_layout.with_column_major_c();
  const Range depth{0, op.a.cols};
  const double cost = product_cost(op.dtype, op.c.rows, op.c.cols, op.a.cols);
  for_each_part(op.batch, cost, [&](int64_t item, int64_t part, int64_t parts) {
    const Patch mine = grid_part(op.c, part, parts);
    if (is_empty(mine)) return;
    multiply(op.dtype, op.alpha, block_of(op.a, item, mine.rows, depth), block_of(op.b, item, depth, mine.cols),
             op.beta, block_of(op.c, item, mine.rows, mine.cols));
  });
}

// Some rows of a are a block on the diagonal, with a stored block on one side and a mirrored one on the other.
void run(const Symm& op) {
  const int64_t n = op.a.rows;
  for_each_part(op.batch, product_cost(op.dtype, n, op.c.cols, n), [&](int64_t item, int64_t part, int64_t parts) {
    const Patch mine = grid_part(op.c, part, parts);
    if (is_empty(mine)) return;
    const Matrix c = block_of(op.c, item, mine.rows, mine.cols);
    run_here(Symm{{op.dtype, 1},
                  op.alpha,
                  op.a.item(item).diagonal_block(mine.rows.first, mine.rows.size()),
                  block_of(op.b, item, mine.rows, mine.cols),
                  op.beta,
                  c});
    for (const Range side : {Range{0, mine.rows.first}, Range{mine.rows.end, n}}) {
      if (side.size() == 0) continue;
      const bool stored = (side.first < mine.rows.first) == (op.a.uplo == Uplo::lower);
      multiply(op.dtype, op.alpha, block_of(stored ? op.a : mirror_of(op.a), item, mine.rows, side),
               block_of(op.b, item, side, mine.cols), kOne, c);
    }
  });
}

// Strips of rows, of equal area. Each is a block on the diagonal and a general one beside it.
void run(const RankK& op) {
  const int64_t n = op.c.rows;
  const Range depth{0, op.a.cols};
  const bool lower = op.c.uplo == Uplo::lower;
  const bool hermitian = op.c.structure == Structure::hermitian;
  const double cost = product_cost(op.dtype, n, n, op.a.cols) / (op.b ? 1 : 2);
  for_each_part(op.batch, cost, [&](int64_t item, int64_t part, int64_t parts) {
    const Range rows =
        between_cuts(n, part, parts, [&](double share) { return lower ? std::sqrt(share) : 1 - std::sqrt(1 - share); });
    if (rows.size() == 0) return;
    const Matrix a = block_of(op.a, item, rows, depth);
    const auto b = op.b ? std::optional(block_of(*op.b, item, rows, depth)) : std::nullopt;
    run_here(RankK{{op.dtype, 1}, op.alpha, a, b, op.beta, op.c.item(item).diagonal_block(rows.first, rows.size())});

    const Range side = lower ? Range{0, rows.first} : Range{rows.end, n};
    if (side.size() == 0) return;
    const auto primed = [&](const Matrix& m) {
      return block_of(m, item, side, depth).transposed().conjugated(hermitian);
    };
    const Matrix c = block_of(op.c, item, rows, side);
    multiply(op.dtype, op.alpha, a, primed(op.b.value_or(op.a)), op.beta, c);
    if (b) multiply(op.dtype, hermitian ? op.alpha.conjugate() : op.alpha, *b, primed(op.a), kOne, c);
  });
}

}  // namespace ballast::cpu::vendor
