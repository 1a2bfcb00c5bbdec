// The arithmetic of the BLAS kernels. The host defines Real, REAL_HUGE, REAL_TINY and IS_COMPLEX; for 16-bit operands
// FROM_NARROW too, and for a 16-bit output TO_NARROW. Operands hold Input, outputs Output, and sums are Value.

#if IS_COMPLEX
typedef struct {
  Real re, im;
} Value;

DEVICE Value value_of(Real re, Real im) {
  Value v;
  v.re = re;
  v.im = im;
  return v;
}
DEVICE bool equals(Value a, Real b) { return a.re == b && a.im == 0; }
DEVICE Value real_only(Value a) { return value_of(a.re, 0); }
DEVICE Value conjugate_if(bool apply, Value a) { return value_of(a.re, apply ? -a.im : a.im); }
DEVICE Value negated(Value a) { return value_of(-a.re, -a.im); }
DEVICE Value plus(Value a, Value b) { return value_of(a.re + b.re, a.im + b.im); }
DEVICE Value times_plus(Value a, Value b, Value c) {
  return value_of(fma(-a.im, b.im, fma(a.re, b.re, c.re)), fma(a.im, b.re, fma(a.re, b.im, c.im)));
}
DEVICE Value times(Value a, Value b) { return value_of(fma(-a.im, b.im, a.re * b.re), fma(a.im, b.re, a.re * b.im)); }
DEVICE Real size_of_parts(Value a) { return fmax(fabs(a.re), fabs(a.im)); }
DEVICE bool is_finite(Value a) { return isfinite(a.re) && isfinite(a.im); }

// A real factor scales each part alone, so that an infinite part does not make the other NaN.
DEVICE Value scaled(Value factor, Value a) {
  if (factor.im == 0) return value_of(factor.re * a.re, factor.re * a.im);
  return times_plus(factor, a, value_of(0, 0));
}

// The power of two that moves a number away from the ends of the range.
DEVICE Real range_shift(Value a) {
  const Real size = size_of_parts(a);
  return size > REAL_HUGE ? (Real)0.25f : size < REAL_TINY ? (Real)0x1p60f : (Real)1;
}

// Smith's division, which never squares a part.
DEVICE Value divided(Value a, Value b) {
  if (b.im == 0) return value_of(a.re / b.re, a.im / b.re);
  const Real a_shift = range_shift(a), b_shift = range_shift(b);
  a = scaled(value_of(a_shift, 0), a);
  b = scaled(value_of(b_shift, 0), b);
  if (fabs(b.im) > fabs(b.re)) {  // a / b = (-i a) / (-i b)
    a = value_of(a.im, -a.re);
    b = value_of(b.im, -b.re);
  }
  const Real ratio = b.im / b.re, divisor = fma(b.im, ratio, b.re);
  const Value quotient = value_of(fma(a.im, ratio, a.re) / divisor, fma(-a.re, ratio, a.im) / divisor);
  return scaled(value_of(b_shift / a_shift, 0), quotient);
}
#else
typedef Real Value;

DEVICE Value value_of(Real re, Real im) { return re; }
DEVICE bool equals(Value a, Real b) { return a == b; }
DEVICE Value real_only(Value a) { return a; }
DEVICE Value conjugate_if(bool apply, Value a) { return a; }
DEVICE Value negated(Value a) { return -a; }
DEVICE Value plus(Value a, Value b) { return a + b; }
DEVICE Value times_plus(Value a, Value b, Value c) { return fma(a, b, c); }
DEVICE Value times(Value a, Value b) { return a * b; }
DEVICE Real size_of_parts(Value a) { return fabs(a); }
DEVICE bool is_finite(Value a) { return isfinite(a); }
DEVICE Value scaled(Value factor, Value a) { return factor * a; }
DEVICE Value divided(Value a, Value b) { return a / b; }
#endif

#define ZERO value_of(0, 0)
#define ONE value_of(1, 0)

DEVICE Value real_if(bool apply, Value v) { return apply ? real_only(v) : v; }

#ifdef FROM_NARROW
typedef u16 Input;
DEVICE Value from_input(Input v) { return FROM_NARROW(v); }
#else
typedef Value Input;
DEVICE Value from_input(Input v) { return v; }
#endif

#ifdef TO_NARROW
typedef u16 Output;
DEVICE Value from_output(Output v) { return FROM_NARROW(v); }
DEVICE Output to_output(Value v) { return TO_NARROW(v); }
#else
typedef Value Output;
DEVICE Value from_output(Output v) { return v; }
DEVICE Output to_output(Value v) { return v; }
#endif

DEVICE Value read_input(GLOBAL Input* p) { return from_input(*p); }
DEVICE Value read_output(GLOBAL Output* p) { return from_output(*p); }
DEVICE void write_output(GLOBAL Output* p, Value v) { *p = to_output(v); }
