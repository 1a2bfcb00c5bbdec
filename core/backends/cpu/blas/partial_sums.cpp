#include "backends/cpu/blas/partial_sums.hpp"

#include "backends/cpu/blas/work.hpp"

namespace ballast::cpu {

PartialSums::PartialSums(Workspace& workspace, DType dtype, int64_t rows, int64_t cols, int64_t parts)
    : dtype_(dtype),
      count_(parts),
      memory_(workspace.scratch((parts + 1) * rows * cols * size_of(dtype))),
      parts_(Matrix::general(memory_.get(), 0, rows, cols, 1, rows, rows * cols)) {}

void PartialSums::finish(Coefficient beta, DType c_dtype, const Matrix& c) const {
  add_into_first(count_);
  if (beta != kZero) {
    BALLAST_CHOSEN_ISA(copy_kernel)({{{c_dtype, 1}, beta, c, parts_.item(1)}, dtype_}, {{0, c.rows}, {0, c.cols}});
    add_into_first(2);
  }
  copy_here(dtype_, parts_, c_dtype, c, 1);
}

void PartialSums::add_into_first(int64_t parts) const {
  BALLAST_CHOSEN_ISA(add_parts_kernel)({dtype_, parts}, memory_.get(), parts_.batch_stride);
}

}  // namespace ballast::cpu
