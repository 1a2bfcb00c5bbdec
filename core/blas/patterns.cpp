// Fills that depend on the position.
#include "blas/form.hpp"
#include "expr/expr.hpp"

namespace ballast::blas {
namespace {

void fill(Stream* stream, const Array& out, const Form& form, std::string_view text, expr::Values captures) {
  check_device(stream_for(stream, out), out, "out");
  check_form(out, form, "out");
  check_writable(out, "out");
  const Array* const output = &out;
  expr::map(stream, text, {}, captures, {&output, 1});
}

void check_number(const Array& out, const Value& value, std::string_view argument) {
  if (value.array == nullptr) return;
  check_device(out.device().default_stream(), *value.array, argument);
  check_shape(*value.array, {}, argument);
}

}  // namespace

void set_range(Stream* stream, InOut out, const Value& start, const Value& step) {
  check_device(stream_for(stream, out), out, "out");
  check_number(out, start, "start");
  check_number(out, step, "step");
  // Rounding once, from the widest type that the device has, keeps long ranges evenly spaced.
  const bool whole = start.array == nullptr && step.array == nullptr && start.scalar.kind < Kind::real &&
                     step.scalar.kind < Kind::real;
  const char* const widest = out.device().properties().has_float64 ? "float64" : "float32";
  const std::string text = concat("() => ", out.dtype(), "($0 + ", whole ? "" : widest, "(index(-1)) * $1)");
  fill(stream, out, kVector, text, std::array{start, step});
}

void set_identity(Stream* stream, InOut out, int64_t k) {
  const Value diagonal = Scalar::of_integer(k);
  fill(stream, out, kGeneral, "() => index(-1) - index(-2) == $0", {&diagonal, 1});
}

}  // namespace ballast::blas
