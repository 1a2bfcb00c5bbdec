#pragma once

#include <cstddef>

#include "base/scalar.hpp"

namespace ballast {

// The exact value of one element in host memory, which need not be aligned.
Scalar decode(DType dtype, const std::byte* element);

}  // namespace ballast
