#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "backend/queue.hpp"
#include "backends/cpu/thread_pool.hpp"
#include "base/checked.hpp"

namespace ballast::cpu {

// The bytes left unused between what two workers write. A core's prefetcher runs this far along a strided loop, and
// each line that it takes from a neighbour has to be fetched back.
inline constexpr int64_t kWorkerGap = 32 << 10;

// Scratch memory for each worker that may take one of so many tasks.
class WorkerMemory {
 public:
  WorkerMemory() = default;
  WorkerMemory(Workspace& workspace, int64_t bytes, int64_t tasks)
      : stride_(round_up(bytes, kCacheLine) + kWorkerGap),
        memory_(workspace.scratch(stride_ * std::min<int64_t>(tasks, thread_count()) - kWorkerGap)) {}

  explicit operator bool() const { return memory_ != nullptr; }
  [[nodiscard]] std::byte* of(int worker) const { return static_cast<std::byte*>(memory_.get()) + worker * stride_; }

 private:
  static constexpr int64_t kCacheLine = 64;
  int64_t stride_ = 0;
  Scratch memory_;
};

}  // namespace ballast::cpu
