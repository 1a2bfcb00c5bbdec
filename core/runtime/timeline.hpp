#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "backend/queue.hpp"
#include "base/mutex.hpp"

namespace ballast {

// Numbers a stream's steps, so that memory can remember its last use at no cost and a marker is made only when another
// stream needs one. It outlives its stream.
class Timeline {
 public:
  // A marker that comes after every step up to `step`.
  struct Point {
    uint64_t step = 0;
    std::shared_ptr<Marker> marker;
  };

  // The life of the step being queued, under the stream's lock.
  class Step {
   public:
    explicit Step(Timeline& timeline) : timeline_(timeline) {}
    ~Step() { timeline_.queued_.fetch_add(1, std::memory_order_release); }
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;

   private:
    Timeline& timeline_;
  };

  explicit Timeline(Queue& queue) : queue_(&queue) {}

  [[nodiscard]] uint64_t current_step() const { return queued_.load(std::memory_order_relaxed) + 1; }
  [[nodiscard]] bool known_complete(uint64_t step) const { return step <= complete_.load(std::memory_order_acquire); }

  // A point after all the work queued so far, by the queue's owner too.
  Point mark();
  // A point after `step`, which is the last one made where that will do.
  Point point_after(uint64_t step);
  void wait(const Point& point);
  bool reached(const Point& point);

  // The stream is going: marks the end of its work.
  void close() noexcept;
  // Whether the stream is gone and all its work is complete.
  bool finished();

 private:
  Point mark_locked();
  void note_complete(uint64_t step);

  Mutex mutex_;
  Queue* queue_;
  Point last_;
  std::atomic<uint64_t> queued_{0};
  std::atomic<uint64_t> complete_{0};
};

// The steps, one a stream, that last read and wrote a block of memory.
class Uses {
 public:
  // Makes the current step of `timeline`, on `queue`, come after the uses that conflict with it, and records it.
  void order(const std::shared_ptr<Timeline>& timeline, Queue& queue, bool writes);

  // Whether all of them are complete. Never waits.
  bool idle();
  void wait();
  // Whether `timeline` could write the memory without following another stream. Only for memory that no one holds.
  [[nodiscard]] bool free_for(const Timeline& timeline) const;

 private:
  struct Use {
    std::shared_ptr<Timeline> timeline;
    uint64_t step = 0;
    uint64_t write_step = 0;  // 0 if it never wrote
  };

  std::vector<Use> snapshot();

  Mutex mutex_;
  std::vector<Use> uses_;
};

}  // namespace ballast
