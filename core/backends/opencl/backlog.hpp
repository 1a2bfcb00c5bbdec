#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <vector>

#include "backends/opencl/opencl_api.hpp"
#include "base/mutex.hpp"

namespace ballast::opencl {

// A queue's unfinished commands. OpenCL reports a failure only on the event of the command that failed, and later
// commands may succeed, so every event is kept until its outcome is known. Any thread may call it.
class Backlog {
 public:
  // The process keeps a backlog until its commands have finished, whatever becomes of its queue. With `delays_exit`,
  // exit() waits for them too.
  static std::shared_ptr<Backlog> make(bool delays_exit);
  explicit Backlog(bool delays_exit) : delays_exit_(delays_exit) {}

  // `staged` is host memory that the command reads.
  void add(Owned<cl_event> event, std::vector<char> staged = {});
  // Fails as device_lost if a command has failed.
  void require_no_failure();

  [[nodiscard]] bool empty();
  [[nodiscard]] size_t staged_bytes();
  [[nodiscard]] bool delays_exit() const { return delays_exit_; }

 private:
  struct Command {
    Owned<cl_event> event;
    std::vector<char> staged;
  };
  // False if the driver had no memory to say how a command stands.
  bool drop_finished();
  void note(cl_int status);

  bool delays_exit_;
  Mutex mutex_;
  std::deque<Command> commands_;
  size_t staged_bytes_ = 0;
  cl_int failure_ = CL_SUCCESS;
};

// CL_COMPLETE, positive while the command is unfinished, or negative if it failed. Nothing if the driver has no memory
// to say, which is no fault of the command's.
std::optional<cl_int> execution_status(cl_event event);
[[noreturn]] void fail_as_lost(cl_int status);

// PoCL compiles in its own threads as a kernel starts, and crashes if exit() destroys LLVM's statics meanwhile. Exit
// handlers run newest first, so this puts our wait ahead of the destructor of every static made so far.
void wait_first_at_exit();

}  // namespace ballast::opencl
