#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "support/handles.hpp"

// Runs a suite on every device:
//   class Gemm : public OnDevice {};
//   TEST_P(Gemm, Squares) { const Array a = upload<float>(device(), {1, 2, 3, 4}, {2, 2}); ... }
//   BALLAST_ON_EVERY_DEVICE(Gemm);
namespace ballast::test {

// The names in BALLAST_TEST_DEVICES, or else every device found and the bare name of each back end that has none.
const std::vector<std::string>& device_names();

// Those of device_names() that open.
std::vector<Device> usable_devices();

// Skips a test whose device is unavailable, or fails it if BALLAST_REQUIRE names the back end.
class OnDevice : public testing::TestWithParam<std::string> {
 public:
  static std::string name_of(const testing::TestParamInfo<std::string>& info);

 protected:
  void SetUp() override;

  ballast_device device() const { return device_; }
  std::string backend() const;
  // False for float64 and complex128 on a device with no such arithmetic.
  bool computes_in(ballast_dtype dtype) const;

 private:
  Device device_;
};

}  // namespace ballast::test

#define BALLAST_ON_EVERY_DEVICE(Suite) \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(ballast::test::device_names()), ballast::test::OnDevice::name_of)
