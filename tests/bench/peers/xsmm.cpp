// A batch of products as LIBXSMM's users write it: one generated kernel, in a parallel loop.

#include <libxsmm.h>

#include <cstdint>

// Row-major c = a * b, with a of m x k and b of k x n. Returns 0, or 1 if LIBXSMM has no kernel.
extern "C" int bench_xsmm(const float* a, const float* b, float* c, int m, int n, int k, int64_t count) {
  const float alpha = 1;
  const float beta = 0;
  const int prefetch = LIBXSMM_PREFETCH_NONE;
  const libxsmm_smmfunction kernel =
      libxsmm_smmdispatch(n, m, k, nullptr, nullptr, nullptr, &alpha, &beta, nullptr, &prefetch);
  if (kernel == nullptr) return 1;
#pragma omp parallel for schedule(static)
  for (int64_t i = 0; i < count; ++i) kernel(b + i * k * n, a + i * m * k, c + i * m * n);
  return 0;
}
