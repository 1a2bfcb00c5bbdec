// NVRTC, modules and launches. NVIDIA's own NVRTC compiles each kernel, and then the stand-in hands back, in place of
// the cubin, the source under a line that gives the kernel's largest group. Loading that compiles it for the host.

#include <dlfcn.h>
#include <nvrtc.h>

#include <algorithm>
#include <clocale>
#include <cstring>
#include <string_view>

#include "host_kernel.hpp"
#include "kernels/launcher.hpp"
#include "machine.hpp"

using namespace standin;

namespace {

constexpr std::string_view kMagic = "// CUDA stand-in, threads: ";

template <class Function>
Function* real_nvrtc(const char* name) {
  static void* library = dlopen(STANDIN_REAL_NVRTC, RTLD_NOW | RTLD_LOCAL);
  require(library != nullptr, "cannot load " STANDIN_REAL_NVRTC);
  return reinterpret_cast<Function*>(dlsym(library, name));
}

#define REAL(function) real_nvrtc<decltype(function)>(#function)

struct Compilation {
  nvrtcProgram real = nullptr;
  std::string source;
  std::string binary;
  bool is_cubin = false;
};

Compilation& compilation(nvrtcProgram program) { return *reinterpret_cast<Compilation*>(program); }

std::string largest_group(nvrtcProgram real) {
  size_t bytes = 0;
  REAL(nvrtcGetPTXSize)(real, &bytes);
  std::string ptx(bytes, '\0');
  REAL(nvrtcGetPTX)(real, ptx.data());
  const std::string_view directive = ".maxntid ";
  const size_t found = ptx.find(directive);
  require(found != std::string::npos, "a kernel without launch bounds");
  return std::to_string(std::stoi(ptx.substr(found + directive.size(), 8)));
}

struct Module {
  CUcontext context;
  std::string source;
  unsigned largest_group;
  StandinKernel* kernel = nullptr;
};

Table<CUmodule, Module>& modules() {
  static auto& table = *new Table<CUmodule, Module>("module");
  return table;
}

// The driver trusts its caller about the arguments. Ours ends the list with null and points at Argument::bits, which
// lets the stand-in check their number and types too.
std::vector<unsigned long> checked_arguments(const StandinKernel& kernel, void** given) {
  using ballast::kernels::Argument;
  static_assert(offsetof(Argument, bits) == 0);
  std::vector<unsigned long> values;
  for (int i = 0; i < kernel.parameter_count; ++i) {
    require(given[i] != nullptr, "a launch with ", i, " arguments for ", kernel.parameter_count, " parameters");
    const auto& argument = *static_cast<const Argument*>(given[i]);
    const StandinParameter& parameter = kernel.parameters[i];
    require(argument.bytes == parameter.bytes && argument.is_memory == parameter.is_pointer, "argument ", i,
            " of a launch does not have its parameter's type");
    values.push_back(argument.bits);
  }
  require(given[kernel.parameter_count] == nullptr, "a launch with too many arguments");
  return values;
}

}  // namespace

nvrtcResult nvrtcVersion(int* major, int* minor) { return REAL(nvrtcVersion)(major, minor); }
nvrtcResult nvrtcGetNumSupportedArchs(int* count) { return REAL(nvrtcGetNumSupportedArchs)(count); }
nvrtcResult nvrtcGetSupportedArchs(int* architectures) { return REAL(nvrtcGetSupportedArchs)(architectures); }

nvrtcResult nvrtcCreateProgram(nvrtcProgram* program, const char* source, const char* name, int header_count,
                               const char* const* headers, const char* const* header_names) {
  auto* made = new Compilation{nullptr, source, "", false};
  *program = reinterpret_cast<nvrtcProgram>(made);
  return REAL(nvrtcCreateProgram)(&made->real, source, name, header_count, headers, header_names);
}

nvrtcResult nvrtcDestroyProgram(nvrtcProgram* program) {
  const std::unique_ptr<Compilation> owned(&compilation(std::exchange(*program, nullptr)));
  return REAL(nvrtcDestroyProgram)(&owned->real);
}

nvrtcResult nvrtcCompileProgram(nvrtcProgram program, int count, const char* const* given) {
  if (fails(CUDA_STANDIN_COMPILE)) return NVRTC_ERROR_COMPILATION;
  const std::span options(given, count);
  const auto has = [&](std::string_view start) {
    return std::ranges::any_of(options, [&](std::string_view option) { return option.starts_with(start); });
  };
  require(has("--fmad=false") && !has("--use_fast_math"), "a kernel is compiled with contraction or fast math");
  Compilation& made = compilation(program);
  made.is_cubin = has("--gpu-architecture=sm_");
  const nvrtcResult result = REAL(nvrtcCompileProgram)(made.real, count, given);
  // As NVRTC does before 12.6.2.
  uselocale(newlocale(LC_ALL_MASK, "C", nullptr));
  if (result != NVRTC_SUCCESS) return result;

  size_t cubin_bytes = 0;
  REAL(nvrtcGetCUBINSize)(made.real, &cubin_bytes);
  require(made.is_cubin == (cubin_bytes > 0), "NVRTC made no cubin");
  made.binary = ballast::concat(kMagic, largest_group(made.real), '\n', made.source, '\0');
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetProgramLogSize(nvrtcProgram program, size_t* bytes) {
  return REAL(nvrtcGetProgramLogSize)(compilation(program).real, bytes);
}

nvrtcResult nvrtcGetProgramLog(nvrtcProgram program, char* log) {
  return REAL(nvrtcGetProgramLog)(compilation(program).real, log);
}

nvrtcResult nvrtcGetPTXSize(nvrtcProgram program, size_t* bytes) {
  *bytes = compilation(program).binary.size();
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetPTX(nvrtcProgram program, char* binary) {
  std::ranges::copy(compilation(program).binary, binary);
  return NVRTC_SUCCESS;
}

nvrtcResult nvrtcGetCUBINSize(nvrtcProgram program, size_t* bytes) {
  require(compilation(program).is_cubin, "a virtual architecture has no cubin");
  return nvrtcGetPTXSize(program, bytes);
}

nvrtcResult nvrtcGetCUBIN(nvrtcProgram program, char* binary) { return nvrtcGetPTX(program, binary); }

CUresult cuModuleLoadData(CUmodule* module, const void* image) {
  const Call call(__func__);
  if (const CUresult failure = Call::status(CUDA_STANDIN_CREATE, CUDA_ERROR_OUT_OF_MEMORY)) return failure;
  const std::string text = static_cast<const char*>(image);
  if (!text.starts_with(kMagic)) return CUDA_ERROR_INVALID_IMAGE;
  *module = modules().add({call.context(), text, static_cast<unsigned>(std::stoi(text.substr(kMagic.size(), 8)))});
  ++machine().live[CUDA_STANDIN_MODULES];
  return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
  const Call call(__func__);
  call.require_own(modules()[module].context, "module");
  modules().remove(module);
  --machine().live[CUDA_STANDIN_MODULES];
  return Call::status();
}

// A module has one function, which shares its handle.
CUresult cuModuleGetFunction(CUfunction* function, CUmodule handle, const char* name) {
  const Call call(__func__);
  Module& module = modules()[handle];
  call.require_own(module.context, "module");
  module.kernel = &load_for_host(module.source, name);
  *function = reinterpret_cast<CUfunction>(handle);
  return Call::status();
}

CUresult cuLaunchKernel(CUfunction function, unsigned groups, unsigned groups_y, unsigned groups_z, unsigned threads,
                        unsigned threads_y, unsigned threads_z, unsigned shared_bytes, CUstream stream, void** given,
                        void** extra) {
  const Call call(__func__);
  if (const CUresult failure = Call::status(CUDA_STANDIN_LAUNCH, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES)) return failure;
  const auto handle = reinterpret_cast<CUmodule>(function);
  const Module& module = modules()[handle];
  call.require_own(module.context, "kernel");
  require(groups_y == 1 && groups_z == 1 && threads_y == 1 && threads_z == 1 && shared_bytes == 0 && extra == nullptr,
          "a kind of launch that is not modelled");
  require(groups > 0 && groups <= INT32_MAX, "a launch of ", groups, " groups");
  require(threads > 0 && threads <= module.largest_group, "a group of ", threads, " threads, for a kernel built for ",
          module.largest_group);

  enqueue(call.stream(stream), [=, arguments = checked_arguments(*module.kernel, given)]() mutable {
    const Module& still_loaded = modules()[handle];
    std::vector<StandinRange> memory;
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (!still_loaded.kernel->parameters[i].is_pointer || arguments[i] == 0) continue;
      // Addressing is unified, so a kernel reaches pinned memory at its host address.
      if (const std::span pinned = pinned_block_around(arguments[i]); !pinned.empty()) {
        memory.push_back({reinterpret_cast<unsigned long>(pinned.data()), pinned.size()});
        continue;
      }
      const std::span block = block_around(arguments[i], still_loaded.context);
      require(!block.empty(), "argument ", i, " of a kernel is not in live device memory of its context");
      memory.push_back({reinterpret_cast<unsigned long>(block.data()), block.size()});
      arguments[i] -= kDeviceBase;
    }
    run_grid(*still_loaded.kernel, groups, threads, arguments, memory);
  });
  return CUDA_SUCCESS;
}
