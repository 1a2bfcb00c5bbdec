#include "backends/cpu/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <charconv>
#include <chrono>
#include <exception>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "base/error.hpp"
#include "base/mutex.hpp"
#include "base/platform.hpp"

namespace ballast::cpu {
namespace {

constexpr int kMaxThreads = 1024;
// About what it costs to sleep and be woken, so a loop of calls finds the workers awake.
constexpr std::chrono::microseconds kSpinTime{50};

int choose_thread_count() {
  const std::string text = platform::environment("BALLAST_NUM_THREADS");
  if (text.empty()) return std::clamp(platform::usable_cores(), 1, kMaxThreads);
  int count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error != std::errc{} || end != text.data() + text.size() || count < 1 || count > kMaxThreads) {
    fail(Status::invalid_argument, "BALLAST_NUM_THREADS is \"", text, "\", but must be from 1 to ", kMaxThreads);
  }
  return count;
}

// A worker's tasks, whose data its cache may still hold from the last call. It takes them from the front and others
// from the back, so what changes hands is one run, and much the same run each time.
class Share {
 public:
  void reset(int64_t first, int64_t end) {
    front_ = first;
    back_.store(end, std::memory_order_relaxed);
    left_.store(end - first, std::memory_order_relaxed);
  }

  std::optional<int64_t> take(bool by_owner) {
    if (left_.fetch_sub(1, std::memory_order_relaxed) <= 0) return std::nullopt;
    return by_owner ? front_++ : back_.fetch_sub(1, std::memory_order_relaxed) - 1;
  }

 private:
  int64_t front_ = 0;
  std::atomic<int64_t> back_{0};
  std::atomic<int64_t> left_{0};
};

class Pool {
 public:
  [[nodiscard]] bool belongs_to_this_process() const { return fork_depth_ == fork_depth(); }
  bool try_acquire() { return !taken_.exchange(true, std::memory_order_acquire); }

  // Releases the pool.
  void run(int64_t tasks, TaskFunction function, const void* context) {
    function_ = function;
    context_ = context;
    team_ = static_cast<int>(std::min<int64_t>(tasks, std::ssize(members_)));
    start_workers();
    for (int worker = 0; worker < team_; ++worker) {
      members_[worker].share.reset(share_start(tasks, worker), share_start(tasks, worker + 1));
    }
    gate_.value.store(kOpen, std::memory_order_release);
    for (int worker = 1; worker < team_; ++worker) members_[worker].calls.add(1);

    work(0);

    // A worker that has not arrived by now is not waited for.
    uint32_t inside = gate_.value.fetch_and(~kOpen) & ~kOpen;
    while (inside != 0) inside = gate_.await_change(inside);
    const std::exception_ptr failure = std::exchange(failure_, nullptr);
    failed_.store(false, std::memory_order_relaxed);
    taken_.store(false, std::memory_order_release);
    if (failure) std::rethrow_exception(failure);
  }

 private:
  static constexpr uint32_t kOpen = 1U << 31;

  struct alignas(64) Member {
    Share share;
    Signal calls;
    Pool* pool = nullptr;
  };

  [[nodiscard]] int64_t share_start(int64_t tasks, int worker) const {
    return tasks / team_ * worker + std::min<int64_t>(worker, tasks % team_);
  }

  void start_workers() noexcept {
    for (; started_ < team_; ++started_) {
      members_[started_].pool = this;
      if (!platform::start_thread(serve, &members_[started_])) break;
    }
    team_ = std::min(team_, started_);
  }

  static void* serve(void* argument) {
    Member& member = *static_cast<Member*>(argument);
    Pool& pool = *member.pool;
    const auto worker = static_cast<int>(&member - pool.members_.data());
    if (!platform::prepare_to_throw()) return nullptr;  // the others take its share
    const platform::FloatModeGuard standard_mode;
    for (uint32_t seen = 0;;) {
      seen = member.calls.await_change(seen);
      if (!pool.enter()) continue;
      if (worker < pool.team_) pool.work(worker);
      pool.gate_.add(-1);
    }
  }

  bool enter() {
    uint32_t gate = gate_.value.load(std::memory_order_relaxed);
    while ((gate & kOpen) != 0) {
      if (gate_.value.compare_exchange_weak(gate, gate + 1, std::memory_order_acquire)) return true;
    }
    return false;
  }

  void work(int worker) noexcept {
    try {
      for (int turn = 0; turn < team_; ++turn) {
        Member& owner = members_[(worker + turn) % team_];
        while (!failed_.load(std::memory_order_relaxed)) {
          const std::optional<int64_t> task = owner.share.take(turn == 0);
          if (!task) break;
          function_(context_, *task, worker);
        }
      }
    } catch (...) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  const uint32_t fork_depth_ = fork_depth();
  std::vector<Member> members_ = std::vector<Member>(thread_count());
  int started_ = 1;
  std::atomic<bool> taken_{false};

  Signal gate_;  // kOpen, plus the number of workers inside
  TaskFunction function_ = nullptr;
  const void* context_ = nullptr;
  int team_ = 0;
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
};

// Never destroyed. A forked child has none of its parent's workers, so it makes a pool of its own.
Pool& the_pool() {
  static std::atomic<Pool*> current{nullptr};
  Pool* pool = current.load(std::memory_order_acquire);
  if (pool != nullptr && pool->belongs_to_this_process()) return *pool;
  auto fresh = std::make_unique<Pool>();
  return current.compare_exchange_strong(pool, fresh.get()) ? *fresh.release() : *pool;
}

}  // namespace

uint32_t Signal::await_change(uint32_t seen) {
  const auto deadline = std::chrono::steady_clock::now() + kSpinTime;
  for (uint32_t spins = 1;; ++spins) {
    if (const uint32_t now = value.load(std::memory_order_acquire); now != seen) return now;
    platform::pause();
    if (spins % 32 == 0 && std::chrono::steady_clock::now() > deadline) break;
  }
  ++sleepers_;
  while (value.load() == seen) platform::sleep_while_equal(value, seen);
  --sleepers_;
  return value.load();
}

void Signal::add(int32_t amount) {
  value += static_cast<uint32_t>(amount);
  if (sleepers_.load() != 0) platform::wake(value, kMaxThreads);
}

int thread_count() {
  static const int count = choose_thread_count();
  return count;
}

void run_on_pool(int64_t tasks, TaskFunction function, const void* context) {
  if (thread_count() > 1) {
    if (Pool& pool = the_pool(); pool.try_acquire()) return pool.run(tasks, function, context);
  }
  for (int64_t task = 0; task < tasks; ++task) function(context, task, 0);
}

}  // namespace ballast::cpu
