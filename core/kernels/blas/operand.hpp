#pragma once

#include <algorithm>
#include <cstdint>

#include "backend/matrix.hpp"

namespace ballast::kernels {

// A matrix as the BLAS kernels address it, in one form for every packing. With t(i) = i (i + 1) / 2, (i, j) is at
//   offset + i * row_stride + row_curve * t(i) + j * col_stride + col_curve * t(j)
// and is stored where -below <= j - i <= above. Either bound may be negative: a unit diagonal lies outside them.
struct Operand {
  static constexpr int32_t kConjugate = 1;
  static constexpr int32_t kUnitDiagonal = 2;
  static constexpr int32_t kMirrored = 4;
  static constexpr int32_t kHermitian = 8;

  explicit Operand(const Matrix& a);

  // Its stored elements off the diagonal, with nothing implied, for an operand that stores the `uplo` triangle.
  [[nodiscard]] Operand strict(Uplo uplo) const;
  [[nodiscard]] Operand transposed() const;
  // With the last row first, and likewise the last column.
  [[nodiscard]] Operand rows_reversed() const;
  [[nodiscard]] Operand reversed() const;

  [[nodiscard]] bool has_contiguous_columns() const { return row_stride == 1 && row_curve == 0; }
  [[nodiscard]] bool has_contiguous_rows() const { return col_stride == 1 && col_curve == 0; }
  // At least the most elements that a row stores, and at least 1.
  [[nodiscard]] int64_t row_length() const { return std::clamp<int64_t>(below + above + 1, 1, cols); }

  void* memory;
  int64_t offset;
  int64_t rows;
  int64_t cols;
  int64_t row_stride;
  int64_t col_stride;
  int64_t batch_stride;
  int64_t below;
  int64_t above;
  int32_t row_curve = 0;
  int32_t col_curve = 0;
  int32_t flags = 0;
};

}  // namespace ballast::kernels
