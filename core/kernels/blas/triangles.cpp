#include <algorithm>

#include "backend/blocked.hpp"
#include "base/checked.hpp"
#include "kernels/blas/kernels.hpp"

namespace ballast::kernels {
namespace {

// Local memory for a job's triangles and for its columns, in bytes.
constexpr int64_t kTrianglesRoom = 13 << 10;
constexpr int64_t kColumnsRoom = 17 << 10;
// One group substitutes through this many rows, or through a band this wide, before the whole device is worth a launch.
constexpr int64_t kPanel = 256;

enum class Work : uint8_t { multiply, solve, solve_unrolled };

void launch_small(KernelQueue& queue, const BlasOp& op, Coefficient alpha, const Matrix& a, const Matrix& b,
                  Work work) {
  const int64_t n = a.rows;
  const int64_t triangle = (n * (n + 1) / 2) | 1;
  const int64_t triangles_room = kTrianglesRoom / size_of(op.dtype);
  const int64_t columns_room = kColumnsRoom / size_of(op.dtype);
  const int64_t columns = std::min<int64_t>(256, columns_room / (n | 1));
  const int64_t width = std::min({b.cols, columns, int64_t{64}});
  const int64_t items = std::min({op.batch, columns / width, triangles_room / triangle});
  const bool fixed = work == Work::solve_unrolled;
  launch(queue,
         {"small_triangle.cl",
          op.dtype,
          op.dtype,
          {{"ORDER", fixed ? n : 0},
           {"WIDTH", fixed ? width : 0},
           {"ITEMS", fixed ? items : 0},
           {"TRIANGLES_ROOM", fixed ? items * triangle : triangles_room},
           {"COLUMNS_ROOM", fixed ? items * width * (n | 1) : columns_room}}},
         ceil_div(op.batch, items) * ceil_div(b.cols, width), op.batch, alpha, Operand(a), Operand(b), b.cols,
         static_cast<int32_t>(n), static_cast<int32_t>(width), static_cast<int32_t>(items),
         int32_t{a.uplo == Uplo::upper}, int32_t{work != Work::multiply});
}

}  // namespace

void multiply_small(KernelQueue& queue, const Trmm& op) {
  launch_small(queue, op, op.alpha, op.a, op.b, Work::multiply);
}

void solve_small(KernelQueue& queue, const Trsm& op) { launch_small(queue, op, op.alpha, op.a, op.b, Work::solve); }

void solve_small_unrolled(KernelQueue& queue, const Trsm& op) {
  launch_small(queue, op, op.alpha, op.a, op.b, Work::solve_unrolled);
}

// Panel by panel, and each solved panel is taken out of the rows that its columns reach. Unlike halving, which needs
// full storage, this serves every packing.
void solve(KernelQueue& queue, const TriangularSolveVec& op) {
  const Operand a(op.a);
  const bool upper = op.a.uplo == Uplo::upper;
  const int64_t n = a.rows;
  const int64_t band = upper ? a.above : a.below;
  const int64_t panel = band <= kPanel ? n : kPanel;
  for (int64_t done = 0; done < n; done += panel) {
    const int64_t size = std::min(panel, n - done);
    const int64_t first = upper ? n - done - size : done;
    const Vector solved = op.x.part(first, size);
    Operand diagonal = a.block(first, first, size, size);
    diagonal.flags = a.flags;
    launch(queue, {"substitute.cl", op.dtype, op.dtype, {}}, op.batch, diagonal, solved, size, int32_t{upper});

    const int64_t reach = std::min(band, n - done - size);
    if (reach == 0) break;
    const int64_t top = upper ? first - reach : first + size;
    const Operand rest(blocked::as_column(op.x.part(top, reach)));
    stored_times_vector(queue, {op.dtype, op.dtype, op.batch, kMinusOne, kOne, rest}, a.block(top, first, reach, size),
                        solved);
  }
}

}  // namespace ballast::kernels
