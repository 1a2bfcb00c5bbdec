#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "backends/cuda/compiler.hpp"
#include "backends/cuda/context.hpp"
#include "backends/cuda/cublas.hpp"
#include "backends/cuda/spares.hpp"
#include "backends/cuda/staging.hpp"
#include "kernels/kernel_cache.hpp"
#include "kernels/kernel_queue.hpp"

namespace ballast::cuda {

// What the queues of one context have in common.
struct Shared {
  explicit Shared(const Context& in) : context(in), compiler(in), kernels(compiler) {}

  Context context;
  Compiler compiler;
  kernels::KernelCache kernels;
  Spares<Staging> staging;
  Spares<Cublas> cublas;
};

class CudaQueue final : public kernels::KernelQueue {
 public:
  // Over a caller's stream if there is one, else over a stream of its own.
  CudaQueue(Shared& shared, Workspace& workspace, std::optional<CUstream> borrowed);
  ~CudaQueue() override;

  [[nodiscard]] void* native() const override { return stream_; }
  std::shared_ptr<Marker> mark() override;
  void finish() override;
  void follow(const Marker& marker) override;
  void upload(const void* host, int64_t bytes, void* memory, int64_t offset) override;
  void download(void* memory, int64_t offset, int64_t bytes, void* host) override;
  Scratch mailbox() override;
  void collect(void* mailbox, int64_t bytes, void* host) override;

  bool vendor_run(const Gemm& op) override;
  bool vendor_run(const MatVec& op) override;
  bool vendor_run(const Symm& op) override;
  bool vendor_run(const RankK& op) override;

 private:
  void enqueue(kernels::Kernel& kernel, kernels::Grid grid, std::span<const kernels::Argument> arguments) override;

  // Each is had on first use, and needs the context to be current.
  Staging& staging();
  // Ready for a product of `dtype` on this stream. Null while the GPU is too full for it; our kernels need no room.
  const Cublas* cublas(DType dtype, Precision precision = Precision::full);

  Shared& shared_;
  const Context& context_;
  CUstream stream_ = nullptr;
  bool owns_stream_;
  std::unique_ptr<Staging> staging_;
  std::unique_ptr<Cublas> cublas_;
  std::vector<void*> parameters_;  // kept, so that a launch allocates nothing
};

}  // namespace ballast::cuda
