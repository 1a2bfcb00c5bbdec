#include "kernels/blas/operand.hpp"

namespace ballast::kernels {

Operand::Operand(const Matrix& a)
    : memory(a.memory),
      offset(a.offset),
      rows(a.rows),
      cols(a.cols),
      row_stride(a.row_stride),
      col_stride(a.col_stride),
      batch_stride(a.batch_stride),
      below(std::min(a.below, a.rows - 1)),
      above(std::min(a.above, a.cols - 1)) {
  if (a.is_packed()) {
    // Line j starts at t(j) where lines grow, and at j (2 n - j - 1) / 2 = j n - t(j) where they shrink.
    const bool by_columns = a.packing == Packing::packed_columns;
    const bool lines_grow = (a.uplo == Uplo::upper) == by_columns;
    (by_columns ? row_stride : col_stride) = 1;
    (by_columns ? col_stride : row_stride) = lines_grow ? 0 : rows;
    (by_columns ? col_curve : row_curve) = lines_grow ? 1 : -1;
  }
  if (a.unit_diagonal) {
    *this = strict(a.uplo);
    flags |= kUnitDiagonal;
  }
  if (a.conjugate) flags |= kConjugate;
  if (a.structure == Structure::symmetric) flags |= kMirrored;
  if (a.structure == Structure::hermitian) flags |= kMirrored | kHermitian;
}

Operand Operand::strict(Uplo uplo) const {
  Operand result = *this;
  (uplo == Uplo::lower ? result.above : result.below) = -1;
  result.flags &= kConjugate;
  return result;
}

Operand Operand::transposed() const {
  Operand result = *this;
  std::swap(result.rows, result.cols);
  std::swap(result.row_stride, result.col_stride);
  std::swap(result.below, result.above);
  std::swap(result.row_curve, result.col_curve);
  return result;
}

// t(n - 1 - i) = t(n - 1) - n i + t(i)
Operand Operand::rows_reversed() const {
  Operand result = *this;
  result.offset += (rows - 1) * row_stride + row_curve * rows * (rows - 1) / 2;
  result.row_stride = -row_stride - row_curve * rows;
  return result;
}

Operand Operand::reversed() const {
  Operand result = rows_reversed().transposed().rows_reversed().transposed();
  std::swap(result.below, result.above);
  return result;
}

}  // namespace ballast::kernels
