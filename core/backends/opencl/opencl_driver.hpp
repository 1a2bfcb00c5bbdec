#pragma once

#include "backend/driver.hpp"
#include "backends/opencl/opencl_api.hpp"
#include "backends/opencl/opencl_compiler.hpp"
#include "kernels/kernel_cache.hpp"

namespace ballast::opencl {

class OpenClDriver final : public Driver {
 public:
  OpenClDriver(Owned<cl_context> context, cl_device_id device, int ordinal);
  ~OpenClDriver() override;

  [[nodiscard]] const Properties& properties() const override { return properties_; }
  [[nodiscard]] void* native_context() const override { return context_.get(); }

  void* allocate(int64_t bytes) override;
  void free(void* memory, int64_t bytes) noexcept override;
  std::shared_ptr<void> borrow_memory(void* memory, int64_t bytes) override;
  [[nodiscard]] bool is_read_only(void* memory) const override;

  std::unique_ptr<Queue> make_queue(Workspace& workspace) override;
  std::unique_ptr<Queue> borrow_queue(void* native, Workspace& workspace) override;

 private:
  [[nodiscard]] Owned<cl_command_queue> new_queue() const;

  Owned<cl_context> context_;
  cl_device_id device_;
  Properties properties_;
  OpenClCompiler compiler_;
  kernels::KernelCache cache_;
  Owned<cl_command_queue> allocation_queue_;
};

// The context and device of a caller's queue, after checking that it is one, and that it runs in order.
struct QueueHome {
  cl_context context;
  cl_device_id device;
};
QueueHome home_of(void* queue);

}  // namespace ballast::opencl
