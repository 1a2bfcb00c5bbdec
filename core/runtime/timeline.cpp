#include "runtime/timeline.hpp"

#include <algorithm>
#include <mutex>

#include "base/error.hpp"

namespace ballast {

Timeline::Point Timeline::mark_locked() {
  if (queue_ != nullptr) {
    // Read first: a step that ends in between may have queued work after the marker.
    const uint64_t step = queued_.load(std::memory_order_acquire);
    last_ = {step, queue_->mark()};
  }
  return last_;
}

Timeline::Point Timeline::mark() {
  const std::lock_guard lock(mutex_);
  return mark_locked();
}

Timeline::Point Timeline::point_after(uint64_t step) {
  const std::lock_guard lock(mutex_);
  return last_.step >= step ? last_ : mark_locked();
}

void Timeline::wait(const Point& point) {
  if (!point.marker && known_complete(point.step)) return;
  if (!point.marker) fail(Status::device_lost, "a stream failed as it was released, so its work cannot be waited for");
  point.marker->wait();
  note_complete(point.step);
}

bool Timeline::reached(const Point& point) {
  if (!point.marker) {
    wait(point);
  } else if (!point.marker->reached()) {
    return false;
  }
  note_complete(point.step);
  return true;
}

void Timeline::note_complete(uint64_t step) {
  uint64_t known = complete_.load(std::memory_order_relaxed);
  while (known < step && !complete_.compare_exchange_weak(known, step, std::memory_order_release)) {
  }
}

void Timeline::close() noexcept {
  const std::lock_guard lock(mutex_);
  try {
    mark_locked();
  } catch (...) {
    // A failure that passes, such as a want of memory, must not cost the device, so this one release waits.
    last_ = {queued_.load(), nullptr};
    try {
      queue_->finish();
      note_complete(last_.step);
    } catch (...) {  // NOLINT(bugprone-empty-catch): whoever waits for this work is told
    }
  }
  queue_ = nullptr;
}

bool Timeline::finished() {
  std::unique_lock lock(mutex_);
  if (queue_ != nullptr) return false;
  const Point end = last_;
  lock.unlock();
  return reached(end);
}

void Uses::order(const std::shared_ptr<Timeline>& timeline, Queue& queue, bool writes) {
  const std::lock_guard lock(mutex_);
  const uint64_t now = timeline->current_step();
  const auto own = std::ranges::find(uses_, timeline, &Use::timeline);
  // A write leaves no other record, so a stream that has one has already followed the last writer.
  if (own != uses_.end() && (!writes || uses_.size() == 1)) {
    own->step = now;
    if (writes) own->write_step = now;
    return;
  }
  uses_.reserve(uses_.size() + 1);
  for (const Use& use : uses_) {
    const uint64_t conflict = writes ? use.step : use.write_step;
    if (use.timeline == timeline || use.timeline->known_complete(conflict)) continue;
    const Timeline::Point point = use.timeline->point_after(conflict);
    if (!use.timeline->reached(point)) queue.follow(*point.marker);
  }
  std::erase_if(uses_, [&](const Use& use) { return writes || use.timeline->known_complete(use.step); });
  uses_.push_back({timeline, now, writes ? now : 0});
}

std::vector<Uses::Use> Uses::snapshot() {
  const std::lock_guard lock(mutex_);
  return uses_;
}

bool Uses::idle() {
  const std::lock_guard lock(mutex_);
  return std::ranges::all_of(uses_, [](const Use& use) {
    return use.timeline->known_complete(use.step) || use.timeline->reached(use.timeline->point_after(use.step));
  });
}

void Uses::wait() {
  for (const Use& use : snapshot()) {
    if (!use.timeline->known_complete(use.step)) use.timeline->wait(use.timeline->point_after(use.step));
  }
}

bool Uses::free_for(const Timeline& timeline) const {
  return std::ranges::all_of(
      uses_, [&](const Use& use) { return use.timeline.get() == &timeline || use.timeline->known_complete(use.step); });
}

}  // namespace ballast
