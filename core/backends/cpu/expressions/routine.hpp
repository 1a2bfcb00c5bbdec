#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "backends/cpu/expressions/single_loop.hpp"

namespace ballast::cpu {

struct alignas(64) CacheLine {
  std::array<std::byte, 64> bytes;
};

using Buffer = std::vector<CacheLine>;

inline std::byte* bytes_of(Buffer& buffer) { return reinterpret_cast<std::byte*>(buffer.data()); }
constexpr int64_t whole_lines(int64_t bytes) { return (bytes + 63) & -64; }

// A Function that one thread runs over a block of elements, with one kernel call an instruction.
class Routine {
 public:
  // Routines that never run together share `registers`, which this replaces if it is too small.
  Routine(const Function& function, const Interface& interface, std::shared_ptr<Buffer>& registers);

  // The most elements that a block may have: a power of two that keeps the registers in the first-level cache.
  [[nodiscard]] int64_t capacity() const { return capacity_; }
  // Roughly the time an element takes, in units of one 32-bit operation.
  [[nodiscard]] int64_t cost() const { return cost_; }

  [[nodiscard]] size_t length() const { return body_.size(); }
  [[nodiscard]] const std::optional<SingleLoop>& single_loop() const { return single_loop_; }
  // The value that a result is, which for an input that is only passed on is its number.
  [[nodiscard]] int32_t result_value(size_t index) const { return results_[index].value; }

  // Computes the uniform values, once the homes of the uniform inputs hold a chunk each. No run will have more
  // than `most` elements.
  void start(std::span<const uint64_t> scalars, int64_t most = kChunk) {
    if (!scalars_.empty() || !prologue_.empty()) compute_uniforms(scalars, std::min(most, kChunk));
  }

  // The chunk of a uniform value, or room for a block of an input that cannot be read where it lies.
  [[nodiscard]] std::byte* home(size_t value) const { return homes_[value]; }
  [[nodiscard]] const std::byte* argument(size_t index) const { return slots_[index]; }
  void set_argument(size_t index, const std::byte* elements) { slots_[index] = const_cast<std::byte*>(elements); }
  // Offers a place for a result, which saves a copy if it is taken. Null withdraws the offer.
  void offer(size_t index, std::byte* place) {
    const Result& result = results_[index];
    if (result.movable) slots_[result.value] = place != nullptr ? place : homes_[result.value];
  }

  // Reads and writes up to padded(count) elements.
  void run(int64_t count) { execute(body_, count); }

  [[nodiscard]] const std::byte* result(size_t index) const { return slots_[results_[index].value]; }

 private:
  struct Result {
    int32_t value;
    bool movable;
  };

  // One element is computed alone, since a chain of vector operations through memory takes twice as long.
  void execute(std::span<const Instruction> instructions, int64_t count) {
    const auto loop = count == 1 ? &Kernel::on_first : &Kernel::on_chunks;
    const int64_t chunks = padded(count) / kChunk;
    std::byte* const* const slots = slots_.data();
    for (const Instruction& instruction : instructions) (instruction.kernel.*loop)(instruction, slots, chunks);
  }

  void compute_uniforms(std::span<const uint64_t> scalars, int64_t count);
  void place_uniforms(const Listing& listing);
  void place_registers(const Listing& listing, const Interface& interface, std::shared_ptr<Buffer>& registers);

  std::vector<Instruction> prologue_;
  std::vector<Instruction> body_;
  std::optional<SingleLoop> single_loop_;
  std::vector<Listing::Leaf> scalars_;
  std::vector<Result> results_;
  std::vector<std::byte*> slots_;
  std::vector<std::byte*> homes_;
  Buffer uniforms_;
  std::shared_ptr<Buffer> registers_;
  int64_t capacity_ = 0;
  int64_t cost_ = 0;
};

}  // namespace ballast::cpu
