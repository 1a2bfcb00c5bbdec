#pragma once

#include <cstdint>
#include <utility>

#include "backends/cpu/isa.hpp"
#include "backends/cpu/prefetch.hpp"

namespace ballast::cpu::BALLAST_ISA {

template <class T>
T load_element(const void* address) {
  T element;
  __builtin_memcpy(&element, address, sizeof element);
  return element;
}

// Vectors of any width, for the loops that the compiler cannot vectorise well by itself.
template <class T, int kBytes = kVectorBytes>
struct Simd {
  using Vector [[gnu::vector_size(kBytes)]] = T;
  static constexpr int kLanes = kBytes / sizeof(T);
  // A piece is the part of a vector within which any shuffle is one instruction, and has kSide lanes.
  static constexpr int kPiece = kBytes == 64 ? 64 : 16;
  static constexpr int kSide = kPiece / sizeof(T);

  static Vector load(const void* address) { return load_element<Vector>(address); }
  static void store(void* address, Vector vector) { __builtin_memcpy(address, &vector, kBytes); }

  // Lane i is lane source(i) of a followed by b.
  template <class Half, class Source>
  static Vector shuffle(Half a, Half b, Source /*source*/) {
    return [&]<int... I>(std::integer_sequence<int, I...>) {
      return __builtin_shufflevector(a, b, Source{}(I)...);
    }(std::make_integer_sequence<int, kLanes>{});
  }

  template <int kFirst>
  static Vector alternate(Vector a, Vector b) {
    return shuffle(a, b, [](int i) { return 2 * i + kFirst; });
  }

  // One half of a0, b0, a1, b1, ..., within each run of kRun lanes.
  template <int kHalf, int kRun = kLanes>
  static Vector zip(Vector a, Vector b) {
    return shuffle(a, b, [](int i) { return i - i % kRun + kHalf * kRun / 2 + i % kRun / 2 + i % 2 * kLanes; });
  }

  // a0 + a1, a2 + a3, ..., b0 + b1, ... The pairs are added within pieces, and only then put in order.
  static Vector sums_of_pairs(Vector a, Vector b) {
    constexpr int kHalf = kSide / 2;
    const Vector sums = shuffle(a, b, [](int i) { return i - i % kSide + i % kHalf * 2 + i / kHalf % 2 * kLanes; }) +
                        shuffle(a, b, [](int i) { return i - i % kSide + i % kHalf * 2 + i / kHalf % 2 * kLanes + 1; });
    return shuffle(sums, sums,
                   [](int i) { return i % (kLanes / 2) / kHalf * kSide + i / (kLanes / 2) * kHalf + i % kHalf; });
  }

  // Transposes the square in each piece, by zipping row i with row i + n/2, log2(n) times over.
  [[gnu::always_inline]] static void transpose_pieces(Vector (&rows)[kSide]) {
#pragma GCC unroll 4
    for (int round = 1; round < kSide; round *= 2) {
      Vector zipped[kSide];
      for (int i = 0; i < kSide / 2; ++i) {
        zipped[2 * i] = zip<0, kSide>(rows[i], rows[i + kSide / 2]);
        zipped[2 * i + 1] = zip<1, kSide>(rows[i], rows[i + kSide / 2]);
      }
      for (int i = 0; i < kSide; ++i) rows[i] = zipped[i];
    }
  }

  // A vector whose pieces lie `distance` bytes apart in memory.
  template <int kPieceBytes = kPiece>
  static Vector load_pieces(const void* address, int64_t distance) {
    if constexpr (kBytes == kPieceBytes) {
      return load(address);
    } else if constexpr (kLanes == 2) {
      return Vector{load_element<T>(address), load_element<T>(static_cast<const char*>(address) + distance)};
    } else {
      using Half = Simd<T, kBytes / 2>;
      const auto* second = static_cast<const char*>(address) + kBytes / 2 / kPieceBytes * distance;
      return shuffle(Half::template load_pieces<kPieceBytes>(address, distance),
                     Half::template load_pieces<kPieceBytes>(second, distance), [](int i) { return i; });
    }
  }
  static void store_pieces(void* address, int64_t distance, Vector vector) {
    if constexpr (kBytes == kPiece) {
      store(address, vector);
    } else {
      using Half = Simd<T, kBytes / 2>;
      Half::store_pieces(address, distance, Half::shuffle(vector, vector, [](int i) { return i; }));
      Half::store_pieces(static_cast<char*>(address) + kBytes / 32 * distance, distance,
                         Half::shuffle(vector, vector, [](int i) { return i + kLanes / 2; }));
    }
  }
};

}  // namespace ballast::cpu::BALLAST_ISA
