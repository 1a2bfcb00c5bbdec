#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "backend/matrix.hpp"

namespace ballast::cpu {

// Prefetches the coming items of a batch, a little before each tile. A kernel reads an item out of order and many times
// over, so the processor's own prefetcher would leave memory idle while it computes.
class Lookahead {
 public:
  // Follows an operand from its item 0 on, if its items are close together and too large to be read in order.
  void follow(const Matrix& a, int64_t element_bytes) {
    const int64_t bytes = a.batch_stride * element_bytes;
    if (bytes < kSmallestItem || bytes > kLargestItem || a.batch_stride > 2 * a.rows * a.cols) return;
    const auto start = reinterpret_cast<uintptr_t>(a.memory) + a.offset * element_bytes;
    streams_[count_++] = {start + std::max(kLead, 2 * bytes), bytes};
  }

  [[nodiscard]] bool is_active() const { return count_ > 0; }

  // Makes this many steps cover one item.
  void set_steps(int64_t steps) {
    for (int i = 0; i < count_; ++i) streams_[i].step /= steps;
  }

  [[gnu::noinline]] void step() {
    for (int i = 0; i < count_; ++i) {
      const uintptr_t end = streams_[i].next + streams_[i].step;
      for (uintptr_t line = streams_[i].next; line < end; line += kLine) {
        __builtin_prefetch(reinterpret_cast<const void*>(line), 0, 2);
      }
      streams_[i].next = end;
    }
  }

 private:
  static constexpr int64_t kLine = 64;
  static constexpr int64_t kLead = 8192;
  static constexpr int64_t kSmallestItem = 512;
  static constexpr int64_t kLargestItem = 32768;

  // Addresses are integers, since they run past the end of the operand.
  struct Stream {
    uintptr_t next;
    int64_t step;
  };
  std::array<Stream, 3> streams_{};
  int count_ = 0;
};

}  // namespace ballast::cpu
