#pragma once

#include <cuda.h>

#include <cstdint>
#include <string>

#include "backend/blas_ops.hpp"

// What NVIDIA's libraries lack, get wrong or leave open. tests/cuda has a test of each.
namespace ballast::cuda::workarounds {

// NVRTC opens its builtins by their bare name, and has no run path by which to find them beside itself.
void preload_nvrtc_builtins(const void* nvrtc_function, const std::string& version);

// Variables of the environment that make cuBLAS compute in TF32 or by emulation, unasked. Its pedantic mode rules both
// out, so that is used while any is set.
bool environment_lowers_precision();
// Those, and the one that ignores a request for TF32, as "; NAME=value (effect)" each.
std::string describe_environment();

// The per-thread stream is another stream on each thread, and any thread may queue our work. The legacy stream is
// ordered with all of them, so it takes their place.
CUstream same_on_every_thread(CUstream stream);

// cuBLAS reads a complex number in one access, while a caller's array may be aligned only as its parts are.
bool is_aligned(const void* memory, DType dtype);

// cuBLAS conjugates only where it also transposes.
inline bool is_conjugated_in_place(const Matrix& a) { return a.conjugate && a.is_column_major(); }

// The manual forbids a batch stride of 0, and says nothing of a negative one.
bool has_plain_batch_strides(const Gemm& op);
// Given arrays of pointers, cuBLAS cannot see their alignment, and faults where it is under 16 bytes.
bool suits_pointer_arrays(const Gemm& op);

}  // namespace ballast::cuda::workarounds
