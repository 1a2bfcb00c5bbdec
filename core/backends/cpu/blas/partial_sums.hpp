#pragma once

#include "backend/queue.hpp"

namespace ballast::cpu {

// Terms of one result that tasks compute apart. They are added in order, so the threads' timing changes nothing.
class PartialSums {
 public:
  // Each part is a column-major matrix of `dtype`, uninitialised.
  PartialSums(Workspace& workspace, DType dtype, int64_t rows, int64_t cols, int64_t parts);

  // The parts, as a batch.
  [[nodiscard]] const Matrix& parts() const { return parts_; }

  // c = the sum of the parts + beta * c
  void finish(Coefficient beta, DType c_dtype, const Matrix& c) const;

 private:
  void add_into_first(int64_t parts) const;

  DType dtype_;
  int64_t count_;
  Scratch memory_;
  Matrix parts_;
};

}  // namespace ballast::cpu
