#include "backends/opencl/backlog.hpp"

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <mutex>
#include <thread>

namespace ballast::opencl {
namespace {

// Work on a borrowed queue may be held up by an event that its owner will never complete.
constexpr std::chrono::seconds kLongestWaitAtExit{30};

struct Backlogs {
  Mutex mutex;
  std::vector<std::shared_ptr<Backlog>> all;
};

Backlogs& backlogs() {
  static Backlogs& kept = *new Backlogs;
  return kept;
}

bool exit_must_wait() {
  const std::lock_guard lock(backlogs().mutex);
  return std::ranges::any_of(backlogs().all,
                             [](const auto& backlog) { return backlog->delays_exit() && !backlog->empty(); });
}

void wait_at_exit() {
  if (inherited()) return;
  static const auto deadline = std::chrono::steady_clock::now() + kLongestWaitAtExit;
  while (std::chrono::steady_clock::now() < deadline && exit_must_wait()) {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
}

}  // namespace

std::optional<cl_int> execution_status(cl_event event) {
  cl_int status = CL_COMPLETE;
  const cl_int code = api().clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
  if (code == CL_OUT_OF_HOST_MEMORY) return std::nullopt;
  return code == CL_SUCCESS ? status : code;
}

void fail_as_lost(cl_int status) { fail(Status::device_lost, "queued OpenCL work failed with ", describe(status)); }

void wait_first_at_exit() { std::atexit(wait_at_exit); }

std::shared_ptr<Backlog> Backlog::make(bool delays_exit) {
  if (delays_exit) wait_first_at_exit();
  const std::lock_guard lock(backlogs().mutex);
  std::erase_if(backlogs().all, [](const auto& backlog) { return backlog.use_count() == 1 && backlog->empty(); });
  return backlogs().all.emplace_back(std::make_shared<Backlog>(delays_exit));
}

void Backlog::add(Owned<cl_event> event, std::vector<char> staged) {
  try {
    const std::lock_guard lock(mutex_);
    drop_finished();
    Command& command = commands_.emplace_back();
    staged_bytes_ += staged.size();
    command = {std::move(event), std::move(staged)};
  } catch (const std::bad_alloc&) {
    // It is queued already, so its memory must outlive it and its outcome must be known.
    cl_event awaited = event.get();
    const cl_int code = api().clWaitForEvents(1, &awaited);
    const std::lock_guard lock(mutex_);
    note(code);
  }
}

void Backlog::require_no_failure() {
  const std::lock_guard lock(mutex_);
  const bool known = drop_finished();
  if (failure_ != CL_SUCCESS) fail_as_lost(failure_);
  if (!known) check(CL_OUT_OF_HOST_MEMORY, "clGetEventInfo");
}

bool Backlog::empty() {
  const std::lock_guard lock(mutex_);
  drop_finished();
  return commands_.empty();
}

size_t Backlog::staged_bytes() {
  const std::lock_guard lock(mutex_);
  return staged_bytes_;
}

bool Backlog::drop_finished() {
  for (; !commands_.empty(); commands_.pop_front()) {
    const std::optional<cl_int> status = execution_status(commands_.front().event.get());
    if (!status || *status > CL_COMPLETE) return status.has_value();
    note(*status);
    staged_bytes_ -= commands_.front().staged.size();
  }
  return true;
}

void Backlog::note(cl_int status) {
  if (failure_ == CL_SUCCESS) failure_ = status;
}

}  // namespace ballast::opencl
