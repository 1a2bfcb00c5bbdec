#ifdef __F16C__
#include <immintrin.h>
#endif

#include <functional>

#include "backends/cpu/expressions/arithmetic.hpp"
#include "backends/cpu/expressions/chunk_loop.hpp"
#include "base/half.hpp"

namespace ballast::cpu::BALLAST_ISA {
namespace {

template <int kBytes>
Kernel copier() {
  using Element = std::array<std::byte, kBytes>;
  using S = Simd<uint8_t, (kBytes * kChunk < kVectorBytes ? kBytes * kChunk : kVectorBytes)>;
  return {[](const Instruction& instruction, std::byte* const* slots, int64_t chunks) {
            for_each_run<S::kLanes / kBytes, Element, Element>(
                instruction, slots, chunks,
                [](Element* target, const Element* source, auto...) { S::store(target, S::load(source)); });
          },
          line_loop<std::identity, Element, 1>, run_first<std::identity, Element, Element>};
}

#ifdef __F16C__
Kernel float16_loader() {
  return {[](const Instruction& instruction, std::byte* const* slots, int64_t chunks) {
    for_each_run<8, float, uint16_t>(instruction, slots, chunks, [](float* wide, const uint16_t* narrow, auto...) {
      _mm256_storeu_ps(wide, _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(narrow))));
    });
  }};
}

Kernel float16_storer() {
  return {[](const Instruction& instruction, std::byte* const* slots, int64_t chunks) {
    for_each_run<8, uint16_t, float>(instruction, slots, chunks, [](uint16_t* narrow, const float* wide, auto...) {
      _mm_storeu_si128(reinterpret_cast<__m128i*>(narrow),
                       _mm256_cvtps_ph(_mm256_loadu_ps(wide), _MM_FROUND_TO_NEAREST_INT));
    });
  }};
}
#else
Kernel float16_loader() {
  return each([](uint16_t a) { return from_float16(a); });
}

Kernel float16_storer() {
  return each([](float a) { return to_float16(a); });
}
#endif

}  // namespace

Kernel load_kernel(DType stored, bool imaginary) {
  switch (stored) {
    case DType::float16: return float16_loader();
    case DType::bfloat16: return each([](uint16_t a) { return from_bfloat16(a); });
    case DType::complex64:
    case DType::complex128:
      return pair_kernel(imaginary ? PairOperation::imag_part : PairOperation::real_part, real_part(stored));
    case DType::uint8: return each([](uint8_t a) { return uint32_t{a}; });
    case DType::boolean: return each([](uint8_t a) { return mask(a != 0); });
    default: return {};
  }
}

Kernel store_kernel(DType stored) {
  switch (stored) {
    case DType::float16: return float16_storer();
    case DType::bfloat16: return each([](float a) { return to_bfloat16(a); });
    case DType::complex64:
    case DType::complex128: return pair_kernel(PairOperation::join, real_part(stored));
    case DType::uint8: return each([](uint32_t a) { return static_cast<uint8_t>(a); });
    case DType::boolean: return each([](Mask a) { return static_cast<uint8_t>(a & 1); });
    default: return {};
  }
}

Kernel copy_kernel(int64_t bytes) {
  switch (bytes) {
    case 1: return copier<1>();
    case 2: return copier<2>();
    case 4: return copier<4>();
    case 8: return copier<8>();
    default: return copier<16>();
  }
}

}  // namespace ballast::cpu::BALLAST_ISA
