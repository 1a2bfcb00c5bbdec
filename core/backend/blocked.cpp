#include "backend/blocked.hpp"

#include "base/checked.hpp"
#include "base/trace.hpp"

namespace ballast::blocked {
namespace {

struct Range {
  int64_t first;
  int64_t size;
};

// The two halves of a matrix that stores one triangle. Its stored block off the diagonal has the rows of `late` and the
// columns of `early`, so substitution does `early` first.
struct Halves {
  Range early;
  Range late;
  Matrix coupling;
};

Halves halve(const Matrix& a, int64_t leaf) {
  trace::note("kernel=halving");
  const int64_t cut = ceil_div(a.rows, leaf) / 2 * leaf;
  Range early{0, cut};
  Range late{cut, a.rows - cut};
  if (a.uplo == Uplo::upper) std::swap(early, late);
  return {early, late, a.block(late.first, early.first, late.size, early.size)};
}

Matrix diagonal(const Matrix& a, Range range) { return a.diagonal_block(range.first, range.size); }
Matrix rows(const Matrix& a, Range range) { return a.block(range.first, 0, range.size, a.cols); }

void gemm(Queue& queue, const BlasOp& op, Coefficient alpha, const Matrix& a, const Matrix& b, Coefficient beta,
          const Matrix& c) {
  queue.run(Gemm{op, alpha, a, b, beta, c, op.dtype});
}

}  // namespace

// x_early = inverse(a_early) * alpha * b_early;  x_late = inverse(a_late) * (alpha * b_late - coupling * x_early)
void by_halving(Queue& queue, const Trsm& op, int64_t leaf) {
  if (op.a.rows <= leaf) return queue.run(op);
  const auto [early, late, coupling] = halve(op.a, leaf);
  by_halving(queue, Trsm{op, op.alpha, diagonal(op.a, early), rows(op.b, early)}, leaf);
  gemm(queue, op, kMinusOne, coupling, rows(op.b, early), op.alpha, rows(op.b, late));
  by_halving(queue, Trsm{op, kOne, diagonal(op.a, late), rows(op.b, late)}, leaf);
}

// b_late = alpha * (a_late * b_late + coupling * b_early), while b_early is still as it came.
void by_halving(Queue& queue, const Trmm& op, int64_t leaf) {
  if (op.a.rows <= leaf) return queue.run(op);
  const auto [early, late, coupling] = halve(op.a, leaf);
  by_halving(queue, Trmm{op, op.alpha, diagonal(op.a, late), rows(op.b, late)}, leaf);
  gemm(queue, op, op.alpha, coupling, rows(op.b, early), kOne, rows(op.b, late));
  by_halving(queue, Trmm{op, op.alpha, diagonal(op.a, early), rows(op.b, early)}, leaf);
}

void by_halving(Queue& queue, const Symm& op, int64_t leaf) {
  if (op.a.rows <= leaf) return queue.run(op);
  const auto [early, late, coupling] = halve(op.a, leaf);
  for (const Range half : {early, late}) {
    by_halving(queue, Symm{op, op.alpha, diagonal(op.a, half), rows(op.b, half), op.beta, rows(op.c, half)}, leaf);
  }
  const Matrix mirror = coupling.transposed().conjugated(op.a.structure == Structure::hermitian);
  gemm(queue, op, op.alpha, coupling, rows(op.b, early), kOne, rows(op.c, late));
  gemm(queue, op, op.alpha, mirror, rows(op.b, late), kOne, rows(op.c, early));
}

// coupling = alpha * a_late * b_early' + alpha' * b_late * a_early' + beta * coupling
void by_halving(Queue& queue, const RankK& op, int64_t leaf) {
  if (op.c.rows <= leaf) return queue.run(op);
  const auto [early, late, coupling] = halve(op.c, leaf);
  for (const Range half : {early, late}) {
    const auto b = op.b ? std::optional(rows(*op.b, half)) : std::nullopt;
    by_halving(queue, RankK{op, op.alpha, rows(op.a, half), b, op.beta, diagonal(op.c, half)}, leaf);
  }
  const bool hermitian = op.c.structure == Structure::hermitian;
  const auto primed = [hermitian](const Matrix& a) { return a.transposed().conjugated(hermitian); };
  gemm(queue, op, op.alpha, rows(op.a, late), primed(rows(op.b.value_or(op.a), early)), op.beta, coupling);
  if (!op.b) return;
  const Coefficient alpha = hermitian ? op.alpha.conjugate() : op.alpha;
  gemm(queue, op, alpha, rows(*op.b, late), primed(rows(op.a, early)), kOne, coupling);
}

void by_halving(Queue& queue, const TriangularSolveVec& op, int64_t leaf) {
  if (op.a.rows <= leaf) return queue.run(op);
  const auto [early, late, coupling] = halve(op.a, leaf);
  const Vector x_early = op.x.part(early.first, early.size);
  const Vector x_late = op.x.part(late.first, late.size);
  by_halving(queue, TriangularSolveVec{op, diagonal(op.a, early), x_early}, leaf);
  queue.run(MatVec{op, kMinusOne, coupling, x_early, kOne, x_late});
  by_halving(queue, TriangularSolveVec{op, diagonal(op.a, late), x_late}, leaf);
}

Staged scratch_matrix(Queue& queue, const BlasOp& op, int64_t rows, int64_t cols) {
  constexpr std::string_view kWhat = "the size of a staging copy";
  const int64_t item = checked_multiply(rows, cols, kWhat);
  const int64_t bytes = checked_multiply(checked_multiply(item, op.batch, kWhat), size_of(op.dtype), kWhat);
  Scratch memory = queue.workspace().scratch(bytes);
  const Matrix matrix = Matrix::general(memory.get(), 0, rows, cols, 1, rows, item);
  return {std::move(memory), matrix};
}

}  // namespace ballast::blocked
