// Work on both sides of each rule by which a back end picks a kernel. The call log shows that the kernel ran, and the
// oracle that it was right.
#include <cstdlib>

#include "conformance/kernel_log.hpp"
#include "conformance/sampler.hpp"
#include "conformance/trial.hpp"
#include "support/devices.hpp"

namespace ballast::test {
namespace {

struct Rule {
  const char* routine;
  std::array<int64_t, 3> sizes;  // m, n and k; a square matrix of level 3 stands on the left
  int64_t batch;
  const char* on_cpu;
  const char* on_opencl;
  const char* on_cuda = on_opencl;
  bool in_16_bits = false;
};

// clang-format off
const Rule kRules[] = {
    {"gemm", {9, 7, 5},          1,    "tiled_gemm",         "tiled_gemm"},
    {"gemm", {4, 4, 4},          1500, "tiled_gemm",         "small_gemm"},
    {"gemm", {70, 69, 71},       1,    "tiled_gemm",         "tiled_gemm", "vendor"},
    {"gemm", {150, 41, 43},      3,    "tiled_gemm",         "tiled_gemm", "vendor"},
    {"gemm", {150, 131, 141},    1,    "openblas",           "tiled_gemm", "vendor"},
    {"gemm", {150, 131, 141},    1,    "widened_gemm",       "tiled_gemm", "vendor", true},
    {"gemm", {150, 31, 141},     1,    "tiled_gemm",         "tiled_gemm", "vendor", true},
    {"gemm", {200, 190, 5},      1,    "tiled_gemm",         "tiled_gemm", "vendor"},
    {"gemm", {7, 5, 9001},       1,    "tiled_gemm",         "long_sums"},
    {"gemm", {2, 3, 131073},     1,    "long_sums",          "long_sums"},
    {"gemm", {9001, 9, 7},       1,    "tiled_gemm",         "skinny_gemm"},
    {"gemm", {9001, 9, 8},       1,    "tiled_gemm",         "skinny_gemm", "vendor"},
    {"gemm", {32767, 3, 2},      1,    "tiled_gemm",         "skinny_gemm"},
    {"gemm", {32771, 3, 2},      1,    "tiled_gemm",         "small_gemm tiled_gemm"},
    {"gemm", {32771, 9, 8},      1,    "tiled_gemm",         "small_gemm", "small_gemm vendor"},
    {"gemm", {400, 1, 390},      1,    "dots",               "matvec_along_rows", "vendor"},
    {"gemm", {1, 400, 390},      1,    "lines dots",         "matvec_along_rows", "vendor"},
    {"symm", {20, 21, 0},        3,    "tiled_gemm",         "tiled_gemm"},
    {"hemm", {5, 6, 0},          1500, "",                   "small_gemm"},
    {"symm", {33, 21, 0},        1,    "tiled_gemm",         "tiled_gemm", "vendor"},
    {"symm", {64, 21, 0},        1,    "tiled_gemm",         "tiled_gemm", "vendor"},
    {"symm", {65, 21, 0},        1,    "openblas",           "tiled_gemm", "vendor"},
    {"symm", {20, 300, 0},       1,    "tiled_gemm",         "tiled_gemm"},
    {"symm", {100, 90, 0},       3,    "openblas",           "tiled_gemm"},
    {"hemm", {150, 140, 0},      1,    "openblas halving",   "tiled_gemm", "vendor"},
    {"hemm", {400, 5, 0},        1,    "openblas",           "halving tiled_gemm", "vendor"},
    {"herk", {0, 20, 21},        1,    "tiled_gemm",         "tiled_gemm"},
    {"her2k", {0, 5, 6},         1500, "",                   "small_gemm"},
    {"herk", {0, 33, 21},        1,    "openblas",           "tiled_gemm", "vendor"},
    {"herk", {0, 7, 9001},       1,    "tiled_gemm",         "long_sums"},
    {"syrk", {0, 100, 90},       3,    "openblas",           "tiled_gemm"},
    {"her2k", {0, 150, 140},     1,    "openblas halving",   "tiled_gemm", "vendor"},
    {"her2k", {0, 400, 5},       1,    "openblas",           "halving tiled_gemm", "vendor"},
    {"trmm", {20, 21, 0},        1,    "tiled_trmm",         "triangle"},
    {"trmm", {4, 4, 0},          1500, "tiled_trmm",         "small_triangle"},
    {"trmm", {400, 40, 0},       1,    "halving tiled_trmm", "halving tiled_gemm", "halving vendor"},
    {"trsm", {20, 21, 0},        1,    "tiled_trsm",         "triangle"},
    {"trsm", {4, 4, 0},          1500, "tiled_trsm",         "small_triangle"},
    {"trsm", {32, 1, 0},         1500, "interleaved_trsm",   "small_triangle"},
    {"trmm", {32, 1, 0},         1500, "interleaved_trmm",   "small_triangle"},
    {"trsm", {3, 32767, 0},      1,    "",                   "triangle"},
    {"trsm", {3, 32771, 0},      1,    "",                   "small_triangle triangle"},
    {"trsm", {128, 5, 0},        1,    "",                   "triangle"},
    {"trsm", {129, 5, 0},        1,    "",                   "halving triangle"},
    {"trsm", {400, 40, 0},       1,    "halving tiled_trsm", "halving tiled_gemm", "halving vendor"},
    {"gemv", {9, 10, 0},         1,    "tiled_gemm dots",    "matvec_down_columns"},
    {"gemv", {4, 4, 0},          1500, "tiled_gemm dots",    "small_gemm"},
    {"gemv", {50, 51, 0},        1,    "lines dots",         "matvec_along_rows matvec_down_columns"},
    {"gemv", {1030, 1027, 0},    1,    "openblas",           "matvec_along_rows", "vendor"},
    {"hemv", {0, 9, 0},          1,    "tiled_gemm",         "matvec_down_columns"},
    {"hemv", {0, 50, 0},         1,    "lines",              "matvec_along_rows matvec_down_columns"},
    {"hemv", {0, 1030, 0},       1,    "lines",              "matvec_along_rows", "vendor"},
    {"gbmv", {400, 390, 0},      1,    "lines",              "matvec_down_columns"},
    {"trmv", {0, 20, 0},         1,    "tiled_trmm",         "triangle"},
    {"trmv", {0, 150, 0},        1,    "lines",              "matvec_along_rows"},
    {"trsv", {0, 9, 0},          1,    "tiled_trsm",         "triangle"},
    {"trsv", {0, 50, 0},         1,    "lines",              "triangle"},
    {"trsv", {0, 129, 0},        1,    "lines",              "triangle"},
    {"trsv", {0, 300, 0},        1,    "halving lines",      "triangle"},
    {"tpsv", {0, 150, 0},        1,    "lines",              "triangle"},
    {"gerc", {150, 140, 0},      1,    "lines",              "rank_update"},
    {"from_band", {20, 21, 0},   1,    "repack",             "repack"},
};
// clang-format on

class Rules : public OnDevice {
 protected:
  // Runs cases with sampled flags and layouts, of which one at least has to reach each of the rule's kernels.
  void expect_reached(const Rule& rule, std::initializer_list<ballast_dtype> dtypes) const {
    kernel_log::clear();
    int64_t index = 0;
    for (const ballast_dtype dtype : dtypes) {
      Case c = plain_sample(routine_named(rule.routine), dtype, rule.sizes, rule.batch, index++);
      c.side = BALLAST_LEFT;
      c.sparse = c.m >= 1000 || c.n >= 1000;
      EXPECT_EQ(computes_in(dtype) ? fault_in(c, device()) : "", "");
    }
    EXPECT_TRUE(kernel_log::shows(backend() == "cpu"    ? rule.on_cpu
                                  : backend() == "cuda" ? rule.on_cuda
                                                        : rule.on_opencl))
        << rule.routine << " of sizes " << testing::PrintToString(rule.sizes) << " and batch " << rule.batch;
  }

  // OpenCL has a vendor's library only for a GPU, and only where it is installed, so any kernel may pass by default.
  static Rule largest_product() {
    const char* tuning = std::getenv("BALLAST_OPENCL_TUNING");
    const bool clblast = tuning != nullptr && tuning == std::string("gpu");
    return {"gemm", {1030, 1027, 1025}, 1, "openblas", clblast ? "vendor" : "", "vendor"};
  }
};

class Largest : public Rules {};

TEST_P(Rules, EachKernelIsReachedAndRight) {
  if (!kernel_log::exists()) GTEST_SKIP() << "BALLAST_LOG has to name a file";
  for (const Rule& rule : kRules) {
    if (rule.in_16_bits) {
      expect_reached(rule, {BALLAST_FLOAT16, BALLAST_BFLOAT16});
    } else {
      expect_reached(rule, {BALLAST_FLOAT32, BALLAST_COMPLEX64, BALLAST_COMPLEX64});
    }
  }
}

TEST_P(Largest, ComplexProducts) {
  expect_reached(largest_product(), {BALLAST_COMPLEX64, BALLAST_COMPLEX64, BALLAST_COMPLEX64});
}

TEST_P(Largest, OfEveryKind) {
  for (const ballast_dtype dtype : kWideFloatDtypes) {
    if (computes_in(dtype)) expect_reached(largest_product(), {dtype, dtype, dtype, dtype, dtype, dtype});
  }
  for (const char* routine : {"hemm", "syrk", "her2k", "trmm", "trsm"}) {
    expect_reached({routine, {2100, 1100, 1030}, 1, "", ""}, {BALLAST_FLOAT32, BALLAST_COMPLEX64});
  }
}

BALLAST_ON_EVERY_DEVICE(Rules);
BALLAST_ON_EVERY_DEVICE(Largest);

}  // namespace
}  // namespace ballast::test
