#include "backends/opencl/opencl_api.hpp"

#include "base/mutex.hpp"

namespace ballast::opencl {
namespace {

struct KnownCode {
  cl_int code;
  std::string_view name;
  Status status;
};

constexpr KnownCode kKnownCodes[] = {
    {CL_DEVICE_NOT_AVAILABLE, "CL_DEVICE_NOT_AVAILABLE", Status::unavailable},
    {CL_COMPILER_NOT_AVAILABLE, "CL_COMPILER_NOT_AVAILABLE", Status::unavailable},
    {CL_MEM_OBJECT_ALLOCATION_FAILURE, "CL_MEM_OBJECT_ALLOCATION_FAILURE", Status::out_of_memory},
    {CL_OUT_OF_HOST_MEMORY, "CL_OUT_OF_HOST_MEMORY", Status::out_of_memory},
    {CL_INVALID_BUFFER_SIZE, "CL_INVALID_BUFFER_SIZE", Status::out_of_memory},
    {CL_OUT_OF_RESOURCES, "CL_OUT_OF_RESOURCES", Status::backend_failure},
    {CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST", Status::device_lost},
    {CL_INVALID_WORK_GROUP_SIZE, "CL_INVALID_WORK_GROUP_SIZE", Status::unsupported},
    {CL_INVALID_WORK_ITEM_SIZE, "CL_INVALID_WORK_ITEM_SIZE", Status::unsupported},
    {CL_INVALID_COMMAND_QUEUE, "CL_INVALID_COMMAND_QUEUE", Status::backend_failure},
    {CL_INVALID_MEM_OBJECT, "CL_INVALID_MEM_OBJECT", Status::backend_failure},
    {CL_INVALID_OPERATION, "CL_INVALID_OPERATION", Status::backend_failure},
    {CL_INVALID_VALUE, "CL_INVALID_VALUE", Status::backend_failure},
};

KnownCode look_up(cl_int code) {
  for (const KnownCode& known : kKnownCodes) {
    if (known.code == code) return known;
  }
  return {code, "an error", Status::backend_failure};
}

// An OpenCL that the program has linked or preloaded (Oclgrind's, say) comes first, since CLBlast binds to that one.
std::vector<std::string> candidates() {
  const std::string whole_program;
  std::string why;
  if (platform::find_symbol(platform::open_library(whole_program, why), "clGetPlatformIDs") != nullptr)
    return {whole_program};
  return {"libOpenCL.so.1"};
}

struct Loader {
  Api api{Library("OpenCL", candidates(),
                  "Install the loader and a driver (Debian: ocl-icd-libopencl1, and pocl-opencl-icd or your GPU's).")};
  uint32_t opened_at_depth = fork_depth();
};

const Loader& loader() {
  static const Loader& opened = *new Loader;
  return opened;
}

template <class Handle>
void release(cl_int (*function)(Handle), Handle handle) {
  if (!inherited()) function(handle);
}

}  // namespace

const Api& api() { return loader().api; }

bool inherited() { return loader().opened_at_depth != fork_depth(); }

std::string describe(cl_int code) { return concat(look_up(code).name, " (", code, ')'); }

void check(cl_int code, std::string_view call) {
  if (code != CL_SUCCESS) fail(look_up(code).status, "OpenCL answered ", call, " with ", describe(code));
}

void Release::operator()(cl_context context) const { release(api().clReleaseContext, context); }
void Release::operator()(cl_command_queue queue) const { release(api().clReleaseCommandQueue, queue); }
void Release::operator()(cl_mem memory) const { release(api().clReleaseMemObject, memory); }
void Release::operator()(cl_program program) const { release(api().clReleaseProgram, program); }
void Release::operator()(cl_kernel kernel) const { release(api().clReleaseKernel, kernel); }
void Release::operator()(cl_event event) const { release(api().clReleaseEvent, event); }

}  // namespace ballast::opencl
