#pragma once

#include "backend/blas_ops.hpp"

// OpenBLAS, behind all its work-arounds. It is opened by the first `run`.
//
// Its triangular routines are never used. In 0.3.34, trmm and strsm multiply by the zeros that fill a tile, so NaN and
// Inf reach rows that do not depend on them; trsm and complex trsv take a pivot's reciprocal, which overflows.
namespace ballast::cpu::vendor {

// Whether each offset within the operand fits OpenBLAS's 32-bit integers.
bool can_address(const Matrix& a);

// Whether OpenBLAS can take the op as it is, with no copy.
bool accepts(const MatVec& op);
bool accepts(const Gemm& op);
bool accepts(const Symm& op);
bool accepts(const RankK& op);

// One call for each item of an op that it accepts.
void run(const MatVec& op);
void run(const Gemm& op);
void run(const Symm& op);
void run(const RankK& op);

}  // namespace ballast::cpu::vendor
