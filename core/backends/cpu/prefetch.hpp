#pragma once

#include <cstdint>

namespace ballast::cpu {

// How many bytes ahead of itself a loop asks for an input that it reads straight from memory.
inline constexpr int64_t kLead = 8192;

// Asks for kBytes from `offset` on, which may lie outside the memory.
template <int kBytes>
[[gnu::always_inline]] inline void prefetch(const void* memory, int64_t offset) {
  const uintptr_t first = reinterpret_cast<uintptr_t>(memory) + offset;
#pragma GCC unroll 16
  for (int at = 0; at < kBytes; at += 64) __builtin_prefetch(reinterpret_cast<const void*>(first + at));
}

}  // namespace ballast::cpu
