#include "expr/cache.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>
#include <string>
#include <utility>

#include "base/mutex.hpp"
#include "base/per_thread.hpp"
#include "expr/laws.hpp"

namespace ballast::expr {
namespace {

using Key = std::array<std::string_view, 4>;

uint64_t hash_of(const Key& key) {
  uint64_t hash = 0;
  const auto mix = [&](uint64_t word) { hash = std::rotl((hash ^ word) * 0x9e3779b97f4a7c15U, 29); };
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
  return (hash * 0x9e3779b97f4a7c15U) >> 32;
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
  const SharedEntry* find(uint64_t hash, const Key& key) {
    for (Slot& slot : sets_[hash % kSets]) {
      if (slot.hash == hash && slot.entry && std::ranges::equal(slot.entry->key, key)) {
        slot.last_use = ++clock_;
        return &slot.entry;
      }
    }
    return nullptr;
  }

  void insert(uint64_t hash, SharedEntry entry) {
    *std::ranges::min_element(sets_[hash % kSets], {}, &Slot::last_use) = {hash, ++clock_, std::move(entry)};
  }

 private:
  struct Slot {
    uint64_t hash = 0;
    uint64_t last_use = 0;
    SharedEntry entry;
  };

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
    if (const SharedEntry* found = shared.table.find(hash, key)) return *found;
  }
  const auto entry = std::make_shared<Entry>();
  entry->compiled = compile(request);
  if (request.signature.mode != Mode::map) check_laws(request, entry->compiled);
  std::ranges::copy(key, entry->key.begin());

  // Of two threads that compiled it at once, both use the first's, so that back ends see one program.
  const std::lock_guard lock(shared.mutex);
  if (const SharedEntry* found = shared.table.find(hash, key)) return *found;
  shared.table.insert(hash, entry);
  return entry;
}

using FrontTable = Table<32>;

[[gnu::noinline]] SharedEntry fetch(uint64_t hash, const Key& key, const Request& request) {
  SharedEntry entry = shared_entry(hash, key, request);
  // A reference count of this thread's own, so that threads running one program share no cache line.
  SharedEntry own(std::make_shared<SharedEntry>(entry), entry.get());
  PerThread<FrontTable>::get().insert(hash, own);
  return own;
}

}  // namespace

std::shared_ptr<const Compiled> compiled_for(const Request& request) {
  const Key key{request.signature.bytes(), request.map, request.combine, request.finish};
  const uint64_t hash = hash_of(key);
  const SharedEntry* found = PerThread<FrontTable>::get().find(hash, key);
  if (found != nullptr) return {*found, &(*found)->compiled};
  const SharedEntry entry = fetch(hash, key, request);
  return {entry, &entry->compiled};
}

}  // namespace ballast::expr
