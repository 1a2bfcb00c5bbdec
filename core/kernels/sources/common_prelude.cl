// The names of prelude.md that read the same in both languages. It follows the language's own prelude.

#ifndef HAS_FLOAT16_CONVERSIONS
// Neither conversion computes with a subnormal float, which a device may flush.
DEVICE float from_float16(u16 bits) {
  const u32 magnitude = bits & 0x7fffu;
  const u32 normal = (magnitude << 13) + (magnitude >= 0x7c00u ? 0x70000000u : 0x38000000u);
  const u32 subnormal = float_bits((float)(i32)magnitude * 0x1p-24f);
  return bits_float((u32)(bits & 0x8000u) << 16 | (magnitude < 0x400u ? subnormal : normal));
}

DEVICE u16 to_float16(float value) {
  const u32 magnitude = float_bits(value) & 0x7fffffffu;
  const u32 beyond = magnitude > 0x7f800000u ? 0x7e00u : 0x7c00u;
  // Floats near 0.5 are 2^-24 apart, as float16's subnormals are, so the addition does the rounding.
  const u32 subnormal = float_bits(bits_float(magnitude) + 0.5f) - 0x3f000000u;
  const u32 normal = (magnitude - 0x38000000u + 0xfffu + (magnitude >> 13 & 1u)) >> 13;
  const u32 bits = magnitude >= 0x47800000u ? beyond : magnitude < 0x38800000u ? subnormal : normal;
  return (u16)((float_bits(value) >> 16 & 0x8000u) | bits);
}
#endif

DEVICE float from_bfloat16(u16 bits) { return bits_float((u32)bits << 16); }

DEVICE u16 to_bfloat16(float value) {
  const u32 bits = float_bits(value);
  return (u16)((bits & 0x7fffffffu) > 0x7f800000u ? bits >> 16 | 0x40u : (bits + 0x7fffu + (bits >> 16 & 1u)) >> 16);
}
