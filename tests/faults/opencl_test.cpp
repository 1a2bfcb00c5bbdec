// Failures of an OpenCL driver.
#include "faults/host_memory.hpp"
#include "faults/lost_device.hpp"
#include "faults/opencl_layer.hpp"
#include "support/devices.hpp"

namespace ballast::test {
namespace {

using namespace opencl_layer;

class OpenCl : public OnDevice {
 protected:
  void TearDown() override { let_kernels(Kernels::run); }
};

TEST_P(OpenCl, FailsAtEveryPointOfEachFunction) {
  sweep_functions(device(), host_allocation_fault(), live_objects);
  for (const Kind kind :
       {Kind::allocate, Kind::create, Kind::launch, Kind::copy, Kind::order, Kind::wait, Kind::query}) {
    sweep_functions(device(), fault_of(kind), live_objects);
  }
}

TEST_P(OpenCl, FailsAtEveryPointOfANewDevicesFirstWork) {
  for (const Kind kind : {Kind::create, Kind::compile}) {
    EXPECT_GT(sweep([&] { work_on_a_new_device(device()); }, fault_of(kind), live_objects), 0);
  }
}

TEST_P(OpenCl, TheSelfTestCatchesADriverThatComputesWrongly) {
  let_kernels(Kernels::do_nothing);
  int64_t length = 0;
  EXPECT_EQ(ballast_device_self_test(device(), nullptr, 0, &length), BALLAST_BACKEND_FAILURE);
  EXPECT_NE(std::string(ballast_last_error()).find("computes wrongly"), std::string::npos) << ballast_last_error();
}

// Last, since the device stays lost.
TEST_P(OpenCl, ALostDeviceRefusesEveryFunction) {
  expect_loss_is_reported(device(), [] { let_kernels(Kernels::fail); });
}

INSTANTIATE_TEST_SUITE_P(, OpenCl, testing::Values("opencl:0"), OnDevice::name_of);

}  // namespace
}  // namespace ballast::test
