#pragma once

#include "backend/queue.hpp"
#include "backends/cpu/blas/kernels.hpp"

// Ballast's own routines: they block the work for the cache, share it among threads and call the kernels. Sizes and
// strides are 64-bit throughout.
namespace ballast::cpu::own {

// The largest order of a symmetric or Hermitian operand of `multiply`.
inline constexpr int64_t kMaxStructuredOrder = 192;

// Any shape. Besides what a Gemm allows, a or c may be symmetric or Hermitian.
void multiply(Workspace& workspace, const Gemm& op);
// Two such products of general operands of the same shapes, into one c. The second has beta 1.
void multiply_both(Workspace& workspace, const Gemm& op, const Gemm& added);
// For 16-bit operands: widens them panel by panel, and hands the float32 products back to the queue.
void multiply_widened(Queue& queue, const Gemm& op);

// From this many columns of b, it pays to pack a triangle whose rows are not contiguous.
inline constexpr int64_t kWideSweep = 192;

// Any order, but quickest while a few columns of b fit the second cache.
void sweep(Workspace& workspace, const Sweep& op);

// For batches of small triangles, full or packed.
void sweep_interleaved(Workspace& workspace, const Sweep& op);

void copy(const Conversion& op);

// For a full general a with contiguous rows, which is not 16-bit.
void multiply_by_dots(Workspace& workspace, const MatVec& op);

void run(Workspace& workspace, const MatVec& op);
void run(Workspace& workspace, const TriangularMatVec& op);
void run(Workspace& workspace, const TriangularSolveVec& op);
void run(Workspace& workspace, const RankUpdate& op);

}  // namespace ballast::cpu::own
