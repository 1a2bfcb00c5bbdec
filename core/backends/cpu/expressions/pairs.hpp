#pragma once

#include <array>

#include "backends/cpu/expressions/arithmetic.hpp"
#include "backends/cpu/expressions/simd.hpp"

// Arithmetic on vectors of complex numbers as they lie in memory, with real and imaginary parts in alternate lanes.
namespace ballast::cpu::BALLAST_ISA {

template <class T>
using Complex = std::array<T, 2>;

// The vector of just one.
template <class T>
using OnePair = typename Simd<T, sizeof(Complex<T>)>::Vector;

template <class Vector>
using PartOf = std::remove_cvref_t<decltype(Vector{}[0])>;

// Each pair becomes (its part kFirst, its part kSecond).
template <int kFirst, int kSecond, class Vector>
Vector pick(Vector z) {
  using S = Simd<PartOf<Vector>, sizeof z>;
  return S::shuffle(z, z, [](int i) { return i - i % 2 + (i % 2 == 0 ? kFirst : kSecond); });
}

template <int kPart, class Vector>
Vector negate_part(Vector z) {
  using T = PartOf<Vector>;
  using Integers = typename Simd<Bits<T>, sizeof z>::Vector;
  Integers signs{};
  for (size_t i = kPart; i < sizeof z / sizeof(T); i += 2) signs[i] = std::bit_cast<Bits<T>>(T{-0.0});
  return std::bit_cast<Vector>(std::bit_cast<Integers>(z) ^ signs);
}

// (a + bi)(c + di) = (ac, ad) + (-bd, bc), and a conjugate only moves that minus.
template <bool kConjugate>
struct Product {
  template <class Vector>
  Vector operator()(Vector z, Vector w) const {
    return pick<0, 0>(z) * w + negate_part<kConjugate ? 1 : 0>(pick<1, 1>(z) * pick<1, 0>(w));
  }
};

}  // namespace ballast::cpu::BALLAST_ISA
