#pragma once

#include <chrono>
#include <string>
#include <string_view>

#include "base/text.hpp"

// The call log that BALLAST_LOG asks for: one line a call, with its operands, kernels, staging copies and time.
namespace ballast::trace {

extern const bool kEnabled;

void add(std::string_view remark);

template <class... Parts>
[[gnu::cold, gnu::noinline]] void add_parts(const Parts&... parts) {
  add(concat(parts...));
}

// Adds a remark to this thread's call. Wherever a rule picks a kernel, it notes the choice: "kernel=small_gemm".
template <class... Parts>
[[gnu::always_inline]] inline void note(const Parts&... parts) {
  if (kEnabled) add_parts(parts...);
}

// Writes the line of the call that began at `start`.
void finish(std::string_view routine, std::chrono::steady_clock::time_point start, std::string_view outcome) noexcept;

}  // namespace ballast::trace
