#pragma once

#include <atomic>
#include <string>

#include "backend/driver.hpp"
#include "backends/opencl/opencl_api.hpp"
#include "base/mutex.hpp"
#include "kernels/launcher.hpp"

namespace ballast::opencl {

struct OpenClKernel final : kernels::Kernel {
  Owned<cl_kernel> handle;
  Mutex arguments_mutex;  // held from the first clSetKernelArg until the kernel is queued
};

class OpenClCompiler final : public kernels::Compiler {
 public:
  OpenClCompiler(cl_context context, cl_device_id device, const Properties& properties);

  [[nodiscard]] const kernels::Limits& limits() const override { return limits_; }
  [[nodiscard]] std::string_view prelude() const override;
  [[nodiscard]] std::string fingerprint() const override { return fingerprint_; }

  std::string compile(const std::string& source) override;
  std::shared_ptr<kernels::Kernel> load(const std::string& binary) override;

 private:
  Owned<cl_program> built_from_source(const std::string& source);
  Owned<cl_program> built_from_binary(const std::string& binary);
  void build(cl_program program);
  [[nodiscard]] std::string binary_of(cl_program program) const;

  cl_context context_;
  cl_device_id device_;
  kernels::Limits limits_;
  bool keeps_its_own_binaries_;  // so that the source stands in for one
  std::string options_;
  std::string fingerprint_;
  std::atomic<bool> built_before_{false};
};

}  // namespace ballast::opencl
