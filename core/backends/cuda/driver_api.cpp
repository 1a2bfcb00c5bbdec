#include "backends/cuda/driver_api.hpp"

#include <algorithm>
#include <array>

#include "base/mutex.hpp"
#include "base/platform.hpp"

namespace ballast::cuda {
namespace {

constexpr int kOldestVersion = 12000;
constexpr std::string_view kRemedy =
    "Install NVIDIA's driver, version 525 or newer; in a container, pass the GPU in (docker run --gpus all).";

const char* name_of(CUresult result) {
  const char* name = nullptr;
  return api().cuGetErrorName.unchecked(result, &name) == CUDA_SUCCESS ? name : "an unknown error";
}

void initialise() {
  const platform::SignalHandlersGuard signals;
  const CUresult result = api().cuInit.unchecked(0);
  if (result == CUDA_SUCCESS) return;
  if (result == CUDA_ERROR_STUB_LIBRARY) {
    fail(Status::unavailable, "libcuda.so.1 is the toolkit's stub, which is only for linking. ",
         "Take its stubs folder off LD_LIBRARY_PATH. ", kRemedy);
  }
  fail(Status::unavailable, "NVIDIA's driver does not start: cuInit gave ", name_of(result),
       ". Check that nvidia-smi lists a GPU, and that CUDA_VISIBLE_DEVICES does not hide it. ", kRemedy);
}

}  // namespace

template <>
void fail_with(CUresult result, const char* function) {
  const std::string what = concat(function, " gave ", name_of(result), " (", static_cast<int>(result), ")");
  if (is_fatal(result)) fail(Status::device_lost, what, "; CUDA works again only in a new process");
  fail(result == CUDA_ERROR_OUT_OF_MEMORY ? Status::out_of_memory : Status::backend_failure, what);
}

bool is_fatal(CUresult result) {
  // By number, since the headers of CUDA 12 lack some: shut down; memory, link and peer faults; a kernel's faults and a
  // destroyed context; stopped by MPS or another device; unknown.
  constexpr std::array kFatal{4, 214, 220, 226, 700, 702, 709, 710, 714, 715, 716, 717, 718, 719, 721, 810, 911, 999};
  return std::ranges::find(kFatal, static_cast<int>(result)) != kFatal.end();
}

const DriverApi& api() {
  static const DriverApi& table = *new DriverApi{Library("NVIDIA's driver", {"libcuda.so.1"}, kRemedy)};
  return table;
}

int start_driver() {
  static const uint32_t started_at = (initialise(), fork_depth());
  if (started_at != fork_depth()) {
    fail(Status::unavailable, "CUDA was started before this process was forked, and does not survive a fork. ",
         "Start the child afresh (spawn), or fork first.");
  }
  if (const int version = driver_version(); version < kOldestVersion) {
    fail(Status::unavailable, "NVIDIA's driver is too old: it runs CUDA ", version_text(version),
         ", and 12.0 is needed. ", kRemedy);
  }
  int count = 0;
  api().cuDeviceGetCount(&count);
  if (count == 0) fail(Status::unavailable, "NVIDIA's driver lists no GPU. ", kRemedy);
  return count;
}

int driver_version() {
  int version = 0;
  api().cuDriverGetVersion(&version);
  return version;
}

std::string version_text(int version) { return concat(version / 1000, '.', version % 1000 / 10); }

}  // namespace ballast::cuda
