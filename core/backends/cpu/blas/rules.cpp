#include <algorithm>

#include "backend/blocked.hpp"
#include "backends/cpu/blas/own.hpp"
#include "backends/cpu/blas/partial_sums.hpp"
#include "backends/cpu/blas/vendor.hpp"
#include "backends/cpu/cpu_queue.hpp"
#include "base/checked.hpp"
#include "base/trace.hpp"

// Which kernel runs each op: ours or OpenBLAS's. The limits are where the measured times cross, with AVX2 and AVX-512.
namespace ballast::cpu {
namespace {

constexpr int64_t kSmall = 128;            // the longest side of a product that is ours whatever its shape
constexpr int64_t kSmallInBatch = 192;     // the same in a batch, whose items our threads share
constexpr int64_t kSkinny = 32;            // two sides this short make a product ours, however long the third
constexpr int64_t kFlat = 8;               // so does one side this short, if no large operand must be transposed
constexpr int64_t kShortRow = 12;          // rows of level 2 that are too short for a vectorised dot product each
constexpr int64_t kLongRow = 256;          // past this, complex rows and lone ones have quicker loops than `dots`
constexpr int64_t kDeepSquares = 512;      // the depth from which a * a^T is shared best in parts
constexpr int64_t kManyItems = 64;         // a batch that leaves few lanes idle, with an item in each
constexpr int64_t kLargeMatVec = 1 << 20;  // elements, from which a full matrix times a vector is OpenBLAS's

// The most terms that one running sum takes, and the length of the parts of a longer one.
constexpr int64_t longest_sum(DType result) { return is_16_bit(result) ? 1 << 20 : 1 << 17; }
constexpr int64_t kPartOfSum = 1 << 14;

// A triangle's order times the real numbers in a vector, from which items are interleaved.
constexpr int64_t kInterleavesCopies = 40;    // where tiles would copy b, or cannot take a
constexpr int64_t kInterleavesAColumn = 128;  // otherwise, for each column of b

// The orders at which halving stops.
constexpr int64_t kStructuredLeaf = 64;
constexpr int64_t kTriangleLeaf = 256;
// With enough columns in b for every thread, up to twice this is left whole. Complex tiles are further from OpenBLAS's.
constexpr int64_t wide_triangle_leaf(DType dtype) { return is_complex(dtype) ? 512 : 1024; }
constexpr int64_t kSubstitutionLeaf = 128;
static_assert(kStructuredLeaf <= own::kMaxStructuredOrder);

bool suits_tiles(const Gemm& op) {
  const int64_t m = op.c.rows;
  const int64_t n = op.c.cols;
  const int64_t k = op.a.cols;
  if (std::max({m, n, k}) <= (op.batch > 1 ? kSmallInBatch : kSmall)) return true;
  if (std::max(std::min(m, n), std::min(std::max(m, n), k)) <= kSkinny) return true;
  if (is_16_bit(op.dtype)) return std::min({m, n, k}) <= kSkinny;
  const Gemm oriented = op.with_column_major_c();
  return std::min({m, n, k}) <= kFlat && (oriented.a.is_column_major() || oriented.c.cols > kFlat);
}

// Kernels for a thin c add each term, or every few, to one sum: in float32 a million of one sign would drift. A small c
// is also quicker with a part for each thread.
bool suits_parts(const Gemm& op) {
  const auto [shorter, longer] = std::minmax(op.c.rows, op.c.cols);
  return op.a.cols > longest_sum(op.c_dtype) && (shorter <= kSkinny || longer <= kSmallInBatch);
}

// Our tiles compute all of c, and not just its triangle. A deep sum of real squares repays that.
bool suits_tiles(const RankK& op) {
  const bool is_deep = op.a.cols >= kDeepSquares && !op.b && !is_complex(op.dtype);
  return op.c.rows <= (op.batch > 1 || is_deep ? kStructuredLeaf : kSkinny);
}

bool is_many_small(const BlasOp& op, const Matrix& a) { return op.batch >= kManyItems && a.rows <= kSkinny; }

// Transposing the items pays where tiles would transpose b as well, or would leave most of their lanes empty. The
// wider the vectors and the larger the triangle, the sooner.
bool suits_interleaving(const Sweep& op) {
  if (!is_many_small(op, op.a) || op.a.packing == Packing::band) return false;
  const int64_t gain = op.a.rows * BALLAST_CHOSEN_ISA(vector_bytes)() / size_of(real_part(op.dtype));
  if (op.a.is_packed() || !has_contiguous_rows(op.b))
    return gain >= kInterleavesCopies && op.b.cols <= 3 * kInterleavedColumns;
  return gain >= kInterleavesAColumn * op.b.cols;
}

bool suits_dots(DType dtype, const Matrix& a) {
  if (a.col_stride != 1 || a.structure != Structure::general || is_16_bit(dtype)) return false;
  if (a.cols > kLongRow) return a.rows >= 4 && !is_complex(dtype);
  return a.cols > kShortRow || std::min(a.rows, a.cols) >= 4;
}

// A product with one column, unless tiles are quicker.
bool suits_matvec(const Gemm& op) {
  if (op.c.cols > 1 || op.b.conjugate || op.c_dtype != op.dtype) return false;
  if (suits_dots(op.dtype, op.a)) return true;
  return op.a.col_stride == 1 && op.a.cols > 1 ? op.a.cols > kShortRow : op.a.rows > kSkinny;
}

template <class Op>
bool suits_vendor(const Op& op) {
  return vendor::accepts(op) && vendor::has_room();
}

void run_tiles(Queue& queue, const Gemm& op) {
  trace::note("kernel=tiled_gemm");
  own::multiply(queue.workspace(), op);
}

template <class Op>
void run_vendor(const Op& op) {
  trace::note("kernel=openblas");
  vendor::run(op);
}

template <class Op>
void run_lines(Queue& queue, const Op& op) {
  trace::note("kernel=lines");
  own::run(queue.workspace(), op);
}

void run_interleaved(Queue& queue, const Sweep& op) {
  trace::note(op.solves ? "kernel=interleaved_trsm" : "kernel=interleaved_trmm");
  own::sweep_interleaved(queue.workspace(), op);
}

template <class Op>
void run_triangular(Queue& queue, const Op& op, bool solves) {
  const Sweep sweep{{op, op.alpha, op.a, op.b}, solves};
  if (suits_interleaving(sweep)) return run_interleaved(queue, sweep);
  const bool wide = op.b.cols >= own::kWideSweep;
  const int64_t leaf = wide ? wide_triangle_leaf(op.dtype) : kTriangleLeaf;
  if (op.a.rows > (wide ? 2 * leaf : leaf)) return blocked::by_halving(queue, op, leaf);
  trace::note(solves ? "kernel=tiled_trsm" : "kernel=tiled_trmm");
  own::sweep(queue.workspace(), sweep);
}

template <class Op>
Sweep as_sweep(const Op& op, bool solves) {
  return {{op, kOne, op.a, blocked::as_column(op.x)}, solves};
}

Gemm as_product(const MatVec& op) {
  return {op, op.alpha, op.a, blocked::as_column(op.x), op.beta, blocked::as_column(op.y), op.dtype};
}

MatVec as_matvec(const Gemm& op) {
  return {op, op.alpha, op.a, blocked::column_of(op.b, 0), op.beta, blocked::column_of(op.c, 0)};
}

}  // namespace

void CpuQueue::run(const Gemm& op) {
  if (suits_parts(op)) {
    trace::note("kernel=long_sums");
    return multiply_in_parts(workspace(), op, ceil_div(op.a.cols, kPartOfSum), [this](const Gemm& cut) { run(cut); });
  }
  if (suits_matvec(op)) return run(as_matvec(op));
  if (op.c.rows == 1 && suits_matvec(transposed(op))) return run(as_matvec(transposed(op)));
  if (suits_tiles(op)) return run_tiles(*this, op);
  if (is_16_bit(op.dtype)) {
    trace::note("kernel=widened_gemm");
    return own::multiply_widened(*this, op);
  }
  if (!vendor::has_room()) return run_tiles(*this, op);
  if (vendor::accepts(op)) return run_vendor(op);
  trace::note("kernel=split");
  for (const Gemm& half : vendor::halves_of_oversized(op)) run(half);
}

void CpuQueue::run(const Symm& op) {
  if (op.a.rows <= kStructuredLeaf) return run_tiles(*this, {op, op.alpha, op.a, op.b, op.beta, op.c, op.dtype});
  suits_vendor(op) ? run_vendor(op) : blocked::by_halving(*this, op, kStructuredLeaf);
}

void CpuQueue::run(const RankK& op) {
  if (!suits_tiles(op) && suits_vendor(op)) return run_vendor(op);
  if (op.c.rows > kStructuredLeaf) return blocked::by_halving(*this, op, kStructuredLeaf);
  const bool hermitian = op.c.structure == Structure::hermitian;
  const auto primed = [hermitian](const Matrix& a) { return a.transposed().conjugated(hermitian); };
  const Gemm first{op, op.alpha, op.a, primed(op.b.value_or(op.a)), op.beta, op.c, op.dtype};
  if (!op.b) return run_tiles(*this, first);
  trace::note("kernel=tiled_gemm");
  own::multiply_both(workspace(), first,
                     {op, hermitian ? op.alpha.conjugate() : op.alpha, *op.b, primed(op.a), kOne, op.c, op.dtype});
}

void CpuQueue::run(const Trmm& op) { run_triangular(*this, op, false); }
void CpuQueue::run(const Trsm& op) { run_triangular(*this, op, true); }

void CpuQueue::run(const MatVec& op) {
  const Matrix& a = op.a;
  if (a.packing != Packing::full) return run_lines(*this, op);
  if (a.structure == Structure::general && a.cols > longest_sum(op.dtype)) return run(as_product(op));
  if (suits_dots(op.dtype, a)) {
    trace::note("kernel=dots");
    return own::multiply_by_dots(workspace(), op);
  }
  const Gemm product = as_product(op);
  if (a.structure == Structure::general ? !suits_matvec(product) : a.rows <= kShortRow) {
    return run_tiles(*this, product);
  }
  const bool large = a.rows * a.cols >= kLargeMatVec && std::min(a.rows, a.cols) > kSmall;
  if (large && suits_vendor(op)) return run_vendor(op);
  run_lines(*this, op);
}

void CpuQueue::run(const TriangularMatVec& op) {
  if (op.a.is_packed() && suits_interleaving(as_sweep(op, false))) return run_interleaved(*this, as_sweep(op, false));
  if (op.a.packing != Packing::full || op.a.rows > kSkinny) return run_lines(*this, op);
  run(Trmm{op, kOne, op.a, blocked::as_column(op.x)});
}

void CpuQueue::run(const TriangularSolveVec& op) {
  const bool full = op.a.packing == Packing::full;
  if (full && op.a.rows > kSubstitutionLeaf) return blocked::by_halving(*this, op, kSubstitutionLeaf);
  if (op.a.is_packed() && suits_interleaving(as_sweep(op, true))) return run_interleaved(*this, as_sweep(op, true));
  if (!full || (op.a.rows > kShortRow && !is_many_small(op, op.a))) return run_lines(*this, op);
  run(Trsm{op, kOne, op.a, blocked::as_column(op.x)});
}

void CpuQueue::run(const RankUpdate& op) { run_lines(*this, op); }

void CpuQueue::run(const Repack& op) {
  trace::note("kernel=repack");
  own::copy({op, op.dtype});
}

}  // namespace ballast::cpu
