#include "reshaped_device.hpp"

#include "backends/opencl/opencl_compiler.hpp"
#include "backends/opencl/opencl_driver.hpp"
#include "backends/opencl/opencl_queue.hpp"

namespace ballast::test {
namespace {

class ReshapedCompiler final : public kernels::Compiler {
 public:
  ReshapedCompiler(opencl::QueueHome home, const Properties& properties, const kernels::Limits& limits)
      : real_(home.context, home.device, properties), limits_(limits) {}

  [[nodiscard]] const kernels::Limits& limits() const override { return limits_; }
  [[nodiscard]] std::string_view prelude() const override { return real_.prelude(); }
  [[nodiscard]] std::string fingerprint() const override { return real_.fingerprint(); }
  std::string compile(const std::string& source) override { return real_.compile(source); }
  std::shared_ptr<kernels::Kernel> load(const std::string& binary) override { return real_.load(binary); }

 private:
  opencl::OpenClCompiler real_;
  kernels::Limits limits_;
};

opencl::Owned<cl_command_queue> retained(const Queue& queue) {
  auto* const handle = static_cast<cl_command_queue>(queue.native());
  opencl::api().clRetainCommandQueue(handle);
  return opencl::Owned<cl_command_queue>(handle);
}

}  // namespace

struct ReshapedDevice::Parts {
  Parts(Driver& driver, Workspace& workspace, const kernels::Limits& limits)
      : real_queue(driver.make_queue(workspace)),
        home(opencl::home_of(real_queue->native())),
        compiler(home, driver.properties(), limits),
        cache(compiler),
        queue(workspace, cache, home.context, home.device, retained(*real_queue)) {}

  std::unique_ptr<Queue> real_queue;
  opencl::QueueHome home;
  ReshapedCompiler compiler;
  kernels::KernelCache cache;
  opencl::OpenClQueue queue;
};

std::unique_ptr<ReshapedDevice> ReshapedDevice::open(const kernels::Limits& limits) {
  try {
    return std::make_unique<ReshapedDevice>(opencl_backend().open(0), limits);
  } catch (const Error& error) {
    const bool required = platform::environment("BALLAST_REQUIRE").find("opencl") != std::string::npos;
    if (required || error.status() != Status::unavailable) throw;
    return nullptr;
  }
}

ReshapedDevice::ReshapedDevice(std::unique_ptr<Driver> driver, const kernels::Limits& limits)
    : driver_(std::move(driver)), parts_(std::make_unique<Parts>(*driver_, static_cast<Workspace&>(*this), limits)) {}

ReshapedDevice::~ReshapedDevice() = default;

Queue& ReshapedDevice::queue() const { return parts_->queue; }

}  // namespace ballast::test
