#pragma once

#include <string_view>

#include "array/operands.hpp"

namespace ballast::blas {

// The dtypes that a routine takes.
enum class Floats : uint8_t { wide, with_16_bit, real };

void check_float(const Array& array, std::string_view argument, Floats floats);

// `leader` names the operand that set the dtype.
inline void check_dtype(const Array& array, DType expected, std::string_view argument, std::string_view leader) {
  if (array.dtype() != expected) {
    fail(Status::dtype_mismatch, argument, " is ", array.dtype(), ", but must be ", expected, " to go with ", leader);
  }
}

inline void check_coefficient(Coefficient value, DType dtype, std::string_view argument) {
  if (value.imag != 0 && !is_complex(dtype)) {
    fail(Status::dtype_mismatch, argument, " has the imaginary part ", value.imag, ", but must be real for ", dtype);
  }
}

}  // namespace ballast::blas
