// Streams, events, the pool and borrowed memory, on every device.
#include <algorithm>
#include <random>

#include "abi/operands.hpp"
#include "support/devices.hpp"

namespace ballast::test {
namespace {

using Floats = std::vector<float>;

class Pool : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (device() == 0) return;
    limit_ = figure(device(), BALLAST_DEVICE_CACHE_LIMIT_BYTES);
    check(ballast_device_trim(device()));
  }
  void TearDown() override { ballast_device_set_cache_limit(device(), limit_); }

  int64_t cached() const { return figure(device(), BALLAST_DEVICE_BYTES_CACHED); }
  int64_t allocations() const { return figure(device(), BALLAST_DEVICE_ALLOCATIONS); }

 private:
  int64_t limit_ = 0;
};

TEST_P(Pool, KeepsNoMoreThanItsLimitAndGivesAllBack) {
  constexpr int64_t kLimit = 1 << 20;
  check(ballast_device_set_cache_limit(device(), kLimit));
  for (int64_t bytes = 1; bytes < 4 * kLimit; bytes += bytes / 8 + 1) {
    create(device(), BALLAST_UINT8, {bytes});
    ASSERT_LE(cached(), kLimit);
  }
  EXPECT_GT(cached(), 0);
  check(ballast_device_trim(device()));
  EXPECT_EQ(cached(), 0);
  EXPECT_EQ(figure(device(), BALLAST_DEVICE_BYTES_IN_USE), 0);
}

TEST_P(Pool, WastesAnEighthAtMost) {
  for (const int64_t bytes : {257, 4097, 1000001}) {
    const Array array = create(device(), BALLAST_UINT8, {bytes});
    EXPECT_GE(figure(device(), BALLAST_DEVICE_BYTES_IN_USE), bytes);
    EXPECT_LE(figure(device(), BALLAST_DEVICE_BYTES_IN_USE), bytes + bytes / 8);
  }
}

TEST_P(Pool, ARepeatedCallAsksTheDriverForNothing) {
  const Array x = upload(device(), Floats(100000, 1));
  const auto step = [&] {
    Array copy;
    ballast_value sum{};
    check(ballast_copy_new(kDefaultStream, x, copy.receive()));
    check(ballast_dot_host(kDefaultStream, x, copy, &sum));
    EXPECT_EQ(sum.real, 100000);
  };
  step();
  const int64_t before = allocations();
  for (int i = 0; i < 20; ++i) step();
  EXPECT_EQ(allocations(), before);
}

TEST_P(Pool, RefusesMoreThanTheDeviceHolds) {
  const int64_t bytes = figure(device(), BALLAST_DEVICE_MAX_ALLOCATION_BYTES) + 1;
  Array array;
  EXPECT_EQ(ballast_array_create(device(), BALLAST_UINT8, &bytes, 1, array.receive()), BALLAST_OUT_OF_MEMORY);
  EXPECT_NE(std::string(ballast_last_error()).find(std::to_string(bytes)), std::string::npos);
  EXPECT_EQ(download<float>(upload<float>(device(), {7})), Floats{7});
}

class Streams : public OnDevice {};

// With no event or wait at all, while streams and arrays are released and their memory is reused.
TEST_P(Streams, AnyScheduleGivesTheResultOfRunningItInOrder) {
  constexpr size_t kLength = 20000;
  std::mt19937 random(1);
  std::vector<Stream> streams(4);
  for (Stream& stream : streams) stream = create_stream(device());
  Floats model{1, 2, 3, 4, 5};
  std::vector<Array> arrays;
  for (const float value : model) arrays.push_back(upload(device(), Floats(kLength, value)));

  for (int step = 0; step < 600; ++step) {
    Stream& stream = streams[random() % streams.size()];
    const size_t x = random() % arrays.size();
    const size_t y = (x + 1 + random() % (arrays.size() - 1)) % arrays.size();
    const int kind = std::abs(model[x]) + std::abs(model[y]) > 1e6 ? 0 : static_cast<int>(random() % 12);
    Floats host(kLength, static_cast<float>(step));
    if (kind == 0) {
      check(ballast_array_write(stream, arrays[y], host.data(), kLength * sizeof(float)));
      model[y] = host[0];
    } else if (kind == 1) {
      check(ballast_array_read(stream, arrays[x], host.data(), kLength * sizeof(float)));
      ASSERT_TRUE(host == Floats(kLength, model[x])) << "at step " << step;
    } else if (kind == 2) {
      stream = create_stream(device());
    } else if (kind <= 5) {
      check(ballast_copy_new(stream, arrays[x], arrays[y].receive()));
      model[y] = model[x];
    } else {
      check(ballast_axpy(stream, arrays[x], arrays[y], -1, 0));
      model[y] -= model[x];
    }
  }
  streams.clear();
  for (size_t i = 0; i < arrays.size(); ++i) EXPECT_TRUE(download<float>(arrays[i]) == Floats(kLength, model[i]));
}

// A second loan of the same memory is other storage to the library, so only the event orders the two.
TEST_P(Streams, AnEventOrdersThemAndOutlivesItsOwn) {
  const Array x = upload(device(), Floats(20000, 1));
  const Array y = upload(device(), Floats(20000, 0));
  Array alias;
  check(ballast_array_borrow(device(), describe(y).memory, 20000 * sizeof(float), BALLAST_FLOAT32, 1, nullptr, nullptr,
                             alias.receive()));
  Event event;
  {
    const Stream producer = create_stream(device());
    for (int i = 0; i < 50; ++i) check(ballast_axpy(producer, x, y, -1, 0));
    check(ballast_stream_record(producer, event.receive()));
  }
  check(ballast_stream_wait(create_stream(open_device("cpu")), event));
  const Stream consumer = create_stream(device());
  check(ballast_stream_wait(consumer, event));
  Floats host(20000);
  check(ballast_array_read(consumer, alias, host.data(), host.size() * sizeof(float)));
  EXPECT_TRUE(host == Floats(20000, -50));
  int64_t reached = 0;
  check(ballast_event_query(event, &reached));
  EXPECT_EQ(reached, 1);
}

class Loans : public OnDevice {
 protected:
  struct Owner {
    Array memory;
    int returns = 0;
    Floats seen;
  };

  // The callback calls the library again, to read what the loan left.
  ballast_status lend(Owner& owner, int64_t bytes, Array& loan) const {
    const ballast_callback returned = [](void* context) {
      Owner& told = *static_cast<Owner*>(context);
      ++told.returns;
      told.seen = download<float>(told.memory);
    };
    owner.memory = upload<float>(device(), {1, 2, 3});
    check(ballast_array_synchronize(owner.memory));
    return ballast_array_borrow(device(), describe(owner.memory).memory, bytes, BALLAST_FLOAT32, 0, returned, &owner,
                                loan.receive());
  }
};

TEST_P(Loans, EndOnceAfterTheLastViewAndTheLastWork) {
  Owner owner;
  Array loan;
  check(lend(owner, 12, loan));
  Array part = slice(loan, 0, 0, 2);
  loan.reset();
  check(ballast_device_synchronize(device()));
  EXPECT_EQ(owner.returns, 0);

  const Array ones = upload<float>(device(), {1, 1});
  const Stream stream = create_stream(device());
  for (int i = 0; i < 10; ++i) check(ballast_axpy(stream, ones, part, -1, 0));
  part.reset();
  check(ballast_device_synchronize(device()));
  EXPECT_EQ(owner.returns, 1);
  EXPECT_EQ(owner.seen, (Floats{-9, -8, 3}));
}

TEST_P(Loans, ThatAreRefusedNeverCallBack) {
  Owner owner;
  Array loan;
  EXPECT_EQ(lend(owner, -1, loan), BALLAST_INVALID_ARGUMENT);
  check(ballast_device_synchronize(device()));
  EXPECT_EQ(owner.returns, 0);
}

TEST(SelfTest, PassesOnTheCpuAndLeavesNothingBehind) {
  const Device cpu = open_device("cpu");
  std::array<char, 512> report{};
  int64_t length = 0;
  check(ballast_device_self_test(cpu, report.data(), report.size(), &length));
  EXPECT_NE(std::string_view(report.data()).find("float64: gemm"), std::string_view::npos);
  EXPECT_EQ(figure(cpu, BALLAST_DEVICE_BYTES_IN_USE), 0);
}

BALLAST_ON_EVERY_DEVICE(Pool);
BALLAST_ON_EVERY_DEVICE(Streams);
BALLAST_ON_EVERY_DEVICE(Loans);

}  // namespace
}  // namespace ballast::test
