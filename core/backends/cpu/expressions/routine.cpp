#include "backends/cpu/expressions/routine.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace ballast::cpu {
namespace {

constexpr int64_t kRegisterBudget = 32 << 10;
constexpr int64_t kMaxBlock = 4096;
constexpr int64_t kCallCost = 16;

void fill_chunk(std::byte* chunk, DType type, uint64_t bits) {
  bits = register_bits(type, bits);
  if (type == DType::uint8) {
    std::fill_n(chunk, kChunk, static_cast<std::byte>(bits));
  } else if (register_bytes(type) == 4) {
    std::fill_n(reinterpret_cast<uint32_t*>(chunk), kChunk, static_cast<uint32_t>(bits));
  } else {
    std::fill_n(reinterpret_cast<uint64_t*>(chunk), kChunk, bits);
  }
}

// For each value, the last instruction that reads it: one past the end for a result, and -1 if none does.
std::vector<int64_t> last_uses(const Listing& listing) {
  std::vector<int64_t> last(listing.values.size(), -1);
  for (int64_t at = 0; at < std::ssize(listing.body); ++at) {
    const Instruction& instruction = listing.body[at];
    for (int i = 0; i < instruction.arity; ++i) last[instruction.operands[i]] = at;
  }
  for (const int32_t result : listing.results) last[result] = std::ssize(listing.body);
  return last;
}

// A result may go straight to its place if no later instruction reads an argument that may lie there.
bool is_movable(const Listing& listing, const Interface& interface, size_t index) {
  const auto writer = std::ranges::find(listing.body, listing.results[index], &Instruction::result);
  if (writer == listing.body.end() || std::ranges::count(listing.results, writer->result) > 1) return false;
  const auto may_lie_there = [&](size_t value) {
    if (value >= interface.arguments.size() || listing.values[value].uniform) return false;
    return interface.aliasing == Aliasing::any ||
           (interface.aliasing == Aliasing::same_component && value % listing.results.size() == index);
  };
  return std::none_of(writer + 1, listing.body.end(), [&](const Instruction& later) {
    return std::any_of(later.operands.begin(), later.operands.begin() + later.arity, may_lie_there);
  });
}

}  // namespace

Routine::Routine(const Function& function, const Interface& interface, std::shared_ptr<Buffer>& registers) {
  Listing listing = lower(function, interface);
  homes_.resize(listing.values.size());
  place_uniforms(listing);
  place_registers(listing, interface, registers);
  slots_ = homes_;
  for (size_t i = 0; i < listing.results.size(); ++i) {
    results_.push_back({listing.results[i], is_movable(listing, interface, i)});
  }
  for (const Listing::Value& value : listing.values) cost_ += value.uniform ? 0 : (value.bytes + 3) / 4;
  for (const Instruction& instruction : listing.body) cost_ += instruction.function != nullptr ? kCallCost : 0;
  if (interface.aliasing == Aliasing::any) single_loop_ = SingleLoop::recognise(listing);
  prologue_ = std::move(listing.prologue);
  body_ = std::move(listing.body);
}

void Routine::place_uniforms(const Listing& listing) {
  const auto room = [](const Listing::Value& value) { return value.uniform ? whole_lines(value.bytes * kChunk) : 0; };
  int64_t total = 0;
  for (const Listing::Value& value : listing.values) total += room(value);
  uniforms_.resize(total / sizeof(CacheLine));
  std::byte* next = bytes_of(uniforms_);
  for (size_t i = 0; i < listing.values.size(); ++i) {
    if (listing.values[i].uniform) homes_[i] = std::exchange(next, next + room(listing.values[i]));
  }
  for (const Listing::Leaf& leaf : listing.leaves) {
    if (leaf.node.opcode == Opcode::scalar) {
      scalars_.push_back(leaf);
    } else {
      fill_chunk(homes_[leaf.value], leaf.node.type, leaf.node.immediate);
    }
  }
}

void Routine::place_registers(const Listing& listing, const Interface& interface, std::shared_ptr<Buffer>& registers) {
  struct Register {
    int64_t element_bytes;
    int64_t free_from;  // the first instruction that may write it
  };
  std::vector<Register> file;
  std::vector<std::pair<int32_t, size_t>> assigned;
  const std::vector<int64_t> last = last_uses(listing);
  const auto assign = [&](int32_t value, int64_t at) {
    const int64_t bytes = listing.values[value].bytes;
    const auto fits = [&](const Register& r) { return r.element_bytes == bytes && r.free_from <= at; };
    const size_t index = std::ranges::find_if(file, fits) - file.begin();
    file.resize(std::max(file.size(), index + 1));
    file[index] = {bytes, std::max(last[value], at + 1)};
    assigned.emplace_back(value, index);
  };
  for (int32_t input = 0; interface.loads && input < std::ssize(interface.arguments); ++input) {
    if (!listing.values[input].uniform) assign(input, -1);
  }
  for (int64_t at = 0; at < std::ssize(listing.body); ++at) assign(listing.body[at].result, at);

  int64_t element_bytes = 0;
  for (const Register& r : file) element_bytes += r.element_bytes;
  capacity_ = std::clamp<int64_t>(std::bit_floor<uint64_t>(kRegisterBudget / std::max<int64_t>(element_bytes, 1)),
                                  4 * kChunk, kMaxBlock);

  // Inputs that are only passed on are usually read in place, and their registers stay untouched.
  if (listing.body.empty()) capacity_ = std::min(4 * capacity_, kMaxBlock);

  // The spare chunk takes reads past a block's end, and keeps registers from sharing cache sets.
  std::vector<int64_t> offsets{0};
  for (const Register& r : file)
    offsets.push_back(offsets.back() + whole_lines((capacity_ + kChunk) * r.element_bytes));
  const size_t lines = offsets.back() / sizeof(CacheLine);
  if (registers == nullptr || registers->size() < lines) registers = std::make_shared<Buffer>(lines + lines / 4);
  registers_ = registers;
  for (const auto& [value, index] : assigned) homes_[value] = bytes_of(*registers_) + offsets[index];
}

void Routine::compute_uniforms(std::span<const uint64_t> scalars, int64_t count) {
  for (const Listing::Leaf& leaf : scalars_)
    fill_chunk(slots_[leaf.value], leaf.node.type, scalars[leaf.node.immediate]);
  execute(prologue_, count);
}

}  // namespace ballast::cpu
