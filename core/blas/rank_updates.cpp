#include "blas/call.hpp"

namespace ballast::blas {
namespace {

// a += alpha * x * y', and the mirrored term too where a is symmetric or Hermitian. A null y is x.
Array update(Stream* stream, In x, const Array* y, Out a, const Form& form, Coefficient alpha, bool conjugate) {
  Call call(stream, x, "x", Floats::wide);
  call.coefficient(alpha, "alpha");
  const Argument& left = call.input(x, "x", kVector);
  const Argument& right = y != nullptr ? call.input(*y, "y", kVector) : left;
  const bool general = form.structure == Structure::general;
  if (!general) Call::expect(right, {left.cols()}, left);
  const Dims last_axes = general ? Dims{left.cols(), right.cols()} : square_axes(left.cols(), form);
  const Argument& matrix = call.output(a, "a", form, last_axes, Old::read);

  if (alpha != kZero) {
    call.run([&](BlasOp base) {
      return RankUpdate{base,
                        alpha,
                        left.vector(),
                        y != nullptr ? std::optional(right.vector()) : std::nullopt,
                        conjugate && is_complex(base.dtype),
                        matrix.matrix()};
    });
  }
  return call.result();
}

// c = alpha * op(a) * op(b)' + beta * c, with the mirrored term where there is a b. A null b is a.
Array update_by_matrices(Stream* stream, In a, const Array* b, Out c, Structure structure, Uplo uplo, Op op,
                         Coefficient alpha, Coefficient beta) {
  Call call(stream, a, "a", Floats::wide);
  call.coefficient(alpha, "alpha");
  call.coefficient(beta, "beta");
  const bool hermitian = structure == Structure::hermitian;
  if (is_complex(a.dtype()) && op == (hermitian ? Op::transpose : Op::conjugate_transpose)) {
    fail(Status::invalid_argument,
         hermitian ? "op is transpose, but must be none or conjugate_transpose"
                   : "op is conjugate_transpose, but must be none or transpose",
         " for complex operands");
  }
  const Argument& left = call.input(a, "a", kGeneral);
  const Argument& right = b != nullptr ? call.input(*b, "b", kGeneral) : left;
  Call::expect(right, {left.rows(), left.cols()}, left);
  if (c == nullptr) beta = kZero;
  const Argument& result =
      call.output(c, "c", triangle(structure, uplo), {left.rows(op), left.rows(op)}, old_for(beta));

  if (left.cols(op) == 0 || alpha == kZero) {
    call.scale_output(beta);
  } else {
    call.run([&](BlasOp base) {
      const auto second = b != nullptr ? std::optional(right.matrix(op)) : std::nullopt;
      return RankK{base, alpha, left.matrix(op), second, beta, result.matrix()};
    });
  }
  return call.result();
}

}  // namespace

Array ger(Stream* stream, In x, In y, Out a, Coefficient alpha) {
  return update(stream, x, &y, a, kGeneral, alpha, false);
}

Array gerc(Stream* stream, In x, In y, Out a, Coefficient alpha) {
  return update(stream, x, &y, a, kGeneral, alpha, true);
}

void syr(Stream* stream, In x, InOut a, Uplo uplo, Coefficient alpha) {
  update(stream, x, nullptr, &a, triangle(Structure::symmetric, uplo), alpha, false);
}

void her(Stream* stream, In x, InOut a, Uplo uplo, double alpha) {
  update(stream, x, nullptr, &a, triangle(Structure::hermitian, uplo), {alpha, 0}, true);
}

void spr(Stream* stream, In x, InOut a, Uplo uplo, Coefficient alpha, Order order) {
  update(stream, x, nullptr, &a, packed(Structure::symmetric, uplo, order), alpha, false);
}

void hpr(Stream* stream, In x, InOut a, Uplo uplo, double alpha, Order order) {
  update(stream, x, nullptr, &a, packed(Structure::hermitian, uplo, order), {alpha, 0}, true);
}

void syr2(Stream* stream, In x, In y, InOut a, Uplo uplo, Coefficient alpha) {
  update(stream, x, &y, &a, triangle(Structure::symmetric, uplo), alpha, false);
}

void her2(Stream* stream, In x, In y, InOut a, Uplo uplo, Coefficient alpha) {
  update(stream, x, &y, &a, triangle(Structure::hermitian, uplo), alpha, true);
}

void spr2(Stream* stream, In x, In y, InOut a, Uplo uplo, Coefficient alpha, Order order) {
  update(stream, x, &y, &a, packed(Structure::symmetric, uplo, order), alpha, false);
}

void hpr2(Stream* stream, In x, In y, InOut a, Uplo uplo, Coefficient alpha, Order order) {
  update(stream, x, &y, &a, packed(Structure::hermitian, uplo, order), alpha, true);
}

Array syrk(Stream* stream, In a, Out c, Uplo uplo, Op op, Coefficient alpha, Coefficient beta) {
  return update_by_matrices(stream, a, nullptr, c, Structure::symmetric, uplo, op, alpha, beta);
}

Array herk(Stream* stream, In a, Out c, Uplo uplo, Op op, double alpha, double beta) {
  return update_by_matrices(stream, a, nullptr, c, Structure::hermitian, uplo, op, {alpha, 0}, {beta, 0});
}

Array syr2k(Stream* stream, In a, In b, Out c, Uplo uplo, Op op, Coefficient alpha, Coefficient beta) {
  return update_by_matrices(stream, a, &b, c, Structure::symmetric, uplo, op, alpha, beta);
}

Array her2k(Stream* stream, In a, In b, Out c, Uplo uplo, Op op, Coefficient alpha, double beta) {
  return update_by_matrices(stream, a, &b, c, Structure::hermitian, uplo, op, alpha, {beta, 0});
}

}  // namespace ballast::blas
