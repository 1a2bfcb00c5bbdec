#pragma once

#include "backend/queue.hpp"

namespace ballast::cpu {

// Lends small scratch from a stack that the calling thread keeps, which takes no lock, and the rest from `shared`.
class ThreadWorkspace final : public Workspace {
 public:
  explicit ThreadWorkspace(Workspace& shared) : shared_(shared) {}

 private:
  void* lend(int64_t bytes) override;
  void take_back(void* memory, int64_t bytes) noexcept override;

  Workspace& shared_;
};

}  // namespace ballast::cpu
