#include <algorithm>
#include <bit>
#include <cstdlib>

#include "base/checked.hpp"
#include "kernels/blas/kernels.hpp"

namespace ballast::kernels {
namespace {

int32_t bits_to_count(int64_t count) { return static_cast<int32_t>(std::bit_width(static_cast<uint64_t>(count - 1))); }

bool runs_along_rows(const Matrix& a) {
  if (a.is_packed()) return a.packing == Packing::packed_rows;
  return a.cols > 1 && (a.rows == 1 || std::abs(a.col_stride) < std::abs(a.row_stride));
}

}  // namespace

void repack(KernelQueue& queue, const Repack& op) {
  const bool turned = runs_along_rows(op.target);
  const Matrix source = turned ? op.source.transposed() : op.source;
  const Operand target(turned ? op.target.transposed() : op.target);

  // A tile is square where it transposes or follows a band, and otherwise tall. What one side is too short to use goes
  // to the other, and what both leave goes to the batch.
  const int32_t tile_bits = blas_threads(queue) == 1 && value_bytes(op.dtype) == 4 ? 12 : 10;
  const bool across = runs_along_rows(source);
  const bool square = across || op.target.packing == Packing::band || source.structure != Structure::general;
  const int32_t short_bits = square ? std::min(bits_to_count(target.cols), tile_bits / 2) : 0;
  const int32_t row_bits = std::min(bits_to_count(target.rows), tile_bits - short_bits);
  const int32_t col_bits = std::min(bits_to_count(target.cols), tile_bits - row_bits);
  const int64_t cols = int64_t{1} << col_bits;
  const int64_t height = std::clamp<int64_t>(target.below + target.above + cols, 1, target.rows);
  const int64_t stack = ceil_div(height, int64_t{1} << row_bits);
  const int64_t items = int64_t{1} << (tile_bits - row_bits - col_bits);
  launch(queue, {"repack.cl", op.dtype, op.dtype, {{"TILE", 1 << tile_bits}}},
         stack * ceil_div(target.cols, cols) * ceil_div(op.batch, items), op.batch, target.rows, target.cols, op.alpha,
         Operand(source), target, row_bits, col_bits, stack, int32_t{across});
}

}  // namespace ballast::kernels
