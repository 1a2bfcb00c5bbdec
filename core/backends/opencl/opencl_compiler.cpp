#include "backends/opencl/opencl_compiler.hpp"

#include <algorithm>
#include <optional>
#include <vector>

#include "backends/opencl/backlog.hpp"
#include "kernels/sources.hpp"

namespace ballast::opencl {
namespace {

// The setting lets either kind of device run, and so test, the kernels and the vendor calls that the other kind gets.
bool is_tuned_as_gpu(const Properties& properties) {
  const std::string tuning = platform::environment("BALLAST_OPENCL_TUNING");
  if (tuning.empty()) return properties.is_gpu;
  if (tuning != "gpu" && tuning != "cpu") {
    fail(Status::invalid_argument, "BALLAST_OPENCL_TUNING is \"", tuning, "\", but must be gpu or cpu");
  }
  return tuning == "gpu";
}

kernels::Limits limits_of(cl_device_id device, const Properties& properties) {
  std::vector<size_t> item_sizes(device_info<cl_uint>(device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS));
  check(api().clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, item_sizes.size() * sizeof(size_t),
                              item_sizes.data(), nullptr),
        "clGetDeviceInfo");
  const size_t group_size = std::min(item_sizes.at(0), device_info<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE));
  const cl_ulong local_bytes = std::min<cl_ulong>(device_info<cl_ulong>(device, CL_DEVICE_LOCAL_MEM_SIZE), 1 << 30);
  return {.max_group_size = static_cast<int>(group_size),
          .local_memory_bytes = static_cast<int>(local_bytes),
          .compute_units = static_cast<int>(device_info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS)),
          .is_gpu = is_tuned_as_gpu(properties),
          .has_float64 = properties.has_float64};
}

// Without -w, drivers print a count of warnings. The rounding option fails the build where the device lacks it.
std::string options_for(const Properties& properties) {
  return concat("-cl-std=CL1.2 -w", properties.rounds_correctly ? " -cl-fp32-correctly-rounded-divide-sqrt" : "");
}

// PoCL runs code that it generates at a kernel's first launch, and caches that on disk by source. Asking it for a
// binary only makes it generate a second version that never runs, which takes half as long again.
bool keeps_its_own_binaries(cl_device_id device) {
  auto* const vendor = device_info<cl_platform_id>(device, CL_DEVICE_PLATFORM);
  return info<std::string>(api().clGetPlatformInfo, vendor, CL_PLATFORM_NAME) == "Portable Computing Language";
}

}  // namespace

OpenClCompiler::OpenClCompiler(cl_context context, cl_device_id device, const Properties& properties)
    : context_(context),
      device_(device),
      limits_(limits_of(device, properties)),
      keeps_its_own_binaries_(keeps_its_own_binaries(device)),
      options_(options_for(properties)),
      fingerprint_(concat(keeps_its_own_binaries_ ? "opencl source\n" : "opencl binary\n", properties.model, '\n',
                          properties.software, '\n', device_info<std::string>(device, CL_DEVICE_VERSION), '\n',
                          options_)) {}

std::string_view OpenClCompiler::prelude() const { return kernels::source_text("opencl_prelude.cl"); }

std::string OpenClCompiler::compile(const std::string& source) {
  return keeps_its_own_binaries_ ? source : binary_of(built_from_source(source).get());
}

std::shared_ptr<kernels::Kernel> OpenClCompiler::load(const std::string& binary) {
  const Owned<cl_program> program = keeps_its_own_binaries_ ? built_from_source(binary) : built_from_binary(binary);
  cl_int code = CL_SUCCESS;
  auto kernel = std::make_shared<OpenClKernel>();
  kernel->handle.reset(api().clCreateKernel(program.get(), "ballast_kernel", &code));
  check(code, "clCreateKernel");
  if (!is_gpu(device_)) wait_first_at_exit();
  return kernel;
}

Owned<cl_program> OpenClCompiler::built_from_source(const std::string& source) {
  const char* text = source.c_str();
  cl_int code = CL_SUCCESS;
  Owned<cl_program> program(api().clCreateProgramWithSource(context_, 1, &text, nullptr, &code));
  check(code, "clCreateProgramWithSource");
  build(program.get());
  return program;
}

Owned<cl_program> OpenClCompiler::built_from_binary(const std::string& binary) {
  const size_t size = binary.size();
  const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
  cl_int code = CL_SUCCESS;
  Owned<cl_program> program(api().clCreateProgramWithBinary(context_, 1, &device_, &size, &bytes, nullptr, &code));
  check(code, "clCreateProgramWithBinary");
  build(program.get());
  return program;
}

void OpenClCompiler::build(cl_program program) {
  // A driver that embeds LLVM may install its crash handlers as late as its first build.
  std::optional<platform::SignalHandlersGuard> guard;
  if (!built_before_.exchange(true)) guard.emplace();
  const cl_int code = api().clBuildProgram(program, 1, &device_, options_.c_str(), nullptr, nullptr);
  if (code == CL_BUILD_PROGRAM_FAILURE) {
    fail(Status::backend_failure, "the OpenCL driver could not build a kernel:\n",
         info<std::string>(api().clGetProgramBuildInfo, program, device_, CL_PROGRAM_BUILD_LOG));
  }
  check(code, "clBuildProgram");
}

// A program has a slot for each device of its context, and a borrowed context may have several.
std::string OpenClCompiler::binary_of(cl_program program) const {
  const size_t count = info<cl_uint>(api().clGetProgramInfo, program, CL_PROGRAM_NUM_DEVICES);
  const auto fill = [&](cl_program_info name, auto& values) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression)
    check(api().clGetProgramInfo(program, name, count * sizeof values[0], values.data(), nullptr), "clGetProgramInfo");
  };
  std::vector<size_t> sizes(count);
  fill(CL_PROGRAM_BINARY_SIZES, sizes);
  std::vector<std::string> binaries(count);
  std::vector<char*> targets(count);
  for (size_t slot = 0; slot < count; ++slot) {
    binaries[slot].resize(sizes[slot]);
    targets[slot] = binaries[slot].data();
  }
  fill(CL_PROGRAM_BINARIES, targets);
  // Only our device was built for.
  return binaries[std::max_element(sizes.begin(), sizes.end()) - sizes.begin()];
}

}  // namespace ballast::opencl
