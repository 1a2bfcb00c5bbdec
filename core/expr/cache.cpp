#include "expr/cache.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "base/mutex.hpp"
#include "base/per_thread.hpp"
#include "expr/laws.hpp"

namespace ballast::expr {
namespace {

constexpr uint64_t kGolden = 0x9e3779b97f4a7c15U;

using Key = std::array<std::string_view, 4>;

uint64_t hash_of(const Key& key) {
  uint64_t hash = 0;
  const auto mix = [&](uint64_t word) { hash = std::rotl((hash ^ word) * kGolden, 29); };
  for (const std::string_view part : key) {
    uint64_t word = part.size();
    if (part.size() < sizeof word) {
      for (const char c : part) word = (word << 8) | static_cast<uint8_t>(c);
    } else {
      for (size_t at = 0; at + sizeof word < part.size(); at += sizeof word) {
        std::memcpy(&word, part.data() + at, sizeof word);
        mix(word);
      }
      std::memcpy(&word, part.data() + part.size() - sizeof word, sizeof word);
    }
    mix(word);
  }
  return (hash * kGolden) >> 32;
}

struct Entry {
  std::array<std::string, 4> key;
  Compiled compiled;
};

using SharedEntry = std::shared_ptr<const Entry>;

// A hash picks one of kSets sets, each of which drops the entry that it used least lately.
template <size_t kSets>
class Table {
 public:
  struct Slot {
    uint64_t hash = 0;
    uint64_t last_use = 0;
    SharedEntry entry;
  };

  // Counts as a use if it does.
  bool holds(Slot& slot, const Key& key) {
    if (!slot.entry || !std::ranges::equal(slot.entry->key, key)) return false;
    slot.last_use = ++clock_;
    return true;
  }

  Slot* find(uint64_t hash, const Key& key) {
    for (Slot& slot : sets_[hash % kSets]) {
      if (slot.hash == hash && holds(slot, key)) return &slot;
    }
    return nullptr;
  }

  // The one that `insert` would replace.
  Slot& oldest(uint64_t hash) { return *std::ranges::min_element(sets_[hash % kSets], {}, &Slot::last_use); }
  Slot& insert(uint64_t hash, SharedEntry entry) { return oldest(hash) = {hash, ++clock_, std::move(entry)}; }

 private:
  std::array<std::array<Slot, 8>, kSets> sets_;
  uint64_t clock_ = 0;
};

SharedEntry shared_entry(uint64_t hash, const Key& key, const Request& request) {
  struct Shared {
    ForkSafeMutex mutex;
    Table<256> table;
  };
  static Shared& shared = *new Shared;
  {
    const std::lock_guard lock(shared.mutex);
    if (const auto* found = shared.table.find(hash, key)) return found->entry;
  }
  const auto entry = std::make_shared<Entry>();
  entry->compiled = compile(request);
  if (request.signature.mode != Mode::map) check_laws(request, entry->compiled);
  std::ranges::copy(key, entry->key.begin());

  // Of two threads that compiled it at once, both use the first's, so that back ends see one program.
  const std::lock_guard lock(shared.mutex);
  if (const auto* found = shared.table.find(hash, key)) return found->entry;
  shared.table.insert(hash, entry);
  return entry;
}

// What one thread has used lately.
class Front {
 public:
  // Texts mostly come from the same addresses as last time, which saves hashing them.
  Held get(const Key& key, const Request& request) {
    const auto address = [](std::string_view text) { return reinterpret_cast<uintptr_t>(text.data()); };
    const uint64_t guess =
        address(request.map) + address(request.combine) + static_cast<uint64_t>(request.signature.arguments[0].dtype);
    Own::Slot*& slot = guesses_[guess * kGolden >> (64 - kGuessBits)];
    if (slot == nullptr || !table_.holds(*slot, key)) slot = &find_or_fetch(key, request);
    ++holds_;
    return {&slot->entry->compiled, {&holds_}};
  }

 private:
  using Own = Table<32>;
  static constexpr int kGuessBits = 7;

  [[gnu::noinline]] Own::Slot& find_or_fetch(const Key& key, const Request& request) {
    const uint64_t hash = hash_of(key);
    if (Own::Slot* found = table_.find(hash, key)) return *found;
    SharedEntry entry = shared_entry(hash, key, request);
    holds_ > 0 ? dropped_.push_back(table_.oldest(hash).entry) : dropped_.clear();
    return table_.insert(hash, std::move(entry));
  }

  Own table_;
  int holds_ = 0;
  std::vector<SharedEntry> dropped_;  // while there were holds, which may be on these
  std::array<Own::Slot*, size_t{1} << kGuessBits> guesses_{};
};

}  // namespace

Held compiled_for(const Request& request) {
  const Key key{request.signature.bytes(), request.map, request.combine, request.finish};
  return PerThread<Front>::get().get(key, request);
}

}  // namespace ballast::expr
