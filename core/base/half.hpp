#pragma once

#include <bit>
#include <cstdint>

// The 16-bit float formats, as bit patterns. Narrowing rounds to nearest even and keeps NaN a NaN.
namespace ballast {

constexpr float from_bfloat16(uint16_t bits) { return std::bit_cast<float>(uint32_t{bits} << 16); }

constexpr uint16_t to_bfloat16(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  const bool nan = (bits & 0x7fffffffU) > 0x7f800000U;
  return static_cast<uint16_t>(nan ? (bits >> 16) | 0x40U : (bits + 0x7fffU + ((bits >> 16) & 1U)) >> 16);
}

constexpr float from_float16(uint16_t bits) {
  const uint32_t sign = uint32_t{bits & 0x8000U} << 16;
  const uint32_t shifted = uint32_t{bits & 0x7fffU} << 13;
  // The exponent biases differ by 112, and the product normalises subnormals too.
  const uint32_t magnitude = shifted >= 0x0f800000U ? shifted | 0x7f800000U
                                                    : std::bit_cast<uint32_t>(std::bit_cast<float>(shifted) * 0x1p112F);
  return std::bit_cast<float>(sign | magnitude);
}

constexpr uint16_t to_float16(float value) {
  const uint32_t sign = (std::bit_cast<uint32_t>(value) >> 16) & 0x8000U;
  const uint32_t magnitude = std::bit_cast<uint32_t>(value) & 0x7fffffffU;
  uint32_t bits = 0;
  if (magnitude >= 0x47800000U) {
    bits = magnitude > 0x7f800000U ? 0x7e00U : 0x7c00U;
  } else if (magnitude < 0x38800000U) {
    // Floats near 0.5 are 2^-24 apart, as float16's subnormals are, so the addition does the rounding.
    bits = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude) + 0.5F) - 0x3f000000U;
  } else {
    bits = (magnitude - 0x38000000U + 0xfffU + ((magnitude >> 13) & 1U)) >> 13;
  }
  return static_cast<uint16_t>(sign | bits);
}

}  // namespace ballast
