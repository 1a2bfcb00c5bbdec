#include "runtime/pool.hpp"

#include <algorithm>
#include <bit>
#include <mutex>

#include "base/checked.hpp"

namespace ballast {
namespace {

constexpr int64_t kSmallest = 256;
// The host's memory is shared with the rest of the program, so less of it is kept.
constexpr int64_t kHostCacheLimit = int64_t{1} << 30;

// Sizes step by an eighth of their power of two, which wastes at most 12.5%.
int step_shift(int64_t bytes) { return static_cast<int>(std::bit_width(static_cast<uint64_t>(bytes - 1))) - 4; }
int64_t class_size(int64_t bytes) { return (((bytes - 1) >> step_shift(bytes)) + 1) << step_shift(bytes); }
int class_index(int64_t bytes) {
  return 8 * (step_shift(bytes) - step_shift(kSmallest)) + static_cast<int>((bytes - 1) >> step_shift(bytes)) - 8;
}

// On a lost device nothing runs any more. After any other failure, nothing is known.
bool is_over(Block& block) noexcept {
  try {
    return block.uses.idle();
  } catch (const Error& error) {
    return error.status() == Status::device_lost;
  } catch (...) {
    return false;
  }
}

}  // namespace

// Only the host's pool is used after a fork, and it is never destroyed.
Pool::Pool(Driver& driver) : driver_(driver), mutex_(driver.properties().is_host ? *new ForkSafeMutex : own_mutex_) {
  const Properties& properties = driver.properties();
  const int64_t share = properties.memory_bytes / 4;
  statistics_.cache_limit = properties.is_gpu ? share : std::min(share / 2, kHostCacheLimit);
}

Pool::~Pool() {
  trim();
  // No later call could end these loans, and their owners may free the memory as soon as they are told.
  for (Block& block : loans_) {
    try {
      block.uses.wait();
    } catch (...) {  // NOLINT(bugprone-empty-catch): failed work is over too
    }
  }
}

Blocks Pool::acquire(int64_t bytes, const Timeline* user) {
  const Properties& properties = driver_.properties();
  if (bytes > properties.max_allocation_bytes) {
    fail(Status::out_of_memory, bytes, " bytes are needed, but the largest allocation on ", properties.model, " is ",
         properties.max_allocation_bytes);
  }
  bytes = std::min(class_size(std::max(bytes, kSmallest)), properties.max_allocation_bytes);
  Blocks block = reuse(bytes, user);
  if (!block.empty()) return block;

  block.emplace_back();
  block.front().memory = allocate(bytes);
  block.front().bytes = bytes;
  const std::lock_guard lock(mutex_);
  ++statistics_.allocations;
  count_in_use(bytes);
  return block;
}

Blocks Pool::reuse(int64_t bytes, const Timeline* user) {
  Blocks block;
  const std::lock_guard lock(mutex_);
  Blocks& candidates = cached_[class_index(bytes)];
  const auto found =
      std::ranges::find_if(candidates, [&](const Block& each) { return user == nullptr || each.uses.free_for(*user); });
  if (found != candidates.end()) {
    block.splice(block.begin(), candidates, found);
    statistics_.cached -= bytes;
    count_in_use(bytes);
  }
  return block;
}

void* Pool::allocate(int64_t bytes) {
  // Drivers and operating systems promise more than they have, and fail only when it is touched.
  const Statistics now = statistics();
  const int64_t room = driver_.properties().memory_bytes - now.in_use - bytes;
  if (room < 0) {
    fail(Status::out_of_memory, bytes, " bytes are needed, but ", now.in_use, " of the ",
         driver_.properties().memory_bytes, " on ", driver_.properties().model, " are in use");
  }
  shrink_to(room);
  try {
    return driver_.allocate(bytes);
  } catch (const Error& error) {
    if (error.status() != Status::out_of_memory || now.cached == 0) throw;
  }
  trim();
  return driver_.allocate(bytes);
}

void Pool::count_in_use(int64_t bytes) {
  statistics_.in_use += bytes;
  statistics_.peak_in_use = std::max(statistics_.peak_in_use, statistics_.in_use);
}

void Pool::release(Blocks& block) noexcept {
  Block& freed = block.front();
  std::unique_lock lock(mutex_);
  statistics_.in_use -= freed.bytes;
  const int64_t limit = statistics_.cache_limit;
  if (freed.bytes > limit) {
    lock.unlock();
    driver_.free(freed.memory, freed.bytes);
    return;
  }
  statistics_.cached += freed.bytes;
  freed.released_at = ++clock_;
  Blocks& peers = cached_[class_index(freed.bytes)];
  peers.splice(peers.begin(), block);
  if (statistics_.cached <= limit) return;
  lock.unlock();
  shrink_to(limit);
}

Block& Pool::lend(int64_t bytes, const Timeline& user) {
  Blocks block = acquire(bytes, &user);
  const std::lock_guard lock(mutex_);
  scratch_.splice(scratch_.begin(), block);
  return scratch_.front();
}

void Pool::take_back(void* memory) noexcept {
  Blocks block;
  {
    const std::lock_guard lock(mutex_);
    block.splice(block.begin(), scratch_, std::ranges::find(scratch_, memory, &Block::memory));
  }
  release(block);
}

void Pool::shrink_to(int64_t bytes) noexcept {
  Blocks evicted;
  {
    const std::lock_guard lock(mutex_);
    const auto age = [](const Blocks& blocks) { return blocks.empty() ? UINT64_MAX : blocks.back().released_at; };
    while (statistics_.cached > bytes) {
      Blocks& oldest = *std::ranges::min_element(cached_, {}, age);
      statistics_.cached -= oldest.back().bytes;
      evicted.splice(evicted.end(), oldest, std::prev(oldest.end()));
    }
  }
  for (const Block& block : evicted) driver_.free(block.memory, block.bytes);
}

void Pool::give_back(Blocks& block) noexcept {
  // Without a callback, the driver's reference or the owner's own wait keeps the memory alive.
  if (block.front().loan->release == nullptr || is_over(block.front())) return;
  const std::lock_guard lock(mutex_);
  loans_.splice(loans_.end(), block);
  has_loans_ = true;
}

void Pool::end_loans() noexcept {
  if (!has_loans_.load(std::memory_order_relaxed)) return;
  Blocks waiting;
  {
    const std::lock_guard lock(mutex_);
    waiting.swap(loans_);
    has_loans_ = false;
  }
  while (!waiting.empty()) {
    Blocks block;
    block.splice(block.begin(), waiting, waiting.begin());
    give_back(block);
  }
}

void Pool::set_cache_limit(int64_t bytes) {
  {
    const std::lock_guard lock(mutex_);
    statistics_.cache_limit = bytes;
  }
  shrink_to(bytes);
}

Pool::Statistics Pool::statistics() {
  const std::lock_guard lock(mutex_);
  return statistics_;
}

}  // namespace ballast
