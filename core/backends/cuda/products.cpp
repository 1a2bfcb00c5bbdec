// The products that cuBLAS runs. It knows only column-major storage, in which a row-major matrix is its own transpose.

#include <vector>

#include "backend/blocked.hpp"
#include "backends/cuda/queue.hpp"
#include "backends/cuda/workarounds.hpp"

namespace ballast::cuda {
namespace {

using workarounds::is_conjugated_in_place;

// Alpha or beta on the host, in the type that a routine of `dtype` computes in. The real part comes first, so it also
// serves where a routine takes a real one.
class HostScalar {
 public:
  HostScalar(Coefficient value, DType dtype) {
    if (real_part(dtype) == DType::float64) {
      wide_ = {value.real, value.imag};
    } else {
      narrow_ = {static_cast<float>(value.real), static_cast<float>(value.imag)};
    }
  }
  Untyped pointer() { return {this}; }

 private:
  union {
    cuComplex narrow_;
    cuDoubleComplex wide_;
  };
};

template <class Operand>
Untyped start_of(const Operand& operand, DType dtype, int64_t item = 0) {
  const int64_t offset = operand.offset + item * operand.batch_stride;
  return {reinterpret_cast<void*>(address_of(operand.memory) + offset * size_of(dtype))};
}

template <class... Operands>
bool are_aligned(DType dtype, const Operands&... operands) {
  return (workarounds::is_aligned(operands.memory, dtype) && ...);
}

// What turns the column-major storage of `a` into `a`.
cublasOperation_t operation(const Matrix& a) {
  if (a.is_column_major()) return CUBLAS_OP_N;
  return a.conjugate ? CUBLAS_OP_C : CUBLAS_OP_T;
}

// The storage of `a`, as cuBLAS sees it.
Matrix as_stored(const Matrix& a) { return a.is_column_major() ? a : a.transposed(); }

cublasFillMode_t fill_mode(const Matrix& a) {
  return as_stored(a).uplo == Uplo::lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
}

// Whether cuBLAS, which is given no operation for a symmetric or Hermitian matrix, would read the conjugate of `a`.
bool reads_as_conjugate(const Matrix& a) {
  return a.conjugate != (a.structure == Structure::hermitian && !a.is_column_major());
}

cudaDataType data_type(DType dtype) {
  switch (dtype) {
    case DType::float16: return CUDA_R_16F;
    case DType::bfloat16: return CUDA_R_16BF;
    case DType::float32: return CUDA_R_32F;
    case DType::float64: return CUDA_R_64F;
    default: return dtype == DType::complex64 ? CUDA_C_32F : CUDA_C_64F;
  }
}

// Whether an item of a batch keeps the GPU busy for longer than a call takes, which is some microseconds.
bool fills_a_call(const BlasOp& op, int64_t m, int64_t n, int64_t k) {
  const bool moves_much = m * n + m * k + n * k >= int64_t{1} << 21;
  return op.batch == 1 || moves_much || m * n * k >= int64_t{1} << 26;
}

// Items differ only in their addresses, so cuBLAS takes all or none.
template <class Call>
bool for_each_item(const BlasOp& op, Call&& call) {
  if (!call(0)) return false;
  for (int64_t item = 1; item < op.batch; ++item) {
    if (!call(item)) fail(Status::backend_failure, "cuBLAS refused item ", item, " of a batch that it had begun");
  }
  return true;
}

// A product whose c is column-major, and the three ways in which cuBLAS takes a batch of them.
class GemmCall {
 public:
  GemmCall(const Cublas& cublas, const Gemm& op)
      : cublas_(cublas),
        op_(op),
        alpha_(op.alpha, op.dtype),
        beta_(op.beta, op.dtype),
        type_(data_type(op.dtype)),
        c_type_(data_type(op.c_dtype)),
        compute_type_(cublas.compute_type(op.dtype, op.precision)) {}

  bool item_by_item() {
    return for_each_item(op_, [&](int64_t item) {
      return call(cublas_.routines().cublasGemmEx_64, start_of(op_.a, op_.dtype, item), type_,
                  op_.a.leading_dimension(), start_of(op_.b, op_.dtype, item), type_, op_.b.leading_dimension(),
                  beta_.pointer(), start_of(op_.c, op_.c_dtype, item), c_type_, op_.c.leading_dimension());
    });
  }

  bool by_strides() {
    return call(cublas_.routines().cublasGemmStridedBatchedEx_64, start_of(op_.a, op_.dtype), type_,
                op_.a.leading_dimension(), op_.a.batch_stride, start_of(op_.b, op_.dtype), type_,
                op_.b.leading_dimension(), op_.b.batch_stride, beta_.pointer(), start_of(op_.c, op_.c_dtype), c_type_,
                op_.c.leading_dimension(), op_.c.batch_stride, op_.batch);
  }

  bool by_pointer_arrays(Queue& queue) {
    const int64_t batch = op_.batch;
    std::vector<void*> pointers(3 * batch);
    for (int64_t item = 0; item < batch; ++item) {
      pointers[item] = start_of(op_.a, op_.dtype, item).address;
      pointers[batch + item] = start_of(op_.b, op_.dtype, item).address;
      pointers[2 * batch + item] = start_of(op_.c, op_.c_dtype, item).address;
    }
    const int64_t bytes = 3 * batch * int64_t{sizeof(void*)};
    const Scratch scratch = queue.workspace().scratch(bytes);
    queue.upload(pointers.data(), bytes, scratch.get(), 0);
    void** arrays = static_cast<void**>(scratch.get());
    return call(cublas_.routines().cublasGemmBatchedEx_64, arrays, type_, op_.a.leading_dimension(), arrays + batch,
                type_, op_.b.leading_dimension(), beta_.pointer(), arrays + 2 * batch, c_type_,
                op_.c.leading_dimension(), batch);
  }

 private:
  template <class Routine, class... Operands>
  bool call(const Routine& routine, Operands... operands) {
    return cublas_.call(routine, operation(op_.a), operation(op_.b), op_.c.rows, op_.c.cols, op_.a.cols,
                        alpha_.pointer(), operands..., compute_type_, CUBLAS_GEMM_DEFAULT);
  }

  const Cublas& cublas_;
  const Gemm& op_;
  HostScalar alpha_;
  HostScalar beta_;
  cudaDataType type_;
  cudaDataType c_type_;
  cublasComputeType_t compute_type_;
};

// As y^T = x^T * a^T, a product takes vectors of any stride, and conjugates a column-major a.
Gemm as_gemm(const MatVec& op) {
  if (op.y.stride == 1 && !is_conjugated_in_place(op.a)) {
    return {{op}, op.alpha, op.a, blocked::as_column(op.x), op.beta, blocked::as_column(op.y), op.dtype};
  }
  const auto as_row = [](const Vector& x) {
    return Matrix::general(x.memory, x.offset, 1, x.size, 1, x.stride, x.batch_stride);
  };
  return {{op}, op.alpha, as_row(op.x), op.a.transposed(), op.beta, as_row(op.y), op.dtype};
}

}  // namespace

bool CudaQueue::vendor_run(const Gemm& any_layout) {
  const Gemm op = any_layout.with_column_major_c();
  if (is_conjugated_in_place(op.a) || is_conjugated_in_place(op.b)) return false;
  if (!are_aligned(op.dtype, op.a, op.b) || !are_aligned(op.c_dtype, op.c)) return false;
  const bool strided = op.batch > 1 && workarounds::has_plain_batch_strides(op);
  const bool one_by_one = fills_a_call(op, op.c.rows, op.c.cols, op.a.cols);
  if (!strided && !one_by_one && !workarounds::suits_pointer_arrays(op)) return false;

  const Current current = context_.enter();
  const Cublas* blas = cublas(op.dtype, op.precision);
  if (blas == nullptr) return false;
  GemmCall call(*blas, op);
  if (strided) return call.by_strides();
  return one_by_one ? call.item_by_item() : call.by_pointer_arrays(*this);
}

bool CudaQueue::vendor_run(const MatVec& op) {
  const Matrix& a = op.a;
  const bool general = a.structure == Structure::general;
  if (a.packing != Packing::full || !are_aligned(op.dtype, a, op.x, op.y)) return false;
  if (general && (op.batch > 1 || is_16_bit(op.dtype) || is_conjugated_in_place(a))) return vendor_run(as_gemm(op));
  if (!general && (reads_as_conjugate(a) || !fills_a_call(op, a.rows, 1, a.cols))) return false;

  const Current current = context_.enter();
  const Cublas* blas = cublas(op.dtype);
  if (blas == nullptr) return false;
  HostScalar alpha(op.alpha, op.dtype);
  HostScalar beta(op.beta, op.dtype);
  return for_each_item(op, [&](int64_t item) {
    const auto call = [&](const auto& family, auto... shape) {
      return blas->call(family, op.dtype, shape..., alpha.pointer(), start_of(a, op.dtype, item), a.leading_dimension(),
                        start_of(op.x, op.dtype, item), op.x.stride, beta.pointer(), start_of(op.y, op.dtype, item),
                        op.y.stride);
    };
    if (general) return call(blas->routines().gemv, operation(a), as_stored(a).rows, as_stored(a).cols);
    return call(a.structure == Structure::hermitian ? blas->routines().hemv : blas->routines().symv, fill_mode(a),
                a.rows);
  });
}

// With a row-major c, this is c^T = b^T * a^T, and a stands on the right.
bool CudaQueue::vendor_run(const Symm& op) {
  const bool on_left = op.c.is_column_major();
  const auto oriented = [&](const Matrix& m) { return on_left ? m : m.transposed(); };
  const Matrix a = oriented(op.a);
  const Matrix b = oriented(op.b);
  const Matrix c = oriented(op.c);
  if (!b.is_column_major() || reads_as_conjugate(a) || !are_aligned(op.dtype, a, b, c)) return false;
  if (!fills_a_call(op, c.rows, c.cols, a.rows)) return false;

  const Current current = context_.enter();
  const Cublas* blas = cublas(op.dtype);
  if (blas == nullptr) return false;
  HostScalar alpha(op.alpha, op.dtype);
  HostScalar beta(op.beta, op.dtype);
  return for_each_item(op, [&](int64_t item) {
    return blas->call(a.structure == Structure::hermitian ? blas->routines().hemm : blas->routines().symm, op.dtype,
                      on_left ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT, fill_mode(a), c.rows, c.cols, alpha.pointer(),
                      start_of(a, op.dtype, item), a.leading_dimension(), start_of(b, op.dtype, item),
                      b.leading_dimension(), beta.pointer(), start_of(c, op.dtype, item), c.leading_dimension());
  });
}

// A row-major Hermitian c is stored as its conjugate, which is the same update with a, b and alpha conjugated.
bool CudaQueue::vendor_run(const RankK& op) {
  const Matrix& c = op.c;
  const bool hermitian = c.structure == Structure::hermitian;
  const bool flip = reads_as_conjugate(c);
  const Matrix a = op.a.conjugated(flip);
  const Matrix b = op.b.value_or(op.a);
  // Besides no operation, SYRK has only the transpose, and HERK only the conjugate transpose.
  if (a.conjugate != (hermitian && !a.is_column_major()) || b.is_column_major() != a.is_column_major()) return false;
  if (!are_aligned(op.dtype, a, b, c) || !fills_a_call(op, c.rows, c.rows, a.cols)) return false;

  const Current current = context_.enter();
  const Cublas* blas = cublas(op.dtype);
  if (blas == nullptr) return false;
  const CublasApi& routines = blas->routines();
  HostScalar alpha(flip ? op.alpha.conjugate() : op.alpha, op.dtype);
  HostScalar beta(op.beta, op.dtype);
  return for_each_item(op, [&](int64_t item) {
    const auto call = [&](const auto& family, auto... second) {
      return blas->call(family, op.dtype, fill_mode(c), operation(a), c.rows, a.cols, alpha.pointer(),
                        start_of(a, op.dtype, item), a.leading_dimension(), second..., beta.pointer(),
                        start_of(c, op.dtype, item), c.leading_dimension());
    };
    if (!op.b) return hermitian ? call(routines.herk) : call(routines.syrk);
    const Untyped second = start_of(b, op.dtype, item);
    return hermitian ? call(routines.her2k, second, b.leading_dimension())
                     : call(routines.syr2k, second, b.leading_dimension());
  });
}

}  // namespace ballast::cuda
