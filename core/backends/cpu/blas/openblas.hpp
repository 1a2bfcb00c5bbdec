#pragma once

#include <cblas.h>

#include <string>
#include <string_view>

#include "base/library.hpp"

// The wheel's header puts a prefix on every name.
#ifdef BALLAST_OPENBLAS_PREFIXED
#define BALLAST_OPENBLAS_ROW(name) decltype(&scipy_##name) const name = resolve<decltype(scipy_##name)>(#name)
#else
#define BALLAST_OPENBLAS_ROW(name) decltype(&::name) const name = resolve<decltype(::name)>(#name)
#endif

namespace ballast::cpu {

// The library, and the routines of it that are used. Constructing one opens it.
class OpenBlas {
  static Library open();

  template <class Function>
  Function* resolve(const char* name) const {
    return library_.require<Function>(prefix_ + name);
  }

  const Library library_ = open();
  const std::string prefix_ = library_.find<void()>("scipy_openblas_get_config") != nullptr ? "scipy_" : "";

 public:
  BALLAST_OPENBLAS_ROW(openblas_get_config);
  BALLAST_OPENBLAS_ROW(openblas_get_parallel);
  BALLAST_OPENBLAS_ROW(openblas_get_num_threads);
  BALLAST_OPENBLAS_ROW(cblas_sgemv);
  BALLAST_OPENBLAS_ROW(cblas_dgemv);
  BALLAST_OPENBLAS_ROW(cblas_cgemv);
  BALLAST_OPENBLAS_ROW(cblas_zgemv);
  BALLAST_OPENBLAS_ROW(cblas_sgemm);
  BALLAST_OPENBLAS_ROW(cblas_dgemm);
  BALLAST_OPENBLAS_ROW(cblas_cgemm);
  BALLAST_OPENBLAS_ROW(cblas_zgemm);
  BALLAST_OPENBLAS_ROW(cblas_ssymm);
  BALLAST_OPENBLAS_ROW(cblas_dsymm);
  BALLAST_OPENBLAS_ROW(cblas_csymm);
  BALLAST_OPENBLAS_ROW(cblas_zsymm);
  BALLAST_OPENBLAS_ROW(cblas_chemm);
  BALLAST_OPENBLAS_ROW(cblas_zhemm);
  BALLAST_OPENBLAS_ROW(cblas_ssyrk);
  BALLAST_OPENBLAS_ROW(cblas_dsyrk);
  BALLAST_OPENBLAS_ROW(cblas_csyrk);
  BALLAST_OPENBLAS_ROW(cblas_zsyrk);
  BALLAST_OPENBLAS_ROW(cblas_cherk);
  BALLAST_OPENBLAS_ROW(cblas_zherk);
  BALLAST_OPENBLAS_ROW(cblas_ssyr2k);
  BALLAST_OPENBLAS_ROW(cblas_dsyr2k);
  BALLAST_OPENBLAS_ROW(cblas_csyr2k);
  BALLAST_OPENBLAS_ROW(cblas_zsyr2k);
  BALLAST_OPENBLAS_ROW(cblas_cher2k);
  BALLAST_OPENBLAS_ROW(cblas_zher2k);

  // Refuses a build that is known to be unfit.
  OpenBlas();
};

}  // namespace ballast::cpu
