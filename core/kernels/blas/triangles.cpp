#include <algorithm>

#include "base/checked.hpp"
#include "kernels/blas/kernels.hpp"

namespace ballast::kernels {
namespace {

// An upper triangle, numbered backwards, is a lower one.
Operand as_lower(const Matrix& a) { return a.uplo == Uplo::upper ? Operand(a).reversed() : Operand(a); }

}  // namespace

// The rows of a panel. A matrix's, with its strip, takes under 32 KiB, which every device has.
int64_t largest_triangle(const KernelQueue& queue, DType dtype) {
  const int64_t most = size_of(dtype) == 16 ? 64 : 128;
  const int64_t threads = blas_threads(queue);
  return threads > 1 ? std::min(most, threads) : most;
}

void apply_triangle(KernelQueue& queue, const TriangleWork& work) {
  const Operand a = as_lower(work.a);
  const Operand b = work.a.uplo == Uplo::upper ? Operand(work.b).rows_reversed() : Operand(work.b);
  const int64_t bytes = size_of(work.dtype);
  const int64_t rows = largest_triangle(queue, work.dtype);
  const int64_t cols = b.cols == 1 ? 1 : 128 / bytes;
  // A vector waits for memory once a strip, so its strips take what room there is.
  const int64_t strip_bytes = b.cols > 1 ? 64 : queue.limits().local_memory_bytes >= 48 << 10 ? 256 : 128;
  const int64_t strip = std::min(rows, strip_bytes / bytes);

  // A band that reaches no further than the next panel leaves no work for other jobs, so one launch does it all.
  const int64_t n = a.rows;
  const bool banded = a.below < n - 1;
  const int64_t launch_rows = banded && a.below <= rows ? n : rows;
  for (int64_t first = 0; first < n; first += launch_rows) {
    const int64_t jobs_per_item = first == 0 ? ceil_div(b.cols, cols) : ceil_div(std::min(n - first, a.below), rows);
    launch(queue,
           {"triangle.cl",
            work.dtype,
            work.dtype,
            {{"ROWS", rows},
             {"COLS", cols},
             {"STRIP", strip},
             {"LEAF", bytes == 4 ? 8 : 4},
             {"SOLVE", work.solve ? 1 : 0},
             {"PACKED", work.a.is_packed() ? 1 : 0},
             {"BANDED", banded ? 1 : 0},
             {"DOWN_COLUMNS", Operand(work.a).has_contiguous_columns() ? 1 : 0}},
            "triangle_blocks.cl"},
           work.batch * jobs_per_item, work.alpha, a, b, n, b.cols, first, std::min(n, first + launch_rows),
           jobs_per_item);
  }
}

void apply_small_triangles(KernelQueue& queue, const TriangleWork& work) {
  const int threads = tile_threads(queue);
  const int64_t bytes = size_of(work.dtype);
  const Operand a = as_lower(work.a);
  const Operand b = Operand(work.b).transposed();
  const int64_t n = a.rows;
  const int64_t width = std::min(b.rows, kSmall);

  Tile tile("B", queue, b, work.dtype, width, n);
  tile.spread(tile.down_columns ? 1 : width, tile.down_columns ? width : 1);
  // Threads of several items read the same place of their triangles, 16 bytes at a time.
  const int64_t pitch = odd_multiple_from(n * (n + 1) / 2, 16 / bytes);
  const int64_t items = std::min(items_per_job(threads, (n * width + pitch) * bytes, width),
                                 std::max<int64_t>(1, kTileRoom / bytes / (tile.item_room + pitch)));
  tile.set_items(items, b);
  const int64_t panels = ceil_div(b.rows, width);
  launch(queue,
         {"small_triangle.cl",
          work.dtype,
          work.dtype,
          {{"ORDER", n},
           {"BAND", a.below},
           {"UNIT", work.a.unit_diagonal ? 1 : 0},
           {"SOLVE", work.solve ? 1 : 0},
           {"UPSIDE_DOWN", work.a.uplo == Uplo::upper ? 1 : 0},
           {"DOWN_COLUMNS", Operand(work.a).has_contiguous_columns() ? 1 : 0},
           {"TRIANGLE_PITCH", pitch},
           {"WIDTH", width},
           {"ONE_PANEL", panels == 1 ? 1 : 0},
           {"ITEMS", items}},
          "blas_tiles.cl",
          {tile}},
         ceil_div(work.batch, items) * panels, work.batch, work.alpha, a, b, b.rows, panels);
}

}  // namespace ballast::kernels
