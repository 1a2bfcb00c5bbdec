#include "faults/lost_device.hpp"

#include <gtest/gtest.h>

#include "abi/sample.hpp"

namespace ballast::test {
namespace {

// Those that only touch the library's own records may go on working.
bool needs_device(const Function& function) {
  return (!function.arguments.empty() && function.arguments[0].role == "any_stream") ||
         function.name.ends_with("_synchronize") || function.name == "array_create" || function.name == "event_query" ||
         function.name == "stream_create" || function.name == "device_self_test";
}

}  // namespace

void expect_loss_is_reported(ballast_device device, const std::function<void()>& lose) {
  const int64_t handles = live_handles();
  {
    std::deque<Sample> samples;
    for (const Function& function : functions()) {
      if (needs_device(function) || function.name.ends_with("_release")) samples.emplace_back(function, device);
    }
    const Array x = upload<float>(device, {1, 2, 3});
    lose();
    ballast_scal(create_stream(device), x, 2, 0);
    std::array<float, 3> host{};
    EXPECT_EQ(ballast_array_read(kDefaultStream, x, host.data(), sizeof host), BALLAST_DEVICE_LOST);
    for (const Sample& sample : samples) {
      EXPECT_EQ(sample.call(), needs_device(sample.function()) ? BALLAST_DEVICE_LOST : BALLAST_OK)
          << sample.function().name << ": " << ballast_last_error();
      EXPECT_TRUE(sample.result_unwritten()) << sample.function().name;
    }
  }
  EXPECT_EQ(live_handles(), handles);
  EXPECT_EQ(figure(device, BALLAST_DEVICE_BYTES_IN_USE), 0);
  const Array y = upload<float>(open_device("cpu"), {1, 2, 3});
  check(ballast_scal(kDefaultStream, y, 2, 0));
  EXPECT_EQ(download<float>(y), (std::vector<float>{2, 4, 6}));
}

}  // namespace ballast::test
