#pragma once

#include <memory>
#include <span>

#include "backend/queue.hpp"
#include "kernels/kernel_cache.hpp"
#include "kernels/launcher.hpp"

namespace ballast::kernels {

// A queue that runs every op in our own kernels. CUDA and OpenCL add transfers, launches and their vendor's products.
class KernelQueue : public Queue {
 public:
  KernelQueue(Workspace& workspace, KernelCache& cache) : Queue(workspace), cache_(cache) {}

  [[nodiscard]] const Limits& limits() const { return cache_.limits(); }

  // Launches the kernel of `key`. Only on its first use is source() called, for its text without the prelude.
  template <class Source>
  void launch(const KernelKey& key, Source&& source, Grid grid, std::span<const Argument> arguments) {
    std::shared_ptr<Kernel> kernel = cache_.find(key);
    if (!kernel) kernel = cache_.build(key, source());
    enqueue(*kernel, grid, arguments);
  }

  // The vendor's library, where a rule prefers it. Each returns false, having queued nothing, for work that the vendor
  // lacks or gets wrong; our kernels then do it.
  virtual bool vendor_run(const Gemm&) { return false; }
  virtual bool vendor_run(const MatVec&) { return false; }
  virtual bool vendor_run(const Symm&) { return false; }
  virtual bool vendor_run(const RankK&) { return false; }

  void run(const Map& op) final;
  void run(const Reduce& op) final;
  void run(const Scan& op) final;

  void run(const MatVec& op) final;
  void run(const TriangularMatVec& op) final;
  void run(const TriangularSolveVec& op) final;
  void run(const RankUpdate& op) final;

  void run(const Gemm& op) final;
  void run(const Symm& op) final;
  void run(const RankK& op) final;
  void run(const Trmm& op) final;
  void run(const Trsm& op) final;
  void run(const Repack& op) final;

 protected:
  virtual void enqueue(Kernel& kernel, Grid grid, std::span<const Argument> arguments) = 0;

 private:
  KernelCache& cache_;
};

}  // namespace ballast::kernels
