#include "backends/cuda/compiler.hpp"

#include <nvrtc.h>

#include <mutex>
#include <vector>

#include "backends/cuda/toolkit.hpp"
#include "backends/cuda/workarounds.hpp"
#include "base/platform.hpp"
#include "kernels/sources.hpp"

namespace ballast::cuda {

template <>
[[noreturn]] void fail_with(nvrtcResult result, const char* function) {
  fail(result == NVRTC_ERROR_OUT_OF_MEMORY ? Status::out_of_memory : Status::backend_failure, function,
       " gave NVRTC's error ", static_cast<int>(result));
}

namespace {

struct NvrtcApi {
  Library library;

  BALLAST_CUDA_ENTRY(nvrtcVersion);
  BALLAST_CUDA_ENTRY(nvrtcGetNumSupportedArchs);
  BALLAST_CUDA_ENTRY(nvrtcGetSupportedArchs);
  BALLAST_CUDA_ENTRY(nvrtcCreateProgram);
  BALLAST_CUDA_ENTRY(nvrtcDestroyProgram);
  BALLAST_CUDA_ENTRY(nvrtcCompileProgram);
  BALLAST_CUDA_ENTRY(nvrtcGetProgramLogSize);
  BALLAST_CUDA_ENTRY(nvrtcGetProgramLog);
  BALLAST_CUDA_ENTRY(nvrtcGetCUBINSize);
  BALLAST_CUDA_ENTRY(nvrtcGetCUBIN);
  BALLAST_CUDA_ENTRY(nvrtcGetPTXSize);
  BALLAST_CUDA_ENTRY(nvrtcGetPTX);
};

class Compilation {
 public:
  Compilation(const NvrtcApi& nvrtc, const std::string& source) : nvrtc_(nvrtc) {
    nvrtc_.nvrtcCreateProgram(&program_, source.c_str(), "ballast.cu", 0, nullptr, nullptr);
  }
  ~Compilation() { nvrtc_.nvrtcDestroyProgram.unchecked(&program_); }
  Compilation(const Compilation&) = delete;
  Compilation& operator=(const Compilation&) = delete;

  void run(std::span<const char* const> options) {
    const platform::SignalHandlersGuard signals;
    // NVRTC has read decimal points by the caller's locale, and before 12.6.2 it leaves the thread in the "C" locale.
    const platform::PlainLocale locale;
    const nvrtcResult result =
        nvrtc_.nvrtcCompileProgram.unchecked(program_, static_cast<int>(options.size()), options.data());
    if (result == NVRTC_SUCCESS) return;
    fail_with(result, concat("nvrtcCompileProgram (", log().c_str(), ")").c_str());
  }

  [[nodiscard]] std::string cubin() const { return read(nvrtc_.nvrtcGetCUBINSize, nvrtc_.nvrtcGetCUBIN); }
  [[nodiscard]] std::string ptx() const { return read(nvrtc_.nvrtcGetPTXSize, nvrtc_.nvrtcGetPTX); }

 private:
  [[nodiscard]] std::string log() const { return read(nvrtc_.nvrtcGetProgramLogSize, nvrtc_.nvrtcGetProgramLog); }

  [[nodiscard]] std::string read(const decltype(NvrtcApi::nvrtcGetPTXSize)& get_size,
                                 const decltype(NvrtcApi::nvrtcGetPTX)& get) const {
    size_t size = 0;
    get_size(program_, &size);
    std::string bytes(size, '\0');
    get(program_, bytes.data());
    return bytes;
  }

  const NvrtcApi& nvrtc_;
  nvrtcProgram program_ = nullptr;
};

// As 1000 * major + 10 * minor.
int version_of(const NvrtcApi& nvrtc) {
  int major = 0;
  int minor = 0;
  nvrtc.nvrtcVersion(&major, &minor);
  return 1000 * major + 10 * minor;
}

int newest_architecture_up_to(int capability, const NvrtcApi& nvrtc) {
  int count = 0;
  nvrtc.nvrtcGetNumSupportedArchs(&count);
  std::vector<int> known(count);
  nvrtc.nvrtcGetSupportedArchs(known.data());
  int best = 0;
  for (const int architecture : known) {
    if (architecture <= capability && architecture > best) best = architecture;
  }
  if (best == 0) {
    fail(Status::unavailable, nvrtc.library.path(), " cannot compile for a GPU of compute capability ", capability / 10,
         '.', capability % 10);
  }
  return best;
}

}  // namespace

// A cubin loads on any driver of NVRTC's major version, while PTX needs a driver as new as NVRTC. So PTX is only for a
// GPU that is newer than NVRTC, whose driver is newer too.
class Compiler::Nvrtc {
 public:
  explicit Nvrtc(const Context& context) : api_{open_component(kNvrtc, context)}, version_(version_of(api_)) {
    workarounds::preload_nvrtc_builtins(reinterpret_cast<const void*>(api_.nvrtcVersion.unchecked),
                                        version_text(version_));
    const int architecture = newest_architecture_up_to(context.capability(), api_);
    makes_cubins_ = architecture == context.capability();
    target_ = concat("--gpu-architecture=", makes_cubins_ ? "sm_" : "compute_", architecture);
  }

  [[nodiscard]] std::string fingerprint() const {
    std::string text = concat("NVRTC ", version_text(version_));
    for (const char* option : options()) text += concat(' ', option);
    return text;
  }

  [[nodiscard]] std::string compile(const std::string& source) const {
    Compilation compilation(api_, source);
    compilation.run(options());
    return makes_cubins_ ? compilation.cubin() : compilation.ptx();
  }

 private:
  // Division and square root round correctly, and subnormals are kept, by default. The stack limit is the process's.
  [[nodiscard]] std::vector<const char*> options() const {
    std::vector<const char*> options{target_.c_str(), "--std=c++17", "--fmad=false", "--modify-stack-limit=false"};
    // Newer versions would keep each kernel a second time, in the driver's cache.
    if (version_ >= 12090) options.push_back("--no-cache");
    return options;
  }

  NvrtcApi api_;
  int version_;
  std::string target_;
  bool makes_cubins_ = true;
};

Kernel::Kernel(const Context& context, const std::string& binary) : context_(context) {
  const Current current = context_.enter();
  api().cuModuleLoadData(&module_, binary.c_str());
  const CUresult found = api().cuModuleGetFunction.unchecked(&function_, module_, "ballast_kernel");
  if (found != CUDA_SUCCESS) api().cuModuleUnload.unchecked(module_);
  api().cuModuleGetFunction.check(found);
}

Kernel::~Kernel() {
  context_.dispose_when_idle([&] { api().cuModuleUnload.unchecked(module_); });
}

Compiler::Compiler(const Context& context)
    : context_(context),
      limits_{.max_group_size = context.attribute(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK),
              .local_memory_bytes = context.attribute(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK),
              .compute_units = context.attribute(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT),
              .is_gpu = true,
              .has_float64 = true,
              .handles_are_addresses = true} {}

Compiler::~Compiler() = default;

const Compiler::Nvrtc& Compiler::nvrtc() const {
  const std::lock_guard lock(mutex_);
  if (!nvrtc_) nvrtc_ = std::make_unique<Nvrtc>(context_);
  return *nvrtc_;
}

std::string_view Compiler::prelude() const { return kernels::source_text("cuda_prelude.cu"); }

std::string Compiler::fingerprint() const {
  return concat(context_.model(), ", CUDA ", driver_version(), ", ", nvrtc().fingerprint());
}

std::string Compiler::compile(const std::string& source) { return nvrtc().compile(source); }

std::shared_ptr<kernels::Kernel> Compiler::load(const std::string& binary) {
  return std::make_shared<Kernel>(context_, binary);
}

}  // namespace ballast::cuda
