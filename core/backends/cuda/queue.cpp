#include "backends/cuda/queue.hpp"

#include <cstring>

#include "backends/cuda/workarounds.hpp"
#include "base/checked.hpp"

namespace ballast::cuda {
namespace {

void check_borrowed(CUstream stream, const Context& context) {
  CUcontext owner = nullptr;
  const CUresult result = api().cuStreamGetCtx.unchecked(stream, &owner);
  if (result == CUDA_ERROR_INVALID_HANDLE) fail(Status::invalid_argument, "stream is not a live CUstream");
  api().cuStreamGetCtx.check(result);
  if (owner != context.native()) fail(Status::device_mismatch, "stream belongs to another CUDA context");

  // A graph would replay work on scratch memory that has long since been given to other arrays.
  CUstreamCaptureStatus capture = CU_STREAM_CAPTURE_STATUS_NONE;
  api().cuStreamIsCapturing(stream, &capture);
  if (capture != CU_STREAM_CAPTURE_STATUS_NONE) fail(Status::unsupported, "stream is capturing a CUDA graph");
}

}  // namespace

CudaQueue::CudaQueue(Shared& shared, Workspace& workspace, std::optional<CUstream> borrowed)
    : KernelQueue(workspace, shared.kernels), shared_(shared), context_(shared.context), owns_stream_(!borrowed) {
  const Current current = context_.enter();
  if (borrowed) {
    stream_ = workarounds::same_on_every_thread(*borrowed);
    check_borrowed(stream_, context_);
  } else {
    api().cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING);
  }
}

CudaQueue::~CudaQueue() {
  context_.dispose([&] {
    shared_.staging.give(std::move(staging_), context_, stream_);
    shared_.cublas.give(std::move(cublas_), context_, stream_);
    if (owns_stream_) api().cuStreamDestroy_v2.unchecked(stream_);
  });
}

std::shared_ptr<Marker> CudaQueue::mark() { return std::make_shared<Event>(context_, stream_); }

void CudaQueue::finish() {
  const Current current = context_.enter();
  api().cuStreamSynchronize(stream_);
}

void CudaQueue::follow(const Marker& marker) { static_cast<const Event&>(marker).precede(stream_); }

void CudaQueue::upload(const void* host, int64_t bytes, void* memory, int64_t offset) {
  const Current current = context_.enter();
  staging().upload(stream_, std::span(static_cast<const std::byte*>(host), bytes), address_of(memory) + offset);
}

void CudaQueue::download(void* memory, int64_t offset, int64_t bytes, void* host) {
  const Current current = context_.enter();
  staging().download(stream_, address_of(memory) + offset, std::span(static_cast<std::byte*>(host), bytes));
}

// The kernel writes to pinned memory itself, which saves queueing a copy.
Scratch CudaQueue::mailbox() {
  if (!staging_) {
    const Current current = context_.enter();
    staging();
  }
  return Scratch(staging_->mailbox());
}

void CudaQueue::collect(void* mailbox, int64_t bytes, void* host) {
  finish();
  std::memcpy(host, mailbox, bytes);
}

void CudaQueue::enqueue(kernels::Kernel& kernel, kernels::Grid grid, std::span<const kernels::Argument> arguments) {
  // The driver reads from each address as many bytes as the kernel's parameter has, and never writes there.
  parameters_.clear();
  for (const kernels::Argument& argument : arguments) parameters_.push_back(const_cast<uint64_t*>(&argument.bits));
  parameters_.push_back(nullptr);  // lets the tests' stand-in count them
  const Current current = context_.enter();
  api().cuLaunchKernel(static_cast<Kernel&>(kernel).function(), narrow<int32_t>(grid.groups, "the number of groups"), 1,
                       1, grid.group_size, 1, 1, 0, stream_, parameters_.data(), nullptr);
}

Staging& CudaQueue::staging() {
  if (!staging_) staging_ = shared_.staging.take(stream_);
  if (!staging_) staging_ = std::make_unique<Staging>(context_);
  return *staging_;
}

const Cublas* CudaQueue::cublas(DType dtype, Precision precision) {
  if (!cublas_) cublas_ = shared_.cublas.take(stream_);
  try {
    if (!cublas_) cublas_ = std::make_unique<Cublas>(context_);
  } catch (const Error& error) {
    if (error.status() == Status::out_of_memory) return nullptr;
    throw;
  }
  cublas_->prepare(stream_, dtype, precision);
  return cublas_.get();
}

}  // namespace ballast::cuda
