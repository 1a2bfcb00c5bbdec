#include "support/devices.hpp"

#include <algorithm>
#include <cstdlib>
#include <sstream>

#include "support/numbers.hpp"

namespace ballast::test {
namespace {

std::vector<std::string> listed_in(const char* variable) {
  const char* value = std::getenv(variable);
  std::istringstream list(value != nullptr ? value : "");
  std::vector<std::string> items;
  for (std::string item; std::getline(list, item, ',');) items.push_back(item);
  return items;
}

std::vector<std::string> find_devices() {
  std::vector<std::string> names = listed_in("BALLAST_TEST_DEVICES");
  if (!names.empty()) return names;
  for (const std::string backend : {"cpu", "opencl", "cuda"}) {
    int64_t count = 0;
    if (backend == "cpu" || ballast_device_count(backend.c_str(), &count) != BALLAST_OK) names.push_back(backend);
    for (int64_t i = 0; i < count; ++i) names.push_back(backend + ":" + std::to_string(i));
  }
  return names;
}

}  // namespace

const std::vector<std::string>& device_names() {
  static const std::vector<std::string> names = find_devices();
  return names;
}

std::vector<Device> usable_devices() {
  std::vector<Device> devices;
  for (const std::string& name : device_names()) {
    Device device;
    if (ballast_device_open(name.c_str(), device.receive()) == BALLAST_OK) devices.push_back(std::move(device));
  }
  return devices;
}

std::string OnDevice::name_of(const testing::TestParamInfo<std::string>& info) {
  std::string name = info.param;
  std::ranges::replace(name, ':', '_');
  return name;
}

void OnDevice::SetUp() {
  const ballast_status status = ballast_device_open(GetParam().c_str(), device_.receive());
  if (status == BALLAST_UNAVAILABLE && std::ranges::count(listed_in("BALLAST_REQUIRE"), backend()) == 0) {
    GTEST_SKIP() << ballast_last_error();
  }
  ASSERT_EQ(status, BALLAST_OK) << ballast_last_error();
}

std::string OnDevice::backend() const { return GetParam().substr(0, GetParam().find(':')); }

bool OnDevice::computes_in(ballast_dtype dtype) const {
  return real_dtype(dtype) != BALLAST_FLOAT64 || figure(device_, BALLAST_DEVICE_HAS_FLOAT64) != 0;
}

}  // namespace ballast::test
