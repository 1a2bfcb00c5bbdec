#include "netlib/fortran.hpp"

namespace ballast::test::fortran {

namespace {

// What Fortran's complex functions return.
template <class Real>
struct Pair {
  Real real;
  Real imag;
};
template struct Pair<float>;
template struct Pair<double>;

template <class Result, class Function, class... Arguments>
Result on_host(const char* routine, Function function, const Arguments&... arguments) {
  Result result{};
  call(routine, function, arguments..., &result);
  return result;
}

// BLAS's dot of float32 in float64 is Ballast's dot of converted copies.
double widened_dot(const char* routine, ballast_array x, ballast_array y) {
  std::array<Array, 2> wide;
  check(ballast_array_copy(kDefaultStream, x, BALLAST_FLOAT64, wide[0].receive()));
  check(ballast_array_copy(kDefaultStream, y, BALLAST_FLOAT64, wide[1].receive()));
  return on_host<ballast_value>(routine, ballast_dot_host, wide[0], wide[1]).real;
}

}  // namespace

#define SWAP(name, T)                                                    \
  FORTRAN void name(Integer n, T* x, Integer incx, T* y, Integer incy) { \
    call(#name, ballast_swap, vector(x, n, incx), vector(y, n, incy));   \
  }

SWAP(sswap_, float)
SWAP(dswap_, double)
SWAP(cswap_, Complex64)
SWAP(zswap_, Complex128)

// With incy = 0 BLAS writes one element n times, and the last stays. Ballast refuses an output that overlaps itself.
#define COPY(name, T)                                                                                  \
  FORTRAN void name(Integer n, const T* x, Integer incx, T* y, Integer incy) {                         \
    const int64_t skipped = incy == 0 && n > 0 ? n - 1 : 0;                                            \
    call(#name, ballast_copy, slice(vector(x, n, incx), 0, skipped, n), vector(y, n - skipped, incy)); \
  }

COPY(scopy_, float)
COPY(dcopy_, double)
COPY(ccopy_, Complex64)
COPY(zcopy_, Complex128)

#define AXPY(name, T)                                                                          \
  FORTRAN void name(Integer n, const T& alpha, const T* x, Integer incx, T* y, Integer incy) { \
    call(#name, ballast_axpy, vector(x, n, incx), vector(y, n, incy), PARTS(alpha));           \
  }

AXPY(saxpy_, float)
AXPY(daxpy_, double)
AXPY(caxpy_, Complex64)
AXPY(zaxpy_, Complex128)

#define SCAL(name, T, Alpha)                                             \
  FORTRAN void name(Integer n, const Alpha& alpha, T* x, Integer incx) { \
    call(#name, ballast_scal, vector(x, n, incx), PARTS(alpha));         \
  }

SCAL(sscal_, float, float)
SCAL(dscal_, double, double)
SCAL(cscal_, Complex64, Complex64)
SCAL(zscal_, Complex128, Complex128)
SCAL(csscal_, Complex64, float)
SCAL(zdscal_, Complex128, double)

#define DOT(name, T)                                                                                     \
  FORTRAN T name(Integer n, const T* x, Integer incx, const T* y, Integer incy) {                        \
    return on_host<ballast_value>(#name, ballast_dot_host, vector(x, n, incx), vector(y, n, incy)).real; \
  }

DOT(sdot_, float)
DOT(ddot_, double)

#define COMPLEX_DOT(name, Real, function)                                                                    \
  FORTRAN Pair<Real> name(Integer n, const std::complex<Real>* x, Integer incx, const std::complex<Real>* y, \
                          Integer incy) {                                                                    \
    const auto sum = on_host<ballast_value>(#name, function, vector(x, n, incx), vector(y, n, incy));        \
    return {static_cast<Real>(sum.real), static_cast<Real>(sum.imag)};                                       \
  }

COMPLEX_DOT(cdotu_, float, ballast_dot_host)
COMPLEX_DOT(cdotc_, float, ballast_dotc_host)
COMPLEX_DOT(zdotu_, double, ballast_dot_host)
COMPLEX_DOT(zdotc_, double, ballast_dotc_host)

FORTRAN double dsdot_(Integer n, const float* x, Integer incx, const float* y, Integer incy) {
  return widened_dot("dsdot_", vector(x, n, incx), vector(y, n, incy));
}

FORTRAN float sdsdot_(Integer n, const float& start, const float* x, Integer incx, const float* y, Integer incy) {
  return start + widened_dot("sdsdot_", vector(x, n, incx), vector(y, n, incy));
}

#define NORM(name, T, Real, function)                            \
  FORTRAN Real name(Integer n, const T* x, Integer incx) {       \
    return on_host<double>(#name, function, vector(x, n, incx)); \
  }

NORM(snrm2_, float, float, ballast_nrm2_host)
NORM(dnrm2_, double, double, ballast_nrm2_host)
NORM(scnrm2_, Complex64, float, ballast_nrm2_host)
NORM(dznrm2_, Complex128, double, ballast_nrm2_host)
NORM(sasum_, float, float, ballast_asum_host)
NORM(dasum_, double, double, ballast_asum_host)
NORM(scasum_, Complex64, float, ballast_asum_host)
NORM(dzasum_, Complex128, double, ballast_asum_host)

// BLAS counts from 1, and gives 0 for an empty vector.
#define IAMAX(name, T)                                                          \
  FORTRAN int32_t name(Integer n, const T* x, Integer incx) {                   \
    return on_host<int64_t>(#name, ballast_iamax_host, vector(x, n, incx)) + 1; \
  }

IAMAX(isamax_, float)
IAMAX(idamax_, double)
IAMAX(icamax_, Complex64)
IAMAX(izamax_, Complex128)

#define ROT(name, T)                                                                             \
  FORTRAN void name(Integer n, T* x, Integer incx, T* y, Integer incy, const T& c, const T& s) { \
    const ballast_value cosine = real_value(c);                                                  \
    const ballast_value sine = real_value(s);                                                    \
    call(#name, ballast_rot, vector(x, n, incx), vector(y, n, incy), &cosine, &sine);            \
  }

ROT(srot_, float)
ROT(drot_, double)

#define ROTG(name, T) \
  FORTRAN void name(T* a, T* b, T* c, T* s) { call(#name, ballast_rotg, scalar(a), scalar(b), scalar(c), scalar(s)); }

ROTG(srotg_, float)
ROTG(drotg_, double)

#define ROTM(name, T)                                                                    \
  FORTRAN void name(Integer n, T* x, Integer incx, T* y, Integer incy, const T* param) { \
    call(#name, ballast_rotm, vector(x, n, incx), vector(y, n, incy), vector(param, 5)); \
  }

ROTM(srotm_, float)
ROTM(drotm_, double)

#define ROTMG(name, T)                                                                            \
  FORTRAN void name(T* d1, T* d2, T* x1, const T* y1, T* param) {                                 \
    call(#name, ballast_rotmg, scalar(d1), scalar(d2), scalar(x1), scalar(y1), vector(param, 5)); \
  }

ROTMG(srotmg_, float)
ROTMG(drotmg_, double)

}  // namespace ballast::test::fortran
