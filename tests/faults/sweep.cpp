#include "faults/sweep.hpp"

#include <gtest/gtest.h>

#include <algorithm>

namespace ballast::test {
namespace {

bool is_passing(ballast_status status) { return status == BALLAST_OUT_OF_MEMORY || status == BALLAST_BACKEND_FAILURE; }

// Calls attempt(nth, for_good) until it injects nothing. Stops at the first broken promise, which would only repeat.
template <class Attempt>
int64_t for_every_point(Attempt attempt) {
  int64_t injected = 0;
  for (const bool for_good : {false, true}) {
    for (int64_t nth = 1; !testing::Test::HasFailure(); ++nth, ++injected) {
      SCOPED_TRACE("step " + std::to_string(nth) + (for_good ? " and all later ones" : " alone"));
      if (!attempt(nth, for_good)) break;
    }
  }
  return injected;
}

void expect_no_more(const Shape& now, const Shape& before) {
  EXPECT_TRUE(std::ranges::equal(now, before, std::less_equal()))
      << "alive: " << testing::PrintToString(now) << ", from " << testing::PrintToString(before);
}

}  // namespace

bool takes_part(const Function& function, ballast_device device) {
  if (function.name == "device_names" || !Sample::exists(function, device)) return false;
  if (function.name == "device_self_test") return false;  // thousands of steps, each of which some other call makes
  if (label(device, BALLAST_DEVICE_BACKEND) == "cpu" || std::getenv("BALLAST_TEST_EVERY_ROUTINE")) return true;
  if (function.routine.empty()) return true;
  return function.routine == "gemm" || function.routine == "trsm" || function.routine == "dot";
}

int64_t sweep(Sample& sample, const Fault& fault, const Census& census) {
  const int64_t handles = live_handles();
  const auto outcome = [&] {
    sample.reset();
    check(sample.call());
    return sample.take_outcome();
  };
  Bytes right;
  const auto attempt = [&](int64_t nth, bool for_good) {
    sample.reset();
    check(ballast_device_trim(sample.device()));
    fault.arm(nth, for_good);
    const ballast_status status = sample.call();
    const bool injected = fault.disarm();
    if (status == BALLAST_OK) {
      const Bytes found = sample.take_outcome();
      if (right.empty()) right = outcome();
      EXPECT_TRUE(found == right) << "the call succeeded with another result";
    } else {
      EXPECT_TRUE(injected && is_passing(status)) << status << ": " << ballast_last_error();
      EXPECT_TRUE(std::string_view(ballast_last_error()).starts_with(sample.function().name));
      EXPECT_TRUE(sample.result_unwritten());
      EXPECT_TRUE(sample.inputs_intact());
      if (!right.empty()) {
        EXPECT_TRUE(outcome() == right) << "the next call has another result";
      }
    }
    EXPECT_EQ(live_handles(), handles);
    return injected;
  };
  const auto settled_census = [&] {
    sample.reset();
    check(ballast_device_trim(sample.device()));
    Shape counts = census();
    counts.push_back(figure(sample.device(), BALLAST_DEVICE_BYTES_IN_USE));
    return counts;
  };

  // The first round meets empty caches, and fills them.
  int64_t injected = for_every_point(attempt);
  const Shape before = settled_census();
  injected += for_every_point(attempt);
  expect_no_more(settled_census(), before);
  return injected;
}

int64_t sweep(const std::function<void()>& work, const Fault& fault, const Census& census) {
  work();
  const int64_t handles = live_handles();
  const Shape before = census();
  const int64_t injected = for_every_point([&](int64_t nth, bool for_good) {
    fault.arm(nth, for_good);
    try {
      work();
    } catch (const Failure& failure) {
      EXPECT_TRUE(is_passing(failure.status())) << failure.what();
    }
    return fault.disarm();
  });
  work();
  EXPECT_EQ(live_handles(), handles);
  expect_no_more(census(), before);
  std::printf("%s, from a cold start: %lld failures\n", fault.name.c_str(), static_cast<long long>(injected));
  return injected;
}

void sweep_functions(ballast_device device, const Fault& fault, const Census& census) {
  int64_t injected = 0;
  int swept = 0;
  for (const Function& function : functions()) {
    if (!takes_part(function, device) || testing::Test::HasFailure()) continue;
    // The large order reaches vendors' products and the pool of threads.
    std::vector<Setting> settings{{4, false}, {4, true}};
    if (function.name == "gemm") settings.push_back({140, false});
    for (const Setting& setting : settings) {
      SCOPED_TRACE(fault.name + " in " + std::string(function.name) + (setting.strided ? ", strided" : ""));
      Sample sample(function, device, setting);
      injected += sweep(sample, fault, census);
    }
    ++swept;
  }
  EXPECT_GT(injected, 0) << fault.name;
  std::printf("%s, %s: %lld failures in %d functions\n", label(device, BALLAST_DEVICE_NAME).c_str(), fault.name.c_str(),
              static_cast<long long>(injected), swept);
}

void work_on_a_new_device(ballast_device host) {
  const Stream lender = create_stream(host);
  uint64_t queue = 0;
  check(ballast_stream_native(lender, &queue));
  Device device;
  check(ballast_device_borrow(label(host, BALLAST_DEVICE_BACKEND).c_str(), figure(host, BALLAST_DEVICE_NATIVE_CONTEXT),
                              queue, device.receive()));
  const Array a = upload(device, std::vector<float>(16, 2), {4, 4});
  Array product;
  check(ballast_matmul_new(create_stream(device), a, a, product.receive()));
  const Array row = select(product, 0, 3);
  ballast_value sum{};
  check(ballast_dot_host(kDefaultStream, row, row, &sum));
  EXPECT_EQ(sum.real, 4 * 16 * 16);
}

}  // namespace ballast::test
