// cuBLAS's handles, and its routines as sums of products.

#include <cstdlib>
#include <string_view>

#include "machine.hpp"
#include "products.hpp"

using namespace standin;

namespace {

// Nothing has a default, so a caller who relies on one is caught.
struct Handle {
  CUcontext context;
  std::optional<CUstream> stream{};
  std::optional<cublasPointerMode_t> pointer_mode{};
  std::optional<int> math_mode{};
  CUdeviceptr workspace = 0;
  int64_t workspace_bytes = 0;
  int64_t queued = 0;
  int64_t done = 0;
};

Table<cublasHandle_t, Handle>& handles() {
  static auto& table = *new Table<cublasHandle_t, Handle>("cuBLAS handle");
  return table;
}

class HandleCall : public Call {
 public:
  HandleCall(const char* function, cublasHandle_t handle)
      : Call(function), state(handles()[handle]), name_(function), handle_(handle) {
    require_own(state.context, "cuBLAS handle");
  }

  Number scalar(const void* address, cudaDataType type) const {
    require(state.pointer_mode == CUBLAS_POINTER_MODE_HOST, name_, " without the pointer mode set to the host");
    require(reinterpret_cast<CUdeviceptr>(address) < kDeviceBase, name_, " with a device scalar in host mode");
    return load(address, type);
  }

  // Queues `batch` products: `shape`, with the addresses that place(item, product) sets when it runs.
  cublasStatus_t submit(Product shape, int64_t batch, const std::function<void(int64_t, Product&)>& place) const {
    if (status(CUDA_STANDIN_CUBLAS, CUDA_ERROR_UNKNOWN) != CUDA_SUCCESS) return CUBLAS_STATUS_EXECUTION_FAILED;
    require(state.stream && state.math_mode, name_, " without a stream or a math mode set");
    require(state.workspace != 0, name_, " without a workspace, which setting the stream discards");
    require(batch > 0, name_, " with an empty batch");
    for (const Term& term : shape.terms) check_shapes({term.a, term.b, shape.c});
    const char* forced = std::getenv("NVIDIA_TF32_OVERRIDE");
    const bool single = shape.terms[0].a.type == CUDA_R_32F || shape.terms[0].a.type == CUDA_C_32F;
    if (single && forced != nullptr && *forced == '1' && (*state.math_mode & CUBLAS_PEDANTIC_MATH) == 0) {
      shape.rounds_to_tf32 = true;
    }
    machine().last_product = name_;
    enqueue(stream(*state.stream), [=, handle = handle_, turn = state.queued++]() mutable {
      Handle& now = handles()[handle];
      require(now.done++ == turn, "streams that are not ordered share a cuBLAS workspace");
      device_range(now.workspace, now.workspace_bytes, now.context, "the workspace of cuBLAS");
      for (int64_t item = 0; item < batch; ++item) {
        place(item, shape);
        compute(shape, now.context);
      }
    });
    return CUBLAS_STATUS_SUCCESS;
  }

  cublasStatus_t submit(Product product) const {
    return submit(std::move(product), 1, [](int64_t, Product&) {});
  }

  Handle& state;

 private:
  // cuBLAS prints a line where these are wrong.
  void check_shapes(std::initializer_list<Operand> operands) const {
    for (const Operand& operand : operands) {
      require(operand.rows > 0 && operand.cols > 0, name_, " with an empty matrix");
      require(operand.operation <= CUBLAS_OP_C, name_, " with an operation that cuBLAS lacks");
      require(operand.leading_dimension >= operand.stored_rows(), name_, " with a leading dimension of ",
              operand.leading_dimension, " for ", operand.stored_rows(), " rows");
    }
  }

  const char* name_;
  cublasHandle_t handle_;
};

// The types, and the rules for them, of the three general products.
Product general(const HandleCall& call, const void* alpha, const Operand& a, const Operand& b, const void* beta,
                const Operand& c, cublasComputeType_t compute_type, cublasGemmAlgo_t algorithm) {
  const bool half = size_of(a.type) == 2;
  const bool tf32 = compute_type == CUBLAS_COMPUTE_32F_FAST_TF32;
  const int plain = a.type == CUDA_R_64F || a.type == CUDA_C_64F ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
  const int pedantic = plain == CUBLAS_COMPUTE_64F ? CUBLAS_COMPUTE_64F_PEDANTIC : CUBLAS_COMPUTE_32F_PEDANTIC;
  const int asked = compute_type;
  require(a.type == b.type && (c.type == a.type || (half && c.type == CUDA_R_32F)),
          "GEMM with types that cuBLAS lacks");
  require(asked == plain || asked == pedantic || (tf32 && !half && plain == CUBLAS_COMPUTE_32F),
          "GEMM with compute type ", asked);
  require(algorithm == CUBLAS_GEMM_DEFAULT, "GEMM with an algorithm of its own");
  require(!half || (call.state.math_mode.value_or(0) & CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) != 0,
          "a 16-bit GEMM that may add its partial sums in 16 bits");
  const cudaDataType scale = half ? CUDA_R_32F : a.type;
  return {{{call.scalar(alpha, scale), a, b}}, call.scalar(beta, scale), c, tf32};
}

// A vector is stored as a row whose leading dimension is its step.
Operand column(const void* x, cudaDataType type, int64_t n, int64_t step) { return {x, type, n, 1, step, CUBLAS_OP_T}; }

cublasStatus_t matrix_vector(const HandleCall& call, const void* alpha, const Operand& a, const void* x, int64_t x_step,
                             const void* beta, void* y, int64_t y_step) {
  return call.submit({{{call.scalar(alpha, a.type), a, column(x, a.type, a.cols, x_step)}},
                      call.scalar(beta, a.type),
                      column(y, a.type, a.rows, y_step)});
}

cudaDataType real_part(cudaDataType type) { return type == CUDA_C_32F ? CUDA_R_32F : CUDA_R_64F; }

// c = alpha * a * a' + beta * c, or with a second matrix, alpha * a * b' + alpha' * b * a' + beta * c.
cublasStatus_t rank_update(const HandleCall& call, const void* alpha, const Operand& a, std::optional<Operand> b,
                           const void* beta, const Operand& c) {
  const cublasOperation_t prime = c.hermitian ? CUBLAS_OP_C : CUBLAS_OP_T;
  require(a.operation == CUBLAS_OP_N || a.operation == prime, "SYRK takes only N and T, and HERK only N and C");
  const auto primed = [&](const Operand& x) {
    return Operand{x.address, x.type, x.cols, x.rows, x.leading_dimension, x.operation == prime ? CUBLAS_OP_N : prime};
  };
  const cudaDataType beta_type = c.hermitian ? real_part(c.type) : c.type;
  const Number scale = call.scalar(alpha, b ? c.type : beta_type);
  std::vector<Term> terms{{scale, a, primed(b.value_or(a))}};
  if (b) terms.push_back({c.hermitian ? std::conj(scale) : scale, *b, primed(a)});
  return call.submit({terms, call.scalar(beta, beta_type), c});
}

}  // namespace

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  const Call call(__func__);
  if (Call::status(CUDA_STANDIN_CREATE, CUDA_ERROR_OUT_OF_MEMORY) != CUDA_SUCCESS) return CUBLAS_STATUS_ALLOC_FAILED;
  *handle = handles().add({call.context()});
  ++machine().live[CUDA_STANDIN_CUBLAS_HANDLES];
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  const HandleCall call(__func__, handle);
  cuCtxSynchronize();
  handles().remove(handle);
  --machine().live[CUDA_STANDIN_CUBLAS_HANDLES];
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  const HandleCall call(__func__, handle);
  call.state.stream = stream;
  call.state.workspace = 0;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetWorkspace_v2(cublasHandle_t handle, void* workspace, size_t bytes) {
  const HandleCall call(__func__, handle);
  call.state.workspace = reinterpret_cast<CUdeviceptr>(workspace);
  call.state.workspace_bytes = static_cast<int64_t>(bytes);
  require(call.state.workspace % 256 == 0, "a cuBLAS workspace that is not aligned to 256 bytes");
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t mode) {
  HandleCall(__func__, handle).state.pointer_mode = mode;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  const int base = mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
  require(base == CUBLAS_DEFAULT_MATH || base == CUBLAS_PEDANTIC_MATH, "a math mode that lowers precision");
  HandleCall(__func__, handle).state.math_mode = mode;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmEx_64(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int64_t m,
                               int64_t n, int64_t k, const void* alpha, const void* a, cudaDataType a_type, int64_t lda,
                               const void* b, cudaDataType b_type, int64_t ldb, const void* beta, void* c,
                               cudaDataType c_type, int64_t ldc, cublasComputeType_t type, cublasGemmAlgo_t algorithm) {
  const HandleCall call(__func__, handle);
  if (a_type == CUDA_R_16BF && machine().settings.capability < 80) return CUBLAS_STATUS_NOT_SUPPORTED;
  return call.submit(general(call, alpha, {a, a_type, m, k, lda, op_a}, {b, b_type, k, n, ldb, op_b}, beta,
                             {c, c_type, m, n, ldc}, type, algorithm));
}

cublasStatus_t cublasGemmStridedBatchedEx_64(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b,
                                             int64_t m, int64_t n, int64_t k, const void* alpha, const void* a,
                                             cudaDataType a_type, int64_t lda, long long a_stride, const void* b,
                                             cudaDataType b_type, int64_t ldb, long long b_stride, const void* beta,
                                             void* c, cudaDataType c_type, int64_t ldc, long long c_stride,
                                             int64_t batch, cublasComputeType_t type, cublasGemmAlgo_t algorithm) {
  const HandleCall call(__func__, handle);
  require(a_stride > 0 && b_stride > 0 && c_stride > 0, "a batch stride that is not positive");
  const Product shape = general(call, alpha, {a, a_type, m, k, lda, op_a}, {b, b_type, k, n, ldb, op_b}, beta,
                                {c, c_type, m, n, ldc}, type, algorithm);
  return call.submit(shape, batch, [=](int64_t item, Product& product) {
    product.terms[0].a.address = static_cast<const char*>(a) + item * a_stride * size_of(a_type);
    product.terms[0].b.address = static_cast<const char*>(b) + item * b_stride * size_of(b_type);
    product.c.address = static_cast<const char*>(c) + item * c_stride * size_of(c_type);
  });
}

cublasStatus_t cublasGemmBatchedEx_64(cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int64_t m,
                                      int64_t n, int64_t k, const void* alpha, const void* const a[],
                                      cudaDataType a_type, int64_t lda, const void* const b[], cudaDataType b_type,
                                      int64_t ldb, const void* beta, void* const c[], cudaDataType c_type, int64_t ldc,
                                      int64_t batch, cublasComputeType_t type, cublasGemmAlgo_t algorithm) {
  const HandleCall call(__func__, handle);
  const Product shape = general(call, alpha, {a, a_type, m, k, lda, op_a}, {b, b_type, k, n, ldb, op_b}, beta,
                                {c, c_type, m, n, ldc}, type, algorithm);
  return call.submit(shape, batch, [=, context = call.context()](int64_t item, Product& product) {
    const auto pointer = [&](const void* const* array) {
      const auto entry = reinterpret_cast<CUdeviceptr>(array + item);
      void* address = *reinterpret_cast<void**>(device_range(entry, sizeof entry, context, "an array of pointers"));
      require(reinterpret_cast<CUdeviceptr>(address) % 16 == 0, "an array of pointers holds a misaligned one");
      return address;
    };
    product.terms[0].a.address = pointer(a);
    product.terms[0].b.address = pointer(b);
    product.c.address = pointer(c);
  });
}

// Each definition must match the header's declaration, or the compiler refuses it.

#define GEMV(name, T, type)                                                                                         \
  extern "C" cublasStatus_t name(cublasHandle_t handle, cublasOperation_t op, int64_t m, int64_t n, const T* alpha, \
                                 const T* a, int64_t lda, const T* x, int64_t x_step, const T* beta, T* y,          \
                                 int64_t y_step) {                                                                  \
    const Operand matrix{a, type, op == CUBLAS_OP_N ? m : n, op == CUBLAS_OP_N ? n : m, lda, op};                   \
    return matrix_vector({#name, handle}, alpha, matrix, x, x_step, beta, y, y_step);                               \
  }

#define SYMV(name, T, type, hermitian)                                                                                \
  extern "C" cublasStatus_t name(cublasHandle_t handle, cublasFillMode_t uplo, int64_t n, const T* alpha, const T* a, \
                                 int64_t lda, const T* x, int64_t x_step, const T* beta, T* y, int64_t y_step) {      \
    const Operand matrix{a, type, n, n, lda, CUBLAS_OP_N, uplo, hermitian};                                           \
    return matrix_vector({#name, handle}, alpha, matrix, x, x_step, beta, y, y_step);                                 \
  }

#define SYMM(name, T, type, hermitian)                                                                               \
  extern "C" cublasStatus_t name(cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t uplo, int64_t m,     \
                                 int64_t n, const T* alpha, const T* a, int64_t lda, const T* b, int64_t ldb,        \
                                 const T* beta, T* c, int64_t ldc) {                                                 \
    const HandleCall call(#name, handle);                                                                            \
    const int64_t order = side == CUBLAS_SIDE_LEFT ? m : n;                                                          \
    Term term{                                                                                                       \
        call.scalar(alpha, type), {a, type, order, order, lda, CUBLAS_OP_N, uplo, hermitian}, {b, type, m, n, ldb}}; \
    if (side == CUBLAS_SIDE_RIGHT) std::swap(term.a, term.b);                                                        \
    return call.submit({{term}, call.scalar(beta, type), {c, type, m, n, ldc}});                                     \
  }

#define SYRK(name, T, Scale, type, hermitian)                                                                     \
  extern "C" cublasStatus_t name(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t op, int64_t n,   \
                                 int64_t k, const Scale* alpha, const T* a, int64_t lda, const Scale* beta, T* c, \
                                 int64_t ldc) {                                                                   \
    return rank_update({#name, handle}, alpha, {a, type, n, k, lda, op}, std::nullopt, beta,                      \
                       {c, type, n, n, ldc, CUBLAS_OP_N, uplo, hermitian});                                       \
  }

#define SYR2K(name, T, Scale, type, hermitian)                                                                  \
  extern "C" cublasStatus_t name(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t op, int64_t n, \
                                 int64_t k, const T* alpha, const T* a, int64_t lda, const T* b, int64_t ldb,   \
                                 const Scale* beta, T* c, int64_t ldc) {                                        \
    return rank_update({#name, handle}, alpha, {a, type, n, k, lda, op}, Operand{b, type, n, k, ldb, op}, beta, \
                       {c, type, n, n, ldc, CUBLAS_OP_N, uplo, hermitian});                                     \
  }

GEMV(cublasSgemv_v2_64, float, CUDA_R_32F)
GEMV(cublasDgemv_v2_64, double, CUDA_R_64F)
GEMV(cublasCgemv_v2_64, cuComplex, CUDA_C_32F)
GEMV(cublasZgemv_v2_64, cuDoubleComplex, CUDA_C_64F)
SYMV(cublasSsymv_v2_64, float, CUDA_R_32F, false)
SYMV(cublasDsymv_v2_64, double, CUDA_R_64F, false)
SYMV(cublasCsymv_v2_64, cuComplex, CUDA_C_32F, false)
SYMV(cublasZsymv_v2_64, cuDoubleComplex, CUDA_C_64F, false)
SYMV(cublasChemv_v2_64, cuComplex, CUDA_C_32F, true)
SYMV(cublasZhemv_v2_64, cuDoubleComplex, CUDA_C_64F, true)
SYMM(cublasSsymm_v2_64, float, CUDA_R_32F, false)
SYMM(cublasDsymm_v2_64, double, CUDA_R_64F, false)
SYMM(cublasCsymm_v2_64, cuComplex, CUDA_C_32F, false)
SYMM(cublasZsymm_v2_64, cuDoubleComplex, CUDA_C_64F, false)
SYMM(cublasChemm_v2_64, cuComplex, CUDA_C_32F, true)
SYMM(cublasZhemm_v2_64, cuDoubleComplex, CUDA_C_64F, true)
SYRK(cublasSsyrk_v2_64, float, float, CUDA_R_32F, false)
SYRK(cublasDsyrk_v2_64, double, double, CUDA_R_64F, false)
SYRK(cublasCsyrk_v2_64, cuComplex, cuComplex, CUDA_C_32F, false)
SYRK(cublasZsyrk_v2_64, cuDoubleComplex, cuDoubleComplex, CUDA_C_64F, false)
SYRK(cublasCherk_v2_64, cuComplex, float, CUDA_C_32F, true)
SYRK(cublasZherk_v2_64, cuDoubleComplex, double, CUDA_C_64F, true)
SYR2K(cublasSsyr2k_v2_64, float, float, CUDA_R_32F, false)
SYR2K(cublasDsyr2k_v2_64, double, double, CUDA_R_64F, false)
SYR2K(cublasCsyr2k_v2_64, cuComplex, cuComplex, CUDA_C_32F, false)
SYR2K(cublasZsyr2k_v2_64, cuDoubleComplex, cuDoubleComplex, CUDA_C_64F, false)
SYR2K(cublasCher2k_v2_64, cuComplex, float, CUDA_C_32F, true)
SYR2K(cublasZher2k_v2_64, cuDoubleComplex, double, CUDA_C_64F, true)
