#include "array/overlap.hpp"
#include "array/views.hpp"
#include "blas/elementwise.hpp"
#include "blas/form.hpp"

namespace ballast::blas {
namespace {

// Scaling by the larger magnitude keeps the squares in range. z lets a caller store the rotation in one number.
constexpr std::string_view kRealGivens = R"(a, b =>
  first = abs(a) > abs(b); larger = first ? a : b; u = a == 0 ? 0 : a / larger; v = a == 0 ? 1 : b / larger;
  h = sqrt(u * u + v * v); c = b == 0 ? 1 : u / h; s = b == 0 ? 0 : v / h;
  (b == 0 ? a : larger * h, first || b == 0 ? s : c != 0 ? 1 / c : 1, c, s))";

// w has the phase of a, and is scaled apart so that a tiny a keeps it. One square root normalises s.
constexpr std::string_view kComplexGivens = R"(a, b =>
  own = max(abs(real(a)), abs(imag(a))); larger = max(own, max(abs(real(b)), abs(imag(b))));
  w = a == 0 ? 1 : a / own; v = conj(b) / larger; ratio = own / larger;
  ww = real(w) * real(w) + imag(w) * imag(w); hh = ratio * ratio * ww + (real(v) * real(v) + imag(v) * imag(v));
  (b == 0 ? a : w * sqrt(hh / ww) * larger, b == 0 ? 1 : ratio * sqrt(ww / hh), b == 0 ? 0 : w * v / sqrt(ww * hh)))";

// The flag says which entries are implied: -2 all (the identity), 0 the diagonal, 1 the others, -1 none.
constexpr std::string_view kModifiedRotation = R"(x, y, flag, h11, h21, h12, h22 =>
  u = (flag == 0 ? 1 : h11) * x + (flag > 0 ? 1 : h12) * y;
  v = (flag > 0 ? -1 : h21) * x + (flag == 0 ? 1 : h22) * y;
  (flag == -2 ? x : u, flag == -2 ? y : v))";

// Each weight e is brought into (2^-24, 2^24) as e / f^2, with f a power of 2^12, and its row of H is multiplied by f.
// From below, whole steps of the exponent may stop at just 2^-24, which then takes one more.
constexpr std::string_view kModifiedGivens = R"(d1, d2, x1, y1, old11, old21, old12, old22 =>
  p1 = d1 * x1; p2 = d2 * y1; q1 = p1 * x1; q2 = p2 * y1; first = abs(q1) > abs(q2);
  h11 = first ? 1 : p1 / p2; h21 = first ? -y1 / x1 : -1; h12 = first ? p2 / p1 : 1; h22 = first ? 1 : x1 / y1;
  u = h11 * h22 - h12 * h21; e1 = (first ? d1 : d2) / u; e2 = (first ? d2 : d1) / u;
  same = !(d1 < 0) && p2 == 0; none = !same && (d1 < 0 || (first ? !(u > 0) : q2 < 0));
  g1 = e1 == 0 || !isfinite(e1) ? 0 : logb(e1); g2 = e2 == 0 || !isfinite(e2) ? 0 : logb(e2);
  c1 = ldexp(1, 12 * trunc((g1 < 0 ? g1 + 1 : g1) / 24)); c2 = ldexp(1, 12 * trunc((g2 < 0 ? g2 + 1 : g2) / 24));
  f1 = abs(e1 / c1 / c1) * 4096 * 4096 == 1 ? c1 / 4096 : c1;
  f2 = abs(e2 / c2 / c2) * 4096 * 4096 == 1 ? c2 / 4096 : c2;
  full = !same && (none || f1 != 1 || f2 != 1);
  diagonal = full || (!same && !first); corners = full || (!same && first);
  (same ? d1 : none ? 0 : e1 / f1 / f1, same ? d2 : none ? 0 : e2 / f2 / f2,
   same ? x1 : none ? 0 : (first ? x1 : y1) * u * f1, same ? -2 : full ? -1 : first ? 0 : 1,
   !diagonal ? old11 : none ? 0 : h11 * f1, !corners ? old21 : none ? 0 : h21 * f2,
   !corners ? old12 : none ? 0 : h12 * f1, !diagonal ? old22 : none ? 0 : h22 * f2))";

void check_rotation_part(const Elementwise& call, const Value& part, std::string_view name, DType dtype,
                         const Dims& shape) {
  if (part.array == nullptr) {
    if (part.scalar.kind == Kind::complex && !is_complex(dtype))
      fail(Status::dtype_mismatch, name, " is complex, but must be real");
    return;
  }
  check_device(call.stream(), *part.array, name);
  if (part.array->dtype() != real_part(dtype)) check_dtype(*part.array, dtype, name, "x");
  broadcast_to(*part.array, shape, name);
}

// The parts of a contiguous complex array, in one line.
Array as_reals(const Array& z) { return z.view_as(real_part(z.dtype()), {2 * z.size()}, {1}, 2 * z.offset()); }

// The five entries of a modified rotation, each with `rank` axes.
std::array<Array, 5> entries(const Array& param, int rank) {
  const Dims ones = Dims::filled(rank, 1);
  const auto entry = [&](int i) { return param.passing_view(ones, ones, param.offset() + i * param.strides()[0]); };
  return {entry(0), entry(1), entry(2), entry(3), entry(4)};
}

}  // namespace

void rot(Stream* stream, InOut x, InOut y, const Value& c, const Value& s) {
  const Elementwise call(stream, x, "x", Floats::with_16_bit);
  check_writable(x, "x");
  call.output(y, "y", x.shape());
  check_apart(y, "y", x, "x");
  check_rotation_part(call, c, "c", real_part(x.dtype()), x.shape());
  check_rotation_part(call, s, "s", x.dtype(), x.shape());
  // A real rotation turns real and imaginary parts alike.
  const auto is_real_number = [](const Value& part) {
    return part.array == nullptr && part.scalar.kind != Kind::complex;
  };
  if (is_complex(x.dtype()) && is_real_number(c) && is_real_number(s) && x.is_contiguous() && y.is_contiguous()) {
    return rot(stream, as_reals(x), as_reals(y), c, s);
  }
  call.map("x, y, c, s => (c * x + s * y, c * y - conj(s) * x)", {x, y, c, s}, {}, {&x, &y});
}

void rotg(Stream* stream, InOut a, InOut b, InOut c, InOut s) {
  const Elementwise call(stream, a, "a", Floats::with_16_bit);
  check_writable(a, "a");
  call.output(b, "b", a.shape());
  check_device(call.stream(), c, "c");
  check_dtype(c, real_part(a.dtype()), "c", "a");
  check_shape(c, a.shape(), "c");
  check_writable(c, "c");
  call.output(s, "s", a.shape());
  if (is_complex(a.dtype())) {
    call.map(kComplexGivens, {a, b}, {}, {&a, &c, &s});
  } else {
    call.map(kRealGivens, {a, b}, {}, {&a, &b, &c, &s});
  }
}

void rotm(Stream* stream, InOut x, InOut y, In param) {
  const Elementwise call(stream, x, "x", Floats::real);
  check_writable(x, "x");
  call.output(y, "y", x.shape());
  check_apart(y, "y", x, "x");
  call.like_first(param, "param");
  check_shape(param, {5}, "param");
  const auto [flag, h11, h21, h12, h22] = entries(param, 0);
  call.map(kModifiedRotation, {x, y, flag, h11, h21, h12, h22}, {}, {&x, &y});
}

void rotmg(Stream* stream, InOut d1, InOut d2, InOut x1, In y1, InOut param) {
  const Elementwise call(stream, d1, "d1", Floats::real);
  if (d1.size() != 1) fail(Status::shape_mismatch, "d1 has shape ", d1.shape(), ", but must have one element");
  check_writable(d1, "d1");
  call.output(d2, "d2", d1.shape());
  call.output(x1, "x1", d1.shape());
  call.input(y1, "y1", d1.shape());
  call.output(param, "param", {5});
  const auto [flag, h11, h21, h12, h22] = entries(param, d1.rank());
  call.map(kModifiedGivens, {d1, d2, x1, y1, h11, h21, h12, h22}, {}, {&d1, &d2, &x1, &flag, &h11, &h21, &h12, &h22});
}

}  // namespace ballast::blas
