#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>

#include "backend/matrix.hpp"
#include "backends/cpu/prefetch.hpp"

namespace ballast::cpu {

// Prefetches the coming items of a batch, or the next panel of a matrix, a little before each tile. A kernel reads its
// operands out of order and many times over, so the processor's own prefetcher would leave memory idle meanwhile.
class Lookahead {
 public:
  Lookahead() {}  // leaves the streams unset, even as Lookahead{}
  // For an op of `batch` items. Packing reads many items at once and then none, so even small ones are out of order.
  Lookahead(int64_t batch, bool packs) : batch_(batch), smallest_item_(packs ? kSmallestPackedItem : kSmallestItem) {}

  // Follows an operand from its item 0 on, if it outgrows the cache, and its items are close together and too large to
  // be read in order.
  void follow(const Matrix& a, int64_t element_bytes, int64_t lead = kLead) {
    const int64_t bytes = a.batch_stride * element_bytes;
    if (bytes < smallest_item_ || bytes > kLargestItem || a.batch_stride > 2 * a.rows * a.cols) return;
    if (batch_ * bytes < kCachedBytes) return;
    streams_[count_++] = {address_of(a, element_bytes) + std::max(lead, 2 * bytes), bytes, fixed(bytes), 1, 0};
  }

  // Fetches the panel to the right of one whose rows are contiguous.
  void follow_panel(const Matrix& panel, int64_t element_bytes) {
    const int64_t bytes = panel.cols * element_bytes;
    streams_[count_++] = {address_of(panel, element_bytes) + bytes + kLine - 1, bytes,
                          fixed(panel.row_stride * element_bytes), panel.rows, 0};
  }

  [[nodiscard]] bool is_active() const { return count_ > 0; }

  // Makes this many steps cover that many items.
  void set_steps(int64_t steps, int64_t items = 1) {
    for (Stream& stream : std::span(streams_.data(), count_)) {
      if (stream.runs == 1) {
        stream.pitch = stream.pitch * items / steps;
        stream.bytes = static_cast<int64_t>(stream.pitch >> kFraction);
      }
      stream.runs = (stream.runs + steps - 1) / steps;
    }
  }

  [[gnu::noinline]] void step() {
    for (Stream& stream : std::span(streams_.data(), count_)) {
      for (int64_t left = stream.runs; left > 0; --left, stream.done += stream.pitch) {
        const uintptr_t first = stream.start + (stream.done >> kFraction);
        for (uintptr_t line = first; line < first + stream.bytes; line += kLine) {
          __builtin_prefetch(reinterpret_cast<const void*>(line));
        }
      }
    }
  }

 private:
  static constexpr int64_t kLine = 64;
  static constexpr int kFraction = 16;
  static constexpr int64_t kSmallestItem = 512;
  static constexpr int64_t kSmallestPackedItem = 2 * kLine + 1;
  static constexpr int64_t kLargestItem = 32768;
  static constexpr int64_t kCachedBytes = 6 << 20;  // of one operand

  static uint64_t fixed(int64_t bytes) { return static_cast<uint64_t>(bytes) << kFraction; }

  // Addresses are integers, since they run past the end of the operand.
  static uintptr_t address_of(const Matrix& a, int64_t element_bytes) {
    return reinterpret_cast<uintptr_t>(a.memory) + a.offset * element_bytes;
  }

  // Each step fetches `runs` runs of `bytes`, which start `pitch` apart. That and `done` have kFraction bits of
  // fraction: in whole bytes, the steps would fall behind the items until they fetched what had been used.
  struct Stream {
    uintptr_t start;
    int64_t bytes;
    uint64_t pitch;
    int64_t runs;
    uint64_t done;
  };
  std::array<Stream, 3> streams_;
  int count_ = 0;
  int64_t batch_ = 0;
  int64_t smallest_item_ = 0;
};

}  // namespace ballast::cpu
