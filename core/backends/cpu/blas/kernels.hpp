#pragma once

#include <cstdint>

#include "backend/blas_ops.hpp"
#include "backends/cpu/blas/lookahead.hpp"
#include "backends/cpu/isa.hpp"

// The vectorised kernels. Each runs its whole batch on the calling thread and allocates nothing.
namespace ballast::cpu {

struct Range {
  int64_t first;
  int64_t end;

  [[nodiscard]] int64_t size() const { return end - first; }
};

struct Patch {
  Range rows;
  Range cols;
};

// A Repack whose target may also be float32 for a 16-bit source, or the reverse. Both are then general and full.
struct Conversion : Repack {
  DType target_dtype;
};

// A Trsm or a Trmm.
struct Sweep : Trsm {
  bool solves;
};

// The rows that matvec_kernel can take at once fill this many bytes, in the type that it computes in.
inline constexpr int64_t kMatVecBlockBytes = 16384;
// As many elements as any vector has.
inline constexpr int64_t kLeastSymmetricOrder = 16;
// A tile that fills the registers has this many vectors.
inline constexpr int kTileVectors = 3;
// The most columns of b that interleaved_sweep_kernel takes at a time.
inline constexpr int kInterleavedColumns = 8;

constexpr DType computed_as(DType dtype) { return is_16_bit(dtype) ? DType::float32 : dtype; }

// An odd one keeps the lines of a triangle from sharing sets of the cache.
constexpr int64_t interleaved_pitch(int64_t order) { return order | 1; }
constexpr int64_t interleaved_vectors(int64_t order) {
  return order * (interleaved_pitch(order) + kInterleavedColumns);
}

// The same product, as c^T = b^T * a^T.
inline Gemm transposed(const Gemm& op) {
  return {op, op.alpha, op.b.transposed(), op.a.transposed(), op.beta, op.c.transposed(), op.c_dtype};
}

inline bool has_contiguous_columns(const Matrix& a) {
  return a.is_packed() ? a.packing == Packing::packed_columns : a.row_stride == 1 || a.rows == 1;
}

inline bool has_contiguous_rows(const Matrix& a) {
  return a.is_packed() ? a.packing == Packing::packed_rows : a.col_stride == 1 || a.cols == 1;
}

BALLAST_IN_EACH_ISA(
    // The columns of a and c are contiguous, b has any strides, and nothing is 16-bit.
    void product_kernel(const Gemm& op, Lookahead& ahead);
    // The rows of b are contiguous, and a has any strides.
    void sweep_kernel(const Sweep& op, Lookahead& ahead);
    // The same for any strides, and for a packed a too. The buffer has interleaved_vectors() aligned vectors.
    void interleaved_sweep_kernel(const Sweep& op, void* buffer, Lookahead& ahead);
    // Writes the target's stored elements within the patch.
    void copy_kernel(const Conversion& op, const Patch& patch);
    // Writes the patch's rows of y, from its columns. Here a may be triangular too, and x is contiguous and of the
    // type computed in.
    void matvec_kernel(const MatVec& op, const Patch& patch);
    // Writes those rows of y, for a full general a that is not 16-bit. Its rows and x are contiguous. It asks for
    // what lies `lead` bytes past each part of a that it reads.
    void dots_kernel(const MatVec& op, Range rows, int64_t lead);
    // y = alpha * (what those columns and their mirror images give) * x, for one symmetric or Hermitian a that is no
    // band. Its columns, x and y are contiguous, and its order is kLeastSymmetricOrder or more.
    void symmetric_kernel(const MatVec& op, Range cols);
    // Adds each of a batch of contiguous vectors to the first.
    void add_parts_kernel(const BlasOp& op, void* parts, int64_t size);
    // x is contiguous.
    void substitution_kernel(const TriangularSolveVec& op);
    // Updates those of a's contiguous lines, which are its columns if they can be. x and y are contiguous.
    void rank_update_kernel(const RankUpdate& op, Range lines);
    // The width of the vectors that they use.
    int64_t vector_bytes();)

}  // namespace ballast::cpu
