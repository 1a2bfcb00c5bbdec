// Order between streams, and transfers. The stand-in runs only the work that is waited for, so there a missing
// dependency always shows.

#include <numeric>
#include <thread>

#include "cuda/shorthand.hpp"
#include "support/devices.hpp"

namespace ballast::test {
namespace {

class Streams : public OnDevice {};

Floats counting(int64_t count, float first) {
  Floats values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

TEST_P(Streams, ReadsFollowWritesAndWritesFollowReads) {
  const Device device = cuda();
  const Stream first = create_stream(device);
  const Stream second = create_stream(device);
  const Array a = square_of(device, 1);
  const Array b = square(device);
  const Array c = square(device);
  check(multiply(a, a, b, first));
  check(multiply(a, b, c, second));
  check(ballast_scal(first, b, 2, 0));
  EXPECT_EQ(read(b, first).back(), 2 * kOrder);
  EXPECT_EQ(read(c).back(), kOrder * kOrder);
}

TEST_P(Streams, MemoryGivenBackWithWorkQueuedIsStillRead) {
  const Device device = cuda();
  const Stream stream = create_stream(device);
  const Array c = square(device);
  check(multiply(square_of(device, 2), square_of(device, 3), c, stream));
  EXPECT_EQ(read(square_of(device, 9)).back(), 9);
  check(multiply(square_of(device, 2), square_of(device, 4), c, stream));
  check(ballast_device_trim(device));
  EXPECT_EQ(read(c).back(), 8 * kOrder);
}

TEST_P(Streams, ShortLivedStreamsFinishTheirWork) {
  const Device device = cuda();
  const Array ones = square_of(device, 1);
  std::vector<Array> products;
  for (int i = 0; i < 12; ++i) {
    const Stream stream = create_stream(device);
    const Array a = square(device);
    write(a, Floats(kOrder * kOrder, i), stream);
    check(multiply(a, ones, products.emplace_back(square(device)), stream));
  }
  for (int i = 11; i >= 0; --i) EXPECT_EQ(read(products[i]).back(), i * kOrder);
}

TEST_P(Streams, TransfersCrossEveryEdgeOfTheStagingBuffer) {
  constexpr int64_t kHalf = 1 << 18;
  const Device device = cuda();
  std::vector<Array> arrays;
  const Shape counts{1, kHalf - 16, 17, kHalf, 3, kHalf + 1, 2 * kHalf, 5, 5 * kHalf + 7, 1};
  arrays.reserve(counts.size());
  for (size_t i = 0; i < counts.size(); ++i) arrays.push_back(upload(device, counting(counts[i], i)));
  for (size_t i = 0; i < counts.size(); ++i) {
    const Array between = upload(device, Floats{-1});
    EXPECT_TRUE(read(arrays[i]) == counting(counts[i], i)) << counts[i];
    EXPECT_EQ(read(between), Floats{-1});
  }
}

TEST_P(Streams, ThreadsMultiplyAtOnce) {
  const Device device = cuda();
  const Array ones = square_of(device, 1);
  std::vector<std::jthread> threads;
  threads.reserve(8);
  for (int i = 0; i < 8; ++i) {
    threads.emplace_back([&, i] {
      for (int round = 0; round < 10; ++round) {
        const Stream stream = create_stream(device);
        const Array c = square(device);
        check(multiply(square_of(device, i), ones, c, stream));
        EXPECT_EQ(read(c, stream).back(), i * kOrder);
      }
    });
  }
}

BALLAST_ON_CUDA(Streams);

}  // namespace
}  // namespace ballast::test
