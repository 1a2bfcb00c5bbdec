#pragma once

#include <string>
#include <string_view>

#include "base/text.hpp"

namespace ballast::kernels {

// The text of a file of kernels/sources, such as "gemm.cl", which the build embeds.
std::string_view source_text(std::string_view file);

// The line of source that defines a macro.
template <class Value>
std::string define(std::string_view name, const Value& value) {
  return concat("#define ", name, ' ', value, '\n');
}

}  // namespace ballast::kernels
