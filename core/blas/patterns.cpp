// Fills that depend on the position.
#include "array/views.hpp"
#include "blas/form.hpp"
#include "expr/copy.hpp"
#include "expr/expr.hpp"

namespace ballast::blas {
namespace {

void check_output(Stream* stream, const Array& out, const Form& form) {
  check_device(stream_for(stream, out), out, "out");
  check_form(out, form, "out");
  check_writable(out, "out");
}

void check_number(const Array& out, const Value& value, std::string_view argument) {
  if (value.array == nullptr) return;
  check_device(out.device().default_stream(), *value.array, argument);
  check_shape(*value.array, {}, argument);
}

}  // namespace

void set_range(Stream* stream, InOut out, const Value& start, const Value& step) {
  check_output(stream, out, kVector);
  check_number(out, start, "start");
  check_number(out, step, "step");
  // Rounding once, from the widest type that the device has, keeps long ranges evenly spaced.
  const bool whole = start.array == nullptr && step.array == nullptr && start.scalar.kind < Kind::real &&
                     step.scalar.kind < Kind::real;
  const bool has_float64 = out.device().properties().has_float64;
  const std::string_view position = whole ? "" : has_float64 ? "float64" : "float32";
  std::array<char, 64> letters;
  char* end = letters.data();
  for (const std::string_view part :
       std::initializer_list<std::string_view>{"() => ", name(out.dtype()), "($0 + ", position, "(index(-1)) * $1)"}) {
    end = std::ranges::copy(part, end).out;
  }
  const std::string_view text(letters.data(), end);
  const Array* const output = &out;
  expr::map(stream, text, {}, std::array{start, step}, {&output, 1});
}

void set_identity(Stream* stream, InOut out, int64_t k) {
  check_output(stream, out, kGeneral);
  expr::assign(stream, Scalar::of_integer(0), out);
  expr::assign(stream, Scalar::of_integer(1), diagonal(out, k));
}

}  // namespace ballast::blas
