// The stand-in is worth only the faults that it catches, so each kind is planted here.

#include <cuda.h>
#include <gtest/gtest.h>

#include <array>
#include <string>

#include "kernels/launcher.hpp"

namespace {

class Strictness : public testing::Test {
 protected:
  void SetUp() override {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    CUcontext context = nullptr;
    cuInit(0);
    cuDevicePrimaryCtxRetain(&context, 0);
    cuCtxPushCurrent(context);
    cuMemAlloc(&memory_, sizeof values_);
    cuStreamCreate(&stream_, CU_STREAM_NON_BLOCKING);
  }

  // Queues `body` on 8 threads, with `x` for the memory and `t` for the thread.
  void launch(const std::string& body, ballast::kernels::Argument number = 0) {
    const std::string source = "// CUDA stand-in, threads: 8\nextern \"C\" __global__ void kernel(float* x, int n) {" +
                               ("const int t = threadIdx.x; " + body) + "}";
    CUmodule module = nullptr;
    CUfunction function = nullptr;
    cuModuleLoadData(&module, source.c_str());
    cuModuleGetFunction(&function, module, "kernel");
    ballast::kernels::Argument pointer(reinterpret_cast<void*>(memory_));
    std::array<void*, 3> arguments{&pointer, &number, nullptr};
    cuLaunchKernel(function, 1, 1, 1, 8, 1, 1, 0, stream_, arguments.data(), nullptr);
  }

  const std::array<float, 8>& read_on(CUstream stream) {
    cuMemcpyDtoHAsync(values_.data(), memory_, sizeof values_, stream);
    return values_;
  }

  CUdeviceptr memory_ = 0;
  CUstream stream_ = nullptr;
  std::array<float, 8> values_{};
};

constexpr std::array<float, 8> kReversed{7, 6, 5, 4, 3, 2, 1, 0};
const std::string kReverse = "__shared__ float s[8]; s[t] = t; __syncthreads(); x[t] = s[7 - t];";

TEST_F(Strictness, AMissingDependencyGivesAWrongResult) {
  launch(kReverse);
  EXPECT_NE(read_on(nullptr), kReversed);
  EXPECT_EQ(read_on(stream_), kReversed);
}

TEST_F(Strictness, AMissingBarrierGivesAWrongResult) {
  launch("__shared__ float s[8]; s[t] = t; x[t] = s[7 - t];");
  EXPECT_NE(read_on(stream_), kReversed);
}

TEST_F(Strictness, FaultsOfKernelsEndTheProcess) {
  const auto run = [&](const std::string& body) { launch(body), read_on(stream_); };
  EXPECT_DEATH(run("x[t + 1] = 0;"), "outside the allocations");
  EXPECT_DEATH(run("__shared__ float s[7]; s[t] = t; __syncthreads(); x[t] = s[n];"), "past the end of an array");
  EXPECT_DEATH(run("struct alignas(16) Four { float at[4]; }; *(Four*)(x + 1) = Four{};"), "misaligned");
  EXPECT_DEATH(run("if (t > 0) __syncthreads();"), "only some");
}

TEST_F(Strictness, FaultsOfHostCodeEndTheProcess) {
  CUcontext popped = nullptr;
  EXPECT_DEATH(launch(kReverse, int64_t{0}), "argument 1 of a launch");
  EXPECT_DEATH((launch(kReverse), cuMemFree(memory_), cuStreamSynchronize(stream_)), "not in live device memory");
  EXPECT_DEATH((cuCtxPopCurrent(&popped), cuMemFree(memory_)), "no current context");
  EXPECT_DEATH((++memory_, read_on(stream_)), "past the end of its allocation");
}

}  // namespace
