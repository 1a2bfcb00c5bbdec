#pragma once

#include <string_view>

#include "backends/cuda/context.hpp"
#include "base/library.hpp"

namespace ballast::cuda {

// A library that comes with the toolkit, or as a wheel, and not with the driver.
struct Component {
  std::string_view title;
  std::string_view file;    // up to ".so"
  std::string_view folder;  // under nvidia/, in CUDA 12's wheels
  std::string_view wheel;   // for CUDA 13
};

inline constexpr Component kCublas{"cuBLAS", "libcublas", "cublas", "nvidia-cublas"};
inline constexpr Component kNvrtc{"NVRTC", "libnvrtc", "cuda_nvrtc", "nvidia-cuda-nvrtc"};

// Opens a major version that both the driver and the context's GPU support, or fails as unavailable.
Library open_component(const Component& component, const Context& context);

}  // namespace ballast::cuda
