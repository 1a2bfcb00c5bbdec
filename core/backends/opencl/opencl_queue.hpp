#pragma once

#include <memory>

#include "backends/opencl/backlog.hpp"
#include "backends/opencl/opencl_api.hpp"
#include "kernels/kernel_queue.hpp"

namespace ballast::opencl {

class OpenClQueue final : public kernels::KernelQueue {
 public:
  // `queue` runs in order.
  OpenClQueue(Workspace& workspace, kernels::KernelCache& cache, cl_context context, cl_device_id device,
              Owned<cl_command_queue> queue);

  [[nodiscard]] cl_command_queue handle() const { return queue_.get(); }
  [[nodiscard]] cl_context context() const { return context_; }
  [[nodiscard]] cl_device_id device() const { return device_; }
  [[nodiscard]] void* native() const override { return handle(); }

  // Takes over the event of a command just queued, so that its failure is reported and exit() waits for it.
  void track(cl_event event) { backlog_->add(Owned<cl_event>(event)); }

  std::shared_ptr<Marker> mark() override;
  void finish() override;
  void follow(const Marker& marker) override;
  void upload(const void* host, int64_t bytes, void* memory, int64_t offset) override;
  void download(void* memory, int64_t offset, int64_t bytes, void* host) override;

  using KernelQueue::vendor_run;
  bool vendor_run(const Gemm& op) override;

 private:
  void enqueue(kernels::Kernel& kernel, kernels::Grid grid, std::span<const kernels::Argument> arguments) override;

  cl_context context_;
  cl_device_id device_;
  Owned<cl_command_queue> queue_;
  std::shared_ptr<Backlog> backlog_;
};

}  // namespace ballast::opencl
