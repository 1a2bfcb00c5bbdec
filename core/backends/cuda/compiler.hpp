#pragma once

#include <memory>
#include <string>

#include "backends/cuda/context.hpp"
#include "kernels/launcher.hpp"

namespace ballast::cuda {

class Kernel final : public kernels::Kernel {
 public:
  // From a cubin, or from PTX.
  Kernel(const Context& context, const std::string& binary);
  ~Kernel() override;
  Kernel(const Kernel&) = delete;
  Kernel& operator=(const Kernel&) = delete;

  [[nodiscard]] CUfunction function() const { return function_; }

 private:
  Context context_;
  CUmodule module_ = nullptr;
  CUfunction function_ = nullptr;
};

// Compiles with NVRTC, which is opened for the first kernel.
class Compiler final : public kernels::Compiler {
 public:
  explicit Compiler(const Context& context);
  ~Compiler() override;

  [[nodiscard]] const kernels::Limits& limits() const override { return limits_; }
  [[nodiscard]] std::string_view prelude() const override;
  [[nodiscard]] std::string fingerprint() const override;
  std::string compile(const std::string& source) override;
  std::shared_ptr<kernels::Kernel> load(const std::string& binary) override;

 private:
  class Nvrtc;
  const Nvrtc& nvrtc() const;

  Context context_;
  kernels::Limits limits_;
  mutable Mutex mutex_;
  mutable std::unique_ptr<Nvrtc> nvrtc_;
};

}  // namespace ballast::cuda
