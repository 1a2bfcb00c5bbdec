#include "backends/opencl/opencl_driver.hpp"

#include <algorithm>

#include "backends/opencl/clblast.hpp"
#include "backends/opencl/opencl_queue.hpp"

namespace ballast::opencl {
namespace {

std::string software_of(cl_device_id device) {
  auto* const vendor = device_info<cl_platform_id>(device, CL_DEVICE_PLATFORM);
  std::string software = concat(info<std::string>(api().clGetPlatformInfo, vendor, CL_PLATFORM_VERSION), ", driver ",
                                device_info<std::string>(device, CL_DRIVER_VERSION));
  for (const char* name : {"POCL_EXTRA_BUILD_FLAGS", "AMD_OCL_BUILD_OPTIONS", "AMD_OCL_BUILD_OPTIONS_APPEND",
                           "OCLGRIND_BUILD_OPTIONS", "CLBLAST_BUILD_OPTIONS"}) {
    if (const std::string value = platform::environment(name); !value.empty())
      software += concat(", ", name, '=', value);
  }
  return software;
}

Properties properties_of(cl_device_id device, int ordinal) {
  const auto floats = device_info<cl_device_fp_config>(device, CL_DEVICE_SINGLE_FP_CONFIG);
  const auto has = [&](cl_device_fp_config wanted) { return (floats & wanted) == wanted; };
  Properties properties;
  properties.model = device_info<std::string>(device, CL_DEVICE_NAME);
  properties.software = software_of(device);
  properties.ordinal = ordinal;
  properties.memory_bytes = static_cast<int64_t>(device_info<cl_ulong>(device, CL_DEVICE_GLOBAL_MEM_SIZE));
  properties.max_allocation_bytes = static_cast<int64_t>(device_info<cl_ulong>(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE));
  properties.is_gpu = is_gpu(device);
  properties.has_float64 =
      device_info<std::string>(device, CL_DEVICE_EXTENSIONS).find("cl_khr_fp64") != std::string::npos;
  properties.rounds_correctly = has(CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT | CL_FP_ROUND_TO_NEAREST | CL_FP_INF_NAN);
  properties.keeps_subnormals = has(CL_FP_DENORM);
  return properties;
}

}  // namespace

QueueHome home_of(void* queue) {
  auto* const handle = static_cast<cl_command_queue>(queue);
  cl_command_queue_properties flags = 0;
  if (queue == nullptr ||
      api().clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES, sizeof flags, &flags, nullptr) != CL_SUCCESS) {
    fail(Status::invalid_argument, "queue is ", queue == nullptr ? "null" : "invalid", "; expected a cl_command_queue");
  }
  if ((flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) != 0) {
    fail(Status::invalid_argument, "queue runs out of order; expected one made without ",
         "CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE");
  }
  return {info<cl_context>(api().clGetCommandQueueInfo, handle, CL_QUEUE_CONTEXT),
          info<cl_device_id>(api().clGetCommandQueueInfo, handle, CL_QUEUE_DEVICE)};
}

OpenClDriver::OpenClDriver(Owned<cl_context> context, cl_device_id device, int ordinal)
    : context_(std::move(context)),
      device_(device),
      properties_(properties_of(device, ordinal)),
      compiler_(context_.get(), device, properties_),
      cache_(compiler_),
      allocation_queue_(new_queue()) {}

Owned<cl_command_queue> OpenClDriver::new_queue() const {
  cl_int code = CL_SUCCESS;
  Owned<cl_command_queue> queue(api().clCreateCommandQueue(context_.get(), device_, 0, &code));
  check(code, "clCreateCommandQueue");
  return queue;
}

// Drivers put off an allocation until the buffer is used, which would fail some later call. Migrating it makes a GPU's
// driver allocate now, and asking for host memory a CPU's, whose threads may be too busy to migrate anything.
OpenClDriver::~OpenClDriver() { clblast::forget(context_.get()); }

void* OpenClDriver::allocate(int64_t bytes) {
  if (bytes > properties_.max_allocation_bytes) {
    fail(Status::out_of_memory, bytes, " bytes are more than this device allows in one allocation, which is ",
         properties_.max_allocation_bytes);
  }
  const bool on_host = device_info<cl_device_type>(device_, CL_DEVICE_TYPE) == CL_DEVICE_TYPE_CPU;
  const cl_mem_flags flags = CL_MEM_READ_WRITE | (on_host ? CL_MEM_ALLOC_HOST_PTR : 0);
  cl_int code = CL_SUCCESS;
  Owned<cl_mem> memory(api().clCreateBuffer(context_.get(), flags, bytes, nullptr, &code));
  if (code == CL_SUCCESS && !on_host) {
    cl_mem handle = memory.get();
    code = api().clEnqueueMigrateMemObjects(allocation_queue_.get(), 1, &handle,
                                            CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, nullptr, nullptr);
    if (code == CL_SUCCESS) code = api().clFinish(allocation_queue_.get());
  }
  check(code == CL_OUT_OF_RESOURCES ? CL_MEM_OBJECT_ALLOCATION_FAILURE : code, "an allocation");
  return memory.release();
}

void OpenClDriver::free(void* memory, int64_t /*bytes*/) noexcept { Release()(static_cast<cl_mem>(memory)); }

std::shared_ptr<void> OpenClDriver::borrow_memory(void* memory, int64_t bytes) {
  auto* const handle = static_cast<cl_mem>(memory);
  cl_mem_object_type type = 0;
  if (memory == nullptr || api().clGetMemObjectInfo(handle, CL_MEM_TYPE, sizeof type, &type, nullptr) != CL_SUCCESS ||
      type != CL_MEM_OBJECT_BUFFER) {
    fail(Status::invalid_argument, "memory is not an OpenCL buffer; expected a cl_mem from clCreateBuffer");
  }
  if (info<cl_context>(api().clGetMemObjectInfo, handle, CL_MEM_CONTEXT) != context_.get()) {
    fail(Status::device_mismatch, "memory belongs to another OpenCL context than the device's; borrow the device ",
         "from a queue of that context");
  }
  if (const auto size = info<size_t>(api().clGetMemObjectInfo, handle, CL_MEM_SIZE);
      static_cast<size_t>(bytes) > size) {
    fail(Status::out_of_range, "memory holds ", size, " bytes; expected at least ", bytes);
  }
  if ((info<cl_mem_flags>(api().clGetMemObjectInfo, handle, CL_MEM_FLAGS) & CL_MEM_WRITE_ONLY) != 0) {
    fail(Status::invalid_argument, "memory is CL_MEM_WRITE_ONLY; expected a buffer that kernels may read");
  }
  check(api().clRetainMemObject(handle), "clRetainMemObject");
  return Owned<cl_mem>(handle);
}

bool OpenClDriver::is_read_only(void* memory) const {
  const auto flags = info<cl_mem_flags>(api().clGetMemObjectInfo, static_cast<cl_mem>(memory), CL_MEM_FLAGS);
  return (flags & CL_MEM_READ_ONLY) != 0;
}

std::unique_ptr<Queue> OpenClDriver::make_queue(Workspace& workspace) {
  return std::make_unique<OpenClQueue>(workspace, cache_, context_.get(), device_, new_queue());
}

std::unique_ptr<Queue> OpenClDriver::borrow_queue(void* native, Workspace& workspace) {
  const QueueHome home = home_of(native);
  if (home.context != context_.get() || home.device != device_) {
    fail(Status::device_mismatch, "queue belongs to another OpenCL ", home.device != device_ ? "device" : "context",
         "; borrow the device from that queue");
  }
  auto* const handle = static_cast<cl_command_queue>(native);
  check(api().clRetainCommandQueue(handle), "clRetainCommandQueue");
  Owned<cl_command_queue> queue(handle);
  return std::make_unique<OpenClQueue>(workspace, cache_, context_.get(), device_, std::move(queue));
}

}  // namespace ballast::opencl
