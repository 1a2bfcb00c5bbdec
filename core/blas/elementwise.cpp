#include "blas/elementwise.hpp"

#include "array/overlap.hpp"
#include "array/views.hpp"
#include "blas/form.hpp"
#include "expr/copy.hpp"
#include "expr/expr.hpp"

namespace ballast::blas {

Elementwise::Elementwise(Stream* stream, const Array& first, std::string_view name, Floats floats)
    : stream_(stream_for(stream, first)), first_(first), leader_(name) {
  check_device(stream_, first, name);
  check_float(first, name, floats);
}

Scalar Elementwise::coefficient(Coefficient value, std::string_view name) const {
  check_coefficient(value, dtype(), name);
  return value.imag == 0 ? Scalar::of_real(value.real) : Scalar::of_complex(value.real, value.imag);
}

void Elementwise::like_first(const Array& array, std::string_view name) const {
  check_device(stream_, array, name);
  check_dtype(array, dtype(), name, leader_);
}

void Elementwise::input(const Array& array, std::string_view name, const Dims& shape) const {
  like_first(array, name);
  if (array.shape() != shape) broadcast_to(array, shape, name);
}

void Elementwise::output(const Array& array, std::string_view name, const Dims& shape) const {
  like_first(array, name);
  check_shape(array, shape, name);
  check_writable(array, name);
}

void Elementwise::map(std::string_view text, std::initializer_list<Value> inputs, std::initializer_list<Value> captures,
                      std::initializer_list<const Array*> outputs) const {
  expr::map(&stream_, text, inputs, captures, outputs);
}

void scale_into(Stream& stream, const Array& source, const Array& target, Coefficient alpha) {
  if (alpha == kZero) {
    expr::assign(&stream, Scalar::of_integer(0), target);
  } else if (alpha == kOne) {
    expr::assign(&stream, source, target);
  } else {
    const Elementwise call(&stream, source, "the source", Floats::with_16_bit);
    call.map("x => $0 * x", {source}, {call.coefficient(alpha, "alpha")}, {&target});
  }
}

void swap(Stream* stream, InOut x, InOut y) {
  const Elementwise call(stream, x, "x", Floats::with_16_bit);
  check_writable(x, "x");
  call.output(y, "y", x.shape());
  if (same_view(x, y)) return;
  check_apart(y, "y", x, "x");
  call.map("x, y => (y, x)", {x, y}, {}, {&x, &y});
}

void scal(Stream* stream, InOut x, Coefficient alpha) {
  const Elementwise call(stream, x, "x", Floats::with_16_bit);
  check_writable(x, "x");
  const Scalar factor = call.coefficient(alpha, "alpha");
  if (alpha != kOne) call.map("x => $0 * x", {x}, {factor}, {&x});
}

Array copy(Stream* stream, In x, Out y) {
  const Elementwise call(stream, x, "x", Floats::with_16_bit);
  if (y == nullptr) return expr::copy(stream, x, x.dtype());
  call.output(*y, "y", y->shape());
  call.input(x, "x", y->shape());
  expr::assign(stream, x, *y);
  return *y;
}

void axpy(Stream* stream, In x, InOut y, Coefficient alpha) {
  const Elementwise call(stream, x, "x", Floats::with_16_bit);
  call.output(y, "y", y.shape());
  call.input(x, "x", y.shape());
  const Scalar factor = call.coefficient(alpha, "alpha");
  if (alpha != kZero) call.map("x, y => $0 * x + y", {x, y}, {factor}, {&y});
}

Array had(Stream* stream, In x, In y, Out z, Coefficient alpha, Coefficient beta) {
  const Elementwise call(stream, x, "x", Floats::with_16_bit);
  Dims shape = z != nullptr ? z->shape() : x.shape();
  if (z == nullptr) broadcast_shapes(shape, y.shape());
  call.input(x, "x", shape);
  call.input(y, "y", shape);
  if (z != nullptr) call.output(*z, "z", shape);
  const Scalar factor = call.coefficient(alpha, "alpha");
  const Scalar weight = call.coefficient(beta, "beta");

  Array result = z != nullptr ? *z : Array::allocate(x.device(), x.dtype(), shape);
  if (z == nullptr) beta = kZero;
  if (alpha == kZero) {
    scale_into(call.stream(), result, result, beta);
  } else if (beta == kZero) {
    call.map("x, y => $0 * x * y", {x, y}, {factor}, {&result});
  } else {
    call.map("x, y, z => $0 * x * y + $1 * z", {x, y, result}, {factor, weight}, {&result});
  }
  return result;
}

Array omatcopy(Stream* stream, In a, Out b, Coefficient alpha, Op op) {
  const Elementwise call(stream, a, "a", Floats::with_16_bit);
  check_form(a, kGeneral, "a");
  const Scalar factor = call.coefficient(alpha, "alpha");
  const Array source = op == Op::none ? a : transpose(a);
  if (b != nullptr) {
    check_form(*b, kGeneral, "b");
    Dims shape = b->shape();
    std::copy(source.shape().end() - 2, source.shape().end(), shape.end() - 2);
    call.output(*b, "b", shape);
    call.input(source, "op(a)", shape);
  }
  Array result = b != nullptr ? *b : Array::allocate(a.device(), a.dtype(), source.shape());
  if (op == Op::conjugate_transpose && is_complex(a.dtype()) && alpha != kZero) {
    call.map("a => $0 * conj(a)", {source}, {factor}, {&result});
  } else {
    scale_into(call.stream(), source, result, alpha);
  }
  return result;
}

}  // namespace ballast::blas
