#include "expr/statistics.hpp"

#include <utility>

#include "array/views.hpp"

namespace ballast::expr {
namespace {

std::string_view addition(std::optional<DType> dtype) {
  return dtype == DType::boolean ? "a, b => a || b" : "a, b => a + b";
}

// The first NaN wins, then the extreme value, then the first of equals. Signed zeros are equal.
constexpr std::string_view kLesser =
    "(v, i), (w, j) => (v == w || isnan(v) && isnan(w) ? i < j : v < w || isnan(v)) ? (v, i) : (w, j)";
constexpr std::string_view kGreater =
    "(v, i), (w, j) => (v == w || isnan(v) && isnan(w) ? i < j : v > w || isnan(v)) ? (v, i) : (w, j)";

Outputs outputs_of(const Array* const& out) { return {&out, out != nullptr ? 1U : 0U}; }
Array result_of(std::vector<Array> made, const Array* out) { return out != nullptr ? Array(*out) : std::move(made[0]); }

// The engine would refuse these too, under its own names for them.
void check_operands(Stream* stream, const Array& x, const Array* out) {
  check_device(stream_for(stream, x), x, "x");
  if (out == nullptr) return;
  check_device(stream_for(stream, x), *out, "out");
  check_writable(*out, "out");
}

struct Reduction {
  Stream* stream;
  const Array& x;
  const Array* out;
  Axes axes;
  bool keepdims;

  [[nodiscard]] Array run(const Fold& fold) const {
    check_operands(stream, x, out);
    const Value input(x);
    return result_of(reduce(stream, fold, {&input, 1}, axes, keepdims, outputs_of(out)), out);
  }

  [[nodiscard]] Array total(std::string_view combine, int64_t identity, std::optional<DType> dtype,
                            std::string_view finish = {}) const {
    const Value start(Scalar::of_integer(identity));
    return run({{}, combine, finish, {&start, 1}, {}, dtype});
  }

  [[nodiscard]] Array extreme(std::string_view combine) const {
    check_ordered();
    return run({{}, combine, {}, {}, {}, x.dtype()});
  }

  [[nodiscard]] Array position(std::string_view combine) const {
    check_ordered();
    return run({"x => (x, index)", combine, "(v, i) => i", {}, {}, {}});
  }

  void check_ordered() const {
    if (is_complex(x.dtype())) fail(Status::dtype_mismatch, "x is ", x.dtype(), ", and complex numbers have no order");
  }
};

}  // namespace

Array sum(Stream* stream, const Array& x, const Array* out, Axes axes, bool keepdims, std::optional<DType> dtype) {
  return Reduction{stream, x, out, axes, keepdims}.total(addition(dtype), 0, dtype);
}

Array prod(Stream* stream, const Array& x, const Array* out, Axes axes, bool keepdims, std::optional<DType> dtype) {
  const std::string_view combine = dtype == DType::boolean ? "a, b => a && b" : "a, b => a * b";
  return Reduction{stream, x, out, axes, keepdims}.total(combine, 1, dtype);
}

Array mean(Stream* stream, const Array& x, const Array* out, Axes axes, bool keepdims, std::optional<DType> dtype) {
  if (dtype && !is_float(*dtype)) fail(Status::dtype_mismatch, "dtype is ", *dtype, ", but a mean needs a float dtype");
  if (!dtype && !is_float(x.dtype())) dtype = DType::float64;
  return Reduction{stream, x, out, axes, keepdims}.total(addition(dtype), 0, dtype, "total => total / count");
}

Array min(Stream* stream, const Array& x, const Array* out, Axes axes, bool keepdims) {
  return Reduction{stream, x, out, axes, keepdims}.extreme("a, b => min(a, b)");
}

Array max(Stream* stream, const Array& x, const Array* out, Axes axes, bool keepdims) {
  return Reduction{stream, x, out, axes, keepdims}.extreme("a, b => max(a, b)");
}

Array argmin(Stream* stream, const Array& x, const Array* out, Axes axes, bool keepdims) {
  return Reduction{stream, x, out, axes, keepdims}.position(kLesser);
}

Array argmax(Stream* stream, const Array& x, const Array* out, Axes axes, bool keepdims) {
  return Reduction{stream, x, out, axes, keepdims}.position(kGreater);
}

Array any(Stream* stream, const Array& x, const Array* out, Axes axes, bool keepdims) {
  return sum(stream, x, out, axes, keepdims, DType::boolean);
}

Array all(Stream* stream, const Array& x, const Array* out, Axes axes, bool keepdims) {
  return prod(stream, x, out, axes, keepdims, DType::boolean);
}

Array cumsum(Stream* stream, const Array& x, const Array* out, int64_t axis, std::optional<DType> dtype) {
  check_operands(stream, x, out);
  if (out != nullptr && x.shape() != out->shape()) broadcast_to(x, out->shape(), "x");
  const Value input(x);
  const Fold fold{{}, addition(dtype), {}, {}, {}, dtype};
  return result_of(scan(stream, fold, {&input, 1}, axis, false, outputs_of(out)), out);
}

}  // namespace ballast::expr
