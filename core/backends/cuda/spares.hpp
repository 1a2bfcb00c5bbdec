#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <vector>

#include "backends/cuda/context.hpp"

namespace ballast::cuda {

// Keeps what a stream had to itself for the next stream, since making one is slow and destroying one waits for the
// whole device. Any thread may call it.
template <class Resource>
class Spares {
 public:
  // One that `stream` may use from now on, or null where a new one should be made.
  std::unique_ptr<Resource> take(CUstream stream) {
    const std::lock_guard lock(mutex_);
    auto spare = std::ranges::find_if(spares_, [](const Spare& each) { return each.last_use->reached(); });
    if (spare == spares_.end()) {
      if (spares_.size() < kMostBusy) return nullptr;
      spare = spares_.begin();
      spare->last_use->precede(stream);
    }
    std::unique_ptr<Resource> resource = std::move(spare->resource);
    spares_.erase(spare);
    return resource;
  }

  // `stream` is done with it, but for the work already queued.
  void give(std::unique_ptr<Resource> resource, const Context& context, CUstream stream) noexcept {
    if (!resource) return;
    try {
      Spare spare{std::move(resource), std::make_unique<Event>(context, stream)};
      const std::lock_guard lock(mutex_);
      spares_.push_back(std::move(spare));
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it is destroyed instead, which is only slower
    }
  }

 private:
  // Past this many, a stream waits for a busy one. Otherwise a loop over short-lived streams could outrun the GPU.
  static constexpr size_t kMostBusy = 4;

  struct Spare {
    std::unique_ptr<Resource> resource;
    std::unique_ptr<Event> last_use;
  };

  Mutex mutex_;
  std::vector<Spare> spares_;
};

}  // namespace ballast::cuda
