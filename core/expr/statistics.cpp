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

// A total that goes to a wider output is not narrowed on the way.
std::optional<DType> accumulator_for(const Array& x, const Array* out, std::optional<DType> given) {
  if (given || out == nullptr || out->dtype() == x.dtype()) return given;
  if (x.dtype() == DType::int32) return DType::int64;
  if (x.dtype() == DType::uint32) return DType::uint64;
  if (!is_float(x.dtype()) || real_part(out->dtype()) != DType::float64) return std::nullopt;
  return is_complex(x.dtype()) ? DType::complex128 : DType::float64;
}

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
  Target out;
  Axes axes;
  bool keepdims;

  [[nodiscard]] Made run(const Fold& fold) const {
    check_operands(stream, x, out.array);
    const Value input(x);
    return reduce(stream, fold, {&input, 1}, axes, keepdims, out);
  }

  [[nodiscard]] Made total(std::string_view combine, int64_t identity, std::optional<DType> dtype,
                           std::string_view finish = {}) const {
    const Value start(Scalar::of_integer(identity));
    return run({{}, combine, finish, {&start, 1}, {}, accumulator_for(x, out.array, dtype)});
  }

  [[nodiscard]] Made extreme(std::string_view combine) const {
    check_ordered();
    return run({{}, combine, {}, {}, {}, x.dtype()});
  }

  [[nodiscard]] Made position(std::string_view combine) const {
    check_ordered();
    if (out.array != nullptr && out.array->dtype() != DType::int64) {
      fail(Status::dtype_mismatch, "out is ", out.array->dtype(), ", but a position is int64");
    }
    return run({"x => (x, index)", combine, "(v, i) => i", {}, {}, {}});
  }

  void check_ordered() const {
    if (is_complex(x.dtype())) fail(Status::dtype_mismatch, "x is ", x.dtype(), ", and complex numbers have no order");
  }
};

}  // namespace

Made sum(Stream* stream, const Array& x, Target out, Axes axes, bool keepdims, std::optional<DType> dtype) {
  return Reduction{stream, x, out, axes, keepdims}.total(addition(dtype), 0, dtype);
}

Made prod(Stream* stream, const Array& x, Target out, Axes axes, bool keepdims, std::optional<DType> dtype) {
  const std::string_view combine = dtype == DType::boolean ? "a, b => a && b" : "a, b => a * b";
  return Reduction{stream, x, out, axes, keepdims}.total(combine, 1, dtype);
}

Made mean(Stream* stream, const Array& x, Target out, Axes axes, bool keepdims, std::optional<DType> dtype) {
  if (dtype && !is_float(*dtype)) fail(Status::dtype_mismatch, "dtype is ", *dtype, ", but a mean needs a float dtype");
  if (!dtype && !is_float(x.dtype())) dtype = DType::float64;
  return Reduction{stream, x, out, axes, keepdims}.total(addition(dtype), 0, dtype, "total => total / count");
}

Made min(Stream* stream, const Array& x, Target out, Axes axes, bool keepdims) {
  return Reduction{stream, x, out, axes, keepdims}.extreme("a, b => min(a, b)");
}

Made max(Stream* stream, const Array& x, Target out, Axes axes, bool keepdims) {
  return Reduction{stream, x, out, axes, keepdims}.extreme("a, b => max(a, b)");
}

Made argmin(Stream* stream, const Array& x, Target out, Axes axes, bool keepdims) {
  return Reduction{stream, x, out, axes, keepdims}.position(kLesser);
}

Made argmax(Stream* stream, const Array& x, Target out, Axes axes, bool keepdims) {
  return Reduction{stream, x, out, axes, keepdims}.position(kGreater);
}

Made any(Stream* stream, const Array& x, Target out, Axes axes, bool keepdims) {
  return sum(stream, x, out, axes, keepdims, DType::boolean);
}

Made all(Stream* stream, const Array& x, Target out, Axes axes, bool keepdims) {
  return prod(stream, x, out, axes, keepdims, DType::boolean);
}

Array cumsum(Stream* stream, const Array& x, const Array* out, int64_t axis, std::optional<DType> dtype) {
  check_operands(stream, x, out);
  if (out != nullptr && x.shape() != out->shape()) broadcast_to(x, out->shape(), "x");
  const Value input(x);
  const Fold fold{{}, addition(dtype), {}, {}, {}, accumulator_for(x, out, dtype)};
  std::vector<Array> made = scan(stream, fold, {&input, 1}, axis, false, {&out, out != nullptr ? 1U : 0U});
  return out != nullptr ? Array(*out) : std::move(made.front());
}

}  // namespace ballast::expr
