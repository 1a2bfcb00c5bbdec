#pragma once

#include <algorithm>
#include <cstdint>

#include "backend/queue.hpp"
#include "backends/cpu/blas/kernels.hpp"
#include "backends/cpu/thread_pool.hpp"
#include "backends/cpu/worker_memory.hpp"
#include "base/checked.hpp"

// How work is cut into tasks. No result depends on which thread runs which.
namespace ballast::cpu {

// A cost counts the bytes that pass through a core. A task of this cost takes several times as long as waking a worker.
inline constexpr double kTaskCost = 1 << 18;

// The cost of multiply-adds on data that is already in the cache.
inline double arithmetic_cost(DType dtype, double multiply_adds) {
  return multiply_adds * static_cast<double>(size_of(computed_as(dtype))) * (is_complex(dtype) ? 0.25 : 0.125);
}

inline double traffic_cost(DType dtype, double elements) { return elements * static_cast<double>(size_of(dtype)); }

inline int workers_for(int64_t units, double unit_cost) {
  return units == 1 || static_cast<double>(units) * unit_cost < 2 * kTaskCost ? 1 : thread_count();
}

// Calls f(a range of units, worker) for ranges that cover [0, units).
template <class F>
void share_out(int64_t units, double unit_cost, F f) {
  if (workers_for(units, unit_cost) == 1) return f(Range{0, units}, 0);
  const int64_t each = std::max<int64_t>(1, static_cast<int64_t>(kTaskCost / unit_cost));
  parallel_for(ceil_div(units, each),
               [&](int64_t task, int worker) { f(Range{task * each, std::min(units, (task + 1) * each)}, worker); });
}

// A length in pieces of one size, but for the last.
struct Cut {
  int64_t length;
  int64_t size;
  int64_t count;

  Cut(int64_t whole, int64_t most)
      : length(whole), size(std::clamp<int64_t>(most, 1, whole)), count(size == whole ? 1 : ceil_div(whole, size)) {}

  Range operator[](int64_t piece) const { return {piece * size, std::min(length, (piece + 1) * size)}; }
};

// A batch of items that each have `length` lines: calls f(items, lines, worker) for either several whole items or some
// lines of one, never more than `most_lines`.
template <class F>
void share_out_lines(int64_t batch, int64_t length, int64_t most_lines, double line_cost, F f) {
  const Cut lines(length, most_lines);
  if (lines.count == 1) {
    return share_out(batch, line_cost * static_cast<double>(length),
                     [&](Range items, int worker) { f(items, lines[0], worker); });
  }
  share_out(batch * lines.count, line_cost * static_cast<double>(lines.size), [&](Range units, int worker) {
    for (int64_t unit = units.first; unit < units.end; ++unit) {
      const int64_t item = unit / lines.count;
      f(Range{item, item + 1}, lines[unit % lines.count], worker);
    }
  });
}

inline int workers_for_lines(int64_t batch, int64_t length, int64_t most_lines, double line_cost) {
  const Cut lines(length, most_lines);
  return workers_for(batch * lines.count, line_cost * static_cast<double>(lines.size));
}

// The lines that make a task, as a multiple of `step`.
inline int64_t lines_a_task(double line_cost, int64_t step) {
  return round_up(static_cast<int64_t>(kTaskCost / line_cost) + 1, step);
}

// Column-major scratch matrices, one batch of them for each worker. They take no memory unless they are needed.
class WorkerBuffers {
 public:
  WorkerBuffers(Workspace& workspace, bool needed, DType dtype, int64_t elements, int workers)
      : memory_(needed ? WorkerMemory(workspace, elements * size_of(dtype), workers) : WorkerMemory()) {}

  explicit operator bool() const { return static_cast<bool>(memory_); }

  [[nodiscard]] Matrix matrices(int worker, int64_t rows, int64_t cols) const {
    return Matrix::general(memory_.of(worker), 0, rows, cols, 1, rows, rows * cols);
  }

 private:
  WorkerMemory memory_;
};

// A structured matrix can only be taken whole.
inline Matrix part_of(const Matrix& a, int64_t item, Range rows, Range cols) {
  if (a.structure != Structure::general) return a.item(item);
  return a.block(rows.first, cols.first, rows.size(), cols.size()).item(item);
}

// Copies `items` items on the calling thread.
inline void copy_here(DType source_dtype, const Matrix& source, DType target_dtype, const Matrix& target,
                      int64_t items) {
  BALLAST_CHOSEN_ISA(copy_kernel)
  ({{{source_dtype, items}, kOne, source, target}, target_dtype}, {{0, target.rows}, {0, target.cols}});
}

}  // namespace ballast::cpu
