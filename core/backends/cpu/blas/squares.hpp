#pragma once

#include <bit>

#include "backends/cpu/blas/simd.hpp"

// Transposition within registers. A square has rows of 16 bytes, and a wider register holds a row of each of several.
namespace ballast::cpu::BALLAST_ISA {

template <class T>
constexpr int kSquareSide = 16 / sizeof(T);

// Where a lane comes from when the first halves of two rows' squares are interleaved.
constexpr int zipped(int lane, int side, int lanes) { return lane / side * side + lane % side / 2 + lane % 2 * lanes; }

// Interleaving the first half of the rows with the second, once for each bit of the side, transposes each square.
template <class Row, size_t kSide>
[[gnu::always_inline]] inline void transpose_squares(std::array<Row, kSide>& rows) {
  using Element = std::conditional_t<kSide == 8, uint16_t, std::conditional_t<kSide == 4, uint32_t, uint64_t>>;
  using Bits = typename VectorOf<Element, sizeof(Row)>::Type;
  constexpr int kCount = sizeof(Row) / sizeof(Element);
  const auto zip = []<int kFrom, int... kLane>(Row a, Row b, std::integer_sequence<int, kLane...>) {
    return std::bit_cast<Row>(__builtin_shufflevector(std::bit_cast<Bits>(a), std::bit_cast<Bits>(b),
                                                      (zipped(kLane, kSide, kCount) + kFrom)...));
  };
  if constexpr (kSide > 1) {
#pragma GCC unroll 3
    for (size_t bit = 1; bit < kSide; bit *= 2) {
      const auto old = rows;
      unrolled<kSide>([&](auto i) {
        rows[i] = zip.template operator()<i % 2 * kSide / 2>(old[i / 2], old[i / 2 + kSide / 2],
                                                             std::make_integer_sequence<int, kCount>{});
      });
    }
  }
}

}  // namespace ballast::cpu::BALLAST_ISA
