#include <algorithm>

#include "base/checked.hpp"
#include "kernels/blas/kernels.hpp"

namespace ballast::kernels {
namespace {

// The constants of sources/gemm.cl. Tiles take at most 32 KiB of local memory, which every device has.
struct Tiling {
  int64_t m, n, k;
  int64_t own_m, own_n;
  int64_t run;
};

// A product with fewer tiles than this leaves a large GPU idle, so its k is split.
constexpr int64_t kTilesToFill = 256;

// A patch is eight vector registers of 32 bytes.
Tiling processor_tiling(int64_t bytes) {
  return {512 / bytes, 112, bytes == 4 ? 32 : bytes == 8 ? 16 : 8, 64 / bytes, 4, 64 / bytes};
}

Tiling square_tiling(const Result& result) {
  const int64_t bytes = value_bytes(result.input);
  const int64_t large_tiles = result.batch * (result.c.rows / 128) * (result.c.cols / 128);
  if (bytes == 4 && large_tiles >= kTilesToFill) return {128, 128, 8, 8, 8, 4};
  return {64, 64, bytes == 16 ? 8 : 16, 4, 4, 16 / bytes};
}

// Neighbouring threads take neighbouring rows, or runs of four where a patch has many.
Tiling narrow_tiling(const Result& result, int64_t k) {
  const int64_t bytes = value_bytes(result.input);
  const int64_t width = std::max<int64_t>(power_of_two_from(std::min(result.c.rows, result.c.cols)), 4);
  const int64_t length = bytes == 16 ? 128 : 256;
  const int64_t depth = std::clamp<int64_t>(power_of_two_from(k), 4, 8);
  const int64_t own_m = width >= 16 ? 4 : 1;
  const int64_t own_n = width * length / 256 / own_m;
  if (result.c.rows > result.c.cols) return {length, width, depth, own_m, own_n, 1};
  return {width, length, depth, own_m, own_n, own_m};
}

// How much of k one job sums. It follows from the shape alone, so the bits do too.
int64_t span_of(const Result& result, int64_t k) {
  constexpr int64_t kLeast = 512;
  const int64_t tiles = result.batch * ceil_div(result.c.rows, 64) * ceil_div(result.c.cols, 64);
  if (tiles >= kTilesToFill / 2 || k < 4 * kLeast) return k;
  return round_up(ceil_div(k, 4 * kTilesToFill / tiles), kLeast);
}

void launch_tiles(KernelQueue& queue, const Result& result, const Matrix& a, const Matrix& b, const Tiling& tiling) {
  const int64_t k = a.cols;
  const int64_t span = span_of(result, k);
  const int64_t stretches = ceil_div(k, span);
  const int64_t tiles = ceil_div(result.c.rows, tiling.m) * ceil_div(result.c.cols, tiling.n);
  const PartialSums partials(queue, result, stretches);
  launch(queue,
         {"gemm.cl",
          result.input,
          result.output,
          {{"TILE_M", tiling.m},
           {"TILE_N", tiling.n},
           {"TILE_K", tiling.k},
           {"OWN_M", tiling.own_m},
           {"OWN_N", tiling.own_n},
           {"RUN", tiling.run}}},
         tiles * result.batch * stretches, partials.delivery(), Operand(a), Operand(b.transposed()), k, span);
  partials.fold();
}

}  // namespace

void tiled_product(KernelQueue& queue, const Result& result, const Matrix& a, const Matrix& b) {
  const bool alone = blas_threads(queue) == 1;
  launch_tiles(queue, result, a, b, alone ? processor_tiling(value_bytes(result.input)) : square_tiling(result));
}

void skinny_product(KernelQueue& queue, const Result& result, const Matrix& a, const Matrix& b) {
  // A lone thread skips the patches that lie outside the matrix, so its tiles need not be narrow.
  if (blas_threads(queue) == 1) return tiled_product(queue, result, a, b);
  launch_tiles(queue, result, a, b, narrow_tiling(result, a.cols));
}

}  // namespace ballast::kernels
