#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <span>

#include "backend/queue.hpp"
#include "base/mutex.hpp"
#include "runtime/device.hpp"
#include "runtime/storage.hpp"
#include "runtime/timeline.hpp"

namespace ballast {

// The storage that a piece of work touches. Null entries are skipped.
struct Access {
  std::span<Storage* const> reads;
  std::span<Storage* const> writes;
};

// A point in a stream's work.
class Event {
 public:
  Event(std::shared_ptr<Device> device, std::shared_ptr<Timeline> timeline, Timeline::Point point)
      : device_(std::move(device)), timeline_(std::move(timeline)), point_(std::move(point)) {}

  void wait() const;
  [[nodiscard]] bool reached() const;
  [[nodiscard]] Device& device() const { return *device_; }

 private:
  friend class Stream;
  std::shared_ptr<Device> device_;
  std::shared_ptr<Timeline> timeline_;
  Timeline::Point point_;
};

class Stream final : Workspace {
 public:
  // Over the caller's `native` queue if there is one (null is CUDA's default stream), else over a queue of its own.
  Stream(Device& device, std::optional<void*> native);
  ~Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;

  [[nodiscard]] Device& device() const { return device_; }
  [[nodiscard]] void* native() const { return queue_->native(); }

  // Calls work(queue) as one step of this stream, after the work of other streams that conflicts with `access`.
  template <class Work>
  void submit(const Access& access, Work&& work) {
    device_.guarded([&] {
      const std::lock_guard lock(mutex_);
      if (device_.properties().is_host) return work(*queue_);
      const Timeline::Step step(*timeline_);
      order(access);
      work(*queue_);
    });
  }

  template <class Op>
  void run(const Access& access, const Op& op) {
    submit(access, [&](Queue& queue) { queue.run(op); });
  }

  Event record();
  // Later work waits for the event.
  void follow(const Event& event);
  void synchronize() { record().wait(); }

 private:
  void* lend(int64_t bytes) override;
  void take_back(void* memory, int64_t bytes) noexcept override;
  void order(const Access& access);

  Device& device_;
  Mutex mutex_;
  std::unique_ptr<Queue> queue_;
  std::shared_ptr<Timeline> timeline_;
};

}  // namespace ballast
