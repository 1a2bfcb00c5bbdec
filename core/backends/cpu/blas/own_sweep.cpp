#include "backends/cpu/blas/own.hpp"
#include "backends/cpu/blas/work.hpp"

namespace ballast::cpu::own {
namespace {

constexpr int64_t kPanelBytes = 8192;
// Past this order, lines a leading dimension apart evict each other from the first cache, so they are packed.
constexpr int64_t kLargestInPlace = 48;

// Of a column of b, where `width` of them share a reading of the triangle.
double column_cost(const Sweep& op, int64_t width) {
  const auto n = static_cast<double>(op.a.rows);
  return traffic_cost(op.dtype, 2 * n + n * n / 2 / width) + arithmetic_cost(op.dtype, n * n / 2);
}

// Columns of b are independent. They go in panels, through a worker's row-major buffer where need be.
void sweep_panels(Workspace& workspace, const Sweep& op) {
  const int64_t n = op.a.rows;
  const int64_t bytes = size_of(op.dtype);
  const int64_t tile = kTileVectors * BALLAST_CHOSEN_ISA(vector_bytes)() / bytes;
  const int64_t fitting = kPanelBytes / bytes / n;
  const bool is_whole = op.b.cols <= (op.batch > 1 && n <= kLargestInPlace ? 4 * fitting : fitting);
  const int64_t width = is_whole ? op.b.cols : std::min(op.b.cols, std::max(tile, fitting / tile * tile));
  // Each row of a solve waits for a division, and a second item gives the processor work meanwhile.
  const int64_t items_a_panel = std::min(std::max<int64_t>(fitting / width, 2), op.batch);
  const bool packs = !has_contiguous_rows(op.b) || (n > kLargestInPlace && width < op.b.cols);
  const double cost = column_cost(op, width);
  const WorkerBuffers buffers(workspace, packs, op.dtype, items_a_panel * n * width,
                              workers_for_lines(op.batch, op.b.cols, width, cost));
  share_out_lines(op.batch, op.b.cols, width, cost, [&](Range items, Range cols, int worker) {
    const int64_t step = packs ? items_a_panel : items.size();
    for (int64_t item = items.first; item < items.end; item += step) {
      const int64_t count = std::min(step, items.end - item);
      const Matrix b = part_of(op.b, item, {0, n}, cols);
      const Matrix panel = packs ? buffers.matrices(worker, b.cols, n).transposed() : b;
      Lookahead ahead(op.batch, packs);
      if (op.batch > 1 && width == op.b.cols) {
        for (const Matrix& operand : {op.a.item(item), b}) ahead.follow(operand, bytes);
      } else if (packs && cols.end < op.b.cols && has_contiguous_rows(b)) {
        ahead.follow_panel(b, bytes);
      }
      if (packs) copy_here(op.dtype, b, op.dtype, panel, count);
      BALLAST_CHOSEN_ISA(sweep_kernel)({{{op.dtype, count}, op.alpha, op.a.item(item), panel}, op.solves}, ahead);
      if (packs) copy_here(op.dtype, panel, op.dtype, b, count);
    }
  });
}

}  // namespace

void sweep_interleaved(Workspace& workspace, const Sweep& op) {
  const int64_t n = op.a.rows;
  const int64_t vector_bytes = BALLAST_CHOSEN_ISA(vector_bytes)();
  const int64_t bytes = size_of(op.dtype);
  const Cut groups(op.batch, vector_bytes / bytes);
  const double cost = groups.size * op.b.cols * column_cost(op, op.b.cols);
  const WorkerMemory buffers(workspace, interleaved_vectors(n) * vector_bytes, workers_for(groups.count, cost));
  share_out(groups.count, cost, [&](Range some, int worker) {
    const Range items{groups[some.first].first, groups[some.end - 1].end};
    const Trsm part{{op.dtype, items.size()}, op.alpha, op.a.item(items.first), op.b.item(items.first)};
    Lookahead ahead(op.batch, true);
    for (const Matrix& operand : {part.a, part.b}) ahead.follow(operand, bytes, operand.batch_stride * vector_bytes);
    BALLAST_CHOSEN_ISA(interleaved_sweep_kernel)({part, op.solves}, buffers.of(worker), ahead);
  });
}

void sweep(Workspace& workspace, const Sweep& op) {
  const int64_t n = op.a.rows;
  if (n <= kLargestInPlace || op.b.cols < kWideSweep || has_contiguous_rows(op.a)) return sweep_panels(workspace, op);
  // Every panel reads the whole triangle by rows, so it is laid out that way once.
  const int64_t row_stride = round_up(n, 32) + 16;
  const Scratch memory = workspace.scratch(n * row_stride * size_of(op.dtype));
  Matrix a = op.a;
  a.memory = memory.get();
  a.offset = a.batch_stride = 0;
  a.row_stride = row_stride;
  a.col_stride = 1;
  a.conjugate = false;
  for (int64_t item = 0; item < op.batch; ++item) {
    copy({{{op.dtype, 1}, kOne, op.a.item(item), a}, op.dtype});
    sweep_panels(workspace, {{{op.dtype, 1}, op.alpha, a, op.b.item(item)}, op.solves});
  }
}

}  // namespace ballast::cpu::own
