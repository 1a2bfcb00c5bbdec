#pragma once

#include <string_view>

namespace ballast::kernels {

// The text of a file of kernels/sources, such as "gemm.cl", which the build embeds.
std::string_view source_text(std::string_view file);

}  // namespace ballast::kernels
