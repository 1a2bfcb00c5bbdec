#include "runtime/device.hpp"

#include <mutex>

#include "runtime/pool.hpp"
#include "runtime/stream.hpp"

namespace ballast {
namespace {

std::atomic<int64_t> devices_made{0};

struct OwnedStream {
  OwnedStream(Device& device, std::optional<void*> native) : owner(device.shared_from_this()), stream(device, native) {}

  std::shared_ptr<Device> owner;
  Stream stream;
};

}  // namespace

Device::Device(std::string name, std::string_view backend, std::unique_ptr<Driver> driver, std::optional<void*> queue)
    : id_(++devices_made),
      name_(std::move(name)),
      backend_(backend),
      driver_(std::move(driver)),
      properties_(driver_->properties()),
      pool_(std::make_unique<Pool>(*driver_)),
      default_stream_(std::make_unique<Stream>(*this, queue)) {}

Device::~Device() = default;

std::shared_ptr<Stream> Device::make_stream(std::optional<void*> native) {
  const auto owned = std::make_shared<OwnedStream>(*this, native);
  return {owned, &owned->stream};
}

void Device::enrol(std::shared_ptr<Timeline> timeline) {
  guarded([&] {
    const std::lock_guard lock(timelines_mutex_);
    // Sweeping only when the list is full keeps the cost of a new stream constant on average.
    if (timelines_.size() == timelines_.capacity()) {
      auto kept = timelines_;
      std::erase_if(kept, [](const auto& each) { return each->finished(); });
      kept.reserve(2 * kept.size() + 1);
      timelines_.swap(kept);
    }
    timelines_.push_back(std::move(timeline));
  });
}

void Device::synchronize() {
  guarded([&] {
    std::unique_lock lock(timelines_mutex_);
    const auto timelines = timelines_;
    lock.unlock();
    for (const auto& timeline : timelines) timeline->wait(timeline->mark());
  });
  pool_->end_loans();
}

void Device::refuse() const {
  if (inherited()) {
    fail(Status::unavailable, name_, " was opened before this process was forked, which its driver does not survive. ",
         "Use the CPU here, or start a new process");
  }
  fail(Status::device_lost, name_, " was lost earlier: ", cause_of_loss_->what());
}

void Device::lose(const Error& cause) {
  const std::lock_guard lock(loss_mutex_);
  if (cause_of_loss_) return;
  cause_of_loss_ = cause;
  lost_.store(true, std::memory_order_release);
}

}  // namespace ballast
