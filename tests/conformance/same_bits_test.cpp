// dot, asum and nrm2 of one view give the CPU's bits on every device, wherever the view lies.
#include "conformance/case.hpp"
#include "conformance/examples.hpp"

namespace ballast::test {
namespace {

std::vector<Bytes> results(ballast_array x, ballast_array y) {
  std::array<Array, 3> made;
  check(ballast_dot_new(kDefaultStream, x, y, made[0].receive()));
  check(ballast_asum_new(kDefaultStream, x, made[1].receive()));
  check(ballast_nrm2_new(kDefaultStream, x, made[2].receive()));
  return {download_bytes(made[0]), download_bytes(made[1]), download_bytes(made[2])};
}

class SameBits : public Examples {
 protected:
  void expect_same(ballast_dtype dtype, const Shape& shape, const Shape& strides) const {
    if (!computes_in(dtype)) return;
    int64_t first = 0;
    int64_t length = 1;
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      length += (shape[axis] - 1) * std::abs(strides[axis]);
      if (strides[axis] < 0) first -= (shape[axis] - 1) * strides[axis];
    }
    Random random(length);
    Numbers values(2 * length);
    for (Number& value : values) value = random.number() * random.pick({1e-3, 1.0, 30.0});
    const auto results_on = [&](ballast_device where, int64_t shift) {
      Numbers shifted(shift);
      shifted.insert(shifted.end(), values.begin(), values.end());
      const Array buffer = upload_numbers(where, dtype, shifted);
      return results(view(buffer, shape, strides, shift + first), view(buffer, shape, strides, shift + first + length));
    };
    EXPECT_EQ(results_on(device(), 1), results_on(open_device("cpu"), 0))
        << "dot, asum and nrm2 of " << dtype_name(dtype) << " with shape " << testing::PrintToString(shape)
        << " and strides " << testing::PrintToString(strides);
  }

  void SetUp() override {
    Examples::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    if (figure(device(), BALLAST_DEVICE_ROUNDS_CORRECTLY) == 0) GTEST_SKIP() << "the device does not round correctly";
  }
};

TEST_P(SameBits, InEveryDtype) {
  for (const ballast_dtype dtype : kFloatDtypes) expect_same(dtype, {70'001}, {1});
}

TEST_P(SameBits, AtEveryLengthAndLayout) {
  for (const int64_t n : {3, 255, 257, 4097, 500'003}) expect_same(BALLAST_FLOAT32, {n}, {1});
  expect_same(BALLAST_FLOAT32, {9001}, {-3});
  expect_same(BALLAST_FLOAT32, {37, 1001}, {1001, 1});
  expect_same(BALLAST_FLOAT32, {37, 1001}, {1, 37});
}

BALLAST_ON_EVERY_DEVICE(SameBits);

}  // namespace
}  // namespace ballast::test
