#pragma once

#include "backends/cpu/blas/simd.hpp"

namespace ballast::cpu::BALLAST_ISA {

// Divides by a pivot itself: the reciprocal of a tiny one would overflow. Where Part is a register, each element of a
// pack has a pivot of its own.
template <class T, class Part = RealOf<T>>
class Divisor {
 public:
  Divisor(Part pivot, bool /*conjugate*/) : pivot_(pivot) {}
  template <int kCount>
  Divisor(Pack<T, kCount> pivots, bool conjugate) : Divisor(pivots.v, conjugate) {}

  template <class P>
  P divide(P x) const {
    return {x.v / pivot_};
  }

 private:
  Part pivot_;
};

// Smith's form, x / (p + qi) = x * (1 - ri) / (p + qr) with r = q / p where |p| >= |q|, which squares nothing.
template <class Real, class Part>
class Divisor<Complex<Real>, Part> {
 public:
  Divisor(Complex<Part> pivot, bool conjugate) {
    const Part p = pivot.real;
    const Part q = conjugate ? -pivot.imag : pivot.imag;
    const auto mostly_real = magnitude(p) >= magnitude(q);
    const Part large = mostly_real ? p : q;
    const Part small = mostly_real ? q : p;
    // Halving both sides keeps the denominator of a huge pivot finite.
    const Part scale = magnitude(large) > Real{0x1p60} ? Part{} + Real{0.5} : Part{} + 1;
    const Part ratio = small / large * scale;
    factor_ = {mostly_real ? scale : ratio, -(mostly_real ? ratio : scale)};
    denominator_ = large * scale + small * ratio;
  }
  template <int kCount>
  Divisor(Pack<Complex<Real>, kCount> pivots, bool conjugate) : Divisor(pivots.parts(), conjugate) {}

  template <class P>
  P divide(P x) const {
    return {x.scaled(factor_).v / denominator_};
  }

 private:
  static Part magnitude(Part x) {
    if constexpr (std::is_floating_point_v<Part>) {
      return std::abs(x);
    } else {
      return x > -x ? x : -x;
    }
  }

  Complex<Part> factor_;
  Part denominator_;
};

}  // namespace ballast::cpu::BALLAST_ISA
