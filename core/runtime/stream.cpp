#include "runtime/stream.hpp"

#include "runtime/pool.hpp"

namespace ballast {

void Event::wait() const {
  device_->guarded([&] { timeline_->wait(point_); });
  device_->pool().end_loans();
}

bool Event::reached() const {
  return device_->guarded([&] { return timeline_->reached(point_); });
}

Stream::Stream(Device& device, std::optional<void*> native)
    : device_(device),
      queue_(device.guarded(
          [&] { return native ? device.driver().borrow_queue(*native, *this) : device.driver().make_queue(*this); })),
      timeline_(std::make_shared<Timeline>(*queue_)) {
  // Last, since the device must never see a timeline whose queue a failed constructor has destroyed.
  if (!device.properties().is_host) device.enrol(timeline_);
}

Stream::~Stream() { timeline_->close(); }

Event Stream::record() {
  return {device_.shared_from_this(), timeline_, device_.guarded([&] { return timeline_->mark(); })};
}

void Stream::follow(const Event& event) {
  if (event.device_.get() != &device_) {
    event.wait();
  } else if (event.timeline_ != timeline_) {
    submit({}, [&](Queue& queue) { queue.follow(*event.point_.marker); });
  }
}

void* Stream::lend(int64_t bytes) {
  Block& block = device_.pool().lend(bytes, *timeline_);
  try {
    if (!device_.properties().is_host) block.uses.order(timeline_, *queue_, true);
  } catch (...) {
    take_back(block.memory, bytes);
    throw;
  }
  return block.memory;
}

void Stream::take_back(void* memory, int64_t /*bytes*/) noexcept { device_.pool().take_back(memory); }

void Stream::order(const Access& access) {
  for (Storage* storage : access.reads) {
    if (storage != nullptr) storage->uses().order(timeline_, *queue_, false);
  }
  for (Storage* storage : access.writes) {
    if (storage != nullptr) storage->uses().order(timeline_, *queue_, true);
  }
}

}  // namespace ballast
