// The host's memory, on the CPU: every request failing, and how many there are.
#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "faults/host_memory.hpp"

namespace ballast::test {
namespace {

Shape still_alive() { return {host_memory().still_alive}; }

double sum_of(const std::string& map, ballast_array x) {
  const ballast_value input = array_value(x);
  ballast_value sum{};
  int64_t count = 0;
  check(ballast_reduce_host(kDefaultStream, map.c_str(), "a, b => a + b", "", nullptr, 0, nullptr, 0,
                            BALLAST_AUTO_DTYPE, &input, 1, &sum, 1, &count));
  return sum.real;
}

// First in the file, so that each child starts with a library that has done nothing yet.
TEST(HostMemory, FailsAtEveryPointOfAProcessesFirstJob) {
  enum Exit { kInjected = 10, kNothingLeftToFail };
  const auto job = [] { return sum_of("x => x * x", upload(open_device("cpu"), std::vector<double>(1 << 17, 2))); };
  const auto attempt = [&](int64_t nth, bool for_good) {
    const Fault fault = host_allocation_fault();
    fault.arm(nth, for_good);
    try {
      if (job() != 4 << 17) return 1;
    } catch (const Failure& failure) {
      if (failure.status() != BALLAST_OUT_OF_MEMORY) return 2;
    }
    const int code = fault.disarm() ? kInjected : kNothingLeftToFail;
    return job() == 4 << 17 && live_handles() == 0 ? code : 3;
  };
  for (const bool for_good : {false, true}) {
    int64_t nth = 0;
    for (int status = 0; WEXITSTATUS(status) != kNothingLeftToFail;) {
      ++nth;
      const pid_t child = fork();
      if (child == 0) _exit(attempt(nth, for_good));
      waitpid(child, &status, 0);
      ASSERT_TRUE(WIFEXITED(status) && WEXITSTATUS(status) >= kInjected) << "request " << nth << " gave " << status;
    }
    EXPECT_GT(nth, 20);
    std::printf("a first job: %lld failures\n", static_cast<long long>(nth - 1));
  }
}

TEST(HostMemory, FailsAtEveryPointOfEveryFunction) {
  sweep_functions(open_device("cpu"), host_allocation_fault(), still_alive);
}

TEST(HostMemory, FailsAtEveryPointOfAThreadsFirstCall) {
  const Array x = upload<double>(open_device("cpu"), {1, 2, 3});
  const auto on_a_new_thread = [&] {
    std::exception_ptr failure;
    std::thread([&] {
      try {
        EXPECT_EQ(sum_of("x => x * x", x), 14);
      } catch (const Failure&) {
        failure = std::current_exception();
      }
    }).join();
    if (failure) std::rethrow_exception(failure);
  };
  EXPECT_GT(sweep(on_a_new_thread, host_allocation_fault(), still_alive), 0);
}

TEST(HostMemory, ARepeatedCallAsksForNone) {
  // The larger order needs more scratch than a thread keeps.
  for (const int64_t order : {4, 200}) expect_repeated_calls_to_allocate_nothing(open_device("cpu"), order);
}

// Ten times the work, in each direction that has no other bound than memory or a stated limit.
TEST(HostMemory, GrowsInProportionToTheWork) {
  const Device cpu = open_device("cpu");
  const Array x = upload<double>(cpu, {1, 2, 3});
  const std::pair<const char*, std::function<void(int)>> kinds[] = {
      {"local names",
       [&](int n) {
         std::string text = "v0 => ";
         for (int i = 0; i < n; ++i) text += "v" + std::to_string(i + 1) + " = v" + std::to_string(i) + " + 1; ";
         // A map of three elements stays on this thread. Each worker that joined in would prepare the program again.
         text += "v" + std::to_string(n);
         const Array y = create(cpu, BALLAST_FLOAT64, {3});
         const ballast_value input = array_value(x);
         const ballast_array output = y;
         check(ballast_map(kDefaultStream, text.c_str(), &input, 1, nullptr, 0, &output, 1));
         EXPECT_EQ(download<double>(y)[0], 1 + n);
       }},
      {"live streams",
       [&](int n) {
         std::vector<Stream> streams(n);
         for (Stream& stream : streams) stream = create_stream(cpu);
       }},
      {"live arrays",
       [&](int n) {
         check(ballast_device_trim(cpu));
         std::vector<Array> arrays(10 * n);
         for (Array& array : arrays) array = create(cpu, BALLAST_FLOAT32, {100});
       }},
      {"elements", [&](int n) { EXPECT_EQ(sum_of("", broadcast(x, {1000 * n, 3})), 6000 * n); }}};
  constexpr int64_t kFixedCost = 1 << 20;
  for (const auto& kind : kinds) {
    const HostMemory small = requested_by([&] { kind.second(200); });
    const HostMemory large = requested_by([&] { kind.second(2000); });
    EXPECT_LE(large.requests, 15 * small.requests + 10) << kind.first;
    EXPECT_LE(large.bytes, 20 * small.bytes + kFixedCost) << kind.first;
  }
}

}  // namespace
}  // namespace ballast::test
