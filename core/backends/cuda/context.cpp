#include "backends/cuda/context.hpp"

#include <array>

namespace ballast::cuda {

Context Context::primary(int ordinal) {
  CUdevice device = 0;
  api().cuDeviceGet(&device, ordinal);
  // Never released, since the last release would reset a context that other libraries share.
  CUcontext native = nullptr;
  api().cuDevicePrimaryCtxRetain(&native, device);
  return {native, device};
}

Context Context::borrowed(CUcontext native) {
  if (native == nullptr) fail(Status::invalid_argument, "context is null, expected a CUcontext");
  CUdevice device = 0;
  try {
    const Current current(native);
    api().cuCtxGetDevice(&device);
  } catch (const Error& error) {
    fail(Status::invalid_argument, "context is not a live CUcontext: ", error.what());
  }
  return {native, device};
}

std::string Context::model() const {
  std::array<char, 256> name{};
  api().cuDeviceGetName(name.data(), static_cast<int>(name.size()) - 1, device_);
  return name.data();
}

int Context::attribute(CUdevice_attribute which) const {
  int value = 0;
  api().cuDeviceGetAttribute(&value, which, device_);
  return value;
}

int Context::capability() const {
  return 10 * attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR) +
         attribute(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
}

Event::Event(const Context& context, CUstream stream) : context_(context) {
  const Current current = context_.enter();
  api().cuEventCreate(&event_, CU_EVENT_DISABLE_TIMING);
  const CUresult recorded = api().cuEventRecord.unchecked(event_, stream);
  if (recorded != CUDA_SUCCESS) api().cuEventDestroy_v2.unchecked(event_);
  api().cuEventRecord.check(recorded);
}

Event::~Event() {
  context_.dispose([&] { api().cuEventDestroy_v2.unchecked(event_); });
}

void Event::wait() const {
  const Current current = context_.enter();
  api().cuEventSynchronize(event_);
}

bool Event::reached() const {
  const Current current = context_.enter();
  const CUresult result = api().cuEventQuery.unchecked(event_);
  if (result == CUDA_ERROR_NOT_READY) return false;
  api().cuEventQuery.check(result);
  return true;
}

void Event::precede(CUstream stream) const {
  const Current current = context_.enter();
  api().cuStreamWaitEvent(stream, event_, 0);
}

}  // namespace ballast::cuda
