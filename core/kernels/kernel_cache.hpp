#pragma once

#include <memory>
#include <string>

#include "kernels/launcher.hpp"

namespace ballast::kernels {

// One device's compiled kernels, in memory and on disk, both bounded. Any thread may call it.
class KernelCache {
 public:
  explicit KernelCache(Compiler& compiler);
  ~KernelCache();
  KernelCache(const KernelCache&) = delete;
  KernelCache& operator=(const KernelCache&) = delete;

  [[nodiscard]] const Limits& limits() const { return compiler_.limits(); }

  // Null where it is not in memory.
  std::shared_ptr<Kernel> find(const KernelKey& key);
  // From the disk, or else from the compiler.
  std::shared_ptr<Kernel> build(const KernelKey& key, const std::string& source);

 private:
  struct State;
  Compiler& compiler_;
  std::unique_ptr<State> state_;
};

}  // namespace ballast::kernels
