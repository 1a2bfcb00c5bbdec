#include "backends/cuda/cublas.hpp"

#include "backends/cuda/toolkit.hpp"
#include "backends/cuda/workarounds.hpp"

namespace ballast::cuda {
namespace {

// As the manual advises.
size_t workspace_bytes(const Context& context) { return size_t{context.capability() >= 90 ? 32U : 4U} << 20; }

bool uses_tf32(DType dtype, Precision precision) {
  return precision == Precision::tf32 && real_part(dtype) == DType::float32;
}

std::string_view name_of(cublasStatus_t status) {
  switch (status) {
    case CUBLAS_STATUS_NOT_INITIALIZED: return "CUBLAS_STATUS_NOT_INITIALIZED";
    case CUBLAS_STATUS_ALLOC_FAILED: return "CUBLAS_STATUS_ALLOC_FAILED";
    case CUBLAS_STATUS_INVALID_VALUE: return "CUBLAS_STATUS_INVALID_VALUE";
    case CUBLAS_STATUS_EXECUTION_FAILED: return "CUBLAS_STATUS_EXECUTION_FAILED";
    default: return "an error";
  }
}

}  // namespace

template <>
void fail_with(cublasStatus_t result, const char* function) {
  // cuBLAS has no status for a fault of earlier work, but the driver reports it on any stream.
  if (const CUresult state = api().cuStreamQuery.unchecked(CU_STREAM_LEGACY); is_fatal(state)) {
    fail_with(state, function);
  }
  fail(result == CUBLAS_STATUS_ALLOC_FAILED ? Status::out_of_memory : Status::backend_failure, function, " gave ",
       name_of(result), " (", static_cast<int>(result), ")");
}

Cublas::Cublas(const Context& context)
    : context_(context),
      routines_{open_component(kCublas, context)},
      guards_precision_(workarounds::environment_lowers_precision()),
      workspace_bytes_(workspace_bytes(context)) {
  api().cuMemAlloc_v2(&workspace_, workspace_bytes_);
  const cublasStatus_t created = routines_.cublasCreate_v2.unchecked(&handle_);
  if (created != CUBLAS_STATUS_SUCCESS) api().cuMemFree_v2.unchecked(workspace_);
  routines_.cublasCreate_v2.check(created);
}

Cublas::~Cublas() {
  context_.dispose_when_idle([&] {
    routines_.cublasDestroy_v2.unchecked(handle_);
    api().cuMemFree_v2.unchecked(workspace_);
  });
}

bool Cublas::is_pedantic(DType dtype, Precision precision) const {
  return guards_precision_ && !is_16_bit(dtype) && !uses_tf32(dtype, precision);
}

cublasComputeType_t Cublas::compute_type(DType dtype, Precision precision) const {
  if (uses_tf32(dtype, precision)) return CUBLAS_COMPUTE_32F_FAST_TF32;
  const bool pedantic = is_pedantic(dtype, precision);
  if (real_part(dtype) == DType::float64) return pedantic ? CUBLAS_COMPUTE_64F_PEDANTIC : CUBLAS_COMPUTE_64F;
  return pedantic ? CUBLAS_COMPUTE_32F_PEDANTIC : CUBLAS_COMPUTE_32F;
}

void Cublas::prepare(CUstream stream, DType dtype, Precision precision) {
  // In this order, because setting the stream discards the workspace.
  routines_.cublasSetStream_v2(handle_, stream);
  routines_.cublasSetWorkspace_v2(handle_, reinterpret_cast<void*>(workspace_), workspace_bytes_);
  routines_.cublasSetPointerMode_v2(handle_, CUBLAS_POINTER_MODE_HOST);
  // Without the flag, partial sums of a 16-bit product may be added in 16 bits.
  const int mode = (is_pedantic(dtype, precision) ? CUBLAS_PEDANTIC_MATH : CUBLAS_DEFAULT_MATH) |
                   int{CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION};
  routines_.cublasSetMathMode(handle_, static_cast<cublasMath_t>(mode));
}

bool Cublas::succeeded(cublasStatus_t status, const char* routine) {
  if (status == CUBLAS_STATUS_NOT_SUPPORTED || status == CUBLAS_STATUS_ARCH_MISMATCH) return false;
  if (status != CUBLAS_STATUS_SUCCESS) fail_with(status, routine);
  return true;
}

}  // namespace ballast::cuda
