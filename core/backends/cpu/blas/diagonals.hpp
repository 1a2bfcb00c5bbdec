#pragma once

#include <algorithm>
#include <cstdint>

#include "backends/cpu/blas/kernels.hpp"

namespace ballast::cpu {

// The elements (i, j) with lowest <= j - i <= highest.
struct Diagonals {
  int64_t lowest;
  int64_t highest;

  // Those that a matrix stores, or without `main` those but the main one, for a matrix that stores one triangle.
  static Diagonals of(const Matrix& a, bool main) {
    const Diagonals all{-std::min(a.below, a.rows - 1), std::min(a.above, a.cols - 1)};
    if (main) return all;
    return a.uplo == Uplo::lower ? Diagonals{all.lowest, -1} : Diagonals{1, all.highest};
  }

  [[nodiscard]] int64_t count() const { return highest - lowest + 1; }
  [[nodiscard]] Diagonals transposed() const { return {-highest, -lowest}; }
  [[nodiscard]] Diagonals within(Diagonals other) const {
    return {std::max(lowest, other.lowest), std::min(highest, other.highest)};
  }

  // Of `rows`, those that the columns `cols` meet. It has no positive size where there are none.
  [[nodiscard]] Range rows_of(Range cols, Range rows) const {
    return {std::max(rows.first, cols.first - highest), std::min(rows.end, cols.end - lowest)};
  }
  [[nodiscard]] Range cols_of(Range rows, Range cols) const { return transposed().rows_of(rows, cols); }

  [[nodiscard]] bool cover(const Patch& patch) const {
    return patch.cols.first - (patch.rows.end - 1) >= lowest && patch.cols.end - 1 - patch.rows.first <= highest;
  }
};

inline bool is_mirrored(const Matrix& a) { return a.structure >= Structure::symmetric; }

// The elements that a symmetric or Hermitian matrix implies, as the stored ones of another.
inline Matrix mirror_of(const Matrix& a) { return a.transposed().conjugated(a.structure == Structure::hermitian); }

}  // namespace ballast::cpu
