#pragma once

#include <atomic>
#include <cstdint>

namespace ballast {

// A mutex that a forked child finds unlocked, whichever of the parent's threads held it.
class Mutex {
 public:
  bool try_lock() {
    uint32_t expected = 0;
    return state_.compare_exchange_strong(expected, held(), std::memory_order_acquire);
  }
  void lock() {
    if (!try_lock()) lock_contended();
  }
  void unlock() {
    if ((state_.exchange(0, std::memory_order_release) & kAwaited) != 0) wake_one();
  }

 private:
  static constexpr uint32_t kAwaited = 1;
  static uint32_t held();  // differs between a process and its forked children
  void lock_contended();
  void wake_one();

  std::atomic<uint32_t> state_{0};
};

// Guards state that a forked child goes on using: fork() waits for it, so the state is whole in the child.
// It must live as long as the process, and its holder must take no other ForkSafeMutex.
class ForkSafeMutex : public Mutex {
 public:
  ForkSafeMutex();

 private:
  friend struct ForkHandlers;
  ForkSafeMutex* next_ = nullptr;
};

// How many forks lie between the process that loaded the library and this one.
uint32_t fork_depth();

}  // namespace ballast
