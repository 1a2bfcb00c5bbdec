#pragma once

#include <array>

#include "backend/blas_ops.hpp"

// OpenBLAS, behind all its work-arounds. It is opened by the first `run`, without threads of its own: ours share
// out its work.
//
// Its triangular routines are never used. In 0.3.34, trmm and strsm multiply by the zeros that fill a tile, so NaN and
// Inf reach rows that do not depend on them; trsm and complex trsv take a pivot's reciprocal, which overflows.
namespace ballast::cpu::vendor {

// Whether a cap on the process's memory leaves room for its buffers.
bool has_room();

// Whether OpenBLAS can take the op as it is: with no copy, and with every offset within 32 bits.
bool accepts(const MatVec& op);
bool accepts(const Gemm& op);
bool accepts(const Symm& op);
bool accepts(const RankK& op);

// Two products to run in turn, in place of one whose offsets are too large.
std::array<Gemm, 2> halves_of_oversized(const Gemm& op);

// Each takes an op that it accepts, and cuts it into parts for run_here.
void run(const MatVec& op);
void run(const Gemm& op);
void run(const Symm& op);
void run(const RankK& op);

// How many threads gain by calling it at once.
int64_t useful_callers();

// One call for each item, on this thread.
void run_here(const MatVec& op);
void run_here(const Gemm& op);
void run_here(const Symm& op);
void run_here(const RankK& op);

}  // namespace ballast::cpu::vendor
