// One call for each family of expression kernels, against the CPU. The conformance suite's Rules does so for BLAS.

#include "cuda/shorthand.hpp"
#include "support/devices.hpp"

namespace ballast::test {
namespace {

class Kernels : public OnDevice {};

std::vector<Floats> results_on(ballast_device device) {
  constexpr int64_t kRows = 601;
  constexpr int64_t kCols = 260;
  Floats values(kRows * kCols);
  for (size_t i = 0; i < values.size(); ++i) values[i] = 1.0F / static_cast<float>(1 + i % 977);
  const Array x = upload(device, values, {kRows, kCols});

  std::vector<Floats> results;
  for (const Array& source : {transpose(x), reversed(x, 1)}) {
    results.push_back(read(made<Array>(ballast_array_copy, kDefaultStream, source, BALLAST_FLOAT32)));
  }
  for (const int64_t axis : {0, 1}) {
    results.push_back(read(made<Array>(ballast_sum_new, kDefaultStream, x, &axis, 1, 0, BALLAST_AUTO_DTYPE)));
    results.push_back(read(made<Array>(ballast_cumsum_new, kDefaultStream, x, axis, BALLAST_AUTO_DTYPE)));
  }
  return results;
}

TEST_P(Kernels, MapsReductionsAndScansHaveTheCpusBits) {
  EXPECT_TRUE(results_on(device()) == results_on(open_device("cpu")));
}

BALLAST_ON_CUDA(Kernels);

}  // namespace
}  // namespace ballast::test
