#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "backend/queue.hpp"
#include "backends/cpu/thread_pool.hpp"
#include "base/checked.hpp"

namespace ballast::cpu {

// Scratch memory for each worker that may take one of so many tasks.
class WorkerMemory {
 public:
  WorkerMemory() = default;
  WorkerMemory(Workspace& workspace, int64_t bytes, int64_t tasks)
      : stride_(round_up(bytes, kCacheLine) + kGap),
        memory_(workspace.scratch(stride_ * std::min<int64_t>(tasks, thread_count()) - kGap)) {}

  explicit operator bool() const { return memory_ != nullptr; }
  [[nodiscard]] std::byte* of(int worker) const { return static_cast<std::byte*>(memory_.get()) + worker * stride_; }

 private:
  static constexpr int64_t kCacheLine = 64;
  static constexpr int64_t kGap = 4096;  // keeps a core's prefetcher from taking lines that its neighbour writes
  int64_t stride_ = 0;
  Scratch memory_;
};

}  // namespace ballast::cpu
