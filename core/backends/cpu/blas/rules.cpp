#include <algorithm>

#include "backend/blocked.hpp"
#include "backends/cpu/blas/own.hpp"
#include "backends/cpu/blas/vendor.hpp"
#include "backends/cpu/cpu_queue.hpp"
#include "base/trace.hpp"

// Which kernel runs each op: ours or OpenBLAS's. The limits are where their measured times cross.
namespace ballast::cpu {
namespace {

constexpr int64_t kSmall = 64;          // one product with no side longer is ours
constexpr int64_t kSmallInBatch = 128;  // in a batch, whose items our threads share
constexpr int64_t kSkinny = 32;         // a product with one long side is ours while the other two are within this
constexpr int64_t kStructuredLeaf = 64;
constexpr int64_t kTriangleLeaf = 256;
constexpr int64_t kSubstitutionLeaf = 64;

bool is_small(const BlasOp& op, int64_t longest) { return longest <= (op.batch > 1 ? kSmallInBatch : kSmall); }

bool suits_tiles(const BlasOp& op, int64_t m, int64_t n, int64_t k) {
  const int64_t middle = std::max(std::min(m, n), std::min(std::max(m, n), k));
  return middle <= kSkinny || is_small(op, std::max({m, n, k}));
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

template <class Op>
void run_halves(Queue& queue, const Op& op, int64_t leaf) {
  trace::note("kernel=halving");
  blocked::by_halving(queue, op, leaf);
}

template <class Op>
void run_triangular(Queue& queue, const Op& op, bool solves) {
  if (op.a.rows > kTriangleLeaf) return run_halves(queue, op, kTriangleLeaf);
  trace::note(solves ? "kernel=tiled_trsm" : "kernel=tiled_trmm");
  own::sweep(queue.workspace(), {{op, op.alpha, op.a, op.b}, solves});
}

// Halves the lines of an operand that is too large for 32-bit offsets.
void run_split(Queue& queue, const Gemm& op) {
  trace::note("kernel=split");
  const auto too_many_rows = [](const Matrix& a) { return !vendor::can_address(a) && !a.is_column_major(); };
  const auto too_many_cols = [](const Matrix& a) { return !vendor::can_address(a) && a.is_column_major(); };
  const auto run_part = [&](int64_t i, int64_t j, int64_t l, int64_t m, int64_t n, int64_t k) {
    queue.run(Gemm{op, op.alpha, op.a.block(i, l, m, k), op.b.block(l, j, k, n), l == 0 ? op.beta : kOne,
                   op.c.block(i, j, m, n), op.c_dtype});
  };
  const int64_t m = op.c.rows;
  const int64_t n = op.c.cols;
  const int64_t k = op.a.cols;
  const int64_t i = m > 1 && (too_many_rows(op.a) || too_many_rows(op.c)) ? m / 2 : 0;
  const int64_t j = i == 0 && n > 1 && (too_many_cols(op.b) || too_many_cols(op.c)) ? n / 2 : 0;
  const int64_t l = i == 0 && j == 0 ? k / 2 : 0;
  run_part(0, 0, 0, i > 0 ? i : m, j > 0 ? j : n, l > 0 ? l : k);
  run_part(i, j, l, m - i, n - j, k - l);
}

}  // namespace

void CpuQueue::run(const Gemm& op) {
  const int64_t m = op.c.rows;
  const int64_t n = op.c.cols;
  const int64_t k = op.a.cols;
  if (suits_tiles(op, m, n, k)) return run_tiles(*this, op);
  if (n == 1 && !op.b.conjugate && op.c_dtype == op.dtype) {
    return run(MatVec{op, op.alpha, op.a, blocked::column_of(op.b, 0), op.beta, blocked::column_of(op.c, 0)});
  }
  if (m == 1 && !op.a.conjugate && op.c_dtype == op.dtype) {
    return run(Gemm{op, op.alpha, op.b.transposed(), op.a.transposed(), op.beta, op.c.transposed(), op.c_dtype});
  }
  if (is_16_bit(op.dtype)) {
    if (std::min({m, n, k}) <= kSkinny) return run_tiles(*this, op);
    trace::note("kernel=widened_gemm");
    return own::multiply_widened(*this, op);
  }
  if (vendor::accepts(op)) return run_vendor(op);
  // Halving cannot help where one line alone is too long.
  std::max({m, n, k}) < int64_t{1} << 30 ? run_split(*this, op) : run_tiles(*this, op);
}

void CpuQueue::run(const Symm& op) {
  const int64_t n = op.a.rows;
  if (!suits_tiles(op, n, op.c.cols, n) && vendor::accepts(op)) return run_vendor(op);
  if (n > kStructuredLeaf) return run_halves(*this, op, kStructuredLeaf);
  run_tiles(*this, {op, op.alpha, op.a, op.b, op.beta, op.c, op.dtype});
}

void CpuQueue::run(const RankK& op) {
  const int64_t n = op.c.rows;
  if (!suits_tiles(op, n, n, op.a.cols) && vendor::accepts(op)) return run_vendor(op);
  if (n > kStructuredLeaf) return run_halves(*this, op, kStructuredLeaf);
  const bool hermitian = op.c.structure == Structure::hermitian;
  const auto primed = [hermitian](const Matrix& a) { return a.transposed().conjugated(hermitian); };
  run_tiles(*this, {op, op.alpha, op.a, primed(op.b.value_or(op.a)), op.beta, op.c, op.dtype});
  if (!op.b) return;
  const Coefficient alpha = hermitian ? op.alpha.conjugate() : op.alpha;
  own::multiply(workspace(), {op, alpha, *op.b, primed(op.a), kOne, op.c, op.dtype});
}

void CpuQueue::run(const Trmm& op) { run_triangular(*this, op, false); }
void CpuQueue::run(const Trsm& op) { run_triangular(*this, op, true); }

void CpuQueue::run(const MatVec& op) {
  const Matrix& a = op.a;
  if (a.packing == Packing::full && a.structure == Structure::general && std::min(a.rows, a.cols) <= kSkinny) {
    return run_tiles(*this, {op, op.alpha, a, blocked::as_column(op.x), op.beta, blocked::as_column(op.y), op.dtype});
  }
  if (!is_small(op, std::max(a.rows, a.cols)) && vendor::accepts(op)) return run_vendor(op);
  run_lines(*this, op);
}

void CpuQueue::run(const TriangularMatVec& op) {
  if (op.a.packing != Packing::full || op.a.rows > kSkinny) return run_lines(*this, op);
  run(Trmm{op, kOne, op.a, blocked::as_column(op.x)});
}

void CpuQueue::run(const TriangularSolveVec& op) {
  if (op.a.packing != Packing::full) return run_lines(*this, op);
  if (op.a.rows > kSubstitutionLeaf) return run_halves(*this, op, kSubstitutionLeaf);
  run(Trsm{op, kOne, op.a, blocked::as_column(op.x)});
}

void CpuQueue::run(const RankUpdate& op) { run_lines(*this, op); }

void CpuQueue::run(const Repack& op) {
  trace::note("kernel=repack");
  own::copy({op, op.dtype});
}

}  // namespace ballast::cpu
