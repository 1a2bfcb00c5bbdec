#pragma once

#include "backend/blas_ops.hpp"
#include "backends/opencl/opencl_queue.hpp"

// CLBlast, opened at run time, and every work-around for its faults.
namespace ballast::opencl::clblast {

// Queues the product and returns true, or returns false where our kernels should run it: where CLBlast is missing,
// would be slower, or would get it wrong. Its c must be column-major.
bool multiply(OpenClQueue& queue, const Gemm& op);

// Drops the programs by which CLBlast would keep a context alive for ever.
void forget(cl_context context) noexcept;

}  // namespace ballast::opencl::clblast
