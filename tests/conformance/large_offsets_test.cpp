// Offsets, strides and lengths that do not fit in 32 bits.
#include <sys/mman.h>

#include "conformance/examples.hpp"
#include "conformance/kernel_log.hpp"

namespace ballast::test {
namespace {

constexpr int64_t kFar = (int64_t{1} << 31) + 8;
constexpr int64_t kEdge = 4096;
constexpr int64_t kLength = kFar + kEdge;
constexpr double kUntouched = -9;

// Only the two ends of the buffer are touched, so on the CPU it is address space and not memory. A device that cannot
// hold that many float32 has to refuse them, and is tested in float16, which has no solves or updates.
class LargeOffsets : public Examples {
 protected:
  void SetUp() override {
    Examples::SetUp();
    if (IsSkipped() || HasFatalFailure()) return;
    if (backend() == "cpu") {
      borrow_address_space();
    } else if (!allocate(BALLAST_FLOAT32) && !allocate(BALLAST_FLOAT16)) {
      GTEST_SKIP() << "refused: " << ballast_last_error();
    }
    assign(ends(), real_value(kUntouched));
  }

  Array near(const Shape& shape, const Numbers& values) const { return shaped(shape, values, dtype_); }

  Array at(int64_t offset, const Shape& shape, const Shape& strides, const Numbers& values) const {
    Array part = view(buffer_, shape, strides, offset);
    assign(part, array_value(near(shape, values)));
    return part;
  }

  // Clears the operands, and expects to find nothing else written.
  void expect_only(std::initializer_list<ballast_array> operands) const {
    for (const ballast_array operand : operands) assign(operand, real_value(kUntouched));
    EXPECT_TRUE(holds_only(ends(), kUntouched));
  }

  ballast_dtype dtype_ = BALLAST_FLOAT32;
  Array buffer_;

 private:
  void borrow_address_space() {
    constexpr int64_t kBytes = kLength * sizeof(float);
    void* memory = mmap(nullptr, kBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (memory == MAP_FAILED) throw std::bad_alloc();
    const ballast_callback unmap = [](void* start) { munmap(start, kBytes); };
    check(ballast_array_borrow(device(), reinterpret_cast<uint64_t>(memory), kBytes, dtype_, 0, unmap, memory,
                               buffer_.receive()));
  }

  bool allocate(ballast_dtype dtype) {
    dtype_ = dtype;
    const bool fits = kLength * dtype_bytes(dtype) <= figure(device(), BALLAST_DEVICE_MAX_ALLOCATION_BYTES);
    const ballast_status status = ballast_array_create(device(), dtype, &kLength, 1, buffer_.receive());
    EXPECT_TRUE(status == BALLAST_OUT_OF_MEMORY || (fits && status == BALLAST_OK)) << status;
    return status == BALLAST_OK;
  }

  Array ends() const { return view(buffer_, {2, kEdge}, {kFar, 1}); }
};

TEST_P(LargeOffsets, BatchStride) {
  const Array a = at(1, {2, 1, 1}, {kFar, 1, 1}, {2, 3});
  const Array b = at(3, {2, 1, 1}, {kFar, 1, 1}, {5, 7});
  const Array c = at(5, {2, 1, 1}, {kFar, 1, 1}, {kNaN, kNaN});
  gemm(a, b, c);
  EXPECT_TRUE(holds(c, {10, 21}));
  if (dtype_ == BALLAST_FLOAT32) {
    lower_trsm(a, c);
    EXPECT_TRUE(holds(c, {5, 7}));
  }
  expect_only({a, b, c});
}

TEST_P(LargeOffsets, LeadingDimension) {
  const Array a = at(0, {2, 2}, {kFar, 1}, {1, 2, 3, 4});
  const Array c = near({2, 2}, Numbers(4, kNaN));
  gemm(a, transpose(a), c);
  EXPECT_TRUE(holds(c, {5, 11, 11, 25}));
  if (dtype_ == BALLAST_FLOAT32) {
    lower_trsm(shaped({2, 2}, {1, 0, 1, 2}), a);
    check(ballast_ger(kDefaultStream, vector({1, 2}), vector({1, 1}), a, 1, 0));
    EXPECT_TRUE(holds(a, {2, 3, 3, 3}));
  }
  expect_only({a});
}

TEST_P(LargeOffsets, VectorStride) {
  const Array x = at(0, {2}, {kFar}, {3, -4});
  EXPECT_EQ(iamax(x), 1);
  EXPECT_EQ(nrm2(x), 5);
  const Array y = at(kFar + 2, {2}, {-kFar}, {kNaN, kNaN});
  gemv(near({2, 2}, {1, 2, 3, 4}), x, y);
  EXPECT_TRUE(holds(y, {-5, -7}));
  expect_only({x, y});
}

// Large enough for a vendor's library, whose integers these offsets and strides may not fit.
TEST_P(LargeOffsets, VendorSizedProducts) {
  constexpr int64_t kOrder = 256;
  const Array fractions = filled({kOrder, kOrder}, 0.125, dtype_);
  const Array spread = view(buffer_, {kOrder, kOrder}, {kFar / (kOrder - 1) + 1, 1});
  kernel_log::clear();
  gemm(fractions, fractions, spread);
  EXPECT_TRUE(kernel_log::shows(backend() == "cpu" ? "split openblas" : ""));
  EXPECT_TRUE(holds_only(spread, 4));
  const Array c = filled({kOrder, kOrder}, kNaN, dtype_);
  gemm(spread, transpose(spread), c);
  EXPECT_TRUE(holds_only(c, 16 * kOrder));
  const Array y = at(kFar + 1024, {kOrder}, {1}, Numbers(kOrder, kNaN));
  gemv(spread, select(fractions, 0, 0), y);
  EXPECT_TRUE(holds_only(y, kOrder / 2.0));
  expect_only({spread, y});
}

TEST_P(LargeOffsets, IndexPast31Bits) {
  if (backend() != "cpu") assign(buffer_, real_value(0));
  assign(select(buffer_, 0, kFar), real_value(1000));
  EXPECT_EQ(iamax(buffer_), kFar);
}

BALLAST_ON_EVERY_DEVICE(LargeOffsets);

}  // namespace
}  // namespace ballast::test
