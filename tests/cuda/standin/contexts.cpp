// The driver's start, devices and contexts.

#include <pthread.h>

#include <cstdio>

#include "machine.hpp"

using namespace standin;

namespace {

bool is_device(CUdevice device) {
  require(machine().started, "a call before cuInit");
  require(!machine().forked, "a call in a forked child");
  return device >= 0 && device < machine().settings.devices;
}

CUcontext new_context(CUdevice device) {
  CUcontext context = machine().contexts.add({device, std::make_shared<Stream>(), {}});
  machine().contexts[context].legacy->context = context;
  return context;
}

}  // namespace

CUresult cuInit(unsigned flags) {
  const std::lock_guard lock(machine().mutex);
  require(flags == 0, "cuInit with flags");
  if (machine().settings.init_result != CUDA_SUCCESS) return static_cast<CUresult>(machine().settings.init_result);
  if (!machine().started) pthread_atfork(nullptr, nullptr, [] { machine().forked = true; });
  machine().started = true;
  return CUDA_SUCCESS;
}

CUresult cuDriverGetVersion(int* version) {
  *version = machine().settings.driver_version;
  return CUDA_SUCCESS;
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  static constexpr std::array<std::pair<CUresult, const char*>, 5> kNames{{
      {CUDA_ERROR_OUT_OF_MEMORY, "CUDA_ERROR_OUT_OF_MEMORY"},
      {CUDA_ERROR_NO_DEVICE, "CUDA_ERROR_NO_DEVICE"},
      {CUDA_ERROR_INVALID_CONTEXT, "CUDA_ERROR_INVALID_CONTEXT"},
      {CUDA_ERROR_ILLEGAL_ADDRESS, "CUDA_ERROR_ILLEGAL_ADDRESS"},
      {CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, "CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES"},
  }};
  *name = nullptr;
  for (const auto& [code, text] : kNames) {
    if (code == error) *name = text;
  }
  return *name != nullptr ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDeviceGetCount(int* count) {
  *count = is_device(0) ? machine().settings.devices : 0;
  return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice* device, int ordinal) {
  *device = ordinal;
  return is_device(ordinal) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceGetName(char* name, int capacity, CUdevice device) {
  std::snprintf(name, capacity, "CUDA stand-in on the host (not a GPU)");
  return is_device(device) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceTotalMem_v2(size_t* bytes, CUdevice device) {
  *bytes = machine().settings.memory_bytes;
  return is_device(device) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

// An H100's, so that kernels are built as they would be there.
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  const std::map<CUdevice_attribute, int> values{
      {CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK, 1024},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK, 48 << 10},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 132},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, machine().settings.capability / 10},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, machine().settings.capability % 10},
  };
  require(values.contains(attribute), "attribute ", static_cast<int>(attribute), " is not modelled");
  *value = values.at(attribute);
  return is_device(device) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  const std::lock_guard lock(machine().mutex);
  static std::array<CUcontext, 2> primary{};
  if (!is_device(device)) return CUDA_ERROR_INVALID_DEVICE;
  if (primary.at(device) == nullptr) primary.at(device) = new_context(device);
  *context = primary.at(device);
  return CUDA_SUCCESS;
}

// Every driver exports this version, which CUDA 13's header no longer declares.
extern "C" CUresult cuCtxCreate_v2(CUcontext* context, unsigned /*flags*/, CUdevice device) {
  const std::lock_guard lock(machine().mutex);
  if (!is_device(device)) return CUDA_ERROR_INVALID_DEVICE;
  *context = new_context(device);
  return cuCtxPushCurrent_v2(*context);
}

CUresult cuCtxDestroy_v2(CUcontext context) {
  const std::lock_guard lock(machine().mutex);
  machine().contexts.remove(context);
  if (context_stack().top() == context) --context_stack().depth;
  return CUDA_SUCCESS;
}

CUresult cuCtxPushCurrent_v2(CUcontext context) {
  const std::lock_guard lock(machine().mutex);
  require(!machine().forked, "cuCtxPushCurrent in a forked child");
  if (!machine().contexts.all().contains(context)) return CUDA_ERROR_INVALID_CONTEXT;
  ContextStack& stack = context_stack();
  require(stack.depth < stack.contexts.size(), "contexts are pushed and not popped");
  stack.contexts.at(stack.depth++) = context;
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext* context) {
  require(context_stack().depth > 0, "cuCtxPopCurrent with no current context");
  *context = context_stack().top();
  --context_stack().depth;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  *context = context_stack().top();
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice* device) {
  const Call call(__func__);
  *device = machine().contexts[call.context()].device;
  return CUDA_SUCCESS;
}
