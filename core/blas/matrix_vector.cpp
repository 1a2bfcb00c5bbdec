#include "blas/call.hpp"

namespace ballast::blas {
namespace {

// y = alpha * op(a) * x + beta * y.
Array multiply(Stream* stream, In a, const Form& form, In x, Out y, Coefficient alpha, Coefficient beta, Op op) {
  const bool dense = form.shape == Form::Shape::full && form.structure == Structure::general;
  Call call(stream, a, "a", dense ? Floats::with_16_bit : Floats::wide);
  call.coefficient(alpha, "alpha");
  call.coefficient(beta, "beta");
  const Argument& matrix = call.input(a, "a", form);
  const Argument& vector = call.input(x, "x", kVector);
  int64_t inner = columns_of(a, form);
  int64_t outer = dense ? matrix.rows() : form.rows < 0 ? inner : form.rows;
  if (op != Op::none) std::swap(inner, outer);
  Call::expect(vector, {inner}, matrix);
  if (y == nullptr) beta = kZero;
  const Argument& result = call.output(y, "y", kVector, {outer}, old_for(beta));

  if (inner == 0 || alpha == kZero) {
    call.scale_output(beta);
  } else {
    call.run(
        [&](BlasOp base) { return MatVec{base, alpha, matrix.matrix(op), vector.vector(), beta, result.vector()}; });
  }
  return call.result();
}

// x = op(a) * x or inverse(op(a)) * x, as `Triangular` says.
template <class Triangular>
void apply_triangle(Stream* stream, In a, const Form& form, InOut x, Op op) {
  Call call(stream, a, "a", Floats::wide);
  const Argument& matrix = call.input(a, "a", form);
  const Argument& vector = call.output(&x, "x", kVector, {columns_of(a, form)}, Old::read);
  call.run([&](BlasOp base) { return Triangular{base, matrix.matrix(op), vector.vector()}; });
}

}  // namespace

Array gemv(Stream* stream, In a, In x, Out y, Coefficient alpha, Coefficient beta, Op op) {
  return multiply(stream, a, kGeneral, x, y, alpha, beta, op);
}

Array gbmv(Stream* stream, In a, In x, Out y, int64_t kl, int64_t ku, int64_t m, Coefficient alpha, Coefficient beta,
           Op op) {
  const Array* along_rows = op == Op::none ? y : &x;
  if (m == -1 && along_rows != nullptr && along_rows->rank() > 0) m = along_rows->shape().back();
  return multiply(stream, a, general_band(kl, ku, m), x, y, alpha, beta, op);
}

Array symv(Stream* stream, In a, In x, Out y, Uplo uplo, Coefficient alpha, Coefficient beta) {
  return multiply(stream, a, triangle(Structure::symmetric, uplo), x, y, alpha, beta, Op::none);
}

Array hemv(Stream* stream, In a, In x, Out y, Uplo uplo, Coefficient alpha, Coefficient beta) {
  return multiply(stream, a, triangle(Structure::hermitian, uplo), x, y, alpha, beta, Op::none);
}

Array sbmv(Stream* stream, In a, In x, Out y, Uplo uplo, Coefficient alpha, Coefficient beta) {
  return multiply(stream, a, half_band(Structure::symmetric, uplo), x, y, alpha, beta, Op::none);
}

Array hbmv(Stream* stream, In a, In x, Out y, Uplo uplo, Coefficient alpha, Coefficient beta) {
  return multiply(stream, a, half_band(Structure::hermitian, uplo), x, y, alpha, beta, Op::none);
}

Array spmv(Stream* stream, In a, In x, Out y, Uplo uplo, Coefficient alpha, Coefficient beta, Order order) {
  return multiply(stream, a, packed(Structure::symmetric, uplo, order), x, y, alpha, beta, Op::none);
}

Array hpmv(Stream* stream, In a, In x, Out y, Uplo uplo, Coefficient alpha, Coefficient beta, Order order) {
  return multiply(stream, a, packed(Structure::hermitian, uplo, order), x, y, alpha, beta, Op::none);
}

void trmv(Stream* stream, In a, InOut x, Uplo uplo, Op op, bool unit_diagonal) {
  apply_triangle<TriangularMatVec>(stream, a, triangle(Structure::triangular, uplo, unit_diagonal), x, op);
}

void tbmv(Stream* stream, In a, InOut x, Uplo uplo, Op op, bool unit_diagonal) {
  apply_triangle<TriangularMatVec>(stream, a, half_band(Structure::triangular, uplo, unit_diagonal), x, op);
}

void tpmv(Stream* stream, In a, InOut x, Uplo uplo, Op op, bool unit_diagonal, Order order) {
  apply_triangle<TriangularMatVec>(stream, a, packed(Structure::triangular, uplo, order, unit_diagonal), x, op);
}

void trsv(Stream* stream, In a, InOut x, Uplo uplo, Op op, bool unit_diagonal) {
  apply_triangle<TriangularSolveVec>(stream, a, triangle(Structure::triangular, uplo, unit_diagonal), x, op);
}

void tbsv(Stream* stream, In a, InOut x, Uplo uplo, Op op, bool unit_diagonal) {
  apply_triangle<TriangularSolveVec>(stream, a, half_band(Structure::triangular, uplo, unit_diagonal), x, op);
}

void tpsv(Stream* stream, In a, InOut x, Uplo uplo, Op op, bool unit_diagonal, Order order) {
  apply_triangle<TriangularSolveVec>(stream, a, packed(Structure::triangular, uplo, order, unit_diagonal), x, op);
}

}  // namespace ballast::blas
