#pragma once

#include <atomic>
#include <cstdint>

namespace ballast::cpu {

// BALLAST_NUM_THREADS, or else the cores that the process may use.
int thread_count();

// A word that threads wait on, spinning briefly before they sleep.
class Signal {
 public:
  // Returns the new value.
  uint32_t await_change(uint32_t seen);
  void add(int32_t amount);

  std::atomic<uint32_t> value{0};

 private:
  std::atomic<uint32_t> sleepers_{0};
};

using TaskFunction = void (*)(const void* context, int64_t task, int worker);
void run_on_pool(int64_t tasks, TaskFunction function, const void* context);

// Calls f(task, worker) for each task in [0, tasks), in no fixed order, and returns when all are done. No two tasks run
// at once with the same worker, which is below thread_count() and `tasks`. The caller is worker 0, and works alone
// while the pool is serving another call. After an exception the tasks not yet begun are dropped, and the caller gets
// the first one.
template <class F>
void parallel_for(int64_t tasks, F&& f) {
  if (tasks == 1) {
    f(int64_t{0}, 0);
  } else if (tasks > 1) {
    const auto call = [&f](int64_t task, int worker) { f(task, worker); };
    run_on_pool(
        tasks,
        [](const void* context, int64_t task, int worker) { (*static_cast<decltype(&call)>(context))(task, worker); },
        &call);
  }
}

}  // namespace ballast::cpu
