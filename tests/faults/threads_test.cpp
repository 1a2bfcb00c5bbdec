// Many callers at once, on every device.
#include <atomic>
#include <functional>
#include <latch>
#include <thread>

#include "abi/operands.hpp"
#include "faults/child.hpp"
#include "support/devices.hpp"

namespace ballast::test {
namespace {

using Floats = std::vector<float>;
constexpr int kCallers = 200;

void at_once(int count, const std::function<void(int)>& work) {
  std::latch start(count);
  std::vector<std::jthread> threads;
  for (int number = 0; number < count; ++number) {
    threads.emplace_back([&, number] {
      start.arrive_and_wait();
      try {
        work(number);
      } catch (const Failure& failure) {
        ADD_FAILURE() << failure.what();
      }
    });
  }
}

TEST(ColdStart, ThreadsOpenEveryDeviceAndCompileTogether) {
  in_a_new_process([] {
    at_once(32, [](int number) {
      const std::vector<Device> devices = usable_devices();
      for (size_t i = 0; i < devices.size(); ++i) {
        const Array x = upload<float>(devices[(i + number) % devices.size()], {1, 2, 3});
        ballast_value sum{};
        check(ballast_dot_host(kDefaultStream, x, x, &sum));
        EXPECT_EQ(sum.real, 14);
      }
    });
    EXPECT_EQ(live_handles(), 0);
  });
}

class Threads : public OnDevice {};

TEST_P(Threads, HundredsShareOneStreamAndLoseNoUpdate) {
  const Array one = upload(device(), Floats(1000, 1));
  const Array total = upload(device(), Floats(1000, 0));
  at_once(kCallers, [&](int /*number*/) {
    for (int i = 0; i < 5; ++i) check(ballast_axpy(kDefaultStream, one, total, -1, 0));
  });
  EXPECT_TRUE(download<float>(total) == Floats(1000, -5 * kCallers));
}

TEST_P(Threads, HundredsHaveTheirOwnStreamsAndShareAnInput) {
  // Long enough for the CPU's own pool of threads, which all of them then want.
  const Array shared = upload(device(), Floats(1 << 17, 1));
  at_once(kCallers, [&](int number) {
    const Stream stream = create_stream(device());
    Array own;
    ballast_value sum{};
    check(ballast_copy_new(stream, shared, own.receive()));
    check(ballast_axpy(stream, shared, own, -2 - number % 50, 0));
    check(ballast_dot_host(stream, shared, own, &sum));
    EXPECT_EQ(sum.real, (-1 - number % 50) * (1 << 17));
  });
}

TEST_P(Threads, AReleaseThatRacesWithUseGivesTheResultOrAStatus) {
  const int64_t handles = live_handles();
  std::atomic<uint64_t> array{0};
  std::atomic<uint64_t> stream{0};
  std::atomic<int> computed{0};
  std::atomic<int> made{0};
  std::atomic<int> released{0};
  at_once(8, [&](int number) {
    const Floats twos(100, 2);
    while (computed < 200 || made < 200) {
      ballast_value sum{};
      if (number < 2) {
        const Array fresh = upload(device(), twos);
        uint64_t handle = 0;
        check(ballast_array_slice(fresh, 0, 0, INT64_MAX, 1, &handle));
        released += ballast_array_release(array.exchange(handle)) == BALLAST_OK;
        ++made;
        check(ballast_stream_create(device(), &handle));
        ballast_stream_release(stream.exchange(handle));
      } else if (number == 2 && made % 2 == 0) {
        released += ballast_array_release(array) == BALLAST_OK;
      } else if (const ballast_status status = ballast_dot_host(stream, array, array, &sum); status == BALLAST_OK) {
        EXPECT_EQ(sum.real, 400);
        ++computed;
      } else {
        ASSERT_EQ(status, BALLAST_INVALID_HANDLE) << ballast_last_error();
      }
      std::this_thread::yield();
    }
  });
  released += ballast_array_release(array) == BALLAST_OK;
  ballast_stream_release(stream);
  EXPECT_EQ(released, made);
  EXPECT_EQ(live_handles(), handles);
  EXPECT_EQ(figure(device(), BALLAST_DEVICE_BYTES_IN_USE), 0);
}

TEST(Messages, BelongToTheirThread) {
  std::latch all_failed(16);
  at_once(16, [&](int number) {
    EXPECT_STREQ(ballast_last_error(), "");
    ballast_array_release(1000 + number);
    all_failed.arrive_and_wait();
    EXPECT_NE(std::string(ballast_last_error()).find(std::to_string(1000 + number)), std::string::npos);
  });
}

BALLAST_ON_EVERY_DEVICE(Threads);

}  // namespace
}  // namespace ballast::test
