// Between full, band and packed storage.
#include "blas/call.hpp"

namespace ballast::blas {
namespace {

// last_axes(source) gives those of the output.
template <class LastAxes>
Array convert(Stream* stream, In a, const Form& from, Out out, const Form& to, LastAxes&& last_axes) {
  Call call(stream, a, "a", Floats::with_16_bit);
  const Argument& source = call.input(a, "a", from.with_any_strides());
  const Argument& target = call.output(out, "out", to.with_any_strides(), last_axes(source), Old::unused);
  if (!a.empty()) call.run([&](BlasOp base) { return Repack{base, kOne, source.matrix(), target.matrix()}; });
  return call.result();
}

int64_t rows_if_any(const Array* array) {
  return array != nullptr && array->rank() >= 2 ? array->shape()[array->rank() - 2] : -1;
}

}  // namespace

Array to_packed(Stream* stream, In a, Out out, Uplo uplo, Order order) {
  const Form to = packed(Structure::triangular, uplo, order);
  return convert(stream, a, triangle(Structure::triangular, uplo), out, to,
                 [&](const Argument& source) { return square_axes(source.cols(), to); });
}

Array from_packed(Stream* stream, In a, Out out, Uplo uplo, Structure structure, Order order) {
  const Form from = packed(structure, uplo, order);
  return convert(stream, a, from, out, kGeneral,
                 [&](const Argument&) { return square_axes(columns_of(a, from), kGeneral); });
}

Array to_band(Stream* stream, In a, Out out, int64_t kl, int64_t ku) {
  return convert(stream, a, kGeneral, out, general_band(kl, ku, rows_if_any(&a)),
                 [&](const Argument& source) { return Dims{kl + ku + 1, source.cols()}; });
}

Array from_band(Stream* stream, In a, Out out, int64_t kl, int64_t ku, int64_t m) {
  if (m == -1) m = rows_if_any(out);
  return convert(stream, a, general_band(kl, ku, m), out, kGeneral,
                 [&](const Argument& source) { return Dims{m == -1 ? source.cols() : m, source.cols()}; });
}

}  // namespace ballast::blas
