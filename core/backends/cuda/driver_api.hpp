#pragma once

#include <cuda.h>

#include "backends/cuda/entry.hpp"

namespace ballast::cuda {

template <>
[[noreturn]] void fail_with(CUresult result, const char* function);

// What is used of libcuda. All of it is older than CUDA 11, so an old driver gets as far as the check of its version.
struct DriverApi {
  Library library;

  BALLAST_CUDA_ENTRY(cuInit);
  BALLAST_CUDA_ENTRY(cuDriverGetVersion);
  BALLAST_CUDA_ENTRY(cuGetErrorName);

  BALLAST_CUDA_ENTRY(cuDeviceGetCount);
  BALLAST_CUDA_ENTRY(cuDeviceGet);
  BALLAST_CUDA_ENTRY(cuDeviceGetName);
  BALLAST_CUDA_ENTRY(cuDeviceGetAttribute);
  BALLAST_CUDA_ENTRY(cuDeviceTotalMem_v2);
  BALLAST_CUDA_ENTRY(cuDevicePrimaryCtxRetain);

  BALLAST_CUDA_ENTRY(cuCtxPushCurrent_v2);
  BALLAST_CUDA_ENTRY(cuCtxPopCurrent_v2);
  BALLAST_CUDA_ENTRY(cuCtxGetDevice);
  BALLAST_CUDA_ENTRY(cuCtxSynchronize);

  BALLAST_CUDA_ENTRY(cuMemAlloc_v2);
  BALLAST_CUDA_ENTRY(cuMemFree_v2);
  BALLAST_CUDA_ENTRY(cuMemAllocHost_v2);
  BALLAST_CUDA_ENTRY(cuMemFreeHost);
  BALLAST_CUDA_ENTRY(cuMemcpyHtoDAsync_v2);
  BALLAST_CUDA_ENTRY(cuMemcpyDtoHAsync_v2);
  BALLAST_CUDA_ENTRY(cuPointerGetAttributes);

  BALLAST_CUDA_ENTRY(cuStreamCreate);
  BALLAST_CUDA_ENTRY(cuStreamDestroy_v2);
  BALLAST_CUDA_ENTRY(cuStreamGetCtx);
  BALLAST_CUDA_ENTRY(cuStreamIsCapturing);
  BALLAST_CUDA_ENTRY(cuStreamQuery);
  BALLAST_CUDA_ENTRY(cuStreamSynchronize);
  BALLAST_CUDA_ENTRY(cuStreamWaitEvent);

  BALLAST_CUDA_ENTRY(cuEventCreate);
  BALLAST_CUDA_ENTRY(cuEventDestroy_v2);
  BALLAST_CUDA_ENTRY(cuEventRecord);
  BALLAST_CUDA_ENTRY(cuEventQuery);
  BALLAST_CUDA_ENTRY(cuEventSynchronize);

  BALLAST_CUDA_ENTRY(cuModuleLoadData);
  BALLAST_CUDA_ENTRY(cuModuleUnload);
  BALLAST_CUDA_ENTRY(cuModuleGetFunction);
  BALLAST_CUDA_ENTRY(cuLaunchKernel);
};

// Loads the driver on first use, or fails as unavailable.
const DriverApi& api();

// Initialises the driver and counts its devices, or fails as unavailable with a remedy.
int start_driver();

// The newest CUDA that the driver runs, as 1000 * major + 10 * minor.
int driver_version();
std::string version_text(int version);

// Whether nothing more can run in the context that gave this result.
bool is_fatal(CUresult result);

inline CUdeviceptr address_of(const void* memory) { return reinterpret_cast<CUdeviceptr>(memory); }

}  // namespace ballast::cuda
