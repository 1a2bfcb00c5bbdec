#pragma once

#include <cublas_v2.h>

#include "backend/blas_ops.hpp"
#include "backends/cuda/context.hpp"
#include "backends/cuda/entry.hpp"

namespace ballast::cuda {

template <>
[[noreturn]] void fail_with(cublasStatus_t result, const char* function);

// An address that becomes whichever pointer a routine's parameter is.
struct Untyped {
  void* address;

  template <class Element>
  operator Element*() const {  // NOLINT(google-explicit-constructor)
    return static_cast<Element*>(address);
  }
};

// A routine in float32, float64, complex64 and complex128.
template <class S, class D, class C, class Z>
struct Family {
  Entry<S> s;
  Entry<D> d;
  Entry<C> c;
  Entry<Z> z;

  template <class Use>
  bool select(DType dtype, Use&& use) const {
    if (is_complex(dtype)) return dtype == DType::complex64 ? use(c) : use(z);
    return dtype == DType::float32 ? use(s) : use(d);
  }
};

#define BALLAST_CUBLAS_FAMILY(name, s, d, c, z)                             \
  Family<decltype(::s), decltype(::d), decltype(::c), decltype(::z)> name { \
    {library, #s}, {library, #d}, {library, #c}, { library, #z }            \
  }

// What is used of cuBLAS. A real Hermitian matrix is a symmetric one, so those rows share their real routines.
struct CublasApi {
  Library library;

  BALLAST_CUDA_ENTRY(cublasCreate_v2);
  BALLAST_CUDA_ENTRY(cublasDestroy_v2);
  BALLAST_CUDA_ENTRY(cublasSetStream_v2);
  BALLAST_CUDA_ENTRY(cublasSetWorkspace_v2);
  BALLAST_CUDA_ENTRY(cublasSetPointerMode_v2);
  BALLAST_CUDA_ENTRY(cublasSetMathMode);

  BALLAST_CUDA_ENTRY(cublasGemmEx_64);
  BALLAST_CUDA_ENTRY(cublasGemmStridedBatchedEx_64);
  BALLAST_CUDA_ENTRY(cublasGemmBatchedEx_64);

  BALLAST_CUBLAS_FAMILY(gemv, cublasSgemv_v2_64, cublasDgemv_v2_64, cublasCgemv_v2_64, cublasZgemv_v2_64);
  BALLAST_CUBLAS_FAMILY(symv, cublasSsymv_v2_64, cublasDsymv_v2_64, cublasCsymv_v2_64, cublasZsymv_v2_64);
  BALLAST_CUBLAS_FAMILY(hemv, cublasSsymv_v2_64, cublasDsymv_v2_64, cublasChemv_v2_64, cublasZhemv_v2_64);
  BALLAST_CUBLAS_FAMILY(symm, cublasSsymm_v2_64, cublasDsymm_v2_64, cublasCsymm_v2_64, cublasZsymm_v2_64);
  BALLAST_CUBLAS_FAMILY(hemm, cublasSsymm_v2_64, cublasDsymm_v2_64, cublasChemm_v2_64, cublasZhemm_v2_64);
  BALLAST_CUBLAS_FAMILY(syrk, cublasSsyrk_v2_64, cublasDsyrk_v2_64, cublasCsyrk_v2_64, cublasZsyrk_v2_64);
  BALLAST_CUBLAS_FAMILY(herk, cublasSsyrk_v2_64, cublasDsyrk_v2_64, cublasCherk_v2_64, cublasZherk_v2_64);
  BALLAST_CUBLAS_FAMILY(syr2k, cublasSsyr2k_v2_64, cublasDsyr2k_v2_64, cublasCsyr2k_v2_64, cublasZsyr2k_v2_64);
  BALLAST_CUBLAS_FAMILY(her2k, cublasSsyr2k_v2_64, cublasDsyr2k_v2_64, cublasCher2k_v2_64, cublasZher2k_v2_64);
};

// A cuBLAS handle and its workspace, which serve one stream at a time. Calls need the context to be current.
class Cublas {
 public:
  // Opens cuBLAS, or fails as unavailable.
  explicit Cublas(const Context& context);
  ~Cublas();
  Cublas(const Cublas&) = delete;
  Cublas& operator=(const Cublas&) = delete;

  [[nodiscard]] const CublasApi& routines() const { return routines_; }
  [[nodiscard]] cublasComputeType_t compute_type(DType dtype, Precision precision) const;

  // Sets all of the handle's state, so that no call depends on an earlier one.
  void prepare(CUstream stream, DType dtype, Precision precision);

  // False, with nothing queued, where cuBLAS lacks this combination of types, sizes and GPU.
  template <class Function, class... Arguments>
  bool call(const Entry<Function>& routine, Arguments... arguments) const {
    return succeeded(routine.unchecked(handle_, arguments...), routine.name);
  }
  template <class... Functions, class... Arguments>
  bool call(const Family<Functions...>& family, DType dtype, Arguments... arguments) const {
    return family.select(dtype, [&](const auto& routine) { return call(routine, arguments...); });
  }

 private:
  [[nodiscard]] bool is_pedantic(DType dtype, Precision precision) const;
  static bool succeeded(cublasStatus_t status, const char* routine);

  Context context_;
  CublasApi routines_;
  bool guards_precision_;
  size_t workspace_bytes_;
  CUdeviceptr workspace_ = 0;
  cublasHandle_t handle_ = nullptr;
};

}  // namespace ballast::cuda
