#pragma once

#include <cstdint>

#include "kernels/blas/launch.hpp"

// Our BLAS kernels, each with the tiling that suits the device and the shape. rules.cpp says which runs when.
namespace ballast::kernels {

// The largest side of a small product, and the largest order of a small triangle.
inline constexpr int64_t kSmall = 32;

// The result's sums are a * b. The result may store one triangle, and `a` may be symmetric or Hermitian.
void tiled_product(KernelQueue& queue, const Result& result, const Matrix& a, const Matrix& b);
// The same in tiles as narrow as the result, of which one side is kSmall or less.
void skinny_product(KernelQueue& queue, const Result& result, const Matrix& a, const Matrix& b);
// Each compiles a kernel for the shape, of which no side exceeds kSmall, but for the long k of the second.
void small_products(KernelQueue& queue, const Result& result, const Matrix& a, const Matrix& b);
void long_sums(KernelQueue& queue, const Result& result, const Matrix& a, const Matrix& b);

// The result's sums are the stored elements of `a` times x. Its flags may add a unit or a real diagonal outside them.
void stored_times_vector(KernelQueue& queue, const Result& result, const Operand& a, const Vector& x);
void multiply(KernelQueue& queue, const MatVec& op);
void multiply(KernelQueue& queue, const TriangularMatVec& op);
void update(KernelQueue& queue, const RankUpdate& op);

// b = alpha * a * b or alpha * inverse(a) * b, for a triangle of any packing. Only a vector may meet a band.
struct TriangleWork : BlasOp {
  Coefficient alpha;
  Matrix a;
  Matrix b;
  bool solve;
};

// The largest order that apply_triangle takes, but for solving for a vector with alpha 1.
int64_t largest_triangle(const KernelQueue& queue, DType dtype);
void apply_triangle(KernelQueue& queue, const TriangleWork& work);
// Compiles a kernel for the shape, whose order is kSmall or less.
void apply_small_triangles(KernelQueue& queue, const TriangleWork& work);

void repack(KernelQueue& queue, const Repack& op);

}  // namespace ballast::kernels
