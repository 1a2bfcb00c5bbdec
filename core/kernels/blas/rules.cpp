// Which code runs each BLAS op on CUDA and OpenCL. Ours takes small, batched and skinny work, band and packed storage,
// and all triangles. The rest is offered to the vendor, and is ours again if the vendor declines.

#include <algorithm>

#include "backend/blocked.hpp"
#include "base/trace.hpp"
#include "kernels/blas/kernels.hpp"

namespace ballast::kernels {
namespace {

// A batch of small items this large repays compiling a kernel for their shape.
constexpr int64_t kLargeBatch = 1024;
// A product this long repays compiling a kernel for its width.
constexpr int64_t kLong = 4096;
// From this width, cuBLAS multiplies a tall matrix by a small one faster than skinny_gemm does, on an H100.
constexpr int64_t kVendorsWidth = 8;
// A matrix with fewer elements is multiplied by a vector in about the time of a launch.
constexpr int64_t kLargeMatrix = int64_t{1} << 16;
// Symmetric work is halved down to this order, so that nearly all of it is plain products.
constexpr int64_t kSymmetricLeaf = 256;

template <class Op>
bool vendor_takes(KernelQueue& queue, const Op& op) {
  const bool taken = queue.vendor_run(op);
  if (taken) trace::note("kernel=vendor");
  return taken;
}

bool is_small_batch(int64_t batch, int64_t largest_side) { return batch >= kLargeBatch && largest_side <= kSmall; }

// The operands of a complex128 item of the largest shape exceed the 32 KiB that some devices have. The 3 allows for
// padding.
bool are_small_products(const KernelQueue& queue, const Result& result, int64_t k) {
  const int64_t bytes = (k + 3) * (result.c.rows + result.c.cols) * value_bytes(result.input);
  return is_small_batch(result.batch, std::max({result.c.rows, result.c.cols, k})) &&
         bytes <= queue.limits().local_memory_bytes;
}

void run_in_tiles(KernelQueue& queue, const Result& result, const Matrix& a, const Matrix& b) {
  if (are_small_products(queue, result, a.cols)) {
    trace::note("kernel=small_gemm");
    return small_products(queue, result, a, b);
  }
  if (std::max(a.rows, b.cols) <= kSmall && a.cols >= kLong) {
    trace::note("kernel=long_sums");
    return long_sums(queue, result, a, b);
  }
  const bool skinny = std::min(a.rows, b.cols) <= kSmall && std::max({a.rows, b.cols, a.cols}) >= kLong;
  trace::note("kernel=", skinny ? "skinny_gemm" : "tiled_gemm");
  (skinny ? skinny_product : tiled_product)(queue, result, a, b);
}

// Long work with one small operand is a batch that shares the operand, and a short remainder.
bool makes_batch(const BlasOp& op, int64_t length) { return op.batch == 1 && length >= kLargeBatch * kSmall; }

// Cuts the columns of `long_operands`, or else their rows.
template <class Op>
void run_as_batch(KernelQueue& queue, const Op& op, Matrix Op::* small_operand,
                  std::initializer_list<Matrix Op::*> long_operands, bool by_columns) {
  const auto run_pieces = [&](int64_t first, int64_t size, int64_t count) {
    Op part = op;
    part.batch = count;
    (part.*small_operand).batch_stride = 0;
    for (const auto operand : long_operands) {
      Matrix& m = part.*operand;
      m = by_columns ? m.block(0, first, m.rows, size) : m.block(first, 0, size, m.cols);
      m.batch_stride = size * (by_columns ? m.col_stride : m.row_stride);
    }
    queue.run(part);
  };
  const Matrix& whole = op.**long_operands.begin();
  const int64_t length = by_columns ? whole.cols : whole.rows;
  const int64_t remainder = length % kSmall;
  run_pieces(0, kSmall, length / kSmall);
  if (remainder > 0) run_pieces(length - remainder, remainder, 1);
}

template <class Op>
void run_triangle(KernelQueue& queue, const Op& op, bool solve) {
  const int64_t leaf = largest_triangle(queue, op.dtype);
  if (op.a.rows > leaf) return blocked::by_halving(queue, op, leaf);
  if (op.a.rows <= kSmall && makes_batch(op, op.b.cols)) return run_as_batch(queue, op, &Op::a, {&Op::b}, true);
  const bool small = is_small_batch(op.batch, op.a.rows);
  trace::note("kernel=", small ? "small_triangle" : "triangle");
  (small ? apply_small_triangles : apply_triangle)(queue, {op, op.alpha, op.a, op.b, solve});
}

Vector row_of(const Matrix& a) { return blocked::column_of(a.transposed(), 0); }

}  // namespace

void KernelQueue::run(const Gemm& given) {
  const Gemm op = given.with_column_major_c();
  Result result{op.dtype, op.c_dtype, op.batch, op.alpha, op.beta, Operand(op.c)};
  std::array sides{op.c.rows, op.c.cols, op.a.cols};
  std::ranges::sort(sides);
  const auto [shortest, middle, longest] = sides;

  const bool is_tall = longest >= kLong && op.a.cols <= kSmall && shortest >= kVendorsWidth;
  const bool as_batch = middle <= kSmall && op.a.cols <= kSmall && makes_batch(op, longest);
  // Complex and 16-bit products do much arithmetic for each byte, and at that a vendor is better.
  const bool waits_on_memory = as_batch && !is_complex(op.dtype) && !is_16_bit(op.dtype);
  if ((middle > kSmall || (is_tall && !waits_on_memory)) && vendor_takes(*this, op)) return;
  if (longest > kSmall && op.c.cols == 1 && !op.b.conjugate) {
    return stored_times_vector(*this, result, Operand(op.a), blocked::column_of(op.b, 0));
  }
  if (longest > kSmall && op.c.rows == 1 && !op.a.conjugate) {
    result.c = Operand(op.c.transposed());
    return stored_times_vector(*this, result, Operand(op.b.transposed()), row_of(op.a));
  }
  if (as_batch && op.c.cols > kSmall) return run_as_batch(*this, op, &Gemm::a, {&Gemm::b, &Gemm::c}, true);
  if (as_batch) return run_as_batch(*this, op, &Gemm::b, {&Gemm::a, &Gemm::c}, false);
  run_in_tiles(*this, result, op.a, op.b);
}

void KernelQueue::run(const Symm& op) {
  if (op.a.rows > kSmall && vendor_takes(*this, op)) return;
  if (op.a.rows > kSymmetricLeaf) return blocked::by_halving(*this, op, kSymmetricLeaf);
  run_in_tiles(*this, {op.dtype, op.dtype, op.batch, op.alpha, op.beta, Operand(op.c)}, op.a, op.b);
}

void KernelQueue::run(const RankK& op) {
  if (op.c.rows > kSmall && vendor_takes(*this, op)) return;
  if (op.c.rows > kSymmetricLeaf) return blocked::by_halving(*this, op, kSymmetricLeaf);
  const bool hermitian = op.c.structure == Structure::hermitian;
  const auto add = [&](Coefficient alpha, const Matrix& a, const Matrix& b, Coefficient beta) {
    run_in_tiles(*this, {op.dtype, op.dtype, op.batch, alpha, beta, Operand(op.c)}, a,
                 b.transposed().conjugated(hermitian));
  };
  add(op.alpha, op.a, op.b.value_or(op.a), op.beta);
  if (op.b) add(hermitian ? op.alpha.conjugate() : op.alpha, *op.b, op.a, kOne);
}

void KernelQueue::run(const Trmm& op) { run_triangle(*this, op, false); }

void KernelQueue::run(const Trsm& op) { run_triangle(*this, op, true); }

void KernelQueue::run(const MatVec& op) {
  const bool full = op.a.packing == Packing::full;
  if (full && op.a.structure == Structure::general && is_small_batch(op.batch, std::max(op.a.rows, op.a.cols))) {
    return run(Gemm{op, op.alpha, op.a, blocked::as_column(op.x), op.beta, blocked::as_column(op.y), op.dtype});
  }
  const bool large = full && std::min(op.a.rows, op.a.cols) > kSmall && op.a.rows * op.a.cols >= kLargeMatrix;
  if (large && vendor_takes(*this, op)) return;
  multiply(*this, op);
}

// A small triangle of any packing is the leaf of level 3, with one column.
void KernelQueue::run(const TriangularMatVec& op) {
  if (op.a.rows <= kSmall) return run(Trmm{op, kOne, op.a, blocked::as_column(op.x)});
  multiply(*this, op);
}

void KernelQueue::run(const TriangularSolveVec& op) {
  if (op.a.rows <= kSmall) return run(Trsm{op, kOne, op.a, blocked::as_column(op.x)});
  trace::note("kernel=triangle");
  apply_triangle(*this, {op, kOne, op.a, blocked::as_column(op.x), true});
}

void KernelQueue::run(const RankUpdate& op) {
  trace::note("kernel=rank_update");
  update(*this, op);
}

void KernelQueue::run(const Repack& op) {
  trace::note("kernel=repack");
  repack(*this, op);
}

}  // namespace ballast::kernels
