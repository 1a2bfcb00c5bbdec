#pragma once

#include <array>
#include <cstdint>

#include "backend/driver.hpp"
#include "base/mutex.hpp"
#include "runtime/storage.hpp"

namespace ballast {

// A device's memory. A freed block is reused at once: it keeps its uses, so the next user's stream follows them.
class Pool {
 public:
  struct Statistics {
    int64_t in_use = 0;
    int64_t cached = 0;
    int64_t peak_in_use = 0;
    int64_t cache_limit = 0;
    int64_t allocations = 0;
  };

  explicit Pool(Driver& driver);
  ~Pool();
  Pool(const Pool&) = delete;
  Pool& operator=(const Pool&) = delete;

  // One block of at least `bytes` > 0. With `user`, one that does not make that stream wait for another.
  Blocks acquire(int64_t bytes, const Timeline* user = nullptr);
  void release(Blocks& block) noexcept;

  // The same for scratch memory, whose block the pool holds meanwhile.
  Block& lend(int64_t bytes, const Timeline& user);
  void take_back(void* memory) noexcept;

  // Borrowed memory goes back to its owner, now or in a later end_loans().
  void give_back(Blocks& block) noexcept;
  // Ends the loans whose work is complete. This calls their owners' code, so the caller must hold no lock.
  void end_loans() noexcept;

  void trim() noexcept { shrink_to(0); }
  void set_cache_limit(int64_t bytes);
  Statistics statistics();

 private:
  static constexpr int kClassCount = 8 * 56;

  Blocks reuse(int64_t bytes, const Timeline* user);
  void* allocate(int64_t bytes);
  void count_in_use(int64_t bytes);
  void shrink_to(int64_t bytes) noexcept;

  Driver& driver_;
  Mutex own_mutex_;
  Mutex& mutex_;
  Statistics statistics_;
  uint64_t clock_ = 0;
  std::array<Blocks, kClassCount> cached_;  // by size class, the newest first
  Blocks scratch_;
  Blocks loans_;
  std::atomic<bool> has_loans_{false};
};

}  // namespace ballast
