// A program that owns its OpenCL context, queues and buffers, and lends them.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include "support/arrays.hpp"
#include "support/devices.hpp"

namespace ballast::test {
namespace {

uint64_t address(const void* handle) { return reinterpret_cast<uintptr_t>(handle); }

class Borrowing : public OnDevice {
 protected:
  void SetUp() override {
    OnDevice::SetUp();
    if (IsSkipped() || HasFailure()) return;
    clGetCommandQueueInfo(reinterpret_cast<cl_command_queue>(default_queue()), CL_QUEUE_DEVICE, sizeof(cl_device_id),
                          &hardware_, nullptr);
    context_ = new_context();
    queue_ = new_queue(context_);
    check(ballast_device_borrow("opencl", 0, address(queue_), borrowed_.receive()));
  }

  void TearDown() override {
    borrowed_.reset();
    for (cl_event event : events_) clReleaseEvent(event);
    for (cl_mem buffer : buffers_) clReleaseMemObject(buffer);
    for (cl_command_queue queue : queues_) clReleaseCommandQueue(queue);
    for (cl_context context : contexts_) clReleaseContext(context);
  }

  uint64_t default_queue() const {
    Stream stream;
    check(ballast_device_default_stream(device(), stream.receive()));
    uint64_t native = 0;
    check(ballast_stream_native(stream, &native));
    return native;
  }

  cl_context new_context() {
    return contexts_.emplace_back(clCreateContext(nullptr, 1, &hardware_, nullptr, nullptr, nullptr));
  }
  cl_command_queue new_queue(cl_context context, cl_command_queue_properties flags = 0) {
    return queues_.emplace_back(clCreateCommandQueue(context, hardware_, flags, nullptr));
  }
  cl_mem new_buffer(cl_context context, std::vector<float> values, cl_mem_flags access = CL_MEM_READ_WRITE) {
    return buffers_.emplace_back(
        clCreateBuffer(context, access | CL_MEM_COPY_HOST_PTR, values.size() * sizeof(float), values.data(), nullptr));
  }

  ballast_status lend(cl_mem buffer, int64_t count, Array& array) const {
    return ballast_array_borrow(borrowed_, address(buffer), count * 4, BALLAST_FLOAT32, 0, nullptr, nullptr,
                                array.receive());
  }

  // Holds up the queue until the event's status is set.
  cl_event close_gate() {
    cl_event gate = events_.emplace_back(clCreateUserEvent(context_, nullptr));
    // PoCL aborts when a command fails whose event nobody holds.
    clEnqueueBarrierWithWaitList(queue_, 1, &gate, &events_.emplace_back());
    return gate;
  }

  cl_device_id hardware_ = nullptr;
  cl_context context_ = nullptr;
  cl_command_queue queue_ = nullptr;
  Device borrowed_;
  std::vector<cl_context> contexts_;
  std::vector<cl_command_queue> queues_;
  std::vector<cl_mem> buffers_;
  std::vector<cl_event> events_;
};

TEST_P(Borrowing, WorksInPlaceAndInTheOwnersOrder) {
  cl_mem buffer = new_buffer(context_, {1, 2, 3});
  Array x;
  check(lend(buffer, 3, x));
  check(ballast_scal(kDefaultStream, x, 2, 0));
  std::vector<float> seen(3);
  clEnqueueReadBuffer(queue_, buffer, CL_TRUE, 0, 12, seen.data(), 0, nullptr, nullptr);
  EXPECT_EQ(seen, (std::vector<float>{2, 4, 6}));
}

TEST_P(Borrowing, KeepsWhatItsOwnerReleases) {
  Array x;
  check(lend(new_buffer(context_, {1, 2, 3}), 3, x));
  TearDown();
  buffers_.clear();
  queues_.clear();
  contexts_.clear();
  check(ballast_scal(kDefaultStream, x, 2, 0));
  EXPECT_EQ(download<float>(x), (std::vector<float>{2, 4, 6}));
}

TEST_P(Borrowing, RefusesUnfitBuffers) {
  Array x;
  EXPECT_EQ(lend(new_buffer(context_, {1, 2, 3}), 4, x), BALLAST_OUT_OF_RANGE);
  EXPECT_EQ(lend(new_buffer(new_context(), {1}), 1, x), BALLAST_DEVICE_MISMATCH);
  EXPECT_EQ(lend(new_buffer(context_, {1}, CL_MEM_WRITE_ONLY), 1, x), BALLAST_INVALID_ARGUMENT);
  EXPECT_EQ(lend(nullptr, 1, x), BALLAST_INVALID_ARGUMENT);
}

TEST_P(Borrowing, ReadsButNeverWritesAReadOnlyBuffer) {
  Array x;
  check(lend(new_buffer(context_, {1, 2}, CL_MEM_READ_ONLY), 2, x));
  EXPECT_EQ(ballast_scal(kDefaultStream, x, 2, 0), BALLAST_INVALID_ARGUMENT);
  EXPECT_EQ(download<float>(x), (std::vector<float>{1, 2}));
}

TEST_P(Borrowing, RefusesUnfitQueues) {
  Device other;
  Stream stream;
  EXPECT_EQ(ballast_device_borrow("opencl", 0, 0, other.receive()), BALLAST_INVALID_ARGUMENT);
  EXPECT_EQ(ballast_device_borrow("opencl", address(new_context()), address(queue_), other.receive()),
            BALLAST_DEVICE_MISMATCH);
  EXPECT_EQ(ballast_stream_borrow(borrowed_, address(new_queue(new_context())), stream.receive()),
            BALLAST_DEVICE_MISMATCH);
  if (cl_command_queue unordered = new_queue(context_, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)) {
    EXPECT_EQ(ballast_device_borrow("opencl", 0, address(unordered), other.receive()), BALLAST_INVALID_ARGUMENT);
    EXPECT_EQ(ballast_stream_borrow(borrowed_, address(unordered), stream.receive()), BALLAST_INVALID_ARGUMENT);
  }
}

TEST_P(Borrowing, NeitherSmallUploadsNorKernelsWaitForTheQueue) {
  cl_event gate = close_gate();
  const Array x = upload<float>(borrowed_, {1, 2, 3});
  check(ballast_scal(kDefaultStream, x, 2, 0));
  clSetUserEventStatus(gate, CL_COMPLETE);
  EXPECT_EQ(download<float>(x), (std::vector<float>{2, 4, 6}));
}

TEST_P(Borrowing, ReportsWorkThatFailedInTheQueue) {
  const Array x = upload<float>(borrowed_, {1, 2, 3});
  check(ballast_device_synchronize(borrowed_));
  cl_event gate = close_gate();
  check(ballast_scal(kDefaultStream, x, 2, 0));
  clSetUserEventStatus(gate, CL_OUT_OF_RESOURCES);
  std::vector<float> seen(3);
  EXPECT_EQ(ballast_array_read(kDefaultStream, x, seen.data(), 12), BALLAST_DEVICE_LOST);
  EXPECT_EQ(ballast_device_synchronize(borrowed_), BALLAST_DEVICE_LOST);
  EXPECT_EQ(download<float>(upload<float>(device(), {5})), std::vector<float>{5});
}

INSTANTIATE_TEST_SUITE_P(, Borrowing, testing::Values("opencl:0"), OnDevice::name_of);

}  // namespace
}  // namespace ballast::test
