#pragma once

#include "backend/queue.hpp"
#include "backends/cpu/thread_workspace.hpp"

namespace ballast::cpu {

// Finishes each op before it returns. expressions/ and blas/ define the ops.
class CpuQueue final : public Queue {
 public:
  explicit CpuQueue(Workspace& shared) : Queue(workspace_), workspace_(shared) {}

  [[nodiscard]] void* native() const override { return nullptr; }
  std::shared_ptr<Marker> mark() override;
  void finish() override {}
  void follow(const Marker& /*marker*/) override {}

  void upload(const void* host, int64_t bytes, void* memory, int64_t offset) override;
  void download(void* memory, int64_t offset, int64_t bytes, void* host) override;

  void run(const Map& op) override;
  void run(const Reduce& op) override;
  void run(const Scan& op) override;

  void run(const MatVec& op) override;
  void run(const TriangularMatVec& op) override;
  void run(const TriangularSolveVec& op) override;
  void run(const RankUpdate& op) override;

  void run(const Gemm& op) override;
  void run(const Symm& op) override;
  void run(const RankK& op) override;
  void run(const Trmm& op) override;
  void run(const Trsm& op) override;
  void run(const Repack& op) override;

 private:
  ThreadWorkspace workspace_;
};

}  // namespace ballast::cpu
