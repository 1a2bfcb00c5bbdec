#include "faults/opencl_layer.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#pragma GCC visibility push(default)
#include <CL/cl.h>
#pragma GCC visibility pop
#include <dlfcn.h>

#include <atomic>
#include <optional>

#define REAL(name) reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name))

namespace ballast::test::opencl_layer {
namespace {

constexpr cl_int kRefusal = CL_OUT_OF_HOST_MEMORY;
enum Object { kBuffer, kQueue, kEvent, kProgram, kKernel, kObjectKinds };

std::array<std::atomic<int64_t>, kObjectKinds> references;
Kernels kernels = Kernels::run;
cl_event failed_kernel = nullptr;

struct {
  std::optional<Kind> kind;
  int64_t countdown = 0;
  bool for_good = false;
} plan;

bool refuses(Kind kind) {
  if (plan.kind != kind) return false;
  const auto left = --plan.countdown;
  return left == 0 || (left < 0 && plan.for_good);
}

template <class Function, class... Arguments>
cl_int pass(Kind kind, Function* function, Arguments... arguments) {
  return refuses(kind) ? kRefusal : function(arguments...);
}

template <class Function, class... Arguments>
auto make(Kind kind, Object object, cl_int* code, Function* function, Arguments... arguments) {
  const bool refused = refuses(kind);
  if (refused && code != nullptr) *code = kRefusal;
  const auto made = refused ? nullptr : function(arguments..., code);
  if (made != nullptr) ++references[object];
  return made;
}

template <class Function, class... Arguments>
cl_int enqueue(Kind kind, cl_event* event, Function* function, Arguments... arguments) {
  const cl_int code = pass(kind, function, arguments..., event);
  if (code == CL_SUCCESS && event != nullptr) ++references[kEvent];
  return code;
}

template <class Handle>
cl_int count(Object object, int change, cl_int (*function)(Handle), Handle handle) {
  references[object] += change;
  return function(handle);
}

}  // namespace

Fault fault_of(Kind kind) {
  constexpr std::array kNames{"device allocations",  "new objects", "compilations",     "launches", "copies",
                              "markers and flushes", "waits",       "queries of events"};
  const auto disarm = [] {
    plan.kind.reset();
    return plan.countdown <= 0;
  };
  return {kNames[static_cast<int>(kind)], [=](int64_t nth, bool for_good) { plan = {kind, nth, for_good}; }, disarm};
}

Shape live_objects() {
  Shape counts(references.begin(), references.end());
  counts[kEvent] = std::max(counts[kEvent], kEventsKept);
  return counts;
}

void let_kernels(Kernels behaviour) {
  kernels = behaviour;
  failed_kernel = nullptr;
}

}  // namespace ballast::test::opencl_layer

using namespace ballast::test::opencl_layer;

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* code) {
  return make(Kind::allocate, kBuffer, code, REAL(clCreateBuffer), context, flags, bytes, host);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties flags,
                                      cl_int* code) {
  return make(Kind::create, kQueue, code, REAL(clCreateCommandQueue), context, device, flags);
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* code) {
  return make(Kind::create, kKernel, code, REAL(clCreateKernel), program, name);
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint parts, const char** texts, const size_t* lengths,
                                     cl_int* code) {
  return make(Kind::create, kProgram, code, REAL(clCreateProgramWithSource), context, parts, texts, lengths);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint parts, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries, cl_int* outcomes,
                                     cl_int* code) {
  return make(Kind::create, kProgram, code, REAL(clCreateProgramWithBinary), context, parts, devices, lengths, binaries,
              outcomes);
}

cl_int clBuildProgram(cl_program program, cl_uint parts, const cl_device_id* devices, const char* options,
                      void (*notify)(cl_program, void*), void* context) {
  return pass(Kind::compile, REAL(clBuildProgram), program, parts, devices, options, notify, context);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void* value) {
  return pass(Kind::launch, REAL(clSetKernelArg), kernel, index, bytes, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint waits, const cl_event* awaited,
                              cl_event* event) {
  if (kernels == Kernels::run) {
    return enqueue(Kind::launch, event, REAL(clEnqueueNDRangeKernel), queue, kernel, rank, offset, global, local, waits,
                   awaited);
  }
  const cl_int code = clEnqueueMarkerWithWaitList(queue, waits, awaited, event);
  if (kernels == Kernels::fail && event != nullptr) failed_kernel = *event;
  return code;
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset, size_t bytes,
                           void* host, cl_uint waits, const cl_event* awaited, cl_event* event) {
  return enqueue(Kind::copy, event, REAL(clEnqueueReadBuffer), queue, memory, blocks, offset, bytes, host, waits,
                 awaited);
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem memory, cl_bool blocks, size_t offset, size_t bytes,
                            const void* host, cl_uint waits, const cl_event* awaited, cl_event* event) {
  return enqueue(Kind::copy, event, REAL(clEnqueueWriteBuffer), queue, memory, blocks, offset, bytes, host, waits,
                 awaited);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waits, const cl_event* awaited, cl_event* event) {
  return enqueue(Kind::order, event, REAL(clEnqueueMarkerWithWaitList), queue, waits, awaited);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint waits, const cl_event* awaited, cl_event* event) {
  return enqueue(Kind::order, event, REAL(clEnqueueBarrierWithWaitList), queue, waits, awaited);
}

cl_int clFlush(cl_command_queue queue) { return pass(Kind::order, REAL(clFlush), queue); }

cl_int clWaitForEvents(cl_uint waits, const cl_event* awaited) {
  return pass(Kind::wait, REAL(clWaitForEvents), waits, awaited);
}

// As the standard allows, only the failed command's own event tells of it.
cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t room, void* value, size_t* bytes) {
  const cl_int code = pass(Kind::query, REAL(clGetEventInfo), event, name, room, value, bytes);
  if (event == failed_kernel && name == CL_EVENT_COMMAND_EXECUTION_STATUS)
    *static_cast<cl_int*>(value) = CL_OUT_OF_RESOURCES;
  return code;
}

cl_int clRetainMemObject(cl_mem handle) { return count(kBuffer, 1, REAL(clRetainMemObject), handle); }
cl_int clReleaseMemObject(cl_mem handle) { return count(kBuffer, -1, REAL(clReleaseMemObject), handle); }

cl_int clRetainCommandQueue(cl_command_queue handle) { return count(kQueue, 1, REAL(clRetainCommandQueue), handle); }
cl_int clReleaseCommandQueue(cl_command_queue handle) { return count(kQueue, -1, REAL(clReleaseCommandQueue), handle); }

cl_int clReleaseEvent(cl_event handle) { return count(kEvent, -1, REAL(clReleaseEvent), handle); }

cl_int clReleaseProgram(cl_program handle) { return count(kProgram, -1, REAL(clReleaseProgram), handle); }

cl_int clReleaseKernel(cl_kernel handle) { return count(kKernel, -1, REAL(clReleaseKernel), handle); }
