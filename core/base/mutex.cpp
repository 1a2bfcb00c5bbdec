#include "base/mutex.hpp"

#include <mutex>

#include "base/platform.hpp"

namespace ballast {
namespace {

std::atomic<uint32_t> forks{0};
Mutex registry_mutex;
ForkSafeMutex* registry = nullptr;

}  // namespace

struct ForkHandlers {
  ForkHandlers() noexcept { platform::on_fork(before, after, in_child); }

  static void before() {
    registry_mutex.lock();
    for (ForkSafeMutex* mutex = registry; mutex != nullptr; mutex = mutex->next_) mutex->lock();
  }
  static void after() {
    for (ForkSafeMutex* mutex = registry; mutex != nullptr; mutex = mutex->next_) mutex->unlock();
    registry_mutex.unlock();
  }
  static void in_child() {
    ++forks;
    after();
  }
};

const ForkHandlers kForkHandlers;

uint32_t fork_depth() { return forks.load(std::memory_order_relaxed); }

uint32_t Mutex::held() { return (fork_depth() + 1) << 1; }

void Mutex::lock_contended() {
  const uint32_t awaited = held() | kAwaited;
  // Any state but ours is free: unlocked, or held by a thread that the fork left behind.
  while ((state_.exchange(awaited, std::memory_order_acquire) | kAwaited) == awaited) {
    platform::sleep_while_equal(state_, awaited);
  }
}

void Mutex::wake_one() { platform::wake(state_, 1); }

ForkSafeMutex::ForkSafeMutex() {
  const std::lock_guard lock(registry_mutex);
  next_ = registry;
  registry = this;
}

}  // namespace ballast
