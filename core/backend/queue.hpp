#pragma once

#include <cstdint>
#include <memory>

#include "backend/blas_ops.hpp"
#include "backend/expression_ops.hpp"

namespace ballast {

// A point in a queue's work. Any thread may use it, also after its queue is gone. Both calls throw if that work failed.
class Marker {
 public:
  virtual ~Marker() = default;
  virtual void wait() const = 0;
  [[nodiscard]] virtual bool reached() const = 0;
};

class Workspace;

struct ScratchReturn {
  Workspace* lender = nullptr;  // none for memory that is not given back
  int64_t bytes = 0;
  void operator()(void* memory) const noexcept;
};

// Device memory, whose handle is get(). It may be dropped as soon as the work that uses it is queued, and must be by
// the end of the op, on the same thread.
using Scratch = std::unique_ptr<void, ScratchReturn>;

// What the runtime lends to a queue, from within that queue's ops.
class Workspace {
 public:
  // Uninitialised memory, of `bytes` > 0.
  Scratch scratch(int64_t bytes) { return {lend(bytes), {this, bytes}}; }

 protected:
  ~Workspace() = default;

 private:
  friend ScratchReturn;
  virtual void* lend(int64_t bytes) = 0;
  virtual void take_back(void* memory, int64_t bytes) noexcept = 0;
};

inline void ScratchReturn::operator()(void* memory) const noexcept {
  if (lender != nullptr) lender->take_back(memory, bytes);
}

// Room for a reduction's results on their way to the host: one element of any dtype for each output.
inline constexpr int64_t kMailboxSlot = 16;
inline constexpr int64_t kMailboxBytes = kMaxOutputs * kMailboxSlot;

// Runs work in order. The runtime makes one call at a time, from any thread; only `mark` and `native` may be called
// beside others. Destroying a queue neither waits for its work nor cancels it. Failures are thrown as Error, with
// Status::device_lost where queued work has failed or the device cannot go on.
class Queue {
 public:
  explicit Queue(Workspace& workspace) : workspace_(workspace) {}
  virtual ~Queue() = default;
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;

  [[nodiscard]] Workspace& workspace() const { return workspace_; }
  // The CUstream or cl_command_queue.
  [[nodiscard]] virtual void* native() const = 0;

  virtual std::shared_ptr<Marker> mark() = 0;
  // Waits for all work so far, with nothing to allocate: the way out where no marker can be made.
  virtual void finish() = 0;
  // Later work waits for a marker of another queue of this device. The host does not.
  virtual void follow(const Marker& marker) = 0;

  // Returns once `host` may be reused. Offsets count bytes.
  virtual void upload(const void* host, int64_t bytes, void* memory, int64_t offset) = 0;
  // Returns once `host` holds the data, and so all earlier work is complete.
  virtual void download(void* memory, int64_t offset, int64_t bytes, void* host) = 0;

  // kMailboxBytes for the next op to write, and their first `bytes` once it has.
  virtual Scratch mailbox() { return workspace_.scratch(kMailboxBytes); }
  virtual void collect(void* mailbox, int64_t bytes, void* host) { download(mailbox, 0, bytes, host); }

  virtual void run(const Map& op) = 0;
  virtual void run(const Reduce& op) = 0;
  virtual void run(const Scan& op) = 0;

  virtual void run(const MatVec& op) = 0;
  virtual void run(const TriangularMatVec& op) = 0;
  virtual void run(const TriangularSolveVec& op) = 0;
  virtual void run(const RankUpdate& op) = 0;

  virtual void run(const Gemm& op) = 0;
  virtual void run(const Symm& op) = 0;
  virtual void run(const RankK& op) = 0;
  virtual void run(const Trmm& op) = 0;
  virtual void run(const Trsm& op) = 0;
  virtual void run(const Repack& op) = 0;

 private:
  Workspace& workspace_;
};

}  // namespace ballast
