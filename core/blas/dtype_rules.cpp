#include "blas/dtype_rules.hpp"

namespace ballast::blas {

void check_float(const Array& array, std::string_view argument, Floats floats) {
  const DType dtype = array.dtype();
  if (!is_float(dtype) || (floats == Floats::wide && is_16_bit(dtype)) ||
      (floats == Floats::real && is_complex(dtype))) {
    static constexpr std::array<std::string_view, 3> kExpected{"float32, float64, complex64 or complex128",
                                                               "a real or complex float", "a real float"};
    fail(Status::dtype_mismatch, argument, " is ", dtype, ", but must be ", kExpected[static_cast<size_t>(floats)]);
  }
  if (real_part(dtype) == DType::float64 && !array.device().properties().has_float64) {
    fail(Status::unsupported, argument, " is ", dtype, ", but ", array.device().name(), " has no float64 arithmetic");
  }
}

}  // namespace ballast::blas
