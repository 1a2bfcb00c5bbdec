#include "array/views.hpp"
#include "blas/call.hpp"

namespace ballast::blas {
namespace {

// A matrix on the right is one on the left of the transposed problem: (b * a)^T = a^T * b^T.
Matrix from_left(Side side, const Matrix& matrix) { return side == Side::left ? matrix : matrix.transposed(); }

// Products that share b, and whose rows follow on evenly, are one taller product. Small ones have a kernel of their
// own.
void fold_batch(Gemm& op) {
  constexpr int64_t kSmall = 32;
  const auto rows_follow_on = [](const Matrix& m) {
    return !m.is_column_major() && m.batch_stride == m.rows * m.row_stride;
  };
  if (op.batch > 1 && op.b.batch_stride == 0 && std::max(op.b.rows, op.b.cols) > kSmall && rows_follow_on(op.a) &&
      rows_follow_on(op.c)) {
    op.a = op.a.block(0, 0, op.batch * op.a.rows, op.a.cols);
    op.c = op.c.block(0, 0, op.batch * op.c.rows, op.c.cols);
    op.batch = 1;
  }
}

// The last axes of b, which a square a of order n multiplies from `side`.
Dims beside(Side side, int64_t n, const Array& b) {
  check_form(b, kGeneral, "b");
  return side == Side::left ? Dims{n, b.shape().back()} : Dims{b.shape()[b.rank() - 2], n};
}

Array multiply_mirrored(Stream* stream, In a, const Form& form, In b, Out c, Side side, Coefficient alpha,
                        Coefficient beta) {
  Call call(stream, a, "a", Floats::wide);
  call.coefficient(alpha, "alpha");
  call.coefficient(beta, "beta");
  const Argument& square = call.input(a, "a", form);
  const Argument& other = call.input(b, "b", kGeneral);
  const Dims last_axes = beside(side, square.cols(), b);
  Call::expect(other, last_axes, square);
  if (c == nullptr) beta = kZero;
  const Argument& result = call.output(c, "c", kGeneral, last_axes, old_for(beta));

  if (alpha == kZero) {
    call.scale_output(beta);
  } else {
    call.run([&](BlasOp base) {
      return Symm{base,
                  alpha,
                  from_left(side, square.matrix()),
                  from_left(side, other.matrix()),
                  beta,
                  from_left(side, result.matrix())};
    });
  }
  return call.result();
}

// b = alpha * op(a) * b or alpha * inverse(op(a)) * b, as `Triangular` says.
template <class Triangular>
void apply_triangle(Stream* stream, In a, InOut b, Uplo uplo, Side side, Op op, bool unit_diagonal, Coefficient alpha) {
  if (b.rank() == 1) {
    if (a.rank() >= 2 && a.shape()[a.rank() - 2] == a.shape().back()) check_shape(b, {a.shape().back()}, "b");
    const Array line = insert_axis(b, side == Side::left ? 1 : 0);
    return apply_triangle<Triangular>(stream, a, line, uplo, side, op, unit_diagonal, alpha);
  }
  Call call(stream, a, "a", Floats::wide);
  call.coefficient(alpha, "alpha");
  const Argument& square = call.input(a, "a", triangle(Structure::triangular, uplo, unit_diagonal));
  const Argument& other = call.output(&b, "b", kGeneral, beside(side, square.cols(), b), Old::read);

  if (alpha == kZero) {
    call.scale_output(kZero);
  } else {
    call.run([&](BlasOp base) {
      return Triangular{base, alpha, from_left(side, square.matrix(op)), from_left(side, other.matrix())};
    });
  }
}

Array multiply(Stream* stream, In a, In b, Out c, std::string_view c_name, Coefficient alpha, Coefficient beta, Op op_a,
               Op op_b, Precision precision) {
  Call call(stream, a, "a", Floats::with_16_bit);
  call.coefficient(alpha, "alpha");
  call.coefficient(beta, "beta");
  const Argument& left = call.input(a, "a", kGeneral);
  const Argument& right = call.input(b, "b", kGeneral);
  const int64_t k = left.cols(op_a);
  const int64_t n = right.cols(op_b);
  if (right.rows(op_b) != k) Call::expect(right, op_b == Op::none ? Dims{k, n} : Dims{n, k}, left);
  if (c == nullptr) beta = kZero;
  const DType c_dtype = c != nullptr && is_16_bit(a.dtype()) && c->dtype() == DType::float32 ? c->dtype() : a.dtype();
  const Argument& result = call.output(c, c_name, kGeneral, {left.rows(op_a), n}, old_for(beta), c_dtype);

  if (k == 0 || alpha == kZero) {
    call.scale_output(beta);
  } else {
    call.run([&](BlasOp base) {
      Gemm op{base, alpha, left.matrix(op_a), right.matrix(op_b), beta, result.matrix(), c_dtype, precision};
      fold_batch(op);
      return op;
    });
  }
  return call.result();
}

// For a product with a vector, whose result has the matrix's shape without its axis `inner`.
void check_vector_output(const Stream& stream, const Array& out, const Array& matrix, int inner) {
  check_device(stream, out, "out");
  check_dtype(out, matrix.dtype(), "out", "a");
  check_writable(out, "out");
  Dims shape = matrix.shape();
  shape.erase(inner);
  Dims widened = out.shape();
  if (!broadcast_shapes(widened, shape) || widened != out.shape() || widened.back() != shape.back()) {
    check_shape(out, shape, "out");
  }
}

}  // namespace

Array gemm(Stream* stream, In a, In b, Out c, Coefficient alpha, Coefficient beta, Op op_a, Op op_b,
           Precision precision) {
  return multiply(stream, a, b, c, "c", alpha, beta, op_a, op_b, precision);
}

Array matmul(Stream* stream, In a, In b, Out out) {
  check_form(a, kVector, "a");
  check_form(b, kVector, "b");
  if (a.rank() > 1 && b.rank() > 1) {
    return multiply(stream, a, b, out, "out", kOne, kZero, Op::none, Op::none, Precision::full);
  }

  // The vector routines have other names for their operands, so a misfit is refused here, under ours.
  check_device(stream_for(stream, a), a, "a");
  check_device(stream_for(stream, a), b, "b");
  check_float(a, "a", Floats::with_16_bit);
  check_dtype(b, a.dtype(), "b", "a");
  if (a.shape().back() != b.shape()[std::max(b.rank() - 2, 0)]) {
    fail(Status::shape_mismatch, "b has shape ", b.shape(), ", which does not go with a, of shape ", a.shape());
  }
  if (out != nullptr && a.rank() > 1) check_vector_output(stream_for(stream, a), *out, a, a.rank() - 1);
  if (out != nullptr && b.rank() > 1) check_vector_output(stream_for(stream, a), *out, b, b.rank() - 2);
  if (a.rank() > 1) return gemv(stream, a, b, out, kOne, kZero, Op::none);
  if (b.rank() > 1) return gemv(stream, b, a, out, kOne, kZero, Op::transpose);
  Array result = out != nullptr ? *out : Array::allocate(a.device(), a.dtype(), {});
  dot(stream, a, b, &result);
  return result;
}

Array symm(Stream* stream, In a, In b, Out c, Uplo uplo, Side side, Coefficient alpha, Coefficient beta) {
  return multiply_mirrored(stream, a, triangle(Structure::symmetric, uplo), b, c, side, alpha, beta);
}

Array hemm(Stream* stream, In a, In b, Out c, Uplo uplo, Side side, Coefficient alpha, Coefficient beta) {
  return multiply_mirrored(stream, a, triangle(Structure::hermitian, uplo), b, c, side, alpha, beta);
}

void trmm(Stream* stream, In a, InOut b, Uplo uplo, Side side, Op op, bool unit_diagonal, Coefficient alpha) {
  apply_triangle<Trmm>(stream, a, b, uplo, side, op, unit_diagonal, alpha);
}

void trsm(Stream* stream, In a, InOut b, Uplo uplo, Side side, Op op, bool unit_diagonal, Coefficient alpha) {
  apply_triangle<Trsm>(stream, a, b, uplo, side, op, unit_diagonal, alpha);
}

}  // namespace ballast::blas
