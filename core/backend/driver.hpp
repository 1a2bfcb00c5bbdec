#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "backend/queue.hpp"

namespace ballast {

struct Properties {
  std::string model;     // "NVIDIA H100"
  std::string software;  // the driver and its version, and any setting in the environment that changes results
  int ordinal = 0;       // among its back end's devices
  int64_t memory_bytes = 0;
  int64_t max_allocation_bytes = 0;
  bool is_gpu = false;
  // Memory handles are host pointers, and a queue has finished each op when the call returns.
  bool is_host = false;
  // Memory handles are addresses, to which an offset in bytes may be added.
  bool has_pointers = false;
  bool has_float64 = true;
  bool rounds_correctly = true;
  bool keeps_subnormals = true;
};

// One device in one context. It outlives its queues and its memory. Any thread may call it at any time.
class Driver {
 public:
  virtual ~Driver() = default;

  [[nodiscard]] virtual const Properties& properties() const = 0;
  // The CUcontext or cl_context.
  [[nodiscard]] virtual void* native_context() const = 0;

  // A handle (host pointer, CUdeviceptr or cl_mem) to `bytes` > 0 of memory, or Status::out_of_memory.
  virtual void* allocate(int64_t bytes) = 0;
  // Queued work may still use the memory, and must complete unharmed.
  virtual void free(void* memory, int64_t bytes) noexcept = 0;

  // Checks what can be checked of a caller's memory (its real size, its context), and keeps it alive where the vendor
  // counts references. The result's get() is `memory`.
  virtual std::shared_ptr<void> borrow_memory(void* memory, int64_t bytes) = 0;
  // Whether borrowed memory was made so that kernels must not write it.
  [[nodiscard]] virtual bool is_read_only(void* /*memory*/) const { return false; }

  virtual std::unique_ptr<Queue> make_queue(Workspace& workspace) = 0;
  // Over a caller's CUstream or cl_command_queue, after checking that it is in order and belongs to this device.
  virtual std::unique_ptr<Queue> borrow_queue(void* native, Workspace& workspace) = 0;
};

// A back end, as the registry knows it. Its vendor's libraries are opened by the first call, under the registry's lock.
// Each call fails with Status::unavailable, saying what was tried and how to get it, where there is no device.
struct Backend {
  std::string_view name;
  int (*count_devices)();
  std::unique_ptr<Driver> (*open)(int ordinal);
  // A driver in the caller's context. CUDA needs `context`; OpenCL reads it from `queue`.
  std::unique_ptr<Driver> (*borrow)(void* context, void* queue);
};

// Each is defined in its folder of backends/, where the build includes that back end.
Backend cpu_backend();
Backend cuda_backend();
Backend opencl_backend();

}  // namespace ballast
