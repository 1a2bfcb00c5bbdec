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

cl_int execution_status(cl_event event) {
  cl_int status = CL_COMPLETE;
  const cl_int code = api().clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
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
  const std::lock_guard lock(mutex_);
  drop_finished();
  staged_bytes_ += staged.size();
  commands_.push_back({std::move(event), std::move(staged)});
}

void Backlog::require_no_failure() {
  const std::lock_guard lock(mutex_);
  drop_finished();
  if (failure_ != CL_SUCCESS) fail_as_lost(failure_);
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

void Backlog::drop_finished() {
  for (; !commands_.empty(); commands_.pop_front()) {
    const cl_int status = execution_status(commands_.front().event.get());
    if (status > CL_COMPLETE) return;
    if (failure_ == CL_SUCCESS) failure_ = status;
    staged_bytes_ -= commands_.front().staged.size();
  }
}

}  // namespace ballast::opencl
