#include "array/element.hpp"

#include <cstring>

#include "base/half.hpp"

namespace ballast {
namespace {

template <class Number>
Number load(const std::byte* element, size_t part = 0) {
  Number value{};
  std::memcpy(&value, element + part * sizeof value, sizeof value);
  return value;
}

}  // namespace

Scalar decode(DType dtype, const std::byte* element) {
  switch (dtype) {
    case DType::float16: return Scalar::of_real(from_float16(load<uint16_t>(element)));
    case DType::bfloat16: return Scalar::of_real(from_bfloat16(load<uint16_t>(element)));
    case DType::float32: return Scalar::of_real(load<float>(element));
    case DType::float64: return Scalar::of_real(load<double>(element));
    case DType::complex64: return Scalar::of_complex(load<float>(element), load<float>(element, 1));
    case DType::complex128: return Scalar::of_complex(load<double>(element), load<double>(element, 1));
    case DType::int32: return Scalar::of_integer(load<int32_t>(element));
    case DType::int64: return Scalar::of_integer(load<int64_t>(element));
    case DType::uint32: return {Kind::unsigned_integer, load<uint32_t>(element)};
    case DType::uint64: return {Kind::unsigned_integer, load<int64_t>(element)};
    case DType::uint8: return {Kind::unsigned_integer, load<uint8_t>(element)};
    case DType::boolean: break;
  }
  return {Kind::boolean, load<uint8_t>(element) != 0 ? 1 : 0};
}

}  // namespace ballast
