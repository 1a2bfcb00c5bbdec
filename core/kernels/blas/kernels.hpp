#pragma once

#include <cstdint>

#include "kernels/blas/launch.hpp"

// Our BLAS kernels, each with the tiling that suits the device and the shape. rules.cpp says which runs when.
namespace ballast::kernels {

// The largest side of a small product, and the largest order of a small triangle.
inline constexpr int64_t kSmall = 32;

// The result's sums are a * b. The result may store one triangle, and `a` may be symmetric or Hermitian.
void tiled_product(KernelQueue& queue, const Result& result, const Matrix& a, const Matrix& b);
// The same in tiles as narrow as the result, of which one side or both are kSmall or less.
void skinny_product(KernelQueue& queue, const Result& result, const Matrix& a, const Matrix& b);
// Compiles a kernel for the shape, of which no side exceeds kSmall.
void small_products(KernelQueue& queue, const Gemm& op);

// The result's sums are the stored elements of `a` times x. Its flags may add a unit or a real diagonal outside them.
void stored_times_vector(KernelQueue& queue, const Result& result, const Operand& a, const Vector& x);
void multiply(KernelQueue& queue, const MatVec& op);
void multiply(KernelQueue& queue, const TriangularMatVec& op);
void update(KernelQueue& queue, const RankUpdate& op);

// For a triangle of any packing, of order kSmall or less.
void multiply_small(KernelQueue& queue, const Trmm& op);
void solve_small(KernelQueue& queue, const Trsm& op);
// Compiles a kernel for the shape. The triangle must be stored whole.
void solve_small_unrolled(KernelQueue& queue, const Trsm& op);
void solve(KernelQueue& queue, const TriangularSolveVec& op);

void repack(KernelQueue& queue, const Repack& op);

}  // namespace ballast::kernels
