#include "machine.hpp"

#include <cstdio>
#include <cstdlib>

namespace standin {
namespace {

constexpr size_t kQueueDepth = 1024;

Point tip(const std::shared_ptr<Stream>& stream) {
  return {stream, stream->done + static_cast<int64_t>(stream->work.size())};
}

}  // namespace

void violation(const std::string& what) {
  std::fprintf(stderr, "CUDA stand-in: %s\n", what.c_str());
  std::abort();
}

Machine& machine() {
  static Machine& instance = *new Machine;
  return instance;
}

void* new_handle() {
  static uintptr_t last = uintptr_t{1} << 56;
  return reinterpret_cast<void*>(last += 16);
}

bool fails(cuda_standin_call kind) {
  const std::lock_guard lock(machine().mutex);
  Fault& fault = machine().faults.at(kind);
  ++fault.calls;
  const bool due = fault.for_good ? fault.calls >= fault.failing_call : fault.calls == fault.failing_call;
  fault.failures += due ? 1 : 0;
  return due;
}

ContextStack& context_stack() {
  thread_local ContextStack stack;
  return stack;
}

Call::Call(const char* function) : lock_(machine().mutex), function_(function) {
  require(!machine().forked, function, " in a forked child");
  require(context_stack().depth > 0, function, " with no current context");
  context_ = context_stack().top();
  require(machine().contexts.all().contains(context_), function, " in a destroyed context");
}

CUresult Call::status(cuda_standin_call kind, CUresult injected) {
  return !machine().lost && fails(kind) ? injected : status();
}

std::shared_ptr<Stream> Call::stream(CUstream handle) const {
  require(handle != CU_STREAM_PER_THREAD, function_, " on the per-thread stream, which differs between threads");
  if (handle == nullptr || handle == CU_STREAM_LEGACY) return machine().contexts[context_].legacy;
  require_own(machine().streams[handle]->context, "stream");
  return machine().streams[handle];
}

void Call::require_own(CUcontext owner, const char* kind) const {
  require(owner == context_, function_, " on a ", kind, " of a context that is not current");
}

void Point::run_up_to() const {
  while (!reached()) {
    const std::function<void()> work = std::move(stream->work.front());
    stream->work.pop_front();
    if (!machine().lost) work();
    ++stream->done;
    stream->polls = 0;
  }
}

bool Point::poll() const {
  if (!reached() && ++stream->polls > 8) run_up_to();
  return reached();
}

void follow(const std::shared_ptr<Stream>& stream, const Point& point) {
  if (!point.reached() && point.stream != stream) stream->work.emplace_back([point] { point.run_up_to(); });
}

Point end_of(const std::shared_ptr<Stream>& stream) {
  const Context& context = machine().contexts[stream->context];
  if (stream->blocking) follow(stream, tip(context.legacy));
  if (stream == context.legacy) {
    for (const std::shared_ptr<Stream>& other : context.streams) {
      if (other->blocking) follow(stream, tip(other));
    }
  }
  return tip(stream);
}

void enqueue(const std::shared_ptr<Stream>& stream, std::function<void()> work) {
  const Point end = end_of(stream);
  if (stream->work.size() >= kQueueDepth) Point{stream, end.count - int64_t{kQueueDepth} / 2}.run_up_to();
  ++machine().live[CUDA_STANDIN_QUEUED_WORK];
  stream->work.emplace_back([work = std::move(work)] {
    --machine().live[CUDA_STANDIN_QUEUED_WORK];
    if (fails(CUDA_STANDIN_EXECUTE)) return cuda_standin_lose_device();
    work();
  });
}

std::span<std::byte> block_around(CUdeviceptr address, CUcontext context) {
  auto found = machine().device_blocks.upper_bound(address);
  if (found == machine().device_blocks.begin()) return {};
  const auto& [start, block] = *--found;
  if (address - start >= block.bytes || block.context != context) return {};
  return {reinterpret_cast<std::byte*>(start - kDeviceBase), block.bytes};
}

std::span<std::byte> pinned_block_around(uintptr_t address) {
  auto found = machine().pinned_blocks.upper_bound(reinterpret_cast<std::byte*>(address));
  if (found == machine().pinned_blocks.begin()) return {};
  const auto& [start, block] = *--found;
  return address - reinterpret_cast<uintptr_t>(start) < block.bytes ? std::span(start, block.bytes)
                                                                    : std::span<std::byte>();
}

std::byte* device_range(CUdeviceptr address, int64_t bytes, CUcontext context, const char* what) {
  const std::span block = block_around(address, context);
  auto* start = reinterpret_cast<std::byte*>(address - kDeviceBase);
  require(!block.empty(), what, " is not in live device memory of its context");
  require(bytes >= 0 && bytes <= block.data() + block.size() - start, what, " runs past the end of its allocation");
  return start;
}

}  // namespace standin

using standin::machine;

cuda_standin_machine* cuda_standin_settings() { return &machine().settings; }

void cuda_standin_fail(cuda_standin_call kind, int64_t nth, int for_good) {
  const std::lock_guard lock(machine().mutex);
  standin::Fault& fault = machine().faults.at(kind);
  fault.failing_call = nth > 0 ? fault.calls + nth : 0;
  fault.for_good = nth > 0 && for_good != 0;
}

int64_t cuda_standin_calls(cuda_standin_call kind) {
  const std::lock_guard lock(machine().mutex);
  return machine().faults.at(kind).calls;
}

int64_t cuda_standin_failures(cuda_standin_call kind) {
  const std::lock_guard lock(machine().mutex);
  return machine().faults.at(kind).failures;
}

void cuda_standin_lose_device() {
  const std::lock_guard lock(machine().mutex);
  machine().lost = true;
  machine().live[CUDA_STANDIN_QUEUED_WORK] = 0;
}

int64_t cuda_standin_live(cuda_standin_object kind) {
  const std::lock_guard lock(machine().mutex);
  return machine().live.at(kind);
}

const char* cuda_standin_last_product() {
  const std::lock_guard lock(machine().mutex);
  return machine().last_product;
}
