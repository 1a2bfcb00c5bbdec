// Failures of the CUDA stand-in, which is no GPU.
#include <cuda_standin.h>
#include <gtest/gtest.h>

#include "faults/host_memory.hpp"
#include "faults/lost_device.hpp"

namespace ballast::test {
namespace {

Fault fault_of(cuda_standin_call kind, const char* name) {
  const auto failures = std::make_shared<int64_t>();
  const auto arm = [=](int64_t nth, bool for_good) {
    *failures = cuda_standin_failures(kind);
    cuda_standin_fail(kind, nth, for_good ? 1 : 0);
  };
  const auto disarm = [=] {
    cuda_standin_fail(kind, 0, 0);
    return cuda_standin_failures(kind) > *failures;
  };
  return {name, arm, disarm};
}

Shape live_objects() {
  Shape counts;
  for (int kind = 0; kind < CUDA_STANDIN_QUEUED_WORK; ++kind) {
    counts.push_back(cuda_standin_live(static_cast<cuda_standin_object>(kind)));
  }
  counts[CUDA_STANDIN_EVENTS] = std::max(counts[CUDA_STANDIN_EVENTS], kEventsKept);
  return counts;
}

TEST(CudaStandIn, ARepeatedCallOfEachFunctionAllocatesNothing) {
  expect_repeated_calls_to_allocate_nothing(open_device("cuda"), 4);
}

TEST(CudaStandIn, FailsAtEveryPointOfEachFunction) {
  const Device cuda = open_device("cuda");
  for (const Fault& fault : {host_allocation_fault(), fault_of(CUDA_STANDIN_ALLOCATE, "device allocations"),
                             fault_of(CUDA_STANDIN_CREATE, "new objects"), fault_of(CUDA_STANDIN_LAUNCH, "launches"),
                             fault_of(CUDA_STANDIN_COPY, "copies"), fault_of(CUDA_STANDIN_CUBLAS, "cuBLAS calls")}) {
    sweep_functions(cuda, fault, live_objects);
  }
}

TEST(CudaStandIn, FailsAtEveryPointOfANewDevicesFirstWork) {
  const Device cuda = open_device("cuda");
  const auto work = [&] { work_on_a_new_device(cuda); };
  EXPECT_GT(sweep(work, host_allocation_fault(), live_objects), 0);
  setenv("BALLAST_CACHE_DIR", "/dev/null", 1);
  EXPECT_GT(sweep(work, fault_of(CUDA_STANDIN_COMPILE, "compilations"), live_objects), 0);
  unsetenv("BALLAST_CACHE_DIR");
}

// Last, since the device stays lost.
TEST(CudaStandIn, ALostDeviceRefusesEveryFunction) {
  expect_loss_is_reported(open_device("cuda"), [] { cuda_standin_fail(CUDA_STANDIN_EXECUTE, 1, 0); });
}

}  // namespace
}  // namespace ballast::test
