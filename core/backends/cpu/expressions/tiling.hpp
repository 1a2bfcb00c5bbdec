#pragma once

#include <algorithm>
#include <cstdint>

#include "backends/cpu/thread_pool.hpp"
#include "base/checked.hpp"
#include "base/dims.hpp"

// How an op's elements are shared out.
namespace ballast::cpu {

// A box within an op's shape.
struct Window {
  Dims corner;
  Dims extent;
};

// Cuts a shape into windows of at most `tile`, numbered in row-major order.
class Tiling {
 public:
  Tiling(const Dims& shape, const Dims& tile) : shape_(shape), tile_(tile), counts_(tile) {
    for (int axis = 0; axis < shape.rank(); ++axis) {
      counts_[axis] = tile[axis] == shape[axis] ? 1 : ceil_div(shape[axis], tile[axis]);
    }
  }

  // Windows that take runs of at most `width` from the first `rank` axes in row-major order, and all of the others.
  static Tiling of_runs(const Dims& shape, int rank, int64_t width) {
    Dims tile = shape;
    for (int axis = rank - 1; axis >= 0; --axis) {
      tile[axis] = std::min(shape[axis], width);
      width /= tile[axis];
    }
    return {shape, tile};
  }

  [[nodiscard]] const Dims& tile() const { return tile_; }
  [[nodiscard]] int64_t count() const { return counts_.product(); }

  // Calls f(window) for those numbered from `first` up to `end`.
  template <class F>
  void for_each(int64_t first, int64_t end, F f) const {
    Window window{tile_, tile_};
    int64_t rest = first;
    for (int axis = shape_.rank() - 1; axis >= 0; --axis) {
      move(window, axis, rest == 0 ? 0 : rest % counts_[axis] * tile_[axis]);
      if (rest != 0) rest /= counts_[axis];
    }
    for (; first < end; ++first) {
      f(window);
      for (int axis = shape_.rank() - 1; axis >= 0; --axis) {
        const int64_t next = window.corner[axis] + tile_[axis];
        move(window, axis, next < shape_[axis] ? next : 0);
        if (next < shape_[axis]) break;
      }
    }
  }

 private:
  void move(Window& window, int axis, int64_t corner) const {
    window.corner[axis] = corner;
    window.extent[axis] = std::min(tile_[axis], shape_[axis] - corner);
  }

  Dims shape_;
  Dims tile_;
  Dims counts_;
};

// How many tasks to make of `units` that each take `unit_cost`, as Routine::cost counts it.
inline int64_t task_count(int64_t units, int64_t unit_cost) {
  constexpr double kTaskCost = 1 << 17;  // a few microseconds, which is what it takes to hand work to another core
  constexpr int64_t kTasksPerThread = 16;
  const double worthwhile = static_cast<double>(units) * static_cast<double>(unit_cost) * (1 / kTaskCost);
  if (worthwhile < 2 || thread_count() == 1) return 1;
  const int64_t most = std::min(units, thread_count() * kTasksPerThread);
  const auto tasks = static_cast<int64_t>(std::min(worthwhile, static_cast<double>(most)));
  return tasks > thread_count() && tasks < units ? tasks - tasks % thread_count() : tasks;
}

// Calls f(first, end, worker) for `tasks` nearly equal ranges that make up [0, units).
template <class F>
void for_each_range(int64_t units, int64_t tasks, F f) {
  if (tasks == 1) return f(int64_t{0}, units, 0);
  const auto boundary = [&](int64_t task) { return units / tasks * task + std::min(task, units % tasks); };
  parallel_for(tasks, [&](int64_t task, int worker) { f(boundary(task), boundary(task + 1), worker); });
}

}  // namespace ballast::cpu
