#include "backends/opencl/quiet_start.hpp"

#include <vector>

#include "backends/opencl/opencl_api.hpp"
#include "base/platform.hpp"

namespace ballast::opencl {
namespace {

// LLVM installs its handlers once, in the middle of its first build. This way they are there only for an instant.
void get_llvm_handlers_over_with(cl_platform_id vendor) {
  if (void* install = platform::find_symbol_beside(vendor, "LLVMEnablePrettyStackTrace")) {
    const platform::SignalHandlersGuard guard;
    reinterpret_cast<void (*)()>(install)();
  }
}

// A failure here is met again, and explained, when the devices are listed.
void start_each_driver() {
  cl_uint count = 0;
  if (api().clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return;
  std::vector<cl_platform_id> vendors(count);
  if (api().clGetPlatformIDs(count, vendors.data(), nullptr) != CL_SUCCESS) return;
  for (cl_platform_id vendor : vendors) {
    api().clGetDeviceIDs(vendor, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    get_llvm_handlers_over_with(vendor);
  }
}

}  // namespace

void start_drivers_quietly() {
  api();  // a missing loader is reported before the environment is touched
  [[maybe_unused]] static const bool started = [] {
    platform::with_environment_default("POCL_SIGFPE_HANDLER=0", start_each_driver);
    return true;
  }();
}

}  // namespace ballast::opencl
