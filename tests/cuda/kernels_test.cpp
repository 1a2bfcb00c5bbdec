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

// Dense and aligned operands move in 16-byte accesses, of which the store is PTX. Small integers make every sum exact.
std::vector<Floats> products_on(ballast_device device) {
  const auto integers = [&](const Shape& shape) {
    Floats values(size_of(shape));
    for (size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i * i % 7) - 3;
    return upload(device, values, shape);
  };
  std::vector<Floats> results;
  const auto record = [&](const Shape& a, const Shape& b, const Shape& c_shape) {
    const Array c = integers(c_shape);
    check(multiply(integers(a), integers(b), c));
    results.push_back(read(c));
  };
  record({1025, 8, 4}, {1025, 4, 12}, {1025, 8, 12});
  record({32771, 8}, {8, 8}, {32771, 8});
  record({4, 4100}, {4100, 8}, {4, 8});
  return results;
}

TEST_P(Kernels, DenseSmallProductsEqualTheCpus) {
  EXPECT_TRUE(products_on(device()) == products_on(open_device("cpu")));
}

BALLAST_ON_CUDA(Kernels);

}  // namespace
}  // namespace ballast::test
