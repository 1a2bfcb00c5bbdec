#pragma once

#include "backends/cpu/expressions/kernels.hpp"

namespace ballast::cpu {

struct MathCall {
  Kernel kernel;
  void* function;
};

// The C library's vector form of a function, or its scalar form where it has none.
MathCall find_math_call(const MathFunction& function, DType type);

}  // namespace ballast::cpu
