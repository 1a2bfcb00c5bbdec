#pragma once

#include <cstdint>
#include <utility>

namespace ballast {

enum class Structure : uint8_t { general, triangular, symmetric, hermitian };
enum class Packing : uint8_t { full, band, packed_columns, packed_rows };
enum class Uplo : uint8_t { lower = 1, upper };

constexpr Uplo flipped(Uplo uplo) { return uplo == Uplo::lower ? Uplo::upper : Uplo::lower; }

// Offsets and strides count elements from the start of `memory`. Batch item b starts batch_stride * b further on; that
// stride may be negative, and zero for an input.
struct Vector {
  void* memory = nullptr;
  int64_t offset = 0;
  int64_t size = 0;
  int64_t stride = 1;  // positive
  int64_t batch_stride = 0;

  [[nodiscard]] Vector item(int64_t b) const { return {memory, offset + b * batch_stride, size, stride, batch_stride}; }
  [[nodiscard]] Vector part(int64_t first, int64_t count) const {
    return {memory, offset + first * stride, count, stride, batch_stride};
  }
};

// A matrix that describes itself: transposing, conjugating or taking a block changes only these fields.
//
// Element (i, j) is stored where -below <= j - i <= above, but for a unit diagonal; nothing else may be read or
// written. What is not stored is 0, or 1 on a unit diagonal, or for a symmetric or Hermitian matrix the (conjugated)
// mirror image. A Hermitian diagonal's imaginary part counts as 0, and is written as 0.
//
// Band storage is strided like full storage. BLAS keeps (i, j) at row above + i - j of column j, so its array with
// leading dimension ld starts at offset - above, with row_stride 1 and col_stride ld - 1. Where each diagonal is
// contiguous instead, row_stride + col_stride is 1. A band may be wider than the matrix.
struct Matrix {
  void* memory = nullptr;
  int64_t offset = 0;
  int64_t rows = 0;
  int64_t cols = 0;
  int64_t row_stride = 0;  // unused when packed
  int64_t col_stride = 0;
  int64_t batch_stride = 0;
  int64_t below = 0;
  int64_t above = 0;
  Structure structure = Structure::general;  // hermitian only for complex dtypes
  Packing packing = Packing::full;
  Uplo uplo = Uplo::lower;  // the stored triangle, unless general
  bool unit_diagonal = false;
  bool conjugate = false;  // only for complex dtypes, and never for an output

  static Matrix general(void* memory, int64_t offset, int64_t rows, int64_t cols, int64_t row_stride,
                        int64_t col_stride, int64_t batch_stride) {
    return {memory, offset, rows, cols, row_stride, col_stride, batch_stride, rows - 1, cols - 1};
  }

  [[nodiscard]] bool is_packed() const { return packing >= Packing::packed_columns; }
  // For full storage, which in every op but Repack is column-major or else row-major, as BLAS has them.
  [[nodiscard]] bool is_column_major() const { return row_stride == 1 && col_stride >= rows; }
  [[nodiscard]] int64_t leading_dimension() const { return is_column_major() ? col_stride : row_stride; }

  // Where stored element (i, j) of batch item 0 is.
  [[nodiscard]] int64_t position(int64_t i, int64_t j) const {
    if (!is_packed()) return offset + i * row_stride + j * col_stride;
    if (packing == Packing::packed_rows) std::swap(i, j);
    const bool lines_grow = (uplo == Uplo::upper) == (packing == Packing::packed_columns);
    return offset + i + (lines_grow ? j * (j + 1) : j * (2 * rows - j - 1)) / 2;
  }

  [[nodiscard]] Matrix item(int64_t b) const {
    Matrix result = *this;
    result.offset += b * batch_stride;
    return result;
  }

  [[nodiscard]] Matrix transposed() const {
    Matrix result = *this;
    std::swap(result.rows, result.cols);
    std::swap(result.row_stride, result.col_stride);
    std::swap(result.below, result.above);
    result.uplo = flipped(uplo);
    if (is_packed()) result.packing = packing == Packing::packed_rows ? Packing::packed_columns : Packing::packed_rows;
    return result;
  }

  [[nodiscard]] Matrix conjugated(bool apply = true) const {
    Matrix result = *this;
    result.conjugate = conjugate != apply;
    return result;
  }

  // A block of full storage that lies wholly among the stored elements, as a general matrix.
  [[nodiscard]] Matrix block(int64_t i, int64_t j, int64_t block_rows, int64_t block_cols) const {
    return general(memory, position(i, j), block_rows, block_cols, row_stride, col_stride, batch_stride)
        .conjugated(conjugate);
  }

  // A square block on the diagonal of full storage, which keeps the structure.
  [[nodiscard]] Matrix diagonal_block(int64_t first, int64_t size) const {
    Matrix result = *this;
    result.offset = position(first, first);
    result.rows = result.cols = size;
    result.below = below < size ? below : size - 1;
    result.above = above < size ? above : size - 1;
    return result;
  }
};

}  // namespace ballast
