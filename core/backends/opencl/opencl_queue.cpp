#include "backends/opencl/opencl_queue.hpp"

#include <mutex>

#include "backends/opencl/clblast.hpp"
#include "backends/opencl/opencl_compiler.hpp"

namespace ballast::opencl {
namespace {

// Up to these sizes an upload is copied aside, so that it need not wait for the work ahead of it.
constexpr int64_t kLargestStagedUpload = int64_t{256} << 10;
constexpr size_t kMostStagedBytes = size_t{32} << 20;

class EventMarker final : public Marker {
 public:
  EventMarker(Owned<cl_event> event, std::shared_ptr<Backlog> backlog)
      : event_(std::move(event)), backlog_(std::move(backlog)) {}

  [[nodiscard]] cl_event event() const { return event_.get(); }

  void wait() const override { conclude(await()); }

  // For a command that uses the caller's memory, which must be over whatever else fails.
  void wait_for_transfer(cl_command_queue queue) const {
    const cl_int code = await();
    conclude(code == CL_OUT_OF_HOST_MEMORY ? api().clFinish(queue) : code);
  }

  [[nodiscard]] bool reached() const override {
    const std::optional<cl_int> status = execution_status(event());
    backlog_->require_no_failure();
    if (!status) check(CL_OUT_OF_HOST_MEMORY, "clGetEventInfo");
    if (*status < CL_COMPLETE) fail_as_lost(*status);
    return status == CL_COMPLETE;
  }

 private:
  [[nodiscard]] cl_int await() const {
    cl_event awaited = event();
    return api().clWaitForEvents(1, &awaited);
  }

  // A wait that the driver had no memory for says nothing against the work.
  void conclude(cl_int wait_code) const {
    const bool complete = reached();
    if (wait_code == CL_OUT_OF_HOST_MEMORY) check(wait_code, "clWaitForEvents");
    if (!complete || wait_code != CL_SUCCESS) fail_as_lost(wait_code);
  }

  Owned<cl_event> event_;
  std::shared_ptr<Backlog> backlog_;
};

}  // namespace

OpenClQueue::OpenClQueue(Workspace& workspace, kernels::KernelCache& cache, cl_context context, cl_device_id device,
                         Owned<cl_command_queue> queue)
    : KernelQueue(workspace, cache),
      context_(context),
      device_(device),
      queue_(std::move(queue)),
      backlog_(Backlog::make(!is_gpu(device))) {}

std::shared_ptr<Marker> OpenClQueue::mark() {
  backlog_->require_no_failure();
  cl_event event = nullptr;
  check(api().clEnqueueMarkerWithWaitList(handle(), 0, nullptr, &event), "clEnqueueMarkerWithWaitList");
  auto marker = std::make_shared<EventMarker>(Owned<cl_event>(event), backlog_);
  // Polling an event, or waiting for it on another queue, does not start the work ahead of it.
  check(api().clFlush(handle()), "clFlush");
  return marker;
}

void OpenClQueue::finish() {
  check(api().clFinish(handle()), "clFinish");
  backlog_->require_no_failure();
}

void OpenClQueue::follow(const Marker& marker) {
  if (marker.reached()) return;
  cl_event awaited = static_cast<const EventMarker&>(marker).event();
  cl_event event = nullptr;
  check(api().clEnqueueBarrierWithWaitList(handle(), 1, &awaited, &event), "clEnqueueBarrierWithWaitList");
  track(event);
}

void OpenClQueue::upload(const void* host, int64_t bytes, void* memory, int64_t offset) {
  if (bytes == 0) return;
  backlog_->require_no_failure();
  const auto write = [&](const void* source) {
    cl_event event = nullptr;
    check(api().clEnqueueWriteBuffer(handle(), static_cast<cl_mem>(memory), CL_FALSE, offset, bytes, source, 0, nullptr,
                                     &event),
          "clEnqueueWriteBuffer");
    return Owned<cl_event>(event);
  };
  if (bytes > kLargestStagedUpload || backlog_->staged_bytes() > kMostStagedBytes) {
    return EventMarker(write(host), backlog_).wait_for_transfer(handle());
  }
  std::vector<char> staged(static_cast<const char*>(host), static_cast<const char*>(host) + bytes);
  Owned<cl_event> event = write(staged.data());
  backlog_->add(std::move(event), std::move(staged));
}

void OpenClQueue::download(void* memory, int64_t offset, int64_t bytes, void* host) {
  if (bytes == 0) return mark()->wait();
  backlog_->require_no_failure();
  cl_event event = nullptr;
  check(api().clEnqueueReadBuffer(handle(), static_cast<cl_mem>(memory), CL_FALSE, offset, bytes, host, 0, nullptr,
                                  &event),
        "clEnqueueReadBuffer");
  EventMarker(Owned<cl_event>(event), backlog_).wait_for_transfer(handle());
}

bool OpenClQueue::vendor_run(const Gemm& op) { return clblast::multiply(*this, op); }

void OpenClQueue::enqueue(kernels::Kernel& kernel, kernels::Grid grid, std::span<const kernels::Argument> arguments) {
  if (grid.groups == 0) return;
  if (grid.group_size > limits().max_group_size) {
    fail(Status::unsupported, "this needs groups of ", grid.group_size, " threads, and the device's have at most ",
         limits().max_group_size);
  }
  auto& ours = static_cast<OpenClKernel&>(kernel);
  const size_t local = grid.group_size;
  const size_t global = local * grid.groups;
  cl_event event = nullptr;
  {
    const std::lock_guard lock(ours.arguments_mutex);
    cl_uint index = 0;
    for (const kernels::Argument& argument : arguments) {
      check(api().clSetKernelArg(ours.handle.get(), index++, argument.bytes, &argument.bits), "clSetKernelArg");
    }
    check(api().clEnqueueNDRangeKernel(handle(), ours.handle.get(), 1, nullptr, &global, &local, 0, nullptr, &event),
          "clEnqueueNDRangeKernel");
  }
  track(event);
}

}  // namespace ballast::opencl
