#pragma once

#include <string>

#include "backend/queue.hpp"
#include "backends/cuda/driver_api.hpp"
#include "base/mutex.hpp"

namespace ballast::cuda {

// Makes a context current on this thread during its life, and then puts back whichever was.
class Current {
 public:
  explicit Current(CUcontext context) { api().cuCtxPushCurrent_v2(context); }
  ~Current() {
    CUcontext popped = nullptr;
    api().cuCtxPopCurrent_v2.unchecked(&popped);
  }
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
};

// A context that outlives all that is made in it: a primary one is never released, and a borrowed one is its owner's.
class Context {
 public:
  static Context primary(int ordinal);
  static Context borrowed(CUcontext native);

  [[nodiscard]] CUcontext native() const { return native_; }
  [[nodiscard]] CUdevice device() const { return device_; }
  [[nodiscard]] std::string model() const;
  [[nodiscard]] int attribute(CUdevice_attribute which) const;
  // The compute capability, as 10 * major + minor.
  [[nodiscard]] int capability() const;

  [[nodiscard]] Current enter() const { return Current(native_); }

  // For destructors, which run on any thread: calls `destroy` in this context. In a forked child, or once the context
  // is gone, there is nothing left to destroy.
  template <class Destroy>
  void dispose(Destroy&& destroy) const noexcept {
    if (fork_depth() != fork_depth_ || api().cuCtxPushCurrent_v2.unchecked(native_) != CUDA_SUCCESS) return;
    destroy();
    CUcontext popped = nullptr;
    api().cuCtxPopCurrent_v2.unchecked(&popped);
  }

  // The same, for what queued work may still use. The driver only says that its own calls may wait for that work.
  template <class Destroy>
  void dispose_when_idle(Destroy&& destroy) const noexcept {
    dispose([&] {
      api().cuCtxSynchronize.unchecked();
      destroy();
    });
  }

 private:
  Context(CUcontext native, CUdevice device) : native_(native), device_(device) {}

  CUcontext native_;
  CUdevice device_;
  uint32_t fork_depth_ = fork_depth();
};

// The point that a stream's queued work had reached when this was made.
class Event final : public Marker {
 public:
  Event(const Context& context, CUstream stream);
  ~Event() override;
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;

  void wait() const override;
  [[nodiscard]] bool reached() const override;
  // Later work of `stream` waits for this point.
  void precede(CUstream stream) const;

 private:
  Context context_;
  CUevent event_ = nullptr;
};

}  // namespace ballast::cuda
