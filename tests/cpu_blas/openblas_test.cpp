// What OpenBLAS does to a process that uses it carelessly. Every product here is large enough to reach it.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xmmintrin.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <thread>

#include "conformance/examples.hpp"

namespace ballast::test {
namespace {

constexpr int64_t kOrder = 200;
constexpr unsigned kFlushSubnormals = 0x8040;

bool product_is_right(ballast_device device, double left = 1, double right = 1) {
  const Stream stream = create_stream(device);
  const Array c = create(device, BALLAST_FLOAT32, {kOrder, kOrder});
  gemm(full(device, BALLAST_FLOAT32, {kOrder, kOrder}, left), full(device, BALLAST_FLOAT32, {kOrder, kOrder}, right), c,
       1, 0, stream);
  return holds_only(c, left * right * kOrder);
}

// Our threads are started by a call made in the host's mode, and are then given subnormals.
bool keeps_subnormals_after_a_flushing_host(ballast_device device) {
  const unsigned standard = _mm_getcsr();
  _mm_setcsr(standard | kFlushSubnormals);
  const bool first = product_is_right(device);
  _mm_setcsr(standard);
  return first && product_is_right(device, 0x1p-100, 0x1p-40);
}

template <class Check>
bool holds_in_a_child(Check check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    _exit(check() ? 0 : 1);
  }
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

TEST(OpenBlas, ThreadsDoNotInheritTheHostsFloatMode) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");  // a new process, which has not loaded it
  EXPECT_EXIT(_exit(keeps_subnormals_after_a_flushing_host(open_device("cpu")) ? 0 : 1), testing::ExitedWithCode(0),
              "");

  const Device cpu = open_device("cpu");
  ASSERT_TRUE(product_is_right(cpu));
  EXPECT_TRUE(holds_in_a_child([&] { return keeps_subnormals_after_a_flushing_host(cpu); }));
}

// It ends the process where a thread will not start.
TEST(OpenBlas, StartsNoThreadsOfItsOwn) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto threads_after_a_product = [] {
    setenv("BALLAST_NUM_THREADS", "1", 1);
    if (!product_is_right(open_device("cpu"))) return -1;
    return static_cast<int>(std::ranges::distance(std::filesystem::directory_iterator("/proc/self/task")));
  };
  EXPECT_EXIT(_exit(threads_after_a_product()), testing::ExitedWithCode(1), "");
}

// It ends the process, too, where it cannot map a buffer.
TEST(OpenBlas, IsLeftOutUnderATightCapOnMemory) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto is_right_with = [](rlim_t spare_mebibytes) {
    const Device cpu = open_device("cpu");
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    const rlim_t cap = pages * sysconf(_SC_PAGESIZE) + (spare_mebibytes << 20);
    const rlimit limit{cap, cap};
    return setrlimit(RLIMIT_AS, &limit) == 0 && product_is_right(cpu);
  };
  for (const rlim_t spare : {30, 60, 110, 160, 210, 260, 320, 400}) {
    EXPECT_EXIT(_exit(is_right_with(spare) ? 0 : 1), testing::ExitedWithCode(0), "") << spare << " MiB";
  }
}

TEST(OpenBlas, ForkDuringAProductHarmsNeitherProcess) {
  const Device cpu = open_device("cpu");
  ASSERT_TRUE(product_is_right(cpu));
  std::atomic<int> wrong = 0;
  std::jthread multiplier([&](const std::stop_token& stop) {
    const Array ones = full(cpu, BALLAST_FLOAT32, {kOrder, kOrder}, 1);
    const Array c = create(cpu, BALLAST_FLOAT32, {kOrder, kOrder});
    const Stream stream = create_stream(cpu);
    do {
      gemm(ones, ones, c, 1, 0, stream);
    } while (!stop.stop_requested());
    if (!holds_only(c, kOrder)) ++wrong;
  });
  for (int round = 0; round < 10; ++round) EXPECT_TRUE(holds_in_a_child([&] { return product_is_right(cpu); }));
  multiplier.request_stop();
  multiplier.join();
  EXPECT_EQ(wrong, 0);
}

TEST(OpenBlas, MoreCallersThanItHasBuffers) {
  const Device cpu = open_device("cpu");
  std::atomic<bool> go = false;
  std::atomic<int> right = 0;
  constexpr int kCallers = 140;
  {
    std::vector<std::jthread> callers;
    for (int caller = 0; caller < kCallers; ++caller) {
      callers.emplace_back([&] {
        go.wait(false);
        if (product_is_right(cpu)) ++right;
      });
    }
    go = true;
    go.notify_all();
  }
  EXPECT_EQ(right, kCallers);
}

}  // namespace
}  // namespace ballast::test
