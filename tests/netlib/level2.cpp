#include "netlib/fortran.hpp"

namespace ballast::test::fortran {

// With an empty matrix BLAS leaves y as it is, where Ballast scales it by beta.
#define GEMV(name, T)                                                                                        \
  FORTRAN void name(Letter trans, Integer m, Integer n, const T& alpha, const T* a, Integer lda, const T* x, \
                    Integer incx, const T& beta, T* y, Integer incy) {                                       \
    if (m == 0 || n == 0) return count_call(#name);                                                          \
    call(#name, ballast_gemv, matrix(a, m, n, lda), vector(x, trans == 'N' ? n : m, incx),                   \
         vector(y, trans == 'N' ? m : n, incy), PARTS(alpha), PARTS(beta), op(trans));                       \
  }

GEMV(sgemv_, float)
GEMV(dgemv_, double)
GEMV(cgemv_, Complex64)
GEMV(zgemv_, Complex128)

#define GBMV(name, T)                                                                                       \
  FORTRAN void name(Letter trans, Integer m, Integer n, Integer kl, Integer ku, const T& alpha, const T* a, \
                    Integer lda, const T* x, Integer incx, const T& beta, T* y, Integer incy) {             \
    if (m == 0 || n == 0) return count_call(#name);                                                         \
    call(#name, ballast_gbmv, matrix(a, kl + ku + 1, n, lda), vector(x, trans == 'N' ? n : m, incx),        \
         vector(y, trans == 'N' ? m : n, incy), kl, ku, m, PARTS(alpha), PARTS(beta), op(trans));           \
  }

GBMV(sgbmv_, float)
GBMV(dgbmv_, double)
GBMV(cgbmv_, Complex64)
GBMV(zgbmv_, Complex128)

#define SYMV(name, T, function)                                                                                   \
  FORTRAN void name(Letter half, Integer n, const T& alpha, const T* a, Integer lda, const T* x, Integer incx,    \
                    const T& beta, T* y, Integer incy) {                                                          \
    call(#name, function, matrix(a, n, n, lda), vector(x, n, incx), vector(y, n, incy), uplo(half), PARTS(alpha), \
         PARTS(beta));                                                                                            \
  }

SYMV(ssymv_, float, ballast_symv)
SYMV(dsymv_, double, ballast_symv)
SYMV(chemv_, Complex64, ballast_hemv)
SYMV(zhemv_, Complex128, ballast_hemv)

#define SBMV(name, T, function)                                                                                       \
  FORTRAN void name(Letter half, Integer n, Integer k, const T& alpha, const T* a, Integer lda, const T* x,           \
                    Integer incx, const T& beta, T* y, Integer incy) {                                                \
    call(#name, function, matrix(a, k + 1, n, lda), vector(x, n, incx), vector(y, n, incy), uplo(half), PARTS(alpha), \
         PARTS(beta));                                                                                                \
  }

SBMV(ssbmv_, float, ballast_sbmv)
SBMV(dsbmv_, double, ballast_sbmv)
SBMV(chbmv_, Complex64, ballast_hbmv)
SBMV(zhbmv_, Complex128, ballast_hbmv)

#define SPMV(name, T, function)                                                                                        \
  FORTRAN void name(Letter half, Integer n, const T& alpha, const T* a, const T* x, Integer incx, const T& beta, T* y, \
                    Integer incy) {                                                                                    \
    call(#name, function, packed(a, n), vector(x, n, incx), vector(y, n, incy), uplo(half), PARTS(alpha), PARTS(beta), \
         BALLAST_COLUMN_MAJOR);                                                                                        \
  }

SPMV(sspmv_, float, ballast_spmv)
SPMV(dspmv_, double, ballast_spmv)
SPMV(chpmv_, Complex64, ballast_hpmv)
SPMV(zhpmv_, Complex128, ballast_hpmv)

#define TRIANGLE(name, T, function)                                                                                   \
  FORTRAN void name(Letter half, Letter trans, Letter diag, Integer n, const T* a, Integer lda, T* x, Integer incx) { \
    call(#name, function, matrix(a, n, n, lda), vector(x, n, incx), uplo(half), op(trans), unit(diag));               \
  }

TRIANGLE(strmv_, float, ballast_trmv)
TRIANGLE(dtrmv_, double, ballast_trmv)
TRIANGLE(ctrmv_, Complex64, ballast_trmv)
TRIANGLE(ztrmv_, Complex128, ballast_trmv)
TRIANGLE(strsv_, float, ballast_trsv)
TRIANGLE(dtrsv_, double, ballast_trsv)
TRIANGLE(ctrsv_, Complex64, ballast_trsv)
TRIANGLE(ztrsv_, Complex128, ballast_trsv)

#define BAND_TRIANGLE(name, T, function)                                                                         \
  FORTRAN void name(Letter half, Letter trans, Letter diag, Integer n, Integer k, const T* a, Integer lda, T* x, \
                    Integer incx) {                                                                              \
    call(#name, function, matrix(a, k + 1, n, lda), vector(x, n, incx), uplo(half), op(trans), unit(diag));      \
  }

BAND_TRIANGLE(stbmv_, float, ballast_tbmv)
BAND_TRIANGLE(dtbmv_, double, ballast_tbmv)
BAND_TRIANGLE(ctbmv_, Complex64, ballast_tbmv)
BAND_TRIANGLE(ztbmv_, Complex128, ballast_tbmv)
BAND_TRIANGLE(stbsv_, float, ballast_tbsv)
BAND_TRIANGLE(dtbsv_, double, ballast_tbsv)
BAND_TRIANGLE(ctbsv_, Complex64, ballast_tbsv)
BAND_TRIANGLE(ztbsv_, Complex128, ballast_tbsv)

#define PACKED_TRIANGLE(name, T, function)                                                                            \
  FORTRAN void name(Letter half, Letter trans, Letter diag, Integer n, const T* a, T* x, Integer incx) {              \
    call(#name, function, packed(a, n), vector(x, n, incx), uplo(half), op(trans), unit(diag), BALLAST_COLUMN_MAJOR); \
  }

PACKED_TRIANGLE(stpmv_, float, ballast_tpmv)
PACKED_TRIANGLE(dtpmv_, double, ballast_tpmv)
PACKED_TRIANGLE(ctpmv_, Complex64, ballast_tpmv)
PACKED_TRIANGLE(ztpmv_, Complex128, ballast_tpmv)
PACKED_TRIANGLE(stpsv_, float, ballast_tpsv)
PACKED_TRIANGLE(dtpsv_, double, ballast_tpsv)
PACKED_TRIANGLE(ctpsv_, Complex64, ballast_tpsv)
PACKED_TRIANGLE(ztpsv_, Complex128, ballast_tpsv)

#define GER(name, T, function)                                                                                      \
  FORTRAN void name(Integer m, Integer n, const T& alpha, const T* x, Integer incx, const T* y, Integer incy, T* a, \
                    Integer lda) {                                                                                  \
    call(#name, function, vector(x, m, incx), vector(y, n, incy), matrix(a, m, n, lda), PARTS(alpha));              \
  }

GER(sger_, float, ballast_ger)
GER(dger_, double, ballast_ger)
GER(cgeru_, Complex64, ballast_ger)
GER(cgerc_, Complex64, ballast_gerc)
GER(zgeru_, Complex128, ballast_ger)
GER(zgerc_, Complex128, ballast_gerc)

#define SYR(name, T, Real, function, factor)                                                                  \
  FORTRAN void name(Letter half, Integer n, const Real& alpha, const T* x, Integer incx, T* a, Integer lda) { \
    call(#name, function, vector(x, n, incx), matrix(a, n, n, lda), uplo(half), factor);                      \
  }

SYR(ssyr_, float, float, ballast_syr, PARTS(alpha))
SYR(dsyr_, double, double, ballast_syr, PARTS(alpha))
SYR(cher_, Complex64, float, ballast_her, alpha)
SYR(zher_, Complex128, double, ballast_her, alpha)

#define SPR(name, T, Real, function, factor)                                                           \
  FORTRAN void name(Letter half, Integer n, const Real& alpha, const T* x, Integer incx, T* a) {       \
    call(#name, function, vector(x, n, incx), packed(a, n), uplo(half), factor, BALLAST_COLUMN_MAJOR); \
  }

SPR(sspr_, float, float, ballast_spr, PARTS(alpha))
SPR(dspr_, double, double, ballast_spr, PARTS(alpha))
SPR(chpr_, Complex64, float, ballast_hpr, alpha)
SPR(zhpr_, Complex128, double, ballast_hpr, alpha)

#define SYR2(name, T, function)                                                                                       \
  FORTRAN void name(Letter half, Integer n, const T& alpha, const T* x, Integer incx, const T* y, Integer incy, T* a, \
                    Integer lda) {                                                                                    \
    call(#name, function, vector(x, n, incx), vector(y, n, incy), matrix(a, n, n, lda), uplo(half), PARTS(alpha));    \
  }

SYR2(ssyr2_, float, ballast_syr2)
SYR2(dsyr2_, double, ballast_syr2)
SYR2(cher2_, Complex64, ballast_her2)
SYR2(zher2_, Complex128, ballast_her2)

#define SPR2(name, T, function)                                                                                 \
  FORTRAN void name(Letter half, Integer n, const T& alpha, const T* x, Integer incx, const T* y, Integer incy, \
                    T* a) {                                                                                     \
    call(#name, function, vector(x, n, incx), vector(y, n, incy), packed(a, n), uplo(half), PARTS(alpha),       \
         BALLAST_COLUMN_MAJOR);                                                                                 \
  }

SPR2(sspr2_, float, ballast_spr2)
SPR2(dspr2_, double, ballast_spr2)
SPR2(chpr2_, Complex64, ballast_hpr2)
SPR2(zhpr2_, Complex128, ballast_hpr2)

}  // namespace ballast::test::fortran
