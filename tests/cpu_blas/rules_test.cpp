// Shapes on both sides of each limit that picks a CPU kernel or cuts its work, against the conformance suite's oracle.
#include <gtest/gtest.h>

#include "conformance/sampler.hpp"
#include "conformance/trial.hpp"

namespace ballast::test {
namespace {

struct Sizes {
  int64_t m, n, k;
  int64_t batch = 1;
};

void expect_conformance(std::initializer_list<std::string_view> names, std::initializer_list<Sizes> shapes,
                        const std::vector<ballast_dtype>& only = {}) {
  const Device cpu = open_device("cpu");
  int64_t index = 0;
  for (const std::string_view name : names) {
    const Routine& routine = routine_named(name);
    for (const auto [m, n, k, batch] : shapes) {
      for (const ballast_dtype dtype : only.empty() ? routine.dtypes() : only) {
        EXPECT_EQ(fault_in(plain_sample(routine, dtype, {m, n, k}, batch, index++), cpu), "");
      }
    }
  }
}

TEST(CpuRules, SmallProducts) {
  expect_conformance({"gemm"}, {{128, 33, 33}, {129, 33, 33}, {33, 192, 33, 2}, {33, 193, 33, 2}, {32, 32, 32, 20}});
}

// Each width of tile, with and without a last one that overlaps; four vectors in one; and prefetching or none.
TEST(CpuRules, TilesOfSmallItems) {
  for (int64_t n = 1; n <= 17; ++n) {
    expect_conformance({"gemm"}, {{n, n, 3, 5}, {4, n, 9, 5}, {n, 4, 9, 5}}, {BALLAST_FLOAT32, BALLAST_FLOAT64});
  }
  for (const int64_t n : {19, 32, 41, 48, 64}) {
    for (int64_t m = 1; m <= 9; ++m)
      expect_conformance({"gemm"}, {{n, m, 5}, {m, n, 9}}, {BALLAST_FLOAT32, BALLAST_FLOAT64});
  }
  expect_conformance({"gemm"}, {{32, 32, 8, 40},
                                {32, 32, 9, 40},
                                {27, 27, 8, 3},
                                {29, 2, 9, 3},
                                {2, 29, 9, 3},
                                {14, 14, 8, 3},
                                {7, 7, 8, 3},
                                {13, 13, 13, 200},
                                {14, 14, 14, 200},
                                {16, 16, 16, 200},
                                {17, 17, 17, 200}});
}

TEST(CpuRules, SkinnyAndFlatProducts) {
  expect_conformance({"gemm"}, {{32, 3, 3001},
                                {3, 5, 20001},
                                {2000, 3, 32},
                                {3, 2000, 5},
                                {210, 8, 270},
                                {8, 210, 270},
                                {210, 200, 3},
                                {200, 40, 9},
                                {1, 150, 70},
                                {150, 1, 70},
                                {1, 1, 500}});
}

TEST(CpuRules, LongSumsInParts) {
  expect_conformance({"gemm"}, {{3, 2, 131'072}, {3, 2, 131'073}, {1, 2, 140'001, 2}},
                     {BALLAST_FLOAT32, BALLAST_COMPLEX64});
  expect_conformance({"gemm"}, {{1, 1, 1 << 20}, {1, 1, (1 << 20) + 1}}, {BALLAST_BFLOAT16});
  expect_conformance({"gemv", "gemv"}, {{131'073, 3, 0}, {3, 131'073, 0, 2}}, {BALLAST_FLOAT64});
}

TEST(CpuRules, SixteenBitPanels) {
  expect_conformance({"gemm"}, {{2049, 33, 33}, {33, 2049, 33}, {33, 33, 1025}}, {BALLAST_FLOAT16});
}

TEST(CpuRules, SymmetricOperands) {
  expect_conformance({"symm", "hemm", "syrk", "herk", "her2k"},
                     {{64, 64, 9, 2}, {65, 65, 9, 2}, {32, 129, 129}, {5, 5, 9000}});
  expect_conformance({"syrk"}, {{33, 33, 511}, {64, 64, 512}, {65, 65, 512}}, {BALLAST_FLOAT32, BALLAST_FLOAT64});
  // Both products share a pass over c up to a depth of 256.
  expect_conformance({"syr2k", "her2k"}, {{9, 9, 256}, {9, 9, 257}, {7, 7, 3, 50}});
}

// From 6 MiB in an operand.
TEST(CpuRules, BatchesThatArePrefetched) {
  expect_conformance({"gemm", "symm", "syr2k", "trsm"}, {{6, 6, 6, 22'000}, {14, 14, 14, 4100}}, {BALLAST_FLOAT64});
}

TEST(CpuRules, Triangles) {
  expect_conformance({"trsm", "trmm"}, {{256, 5, 0}, {5, 257, 0}, {257, 5, 0}, {49, 192, 0}, {32, 32, 0, 20}});
  expect_conformance({"trsm"}, {{192, 300, 0}, {300, 192, 0}}, {BALLAST_FLOAT32});
  expect_conformance({"trsm", "trmm"}, {{2048, 192, 0}, {2049, 192, 0}}, {BALLAST_FLOAT32});
  expect_conformance({"trsm", "trmm"}, {{1024, 192, 0}, {1025, 192, 0}}, {BALLAST_COMPLEX64});
  for (int64_t n = 1; n <= 17; ++n) {
    expect_conformance({"trsm", "trmm"}, {{n, n, 0, 5}, {n, 50, 0}}, {BALLAST_FLOAT32, BALLAST_FLOAT64});
  }
  expect_conformance({"trsv", "trmv"}, {{12, 12, 0, 3}, {13, 13, 0, 3}, {33, 33, 0}, {128, 128, 0}, {129, 129, 0}});
}

// Each order with a last group of any size, in one panel of columns or several; and a batch just too small.
TEST(CpuRules, InterleavedTriangles) {
  for (int64_t n = 2; n <= 33; ++n) {
    expect_conformance({"trsm", "trmm"}, {{n, 1 + n % 9, 0, 63 + n}, {1 + n % 4, n, 0, 64}});
    expect_conformance({"trsv", "trmv", "tpsv", "tpmv"}, {{n, n, 0, 62 + n}});
  }
  expect_conformance({"trsm", "trsm", "trmm"}, {{9, 17, 0, 65}, {10, 24, 0, 64}, {10, 25, 0, 64}, {17, 1, 0, 63}});
}

TEST(CpuRules, MatrixTimesVector) {
  expect_conformance({"gemv"}, {{32, 12, 0, 3}, {33, 13, 0, 3}, {5000, 13, 0}, {13, 5000, 0}});
  expect_conformance({"symv", "hemv", "spmv", "hpmv"}, {{12, 12, 0, 3}, {63, 63, 0, 2}, {390, 390, 0}});
  for (int64_t n = 15; n <= 35; ++n) expect_conformance({"symv", "hemv", "spmv", "hpmv"}, {{n, n, 0}});
}

// Each width of vector, whole and overlapping; each number of rows in a group; and enough items to prefetch.
TEST(CpuRules, ShortRowsTimesVector) {
  for (const int64_t n : {3, 4, 5, 7, 8, 11, 12, 13, 16, 17, 33, 256, 257}) {
    for (const int64_t m : {1, 3, 4, 6, 9}) expect_conformance({"gemv", "gemv"}, {{m, n, 0, 3}, {n, m, 0}});
  }
  expect_conformance({"gemv", "gemv"}, {{9, 9, 0, 2001}, {9001, 14, 0}, {14, 9001, 0}, {300, 300, 0}},
                     {BALLAST_FLOAT64});
}

TEST(CpuRules, LargeTrianglesInPartsForThreads) {
  expect_conformance({"trmv", "tpmv", "syr", "spr2"}, {{511, 511, 0}, {512, 512, 0}, {513, 513, 0}}, {BALLAST_FLOAT64});
  expect_conformance({"her", "hpr"}, {{513, 513, 0, 2}}, {BALLAST_COMPLEX64});
  expect_conformance({"tpmv"}, {{1030, 1030, 0}, {1031, 1031, 0}}, {BALLAST_COMPLEX128});
}

TEST(CpuRules, OpenBlasInPartsForThreads) {
  expect_conformance({"gemm", "symm", "hemm", "syrk", "herk", "syr2k", "her2k"}, {{211, 150, 170}, {140, 290, 130, 3}},
                     {BALLAST_FLOAT32, BALLAST_COMPLEX64});
}

TEST(CpuRules, LargeMatrixTimesVector) {
  expect_conformance({"gemv", "symv"}, {{1024, 1024, 0}}, {BALLAST_FLOAT32});
  expect_conformance({"symv", "spmv"}, {{2047, 2047, 0}, {2048, 2048, 0}, {2061, 2061, 0}}, {BALLAST_FLOAT64});
  expect_conformance({"ger", "ger"}, {{2051, 2050, 0}}, {BALLAST_FLOAT32});
  expect_conformance({"hemv", "hpmv"}, {{2051, 2051, 0}}, {BALLAST_COMPLEX64});
  expect_conformance({"gemv", "hemv"}, {{1024, 1024, 0}}, {BALLAST_COMPLEX64});
}

}  // namespace
}  // namespace ballast::test
