#include "netlib/fortran.hpp"

namespace ballast::test::fortran {

#define GEMM(name, T)                                                                                             \
  FORTRAN void name(Letter trans_a, Letter trans_b, Integer m, Integer n, Integer k, const T& alpha, const T* a,  \
                    Integer lda, const T* b, Integer ldb, const T& beta, T* c, Integer ldc) {                     \
    call(#name, ballast_gemm, matrix(a, m, k, lda, trans_a), matrix(b, k, n, ldb, trans_b), matrix(c, m, n, ldc), \
         PARTS(alpha), PARTS(beta), op(trans_a), op(trans_b), BALLAST_PRECISION_FULL);                            \
  }

GEMM(sgemm_, float)
GEMM(dgemm_, double)
GEMM(cgemm_, Complex64)
GEMM(zgemm_, Complex128)

#define SYMM(name, T, function)                                                                                 \
  FORTRAN void name(Letter where, Letter half, Integer m, Integer n, const T& alpha, const T* a, Integer lda,   \
                    const T* b, Integer ldb, const T& beta, T* c, Integer ldc) {                                \
    const int64_t order = where == 'L' ? m : n;                                                                 \
    call(#name, function, matrix(a, order, order, lda), matrix(b, m, n, ldb), matrix(c, m, n, ldc), uplo(half), \
         side(where), PARTS(alpha), PARTS(beta));                                                               \
  }

SYMM(ssymm_, float, ballast_symm)
SYMM(dsymm_, double, ballast_symm)
SYMM(csymm_, Complex64, ballast_symm)
SYMM(zsymm_, Complex128, ballast_symm)
SYMM(chemm_, Complex64, ballast_hemm)
SYMM(zhemm_, Complex128, ballast_hemm)

#define RANK_K(name, T, Factor, function, ...)                                                                     \
  FORTRAN void name(Letter half, Letter trans, Integer n, Integer k, const Factor& alpha, const T* a, Integer lda, \
                    const Factor& beta, T* c, Integer ldc) {                                                       \
    call(#name, function, matrix(a, n, k, lda, trans), matrix(c, n, n, ldc), uplo(half), op(trans), __VA_ARGS__);  \
  }

RANK_K(ssyrk_, float, float, ballast_syrk, PARTS(alpha), PARTS(beta))
RANK_K(dsyrk_, double, double, ballast_syrk, PARTS(alpha), PARTS(beta))
RANK_K(csyrk_, Complex64, Complex64, ballast_syrk, PARTS(alpha), PARTS(beta))
RANK_K(zsyrk_, Complex128, Complex128, ballast_syrk, PARTS(alpha), PARTS(beta))
RANK_K(cherk_, Complex64, float, ballast_herk, alpha, beta)
RANK_K(zherk_, Complex128, double, ballast_herk, alpha, beta)

#define RANK_2K(name, T, Beta, function, weight)                                                                      \
  FORTRAN void name(Letter half, Letter trans, Integer n, Integer k, const T& alpha, const T* a, Integer lda,         \
                    const T* b, Integer ldb, const Beta& beta, T* c, Integer ldc) {                                   \
    call(#name, function, matrix(a, n, k, lda, trans), matrix(b, n, k, ldb, trans), matrix(c, n, n, ldc), uplo(half), \
         op(trans), PARTS(alpha), weight);                                                                            \
  }

RANK_2K(ssyr2k_, float, float, ballast_syr2k, PARTS(beta))
RANK_2K(dsyr2k_, double, double, ballast_syr2k, PARTS(beta))
RANK_2K(csyr2k_, Complex64, Complex64, ballast_syr2k, PARTS(beta))
RANK_2K(zsyr2k_, Complex128, Complex128, ballast_syr2k, PARTS(beta))
RANK_2K(cher2k_, Complex64, float, ballast_her2k, beta)
RANK_2K(zher2k_, Complex128, double, ballast_her2k, beta)

#define TRIANGLE(name, T, function)                                                                               \
  FORTRAN void name(Letter where, Letter half, Letter trans, Letter diag, Integer m, Integer n, const T& alpha,   \
                    const T* a, Integer lda, T* b, Integer ldb) {                                                 \
    const int64_t order = where == 'L' ? m : n;                                                                   \
    call(#name, function, matrix(a, order, order, lda), matrix(b, m, n, ldb), uplo(half), side(where), op(trans), \
         unit(diag), PARTS(alpha));                                                                               \
  }

TRIANGLE(strmm_, float, ballast_trmm)
TRIANGLE(dtrmm_, double, ballast_trmm)
TRIANGLE(ctrmm_, Complex64, ballast_trmm)
TRIANGLE(ztrmm_, Complex128, ballast_trmm)
TRIANGLE(strsm_, float, ballast_trsm)
TRIANGLE(dtrsm_, double, ballast_trsm)
TRIANGLE(ctrsm_, Complex64, ballast_trsm)
TRIANGLE(ztrsm_, Complex128, ballast_trsm)

}  // namespace ballast::test::fortran
