#include "backends/cuda/workarounds.hpp"

#include <algorithm>
#include <array>

#include "backends/cuda/driver_api.hpp"
#include "base/platform.hpp"

namespace ballast::cuda::workarounds {
namespace {

constexpr const char* kTf32Override = "NVIDIA_TF32_OVERRIDE";
constexpr std::array kPrecisionOverrides{kTf32Override, "CUBLAS_EMULATE_SINGLE_PRECISION",
                                         "CUBLAS_EMULATE_DOUBLE_PRECISION"};

bool is_on(const char* variable) {
  const std::string value = platform::environment(variable);
  return !value.empty() && value != "0";
}

bool every_item_is_aligned(const Matrix& a, DType dtype) {
  const int64_t bytes = size_of(dtype);
  return (address_of(a.memory) + a.offset * bytes) % 16 == 0 && a.batch_stride * bytes % 16 == 0;
}

}  // namespace

void preload_nvrtc_builtins(const void* nvrtc_function, const std::string& version) {
  // Where they are elsewhere, NVRTC's own search finds them or its log says that it did not.
  std::string ignored;
  platform::open_library(concat(platform::folder_of(nvrtc_function), "/libnvrtc-builtins.so.", version), ignored);
}

bool environment_lowers_precision() { return std::ranges::any_of(kPrecisionOverrides, is_on); }

std::string describe_environment() {
  std::string text;
  for (const char* variable : kPrecisionOverrides) {
    if (is_on(variable)) {
      text += concat("; ", variable, '=', platform::environment(variable), " (answered by cuBLAS's pedantic mode)");
    }
  }
  if (platform::environment(kTf32Override) == "0") text += concat("; ", kTf32Override, "=0 (TF32 is never used)");
  return text;
}

CUstream same_on_every_thread(CUstream stream) { return stream == CU_STREAM_PER_THREAD ? CU_STREAM_LEGACY : stream; }

bool is_aligned(const void* memory, DType dtype) { return address_of(memory) % size_of(dtype) == 0; }

bool has_plain_batch_strides(const Gemm& op) {
  return op.a.batch_stride > 0 && op.b.batch_stride > 0 && op.c.batch_stride > 0;
}

bool suits_pointer_arrays(const Gemm& op) {
  return every_item_is_aligned(op.a, op.dtype) && every_item_is_aligned(op.b, op.dtype) &&
         every_item_is_aligned(op.c, op.c_dtype);
}

}  // namespace ballast::cuda::workarounds
