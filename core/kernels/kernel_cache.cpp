#include "kernels/kernel_cache.hpp"

#include <algorithm>
#include <mutex>
#include <vector>

#include "base/error.hpp"
#include "base/mutex.hpp"
#include "base/trace.hpp"
#include "kernels/sources.hpp"

namespace ballast::kernels {
namespace {

constexpr int kSetBits = 7;
constexpr size_t kWays = KernelCache::kMaxInMemory >> kSetBits;

struct Entry {
  KernelKey key;
  std::shared_ptr<Kernel> kernel;  // null until built; written under both `building` and the set's mutex
  Mutex building;
};

// The keys of one hash. Its mutex is never held while a kernel is built or destroyed.
struct alignas(64) Set {
  Mutex mutex;
  std::vector<std::shared_ptr<Entry>> entries;  // the most recently used first

  // Whether the key is there, in which case it is now the first.
  bool promote(const KernelKey& key) {
    const auto found = std::find_if(entries.begin(), entries.end(), [&](const auto& e) { return e->key == key; });
    if (found == entries.end()) return false;
    std::rotate(entries.begin(), found, found + 1);
    return true;
  }

  std::shared_ptr<Entry> find_or_add(const KernelKey& key) {
    std::shared_ptr<Entry> evicted;
    const std::lock_guard lock(mutex);
    if (promote(key)) return entries.front();
    if (entries.size() == kWays) {
      evicted = std::move(entries.back());
      entries.pop_back();
    }
    const auto added = entries.insert(entries.begin(), std::make_shared<Entry>());
    (*added)->key = key;
    return *added;
  }
};

}  // namespace

struct KernelCache::Sets {
  std::array<Set, size_t{1} << kSetBits> sets;

  Set& of(const KernelKey& key) {
    uint64_t hash = std::hash<std::string_view>()(key.family);
    for (const int64_t parameter : key.parameters)
      hash = (hash + static_cast<uint64_t>(parameter)) * 0x9e3779b97f4a7c15U;
    return sets[hash >> (64 - kSetBits)];
  }
};

KernelCache::KernelCache(Compiler& compiler, DiskCache disk)
    : compiler_(compiler), disk_(std::move(disk)), sets_(std::make_unique<Sets>()) {}

KernelCache::~KernelCache() = default;

std::shared_ptr<Kernel> KernelCache::find(const KernelKey& key) {
  Set& set = sets_->of(key);
  const std::lock_guard lock(set.mutex);
  return set.promote(key) ? set.entries.front()->kernel : nullptr;
}

std::shared_ptr<Kernel> KernelCache::build(const KernelKey& key, const std::string& source) {
  Set& set = sets_->of(key);
  const std::shared_ptr<Entry> entry = set.find_or_add(key);
  const std::lock_guard building(entry->building);
  if (!entry->kernel) {
    std::shared_ptr<Kernel> kernel =
        load_or_compile(concat(compiler_.prelude(), source_text("common_prelude.cl"), source));
    const std::lock_guard lock(set.mutex);
    entry->kernel = std::move(kernel);
  }
  return entry->kernel;
}

std::shared_ptr<Kernel> KernelCache::load_or_compile(const std::string& source) {
  const std::string key = concat(compiler_.fingerprint(), '\n', source);
  if (const std::optional<std::string> binary = disk_.find(key)) {
    try {
      return compiler_.load(*binary);
    } catch (const Error& error) {
      // A driver may refuse its own older binaries without changing its version.
      if (error.status() == Status::device_lost) throw;
    }
  }
  trace::note("compiled");
  const std::string binary = compiler_.compile(source);
  disk_.store(key, binary);
  return compiler_.load(binary);
}

}  // namespace ballast::kernels
