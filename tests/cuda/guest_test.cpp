// Ballast inside a program that uses CUDA itself. These run on a GPU as they do on the stand-in.

#include <cuda.h>
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <numeric>
#include <thread>

#include "cuda/shorthand.hpp"
#include "support/devices.hpp"

namespace ballast::test {
namespace {

// The driver is opened at run time, so that this program starts without one.
template <class Function, class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  static void* driver = dlopen("libcuda.so.1", RTLD_NOW);
  const CUresult result = reinterpret_cast<Function*>(dlsym(driver, name))(arguments...);
  if (result != CUDA_SUCCESS) throw std::runtime_error(name + (" gave " + std::to_string(result)));
}

#define DRIVER(function, ...) call_driver<decltype(function)>(#function, __VA_ARGS__)

uint64_t bits(const void* handle) { return reinterpret_cast<uint64_t>(handle); }

CUcontext current_context() {
  CUcontext context = nullptr;
  DRIVER(cuCtxGetCurrent, &context);
  return context;
}

// A context that is not the primary one and stays current, as ILGPU's does, with three floats in it.
struct Host {
  Host() {
    call_driver<CUresult(CUcontext*, unsigned, CUdevice)>("cuCtxCreate_v2", &context, 0U, 0);
    DRIVER(cuMemAlloc_v2, &memory, kBytes);
    DRIVER(cuMemAllocHost_v2, reinterpret_cast<void**>(&pinned), kBytes);
    DRIVER(cuStreamCreate, &stream, CU_STREAM_NON_BLOCKING);
  }
  ~Host() { DRIVER(cuCtxDestroy_v2, context); }
  Host(const Host&) = delete;
  Host& operator=(const Host&) = delete;

  [[nodiscard]] Device device(CUstream on) const {
    return made<Device>(ballast_device_borrow, "cuda", bits(context), bits(on));
  }
  [[nodiscard]] Array array(ballast_device device) const {
    return made<Array>(ballast_array_borrow, device, memory, kBytes, BALLAST_FLOAT32, 0, nullptr, nullptr);
  }

  static constexpr int64_t kBytes = 12;
  CUcontext context = nullptr;
  CUdeviceptr memory = 0;
  float* pinned = nullptr;
  CUstream stream = nullptr;
};

class Guest : public OnDevice {};

TEST_P(Guest, IndexGoesToHostOrDeviceInAnyOrder) {
  const Device device = cuda();
  const Array x = upload(device, Floats{1, -7, 3});
  for (const char step : std::string("dhhdgdgh")) {
    ballast_value index{};
    if (step == 'g') {
      EXPECT_EQ(sum_by_gemm(device, 1), kOrder);
      continue;
    }
    if (step == 'h') {
      check(ballast_iamax_host(kDefaultStream, x, &index.integer));
    } else {
      const Array out = create(device, BALLAST_INT64, {});
      check(ballast_iamax(kDefaultStream, x, out));
      check(ballast_array_item(kDefaultStream, out, &index));
    }
    EXPECT_EQ(index.integer, 1) << step;
  }
}

void use_everything() {
  const Device device = cuda();
  const Stream stream = create_stream(device);
  const Array x = upload(device, Floats{1, 2, 3});
  check(ballast_scal(stream, x, 2, 0));
  EXPECT_EQ(read(x), (Floats{2, 4, 6}));
  EXPECT_EQ(sum_by_gemm(device, 1), kOrder);
  const int64_t too_many = figure(device, BALLAST_DEVICE_MEMORY_BYTES);
  ballast_array refused = 0;
  EXPECT_EQ(ballast_array_create(device, BALLAST_FLOAT32, &too_many, 1, &refused), BALLAST_OUT_OF_MEMORY);
  check(ballast_device_trim(device));
}

TEST_P(Guest, CurrentContextIsLeftAsFound) {
  use_everything();
  EXPECT_EQ(current_context(), nullptr);
  const Host host;
  use_everything();
  EXPECT_EQ(current_context(), host.context);
}

TEST_P(Guest, AThreadWithNoContextReleases) {
  const Host host;
  Device device = host.device(nullptr);
  Array x = upload(device, Floats{1, 2, 3});
  EXPECT_EQ(sum_by_gemm(device, 1), kOrder);
  check(ballast_scal(kDefaultStream, x, 2, 0));
  std::thread([&] {
    device.reset();
    x.reset();
    EXPECT_EQ(current_context(), nullptr);
  }).join();
}

TEST_P(Guest, WorkOnABorrowedStreamRunsInOrderWithItsOwners) {
  const Host host;
  for (CUstream stream : {CUstream{}, CU_STREAM_LEGACY, host.stream}) {
    const Device device = host.device(stream);
    EXPECT_EQ(figure(device, BALLAST_DEVICE_NATIVE_CONTEXT), bits(host.context));
    const Array x = host.array(device);
    EXPECT_EQ(describe(x).memory, host.memory);
    std::iota(host.pinned, host.pinned + 3, 1.0F);
    DRIVER(cuMemcpyHtoDAsync_v2, host.memory, host.pinned, Host::kBytes, stream);
    check(ballast_scal(kDefaultStream, x, 10, 0));
    DRIVER(cuMemcpyDtoHAsync_v2, host.pinned, host.memory, Host::kBytes, stream);
    DRIVER(cuStreamSynchronize, stream);
    EXPECT_EQ(Floats(host.pinned, host.pinned + 3), (Floats{10, 20, 30}));
    EXPECT_EQ(sum_by_gemm(device, 2), 2 * kOrder);
    EXPECT_EQ(current_context(), host.context);
  }
}

TEST_P(Guest, ThePerThreadStreamServesEveryThread) {
  const Host host;
  const Device device = host.device(CU_STREAM_PER_THREAD);
  const Array x = upload(device, Floats{1, 2, 3});
  std::thread([&] { check(ballast_scal(kDefaultStream, x, 2, 0)); }).join();
  EXPECT_EQ(read(x), (Floats{2, 4, 6}));
}

TEST_P(Guest, WhatIsBorrowedIsChecked) {
  const Device primary = cuda();
  const Host host;
  const Device device = host.device(nullptr);
  uint64_t refused = 0;
  const auto borrow = [&](ballast_device on, uint64_t memory, int64_t bytes) {
    return ballast_array_borrow(on, memory, bytes, BALLAST_FLOAT32, 0, nullptr, nullptr, &refused);
  };
  const Floats pageable(3);
  EXPECT_TRUE(
      fails_with(borrow(device, bits(pageable.data()), 12), BALLAST_INVALID_ARGUMENT, "not CUDA device memory"));
  EXPECT_TRUE(fails_with(borrow(device, bits(host.pinned), 12), BALLAST_INVALID_ARGUMENT, "not CUDA device memory"));
  EXPECT_TRUE(fails_with(borrow(device, host.memory + 4, 1 << 28), BALLAST_OUT_OF_RANGE, "allocation ends"));
  EXPECT_TRUE(fails_with(borrow(primary, host.memory, 12), BALLAST_DEVICE_MISMATCH, "another CUDA context"));
  EXPECT_TRUE(fails_with(ballast_stream_borrow(primary, bits(host.stream), &refused), BALLAST_DEVICE_MISMATCH,
                         "another CUDA context"));
  EXPECT_TRUE(fails_with(ballast_device_borrow("cuda", 0, 0, &refused), BALLAST_INVALID_ARGUMENT, "context"));
  EXPECT_EQ(refused, 0);
}

TEST_P(Guest, PinnedHostMemoryMayBeReusedAtOnce) {
  const Host host;
  const Device device = host.device(host.stream);
  const Array x = create(device, BALLAST_FLOAT32, {3});
  std::iota(host.pinned, host.pinned + 3, 1.0F);
  check(ballast_array_write(kDefaultStream, x, host.pinned, Host::kBytes));
  std::fill_n(host.pinned, 3, 0.0F);
  EXPECT_EQ(read(x), (Floats{1, 2, 3}));
}

TEST_P(Guest, AForkedChildGetsAStatusAndTheParentGoesOn) {
  const Device device = cuda();
  const Array x = upload(device, Floats{1, 2, 3});
  const pid_t child = fork();
  if (child == 0) {
    const bool refused = ballast_scal(kDefaultStream, x, 2, 0) != BALLAST_OK;
    _exit(refused && ballast_array_release(x) == BALLAST_OK && ballast_device_release(device) == BALLAST_OK ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(read(x), (Floats{1, 2, 3}));
}

BALLAST_ON_CUDA(Guest);

}  // namespace
}  // namespace ballast::test
