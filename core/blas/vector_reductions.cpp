#include <algorithm>
#include <cmath>

#include "array/views.hpp"
#include "blas/elementwise.hpp"
#include "blas/form.hpp"
#include "expr/expr.hpp"

namespace ballast::blas {
namespace {

constexpr std::string_view kAdd = "a, b => a + b";
const std::array<Value, 3> kZeros{Scalar::of_integer(0), Scalar::of_integer(0), Scalar::of_integer(0)};

// Whether `out` keeps the reduced axis: the result of one vector may go to a vector of one element.
bool check_result(const Elementwise& call, const Array& out, std::initializer_list<Value> inputs, DType dtype) {
  check_device(call.stream(), out, "out");
  if (!is_16_bit(dtype) || out.dtype() != DType::float32) check_dtype(out, dtype, "out", "x");
  check_writable(out, "out");
  const auto is_vector = [](const Value& input) { return input.array->rank() == 1; };
  if (out.rank() <= 1 && out.size() == 1 && std::ranges::all_of(inputs, is_vector)) return out.rank() == 1;
  Dims shape = inputs.begin()->array->shape();
  for (const Value& input : inputs) broadcast_shapes(shape, input.array->shape());
  check_shape(out, shape.first(shape.rank() - 1), "out");
  return false;
}

// Reduces the last axis of the inputs. The result has `dtype`, which for a 16-bit one is float32 unless `out` differs.
Made reduce_vectors(const Elementwise& call, expr::Fold fold, std::initializer_list<Value> inputs, Target out,
                    DType dtype) {
  static constexpr std::array<int64_t, 1> kLastAxis{-1};
  const bool keepdims = out.array != nullptr && check_result(call, *out.array, inputs, dtype);
  if (inputs.begin()->array->shape().back() > 0) fold.identity = {};  // which saves checking it
  return expr::reduce(&call.stream(), fold, inputs, kLastAxis, keepdims, out);
}

Elementwise vector_call(Stream* stream, const Array& x) {
  const Elementwise call(stream, x, "x", Floats::with_16_bit);
  check_form(x, kVector, "x");
  return call;
}

Made inner_product(Stream* stream, In x, In y, Target out, std::string_view product) {
  const Elementwise call = vector_call(stream, x);
  call.like_first(y, "y");
  check_form(y, kVector, "y");
  if (x.shape().back() != y.shape().back() || !can_broadcast(x.shape(), y.shape())) {
    fail(Status::shape_mismatch, "y has shape ", y.shape(), ", which does not go with x, of shape ", x.shape());
  }
  return reduce_vectors(call, {product, kAdd, {}, std::span(kZeros).first(1), {}, {}}, {x, y}, out, x.dtype());
}

// Blue's method: small, medium and large magnitudes are summed apart, each scaled by a power of two so that neither a
// square nor a sum of 2^47 of them leaves the normal range.
class NormTexts {
 public:
  // The exponents of the two thresholds and of the two scales.
  NormTexts(int small, int large, int small_scale, int large_scale) {
    const auto power = [](int exponent) { return concat(std::ldexp(1.0, exponent)); };
    const auto square = [&](std::string_view part, std::string_view n) {
      return concat('a', n, " = abs(", part, "); s", n, " = a", n, " < ", power(small), "; l", n, " = a", n, " > ",
                    power(large), "; t", n, " = a", n, " * (s", n, " ? ", power(small_scale), " : l", n, " ? ",
                    power(large_scale), " : 1); q", n, " = t", n, " * t", n, "; ");
    };
    real = concat("x => ", square("x", "0"), "(s0 ? q0 : 0, s0 || l0 ? 0 : q0, l0 ? q0 : 0)");
    complex = concat("x => ", square("real(x)", "0"), square("imag(x)", "1"),
                     "((s0 ? q0 : 0) + (s1 ? q1 : 0), (s0 || l0 ? 0 : q0) + (s1 || l1 ? 0 : q1), "
                     "(l0 ? q0 : 0) + (l1 ? q1 : 0))");
    // Beside a large sum the small one is below rounding. A NaN is always in the medium one.
    finish = concat("(small, medium, large) => u = sqrt(small) * ", power(-small_scale), "; v = sqrt(medium); ",
                    "ratio = min(u, v) / max(u, v); large > 0 ? sqrt(large + medium * ", power(large_scale), " * ",
                    power(large_scale), ") * ", power(-large_scale),
                    " : small > 0 ? max(u, v) * sqrt(1 + ratio * ratio) : v");
  }

  std::string real;
  std::string complex;
  std::string finish;
};

const NormTexts& kSingleNorm = *new NormTexts(-63, 40, 86, -88);
const NormTexts& kDoubleNorm = *new NormTexts(-511, 480, 563, -544);

// The largest key wins, a NaN over any number, and the first of equals.
Made index_of_largest(Stream* stream, In x, Target out, std::string_view real_key, std::string_view complex_key) {
  static constexpr std::string_view kLarger =
      "(v, i), (w, j) => second = isnan(v) ? isnan(w) && j < i : !(w < v) && (w != v || j < i); "
      "(second ? w : v, second ? j : i)";
  const std::array<Value, 2> identity{Scalar::of_integer(0), Scalar::of_integer(-1)};
  const expr::Fold fold{is_complex(x.dtype()) ? complex_key : real_key, kLarger, "(v, i) => i", identity, {}, {}};
  return reduce_vectors(vector_call(stream, x), fold, {x}, out, DType::int64);
}

}  // namespace

Made dot(Stream* stream, In x, In y, Target out) { return inner_product(stream, x, y, out, "x, y => x * y"); }

Made dotc(Stream* stream, In x, In y, Target out) {
  return is_complex(x.dtype()) ? inner_product(stream, x, y, out, "x, y => conj(x) * y") : dot(stream, x, y, out);
}

Made asum(Stream* stream, In x, Target out) {
  const std::string_view magnitude = is_complex(x.dtype()) ? "x => abs(real(x)) + abs(imag(x))" : "x => abs(x)";
  const expr::Fold fold{magnitude, kAdd, {}, std::span(kZeros).first(1), {}, {}};
  return reduce_vectors(vector_call(stream, x), fold, {x}, out, real_part(x.dtype()));
}

Made nrm2(Stream* stream, In x, Target out) {
  const NormTexts& texts = real_part(x.dtype()) == DType::float64 ? kDoubleNorm : kSingleNorm;
  const expr::Fold fold{is_complex(x.dtype()) ? texts.complex : texts.real,
                        "a, b => (a[0] + b[0], a[1] + b[1], a[2] + b[2])",
                        texts.finish,
                        kZeros,
                        {},
                        {}};
  return reduce_vectors(vector_call(stream, x), fold, {x}, out, real_part(x.dtype()));
}

Made iamax(Stream* stream, In x, Target out) {
  return index_of_largest(stream, x, out, "x => (abs(x), index)", "x => (abs(real(x)) + abs(imag(x)), index)");
}

Made iamin(Stream* stream, In x, Target out) {
  return index_of_largest(stream, x, out, "x => (-abs(x), index)", "x => (-(abs(real(x)) + abs(imag(x))), index)");
}

}  // namespace ballast::blas
