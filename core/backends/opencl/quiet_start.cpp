#include "backends/opencl/quiet_start.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <vector>

#include "backends/opencl/opencl_api.hpp"
#include "base/platform.hpp"

namespace ballast::opencl {
namespace {

// Unlike setenv, swapping the whole list is safe while other threads read it. For the same reason ours is never freed.
// The first entry of a name wins, so the user's own setting stands.
template <class Work>
void with_environment_default(const char* entry, Work work) {
  static std::vector<char*>& entries = *new std::vector<char*>;
  char** const original = environ;
  for (char** each = original; each != nullptr && *each != nullptr; ++each) entries.push_back(*each);
  entries.insert(entries.end(), {const_cast<char*>(entry), nullptr});
  std::atomic_ref(environ).store(entries.data());
  work();
  const bool host_changed_it = environ != entries.data() || !std::equal(entries.begin(), entries.end() - 2, original);
  if (!host_changed_it) std::atomic_ref(environ).store(original);
}

// LLVM installs its handlers once, in the middle of its first build. Now they are there only for an instant.
void get_llvm_handlers_over_with(cl_platform_id vendor) {
  Dl_info driver{};
  void* library = dladdr(vendor, &driver) != 0 ? dlopen(driver.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (void* install = library != nullptr ? platform::find_symbol(library, "LLVMEnablePrettyStackTrace") : nullptr) {
    const platform::SignalHandlersGuard guard;
    reinterpret_cast<void (*)()>(install)();
  }
}

// A failure here is met again, and explained, when the devices are listed.
void start_each_driver(const Api& opencl) {
  cl_uint count = 0;
  if (opencl.clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS || count == 0) return;
  std::vector<cl_platform_id> vendors(count);
  if (opencl.clGetPlatformIDs(count, vendors.data(), nullptr) != CL_SUCCESS) return;
  for (cl_platform_id vendor : vendors) {
    opencl.clGetDeviceIDs(vendor, CL_DEVICE_TYPE_ALL, 0, nullptr, &count);
    get_llvm_handlers_over_with(vendor);
  }
}

}  // namespace

void start_drivers_quietly() {
  const Api& opencl = api();
  [[maybe_unused]] static const bool started = [&] {
    with_environment_default("POCL_SIGFPE_HANDLER=0", [&] { start_each_driver(opencl); });
    return true;
  }();
}

}  // namespace ballast::opencl
