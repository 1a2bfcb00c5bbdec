#pragma once

#include "backend/queue.hpp"
#include "backends/cpu/blas/kernels.hpp"

namespace ballast::cpu {

// Terms of one result that tasks compute apart. They are added in order, so the threads' timing changes nothing.
class PartialSums {
 public:
  // Each part is a column-major matrix of `dtype`, uninitialised.
  PartialSums(Workspace& workspace, DType dtype, int64_t rows, int64_t cols, int64_t parts);

  // The parts, as a batch.
  [[nodiscard]] const Matrix& parts() const { return parts_; }

  // c = the sum of the parts + beta * c
  void finish(Coefficient beta, DType c_dtype, const Matrix& c) const;

 private:
  void add_into_first(int64_t parts) const;

  DType dtype_;
  int64_t count_;
  Scratch memory_;
  Matrix parts_;
};

// Cuts the inner dimension of each item into `parts`, and has multiply(a Gemm) compute them as one batch.
template <class Multiply>
void multiply_in_parts(Workspace& workspace, const Gemm& op, int64_t parts, Multiply multiply) {
  const DType dtype = computed_as(op.dtype);
  const int64_t m = op.c.rows;
  const int64_t n = op.c.cols;
  const int64_t depth = op.a.cols / parts;
  const int64_t done = parts * depth;
  const int64_t rest = op.a.cols - done;
  const PartialSums partial(workspace, dtype, m, n, parts);
  for (int64_t item = 0; item < op.batch; ++item) {
    Matrix a = op.a.item(item);
    Matrix b = op.b.item(item);
    a.batch_stride = depth * a.col_stride;
    b.batch_stride = depth * b.row_stride;
    const auto add = [&](int64_t count, int64_t first, int64_t length, Coefficient beta) {
      multiply(Gemm{{op.dtype, count},
                    op.alpha,
                    a.block(0, first, m, length),
                    b.block(first, 0, length, n),
                    beta,
                    partial.parts(),
                    dtype});
    };
    add(parts, 0, depth, kZero);
    if (rest > 0) add(1, done, rest, kOne);
    partial.finish(op.beta, op.c_dtype, op.c.item(item));
  }
}

}  // namespace ballast::cpu
