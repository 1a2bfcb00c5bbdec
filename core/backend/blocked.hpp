#pragma once

#include <cstdint>

#include "backend/queue.hpp"

// Algorithms written once, in terms of a queue's other ops.
namespace ballast::blocked {

// Each halves its structured matrix, recursively. A block off the diagonal becomes a Gemm (a MatVec for the last one).
// A diagonal block of order `leaf` or less goes back to queue.run as the same kind of op, which must not halve it again
// with the same leaf. Cuts fall on multiples of `leaf`. Nothing is copied, and the batch is carried along.
void by_halving(Queue& queue, const Trsm& op, int64_t leaf);
void by_halving(Queue& queue, const Trmm& op, int64_t leaf);
void by_halving(Queue& queue, const Symm& op, int64_t leaf);
void by_halving(Queue& queue, const RankK& op, int64_t leaf);
void by_halving(Queue& queue, const TriangularSolveVec& op, int64_t leaf);  // full storage only

// A matrix in scratch memory: full, unpadded, column-major and not conjugated.
struct Staged {
  Scratch memory;
  Matrix matrix;
};

// Uninitialised and general, with an item for each of the batch.
Staged scratch_matrix(Queue& queue, const BlasOp& op, int64_t rows, int64_t cols);

// A vector as a general matrix of one column. With a stride above 1 it is row-major.
inline Matrix as_column(const Vector& x) {
  return Matrix::general(x.memory, x.offset, x.size, 1, x.stride, x.stride == 1 ? x.size : 1, x.batch_stride);
}

// Column j of a full general matrix, whose conjugation is dropped.
inline Vector column_of(const Matrix& a, int64_t j) {
  return {a.memory, a.position(0, j), a.rows, a.row_stride, a.batch_stride};
}

}  // namespace ballast::blocked
