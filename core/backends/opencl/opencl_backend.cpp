#include <algorithm>
#include <vector>

#include "backend/driver.hpp"
#include "backends/opencl/opencl_driver.hpp"
#include "backends/opencl/quiet_start.hpp"

// Starting a driver may replace the host's signal handlers at any step, so each entry point here guards them.
namespace ballast::opencl {
namespace {

// Kernels are built at run time, in OpenCL C 1.2, with 64-bit integers and the host's byte order.
bool is_usable(cl_device_id device) {
  const auto version = device_info<std::string>(device, CL_DEVICE_OPENCL_C_VERSION);
  const bool has_int64 =
      device_info<std::string>(device, CL_DEVICE_PROFILE) == "FULL_PROFILE" ||
      device_info<std::string>(device, CL_DEVICE_EXTENSIONS).find("cles_khr_int64") != std::string::npos;
  return device_info<cl_bool>(device, CL_DEVICE_AVAILABLE) != 0 &&
         device_info<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) != 0 &&
         device_info<cl_bool>(device, CL_DEVICE_ENDIAN_LITTLE) != 0 && version >= "OpenCL C 1.2" && has_int64;
}

// In the loader's order. A loader without drivers, and a driver without devices, each answer with an error.
std::vector<cl_device_id> usable_devices() {
  start_drivers_quietly();
  const auto list = [](auto& items, auto query) {
    cl_uint count = 0;
    if (query(0, nullptr, &count) != CL_SUCCESS || count == 0) return;
    items.resize(count);
    if (query(count, items.data(), nullptr) != CL_SUCCESS) items.clear();
  };
  std::vector<cl_platform_id> vendors;
  list(vendors, api().clGetPlatformIDs);
  std::vector<cl_device_id> usable;
  for (cl_platform_id vendor : vendors) {
    std::vector<cl_device_id> devices;
    list(devices, [&](cl_uint room, cl_device_id* ids, cl_uint* count) {
      return api().clGetDeviceIDs(vendor, CL_DEVICE_TYPE_ALL, room, ids, count);
    });
    std::copy_if(devices.begin(), devices.end(), std::back_inserter(usable), is_usable);
  }
  return usable;
}

void require_not_inherited() {
  if (inherited()) {
    fail(Status::unavailable, "OpenCL was opened before this process was forked, which no driver survives. ",
         "Start the process afresh, or use the CPU.");
  }
}

int count_devices() {
  const platform::SignalHandlersGuard guard;
  require_not_inherited();
  const size_t count = usable_devices().size();
  if (count == 0) {
    fail(Status::unavailable, "the OpenCL loader lists no device that compiles OpenCL C 1.2. Install a driver ",
         "(Debian: pocl-opencl-icd, or your GPU's).");
  }
  return static_cast<int>(count);
}

std::unique_ptr<Driver> open(int ordinal) {
  const platform::SignalHandlersGuard guard;
  require_not_inherited();
  const std::vector<cl_device_id> devices = usable_devices();
  if (ordinal < 0 || static_cast<size_t>(ordinal) >= devices.size()) {
    fail(Status::unavailable, "there is no OpenCL device ", ordinal, ", among ", devices.size());
  }
  cl_device_id device = devices[ordinal];
  const std::array<cl_context_properties, 3> settings{
      CL_CONTEXT_PLATFORM,
      reinterpret_cast<cl_context_properties>(device_info<cl_platform_id>(device, CL_DEVICE_PLATFORM)), 0};
  cl_int code = CL_SUCCESS;
  Owned<cl_context> context(api().clCreateContext(settings.data(), 1, &device, nullptr, nullptr, &code));
  check(code, "clCreateContext");
  return std::make_unique<OpenClDriver>(std::move(context), device, ordinal);
}

std::unique_ptr<Driver> borrow(void* context, void* queue) {
  const platform::SignalHandlersGuard guard;
  require_not_inherited();
  const QueueHome home = home_of(queue);
  if (context != nullptr && context != home.context) {
    fail(Status::device_mismatch, "context is not the queue's; expected that one, or null");
  }
  if (!is_usable(home.device)) fail(Status::unsupported, "queue is on a device that does not compile OpenCL C 1.2");
  // A sub-device is not listed.
  const std::vector<cl_device_id> devices = usable_devices();
  const auto listed = std::find(devices.begin(), devices.end(), home.device);
  const int ordinal = listed == devices.end() ? 0 : static_cast<int>(listed - devices.begin());
  check(api().clRetainContext(home.context), "clRetainContext");
  Owned<cl_context> retained(home.context);
  return std::make_unique<OpenClDriver>(std::move(retained), home.device, ordinal);
}

}  // namespace
}  // namespace ballast::opencl

ballast::Backend ballast::opencl_backend() { return {"opencl", opencl::count_devices, opencl::open, opencl::borrow}; }
