#pragma once

#include <memory>
#include <string>

#include "kernels/disk_cache.hpp"
#include "kernels/launcher.hpp"

namespace ballast::kernels {

// One device's compiled kernels, in memory and on disk, both bounded. Any thread may call it.
class KernelCache {
 public:
  static constexpr int kMaxInMemory = 2048;

  explicit KernelCache(Compiler& compiler, DiskCache disk = DiskCache::of_user());
  ~KernelCache();
  KernelCache(const KernelCache&) = delete;
  KernelCache& operator=(const KernelCache&) = delete;

  [[nodiscard]] const Limits& limits() const { return compiler_.limits(); }

  // Null where it is not in memory.
  std::shared_ptr<Kernel> find(const KernelKey& key);
  // From the disk, or else from the compiler. Threads that ask for one key at once share one compilation.
  std::shared_ptr<Kernel> build(const KernelKey& key, const std::string& source);

 private:
  struct Sets;
  std::shared_ptr<Kernel> load_or_compile(const std::string& source);

  Compiler& compiler_;
  DiskCache disk_;
  std::unique_ptr<Sets> sets_;
};

}  // namespace ballast::kernels
