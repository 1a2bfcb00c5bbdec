#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <string>
#include <string_view>
#include <type_traits>

#include "base/library.hpp"

namespace ballast::opencl {

// The OpenCL 1.2 functions that we call, from the loader that is opened at run time.
struct Api {
  Library library;

#define BALLAST_IMPORT(name) decltype(::name)* name = library.require<decltype(::name)>(#name)
  BALLAST_IMPORT(clBuildProgram);
  BALLAST_IMPORT(clCreateBuffer);
  BALLAST_IMPORT(clCreateCommandQueue);
  BALLAST_IMPORT(clCreateContext);
  BALLAST_IMPORT(clCreateKernel);
  BALLAST_IMPORT(clCreateProgramWithBinary);
  BALLAST_IMPORT(clCreateProgramWithSource);
  BALLAST_IMPORT(clEnqueueBarrierWithWaitList);
  BALLAST_IMPORT(clEnqueueMarkerWithWaitList);
  BALLAST_IMPORT(clEnqueueMigrateMemObjects);
  BALLAST_IMPORT(clEnqueueNDRangeKernel);
  BALLAST_IMPORT(clEnqueueReadBuffer);
  BALLAST_IMPORT(clEnqueueWriteBuffer);
  BALLAST_IMPORT(clFinish);
  BALLAST_IMPORT(clFlush);
  BALLAST_IMPORT(clGetCommandQueueInfo);
  BALLAST_IMPORT(clGetDeviceIDs);
  BALLAST_IMPORT(clGetDeviceInfo);
  BALLAST_IMPORT(clGetEventInfo);
  BALLAST_IMPORT(clGetMemObjectInfo);
  BALLAST_IMPORT(clGetPlatformIDs);
  BALLAST_IMPORT(clGetPlatformInfo);
  BALLAST_IMPORT(clGetProgramBuildInfo);
  BALLAST_IMPORT(clGetProgramInfo);
  BALLAST_IMPORT(clReleaseCommandQueue);
  BALLAST_IMPORT(clReleaseContext);
  BALLAST_IMPORT(clReleaseEvent);
  BALLAST_IMPORT(clReleaseKernel);
  BALLAST_IMPORT(clReleaseMemObject);
  BALLAST_IMPORT(clReleaseProgram);
  BALLAST_IMPORT(clRetainCommandQueue);
  BALLAST_IMPORT(clRetainContext);
  BALLAST_IMPORT(clRetainMemObject);
  BALLAST_IMPORT(clSetKernelArg);
  BALLAST_IMPORT(clWaitForEvents);
#undef BALLAST_IMPORT
};

// Opens the loader on first use, or fails as unavailable.
const Api& api();

// Throws the Error that stands for any `code` but CL_SUCCESS.
void check(cl_int code, std::string_view call);
// "CL_INVALID_VALUE (-30)".
std::string describe(cl_int code);

// Whether this process is a fork of the one that opened the loader, in which no driver's threads exist.
bool inherited();

struct Release {
  void operator()(cl_context context) const;
  void operator()(cl_command_queue queue) const;
  void operator()(cl_mem memory) const;
  void operator()(cl_program program) const;
  void operator()(cl_kernel kernel) const;
  void operator()(cl_event event) const;
};

// One reference to an OpenCL object.
template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

// The answer of a clGet...Info function, whose leading arguments are `subject`.
template <class Value, class Query, class... Subject>
Value info(Query* query, Subject... subject) {
  if constexpr (std::is_same_v<Value, std::string>) {
    size_t size = 0;
    check(query(subject..., 0, nullptr, &size), "a query");
    std::string text(size, '\0');
    check(query(subject..., size, text.data(), nullptr), "a query");
    return text.substr(0, text.find('\0'));
  } else {
    Value value{};
    check(query(subject..., sizeof(Value), &value, nullptr), "a query");  // NOLINT(bugprone-sizeof-expression)
    return value;
  }
}

template <class Value>
Value device_info(cl_device_id device, cl_device_info name) {
  return info<Value>(api().clGetDeviceInfo, device, name);
}

inline bool is_gpu(cl_device_id device) {
  return (device_info<cl_device_type>(device, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_GPU) != 0;
}

}  // namespace ballast::opencl
