#pragma once

#include <cstdint>
#include <optional>

#include "backend/matrix.hpp"
#include "base/dtype.hpp"
#include "base/scalar.hpp"

// Levels 2 and 3, as a back end receives them: valid, with no empty dimension, alpha not 0 (but in Repack), and outputs
// that overlap nothing. With beta 0 the output must not be read. Level 1 runs as map and reduce.
//
// An element that is not stored takes no part in the arithmetic: it is never multiplied as a 0, which would turn an Inf
// in the other operand into NaN. Solves are substitutions, so a zero pivot gives Inf or NaN and NaN never runs
// backwards.
namespace ballast {

enum class Precision : uint8_t { full = 1, tf32 };

struct BlasOp {
  DType dtype;    // float32, float64, complex64 or complex128; 16-bit only where an op says so
  int64_t batch;  // 1 or more
};

// y = alpha * a * x + beta * y, for every structure but triangular. 16-bit when general and full.
struct MatVec : BlasOp {
  Coefficient alpha;
  Matrix a;
  Vector x;
  Coefficient beta;
  Vector y;
};

// x = a * x, for a triangular a of any packing.
struct TriangularMatVec : BlasOp {
  Matrix a;
  Vector x;
};

// x = inverse(a) * x, for a triangular a of any packing.
struct TriangularSolveVec : BlasOp {
  Matrix a;
  Vector x;
};

// With ' the transpose, conjugated where `conjugate` (which is set for a Hermitian a, and never for a symmetric one):
//   general a, full:                       a += alpha * x * y'
//   symmetric or Hermitian a, without y:   a += alpha * x * x'
//   the same, with y:                      a += alpha * x * y' + alpha' * y * x'
struct RankUpdate : BlasOp {
  Coefficient alpha;
  Vector x;
  std::optional<Vector> y;
  bool conjugate;
  Matrix a;  // full or packed
};

// c = alpha * a * b + beta * c, all general and full, in any mix of layouts. 16-bit types accumulate in float32.
struct Gemm : BlasOp {
  Coefficient alpha;
  Matrix a;
  Matrix b;
  Coefficient beta;
  Matrix c;
  DType c_dtype;  // dtype, or float32 for 16-bit operands
  Precision precision = Precision::full;

  // The same product, as c^T = b^T * a^T, where that makes c column-major.
  [[nodiscard]] Gemm with_column_major_c() const {
    if (c.is_column_major()) return *this;
    return {{dtype, batch}, alpha, b.transposed(), a.transposed(), beta, c.transposed(), c_dtype, precision};
  }
};

// c = alpha * a * b + beta * c, for a symmetric or Hermitian a. All are full, and none is conjugated.
struct Symm : BlasOp {
  Coefficient alpha;
  Matrix a;
  Matrix b;
  Coefficient beta;
  Matrix c;
};

// For a symmetric or Hermitian c, with ' the transpose, conjugated in the Hermitian case. All are full; a and b are
// n by k, and either both conjugated or neither.
//   without b:  c = alpha * a * a' + beta * c
//   with b:     c = alpha * a * b' + alpha' * b * a' + beta * c
struct RankK : BlasOp {
  Coefficient alpha;
  Matrix a;
  std::optional<Matrix> b;
  Coefficient beta;
  Matrix c;
};

// b = alpha * a * b, for a full triangular a.
struct Trmm : BlasOp {
  Coefficient alpha;
  Matrix a;
  Matrix b;
};

// b = alpha * inverse(a) * b, for a full triangular a.
struct Trsm : BlasOp {
  Coefficient alpha;
  Matrix a;
  Matrix b;
};

// Every stored element of `target` becomes alpha times that element of `source`, stored there or implied. Both have
// any structure, packing and strides, and any float dtype, 16-bit too. They may be the very same matrix, but do not
// overlap otherwise. Alpha 0 writes 0 without reading, and alpha 1 copies without multiplying.
struct Repack : BlasOp {
  Coefficient alpha;
  Matrix source;
  Matrix target;
};

}  // namespace ballast
