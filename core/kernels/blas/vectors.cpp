#include <algorithm>
#include <bit>

#include "backend/blocked.hpp"
#include "base/checked.hpp"
#include "base/trace.hpp"
#include "kernels/blas/kernels.hpp"

namespace ballast::kernels {
namespace {

constexpr int64_t kLanes = 32;
// About as many threads as a large GPU holds.
constexpr int64_t kThreadsToFill = int64_t{1} << 18;

// Into how many parts to cut each of `sums` sums of `length` terms, where `abreast` threads share one. It follows from
// the shape alone, so the bits do too.
int64_t parts_of(int64_t sums, int64_t length, int64_t abreast) {
  const int64_t terms = length / abreast;
  if (terms <= 256) return 1;
  return std::min(terms / 64, ceil_div(kThreadsToFill, sums * abreast));
}

Result into(const BlasOp& op, Coefficient alpha, Coefficient beta, const Vector& y) {
  return {op.dtype, op.dtype, op.batch, alpha, beta, Operand(blocked::as_column(y))};
}

}  // namespace

void stored_times_vector(KernelQueue& queue, const Result& result, const Operand& a, const Vector& x) {
  const int64_t threads = blas_threads(queue);
  const bool along_rows = a.has_contiguous_rows() && a.row_length() >= kLanes;
  const int64_t strip = 256 / value_bytes(result.input);
  // The rows of a strip begin together, at the first column of the first of them.
  const int64_t length = along_rows ? a.row_length() : std::min(a.cols, a.row_length() + strip - 1);
  const int64_t span =
      round_up(ceil_div(length, parts_of(result.batch * a.rows, length, along_rows ? kLanes : 1)), kLanes);
  const int64_t parts = ceil_div(length, span);

  const int64_t own = threads > 1 ? 1 : along_rows ? kLanes : strip;
  const int64_t shares = along_rows ? a.rows * (kLanes / own) : ceil_div(a.rows, own);
  trace::note("kernel=", along_rows ? "matvec_along_rows" : "matvec_down_columns");
  const PartialSums partials(queue, result, parts);
  launch(queue,
         {"matvec.cl",
          result.input,
          result.output,
          {{"ALONG_ROWS", along_rows ? 1 : 0}, {"OWN", own}, {"LANES", kLanes}, {"STRIP", strip}}},
         ceil_div(shares * result.batch * parts, threads), partials.delivery(), a, x, a.cols, span);
  partials.fold();
}

// A mirrored matrix is its stored triangle plus the mirror image of that triangle without its diagonal.
void multiply(KernelQueue& queue, const MatVec& op) {
  const bool hermitian = op.a.structure == Structure::hermitian;
  Operand stored(op.a);
  if (hermitian) {
    stored = stored.strict(op.a.uplo);
    stored.flags |= Operand::kHermitian;
  }
  stored_times_vector(queue, into(op, op.alpha, op.beta, op.y), stored, op.x);
  if (op.a.structure == Structure::general) return;
  const Matrix image = op.a.transposed().conjugated(hermitian);
  stored_times_vector(queue, into(op, op.alpha, kOne, op.y), Operand(image).strict(image.uplo), op.x);
}

void multiply(KernelQueue& queue, const TriangularMatVec& op) {
  const blocked::Staged before = blocked::scratch_matrix(queue, op, op.x.size, 1);
  repack(queue, {op, kOne, blocked::as_column(op.x), before.matrix});
  stored_times_vector(queue, into(op, kOne, kZero, op.x), Operand(op.a), blocked::column_of(before.matrix, 0));
}

// Where rows are contiguous, (x y')^T = conj(y) x^T is added to the transpose instead.
void update(KernelQueue& queue, const RankUpdate& op) {
  const bool turned = !Operand(op.a).has_contiguous_columns();
  const Operand a(turned ? op.a.transposed() : op.a);
  const Vector& y = op.y ? *op.y : op.x;
  const int32_t both = op.y && op.a.structure != Structure::general ? 1 : 0;

  const int64_t threads = blas_threads(queue);
  const int64_t own = threads > 1 ? 4 : 1;
  const int64_t lanes = power_of_two_from(std::min(threads, ceil_div(a.rows, own)));
  const int64_t span = 4096;
  launch(queue, {"rank_update.cl", op.dtype, op.dtype, {{"OWN", own}}},
         ceil_div(op.batch * a.cols * ceil_div(a.rows, span) * lanes, threads), op.batch, a.rows, a.cols, a, op.alpha,
         op.conjugate ? op.alpha.conjugate() : op.alpha, turned ? y : op.x, turned ? op.x : y, both,
         int32_t{op.conjugate && turned}, int32_t{op.conjugate && !turned},
         int32_t{std::countr_zero(static_cast<uint64_t>(lanes))}, span);
}

}  // namespace ballast::kernels
