// Machines and failures that only the stand-in can play. CUDA starts once, so CTest gives each test its own process.

#include <clocale>
#include <cstdlib>
#include <filesystem>

#include "cuda/shorthand.hpp"
#include "cuda_standin.h"

namespace ballast::test {
namespace {

cuda_standin_machine& machine() { return *cuda_standin_settings(); }

// Picks another of the stand-in's folders of cuBLAS and NVRTC.
void install(const char* folder) {
  const auto path = std::filesystem::path(std::getenv("BALLAST_CUDA_PATH")).parent_path() / folder;
  setenv("BALLAST_CUDA_PATH", path.c_str(), 1);
}

void forget_kernels() { setenv("BALLAST_CACHE_DIR", "/dev/null", 1); }

void expect_no_cuda(const std::string& words) {
  ballast_device refused = 0;
  EXPECT_TRUE(fails_with(ballast_device_open("cuda", &refused), BALLAST_UNAVAILABLE, words));
  EXPECT_EQ(sum_by_gemm(open_device("cpu"), 1), kOrder);
}

void expect_kernels_work(ballast_device device) {
  const Array x = upload(device, Floats{1, 2});
  check(ballast_scal(kDefaultStream, x, 3, 0));
  EXPECT_EQ(read(x), (Floats{3, 6}));
}

ballast_status try_product(ballast_device device) {
  const Array a = square_of(device, 1);
  return multiply(a, a, square(device));
}

TEST(Machine, StubDriver) {
  machine().init_result = 34;
  expect_no_cuda("stubs folder");
}

TEST(Machine, DriverWithoutGpu) {
  machine().init_result = 100;
  expect_no_cuda("CUDA_VISIBLE_DEVICES");
}

TEST(Machine, OldDriver) {
  machine().driver_version = 11080;
  expect_no_cuda("CUDA 11.8, and 12.0 is needed. Install NVIDIA's driver, version 525");
}

TEST(Machine, WithoutCublasOnlyLargeProductsFail) {
  install("without-cublas");
  const Device device = cuda();
  expect_kernels_work(device);
  EXPECT_TRUE(fails_with(try_product(device), BALLAST_UNAVAILABLE, "pip install nvidia-cublas"));
  EXPECT_TRUE(fails_with(try_product(device), BALLAST_UNAVAILABLE, "without-cublas/libcublas.so.12"));
  expect_kernels_work(device);
}

TEST(Machine, WithoutNvrtcTransfersWork) {
  install("nothing");
  const Array x = upload(cuda(), Floats{1, 2});
  EXPECT_TRUE(fails_with(ballast_scal(kDefaultStream, x, 3, 0), BALLAST_UNAVAILABLE, "NVRTC could not be loaded"));
  EXPECT_EQ(read(x), (Floats{1, 2}));
}

TEST(Machine, Cuda12OnADriverFor13) {
  install("12");
  expect_kernels_work(cuda());
  EXPECT_EQ(sum_by_gemm(cuda(), 1), kOrder);
}

TEST(Machine, Cuda13IsNotUsedOnADriverFor12) {
  machine().driver_version = 12040;
  EXPECT_TRUE(fails_with(try_product(cuda()), BALLAST_UNAVAILABLE, "nvidia-cublas-cu12"));
}

TEST(Machine, Cuda13IsNotUsedOnAGpuThatItDropped) {
  machine().capability = 70;
  EXPECT_TRUE(fails_with(try_product(cuda()), BALLAST_UNAVAILABLE, "nvidia-cublas-cu12"));
}

TEST(Machine, AGpuNewerThanNvrtcGetsPtx) {
  machine().capability = 990;
  forget_kernels();
  expect_kernels_work(cuda());
  EXPECT_GT(cuda_standin_calls(CUDA_STANDIN_COMPILE), 0);
}

TEST(Machine, AnOlderNvrtcDoesNotTakeTheThreadsLocale) {
  forget_kernels();
  const locale_t ours = newlocale(LC_ALL_MASK, "C.UTF-8", nullptr);
  const locale_t before = uselocale(ours);
  expect_kernels_work(cuda());
  EXPECT_EQ(uselocale(before), ours);
  freelocale(ours);
}

TEST(Machine, OurKernelsTakeWhatCublasLacks) {
  machine().capability = 75;
  const Device device = cuda();
  const Array a = made<Array>(ballast_array_copy, kDefaultStream, square_of(device, 2), BALLAST_BFLOAT16);
  const Array c = square(device);
  check(multiply(a, a, c));
  EXPECT_EQ(read(c).back(), 4 * kOrder);
  EXPECT_EQ(cuda_standin_calls(CUDA_STANDIN_CUBLAS), 0);
}

TEST(Machine, OurKernelsTakeOverWhileThereIsNoRoomForCublas) {
  machine().memory_bytes = 40 << 20;
  const Device device = cuda();
  Array filler = create(device, BALLAST_UINT8, {20 << 20});
  EXPECT_EQ(sum_by_gemm(device, 1), kOrder);
  EXPECT_EQ(cuda_standin_calls(CUDA_STANDIN_CUBLAS), 0);
  filler.reset();
  EXPECT_EQ(sum_by_gemm(device, 1), kOrder);
  EXPECT_EQ(cuda_standin_calls(CUDA_STANDIN_CUBLAS), 1);
}

TEST(Machine, TwoGpusKeepTheirMemoryApart) {
  machine().devices = 2;
  const Device second = open_device("cuda:1");
  const Array x = upload(cuda(), Floats{1, 2});
  EXPECT_EQ(sum_by_gemm(second, 1), kOrder);
  EXPECT_EQ(read(made<Array>(ballast_array_to_device, kDefaultStream, x, second)), (Floats{1, 2}));
  ballast_array refused = 0;
  EXPECT_TRUE(
      fails_with(ballast_array_borrow(second, describe(x).memory, 8, BALLAST_FLOAT32, 0, nullptr, nullptr, &refused),
                 BALLAST_DEVICE_MISMATCH, "is on cuda:0"));
}

TEST(Machine, TheEnvironmentCannotForceTf32) {
  setenv("NVIDIA_TF32_OVERRIDE", "1", 1);
  const Device device = cuda();
  EXPECT_EQ(sum_by_gemm(device, kFinerThanTf32), kOrder * kFinerThanTf32);
  EXPECT_EQ(sum_by_gemm(device, kFinerThanTf32, BALLAST_PRECISION_TF32), kOrder);
  const std::string software = label(device, BALLAST_DEVICE_SOFTWARE);
  EXPECT_NE(software.find("NVIDIA_TF32_OVERRIDE=1"), std::string::npos) << software;
}

TEST(Calls, EachKindOfBatchIsOneCall) {
  const Device device = cuda();
  const Array storage = upload(device, Floats(3 * kOrder * kOrder, 1));
  const Array c = create(device, BALLAST_FLOAT32, {3, kOrder, kOrder});
  const auto routine_for = [&](int64_t batch_stride, int64_t offset) {
    const Array a = view_as(storage, BALLAST_FLOAT32, {3, kOrder, kOrder}, {batch_stride, kOrder, 1}, offset);
    const int64_t before = cuda_standin_calls(CUDA_STANDIN_CUBLAS);
    check(multiply(a, a, c));
    EXPECT_EQ(cuda_standin_calls(CUDA_STANDIN_CUBLAS), before + 1);
    return std::string(cuda_standin_last_product());
  };
  EXPECT_EQ(routine_for(kOrder * kOrder, 0), "cublasGemmStridedBatchedEx_64");
  EXPECT_EQ(routine_for(0, 0), "cublasGemmBatchedEx_64");
  EXPECT_EQ(routine_for(-kOrder * kOrder, 2 * kOrder * kOrder), "cublasGemmBatchedEx_64");
  EXPECT_EQ(read(c), Floats(3 * kOrder * kOrder, kOrder));
}

TEST(Calls, ASmallResultReachesTheHostInOneLaunchAndNoCopy) {
  const Array x = upload(cuda(), Floats{1, -7, 3});
  const int64_t copies = cuda_standin_calls(CUDA_STANDIN_COPY);
  int64_t index = 0;
  ballast_value product{};
  check(ballast_iamax_host(kDefaultStream, x, &index));
  check(ballast_dot_host(kDefaultStream, x, x, &product));
  EXPECT_EQ(index, 1);
  EXPECT_EQ(product.real, 59);
  EXPECT_EQ(cuda_standin_calls(CUDA_STANDIN_LAUNCH), 2);
  EXPECT_EQ(cuda_standin_calls(CUDA_STANDIN_COPY), copies);
  EXPECT_EQ(cuda_standin_live(CUDA_STANDIN_DEVICE_BLOCKS), 1);
}

TEST(Calls, StreamsComeAndGoWithoutWaitingOrPilingUpHandles) {
  const Device device = cuda();
  for (int i = 0; i < 20; ++i) {
    const Stream stream = create_stream(device);
    const Array a = square(device);
    write(a, Floats(kOrder * kOrder, 1), stream);
    check(multiply(a, a, square(device), stream));
  }
  EXPECT_EQ(cuda_standin_calls(CUDA_STANDIN_WAIT), 0);
  EXPECT_LE(cuda_standin_live(CUDA_STANDIN_CUBLAS_HANDLES), 4);
  EXPECT_LE(cuda_standin_live(CUDA_STANDIN_PINNED_BLOCKS), 4);
}

TEST(Failure, InQueuedWorkReachesTheNextReadAndStays) {
  const Device device = cuda();
  const Array a = square_of(device, 1);
  const Array c = square_of(device, 0);
  check(ballast_device_synchronize(device));
  cuda_standin_fail(CUDA_STANDIN_EXECUTE, 1, 0);
  check(multiply(a, a, c));
  Floats values(kOrder * kOrder, -1);
  EXPECT_TRUE(fails_with(ballast_array_read(kDefaultStream, c, values.data(), std::ssize(values) * 4),
                         BALLAST_DEVICE_LOST, "CUDA_ERROR_ILLEGAL_ADDRESS"));
  EXPECT_EQ(values.front(), -1);
  EXPECT_EQ(multiply(a, a, c), BALLAST_DEVICE_LOST);
  EXPECT_EQ(sum_by_gemm(open_device("cpu"), 1), kOrder);
}

TEST(Failure, ALostDeviceIsRecognisedBehindCublasStatus) {
  const Device device = cuda();
  const Array a = square_of(device, 1);
  const Array c = square_of(device, 0);
  check(multiply(a, a, c));
  cuda_standin_lose_device();
  EXPECT_TRUE(fails_with(multiply(a, a, c), BALLAST_DEVICE_LOST, "cublasGemmEx_64"));
}

// On a device of its own, so that all it had is destroyed at the end.
void work_in(uint64_t context) {
  const Device device = made<Device>(ballast_device_borrow, "cuda", context, 0);
  const Stream stream = create_stream(device);
  const Array a = square_of(device, 1);
  const Array c = square(device);
  check(ballast_scal(stream, a, 2, 0));
  check(multiply(a, a, c));
  EXPECT_EQ(read(c, stream).back(), 4 * kOrder);
}

Shape live_objects() {
  Shape counts;
  for (int kind = 0; kind < CUDA_STANDIN_QUEUED_WORK; ++kind) {
    counts.push_back(cuda_standin_live(static_cast<cuda_standin_object>(kind)));
  }
  return counts;
}

TEST(Failure, AtEveryPointLeaksNothingAndPassesAway) {
  const uint64_t context = figure(cuda(), BALLAST_DEVICE_NATIVE_CONTEXT);
  const Shape before = live_objects();
  for (const cuda_standin_call kind :
       {CUDA_STANDIN_ALLOCATE, CUDA_STANDIN_CREATE, CUDA_STANDIN_LAUNCH, CUDA_STANDIN_COPY, CUDA_STANDIN_CUBLAS}) {
    int reported = 0;
    for (int attempt = 2, injected = 1; injected > 0; ++attempt) {
      const int64_t failures = cuda_standin_failures(kind);
      cuda_standin_fail(kind, attempt / 2, attempt % 2);
      try {
        work_in(context);
      } catch (const Failure&) {
        ++reported;
      }
      injected = static_cast<int>(cuda_standin_failures(kind) - failures);
      cuda_standin_fail(kind, 0, 0);
      ASSERT_EQ(live_objects(), before) << "call " << attempt / 2 << " of kind " << kind;
    }
    EXPECT_GT(reported, 0) << kind;
  }
}

TEST(Failure, OfTheCompilerIsReportedAndNotRemembered) {
  forget_kernels();
  const Device device = cuda();
  cuda_standin_fail(CUDA_STANDIN_COMPILE, 1, 0);
  EXPECT_TRUE(fails_with(ballast_scal(kDefaultStream, upload(device, Floats{1, 2}), 3, 0), BALLAST_BACKEND_FAILURE,
                         "nvrtcCompileProgram"));
  expect_kernels_work(device);
}

}  // namespace
}  // namespace ballast::test
