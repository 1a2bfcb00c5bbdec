#include "backends/cpu/thread_workspace.hpp"

#include <array>
#include <cstddef>
#include <functional>

#include "base/checked.hpp"
#include "base/per_thread.hpp"

namespace ballast::cpu {
namespace {

constexpr int64_t kLine = 64;

struct Stack {
  Stack() {}  // leaves the memory untouched, so that only what is used takes pages

  [[nodiscard]] bool holds(const void* piece) const {
    return std::less_equal()(static_cast<const void*>(&memory.front()), piece) &&
           std::less_equal()(piece, static_cast<const void*>(&memory.back()));
  }

  int64_t top = 0;
  int64_t pieces = 0;
  alignas(kLine) std::array<std::byte, size_t{512} << 10> memory;
};

}  // namespace

void* ThreadWorkspace::lend(int64_t bytes) {
  Stack& stack = PerThread<Stack>::get();
  if (bytes > std::ssize(stack.memory) - stack.top) return shared_.scratch(bytes).release();
  void* const piece = &stack.memory[stack.top];
  stack.top += round_up(bytes, kLine);
  ++stack.pieces;
  return piece;
}

void ThreadWorkspace::take_back(void* memory, int64_t bytes) noexcept {
  Stack& stack = *PerThread<Stack>::find();
  if (!stack.holds(memory)) return ScratchReturn{&shared_, bytes}(memory);
  // A piece below the top is had again only once all are back.
  const int64_t start = static_cast<std::byte*>(memory) - stack.memory.data();
  if (start + round_up(bytes, kLine) == stack.top) stack.top = start;
  if (--stack.pieces == 0) stack.top = 0;
}

}  // namespace ballast::cpu
