#pragma once

#include <string_view>

// A source named *.isa.cpp is compiled once for each instruction set, and puts its code in ballast::cpu::BALLAST_ISA:
//
//   in a header:     BALLAST_IN_EACH_ISA(void scale(float* x, int n);)
//   in x.isa.cpp:    namespace ballast::cpu::BALLAST_ISA { void scale(float* x, int n) { ... } }
//   in the caller:   BALLAST_CHOSEN_ISA(scale)(x, n);
//
// Such a source has no variable that is initialised when the library loads, since that code would run on every
// processor, and shares no static variable through an inline function, since it has its own copy of each.
#ifndef BALLAST_ISA
#define BALLAST_ISA baseline
#endif

#define BALLAST_IN_EACH_ISA(...) \
  namespace baseline {           \
  __VA_ARGS__                    \
  }                              \
  namespace avx2 {               \
  __VA_ARGS__                    \
  }                              \
  namespace avx512 {             \
  __VA_ARGS__                    \
  }

#ifdef BALLAST_BASELINE_ONLY
#define BALLAST_CHOSEN_ISA(name) (&baseline::name)
#else
#define BALLAST_CHOSEN_ISA(name) choose_by_isa(&baseline::name, &avx2::name, &avx512::name)
#endif

namespace ballast::cpu {

enum class Isa { baseline, avx2, avx512 };  // x86-64, x86-64-v3 and x86-64-v4

// The widest that the processor has, unless BALLAST_CPU_ISA names a narrower one.
Isa chosen_isa();
std::string_view isa_name(Isa isa);

template <class Function>
Function* choose_by_isa(Function* for_baseline, Function* for_avx2, Function* for_avx512) {
  const Isa isa = chosen_isa();
  if (isa == Isa::avx512) return for_avx512;
  return isa == Isa::avx2 ? for_avx2 : for_baseline;
}

namespace BALLAST_ISA {

#if defined(__AVX512F__)
constexpr int kVectorBytes = 64;
#elif defined(__AVX2__)
constexpr int kVectorBytes = 32;
#else
constexpr int kVectorBytes = 16;
#endif

}  // namespace BALLAST_ISA
}  // namespace ballast::cpu
