// The driver's streams and events.

#include <ranges>

#include "machine.hpp"

using namespace standin;

namespace {

struct Event {
  CUcontext context;
  Point point;
};

Table<CUevent, Event>& events() {
  static auto& table = *new Table<CUevent, Event>("event");
  return table;
}

CUresult wait_for(const Point& point) {
  fails(CUDA_STANDIN_WAIT);
  point.run_up_to();
  return Call::status();
}

CUresult query(const Point& point) { return machine().lost || point.poll() ? Call::status() : CUDA_ERROR_NOT_READY; }

}  // namespace

// The newest stream runs first, which is the order least likely to hide a missing dependency.
CUresult cuCtxSynchronize() {
  const Call call(__func__);
  const Context& context = machine().contexts[call.context()];
  for (const std::shared_ptr<Stream>& stream : std::views::reverse(context.streams)) end_of(stream).run_up_to();
  return wait_for(end_of(context.legacy));
}

CUresult cuStreamCreate(CUstream* handle, unsigned flags) {
  const Call call(__func__);
  if (const CUresult failure = Call::status(CUDA_STANDIN_CREATE, CUDA_ERROR_OUT_OF_MEMORY)) return failure;
  const auto stream = std::make_shared<Stream>();
  stream->context = call.context();
  stream->blocking = (flags & CU_STREAM_NON_BLOCKING) == 0;
  auto& streams = machine().contexts[call.context()].streams;
  std::erase_if(streams, [](const auto& each) { return each->destroyed && each->work.empty(); });
  streams.push_back(stream);
  *handle = machine().streams.add(stream);
  ++machine().live[CUDA_STANDIN_STREAMS];
  return CUDA_SUCCESS;
}

CUresult cuStreamDestroy_v2(CUstream handle) {
  const Call call(__func__);
  call.stream(handle)->destroyed = true;
  machine().streams.remove(handle);
  --machine().live[CUDA_STANDIN_STREAMS];
  return Call::status();
}

CUresult cuStreamGetCtx(CUstream handle, CUcontext* context) {
  const Call call(__func__);
  const bool special = handle == nullptr || handle == CU_STREAM_LEGACY || handle == CU_STREAM_PER_THREAD;
  *context = special ? call.context() : machine().streams[handle]->context;
  return Call::status();
}

CUresult cuStreamIsCapturing(CUstream handle, CUstreamCaptureStatus* status) {
  const Call call(__func__);
  (void)call.stream(handle);
  *status = CU_STREAM_CAPTURE_STATUS_NONE;
  return Call::status();
}

CUresult cuStreamQuery(CUstream handle) {
  const Call call(__func__);
  return query(end_of(call.stream(handle)));
}

CUresult cuStreamSynchronize(CUstream handle) {
  const Call call(__func__);
  return wait_for(end_of(call.stream(handle)));
}

CUresult cuStreamWaitEvent(CUstream handle, CUevent event, unsigned flags) {
  const Call call(__func__);
  require(flags == 0, "cuStreamWaitEvent with flags");
  require(events()[event].point.stream != nullptr, "a wait for an event that was never recorded");
  follow(call.stream(handle), events()[event].point);
  return Call::status();
}

CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
  const Call call(__func__);
  if (const CUresult failure = Call::status(CUDA_STANDIN_CREATE, CUDA_ERROR_OUT_OF_MEMORY)) return failure;
  *event = events().add({call.context(), {}});
  ++machine().live[CUDA_STANDIN_EVENTS];
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy_v2(CUevent event) {
  const Call call(__func__);
  call.require_own(events()[event].context, "event");
  events().remove(event);
  --machine().live[CUDA_STANDIN_EVENTS];
  return Call::status();
}

CUresult cuEventRecord(CUevent event, CUstream handle) {
  const Call call(__func__);
  call.require_own(events()[event].context, "event");
  events()[event].point = end_of(call.stream(handle));
  return Call::status();
}

CUresult cuEventQuery(CUevent event) {
  const Call call(__func__);
  return query(events()[event].point);
}

CUresult cuEventSynchronize(CUevent event) {
  const Call call(__func__);
  return wait_for(events()[event].point);
}
