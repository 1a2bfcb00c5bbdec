#pragma once

#include <array>
#include <bit>
#include <span>

#include "backends/cpu/blas/kernels.hpp"
#include "backends/cpu/blas/simd.hpp"

// A tile is a few vectors long and a few columns wide, and stays in registers. Any length is covered without masks: a
// tile's last vector is moved back to end where the matrix does, so it overlaps the one before and both compute the
// same values there. A tile therefore loads a whole column of its output before it stores any of it. Two vectors that
// fit one register share it, which halves their arithmetic.
namespace ballast::cpu::BALLAST_ISA {

template <class T>
constexpr int kTileColumns = kIsComplex<T> ? 3 : 4;

// Hides a pointer's origin. The compiler would reach every column from one pointer, with a register for each offset.
template <class T>
[[gnu::always_inline]] inline T* advanced(T* pointer, int64_t step) {
  pointer += step;
  asm("" : "+r"(pointer));
  return pointer;
}

template <class T>
constexpr int registers_for(int count, int vectors) {
  return count < kLanes<T> ? 1 : vectors;
}

template <class T, int kCount, int kVectors, int kColumns>
struct Tile {
  static constexpr int kRegisters = registers_for<T>(kCount, kVectors);
  using P = Pack<T, kCount * kVectors / kRegisters>;
  using Column = std::array<P, kRegisters>;

  int64_t last;  // where the last vector starts
  std::array<Column, kColumns> sums{};

  [[nodiscard]] int64_t start(int vector) const {
    return vector > 0 && vector == kVectors - 1 ? last : vector * kCount;
  }

  [[gnu::always_inline]] Column load(const T* from) const {
    Column column;
    if constexpr (kRegisters < kVectors) {
      column[0] = P::joined(P::Half::load(from), P::Half::load(from + last));
    } else {
#pragma GCC unroll 4
      for (int i = 0; i < kVectors; ++i) column[i] = P::load(from + start(i));
    }
    return column;
  }

  [[gnu::always_inline]] void store(const Column& column, T* to) const {
    if constexpr (kRegisters < kVectors) {
      column[0].template half<0>().store(to);
      column[0].template half<1>().store(to + last);
    } else {
#pragma GCC unroll 4
      for (int i = 0; i < kVectors; ++i) column[i].store(to + start(i));
    }
  }

  [[gnu::always_inline]] void add_product(int j, const Column& column, const T& factor, typename P::Bits turn) {
#pragma GCC unroll 4
    for (int i = 0; i < kRegisters; ++i) sums[j][i].add_product(column[i], factor, turn);
  }

  // Adds `depth` columns of a times as many rows of b.
  [[gnu::always_inline]] void add_products(int64_t depth, const T* a, int64_t a_step, const T* b, int64_t b_step,
                                           int64_t b_across, typename P::Bits turn) {
    const T* later = b + (kColumns > 4 ? 4 * b_across : 0);
    const auto add_one = [&]() __attribute__((always_inline)) {
      const Column column = load(a);
#pragma GCC unroll 8
      for (int j = 0; j < kColumns; ++j) {
        const T* const four = j < 4 ? b : later;
        add_product(j, column, four[j % 4 * b_across], turn);
      }
      a = advanced(a, a_step);
      b = advanced(b, b_step);
      if constexpr (kColumns > 4) later = advanced(later, b_step);
    };
    // Unrolled, a complex tile would run out of registers.
    if constexpr (kIsComplex<T>) {
      for (; depth > 0; --depth) add_one();
    } else {
#pragma GCC unroll 2
      for (; depth > 0; --depth) add_one();
    }
  }
};

// Kernel::run<lanes, vectors, columns> for every tile of T, up to Kernel::most_columns(registers), and the way to cover
// a length with them.
template <class T, class Kernel>
class Tiling {
 public:
  using Function = decltype(&Kernel::template run<1, 1, 1>);
  using ByColumns = std::span<const Function>;

  template <int kCount, int kVectors>
  static constexpr ByColumns functions() {
    return kByColumns<kCount, kVectors>;
  }

  // Calls f(functions by columns - 1, the tile's first row, where in the tile its last vector starts) for each tile.
  template <class F>
  static void cover(int64_t length, F f) {
    constexpr int64_t kWide = kLanes<T>;
    static constexpr ByColumns kWidest = functions<kWide, kTileVectors>();
    static constexpr auto kNarrower = by_width(std::make_integer_sequence<int, std::bit_width(unsigned{kWide})>{});
    int64_t first = 0;
    while (length - first > 2 * kWide) {
      // A tile of one vector would have too few sums to hide the latency of adding, so four go as two and two.
      const int64_t left = length - first;
      const bool pair = left > 3 * kWide && left <= 4 * kWide;
      const int64_t rows = pair ? 2 * kWide : std::min(left, 3 * kWide);
      f(pair ? kNarrower.back()[1] : kWidest, first, rows - kWide);
      first += rows;
    }
    if (first == length) return;
    const int width = std::bit_width(static_cast<uint64_t>(std::min(length - first, kWide))) - 1;
    const int64_t last = length - first - (int64_t{1} << width);
    f(kNarrower[width][last > 0 ? 1 : 0], first, last);
  }

  static int64_t count(int64_t length) { return (length - 1) / (kTileVectors * kLanes<T>)+1; }

 private:
  template <int kCount, int kVectors>
  static constexpr auto kByColumns = []<int... kIndex>(std::integer_sequence<int, kIndex...>) {
    return std::array{&Kernel::template run<kCount, kVectors, kIndex + 1>...};
  }(std::make_integer_sequence<int, Kernel::most_columns(registers_for<T>(kCount, kVectors))>{});

  // Two vectors of one lane are needed only where there is none wider.
  template <int... kWidth>
  static constexpr auto by_width(std::integer_sequence<int, kWidth...> /*widths*/) {
    return std::array<std::array<ByColumns, 2>, sizeof...(kWidth)>{std::array<ByColumns, 2>{
        kByColumns<1 << kWidth, 1>, kByColumns < 1 << kWidth, (kWidth > 0 || kLanes<T> == 1) ? 2 : 1 > }...};
  }
};

// How many items of a batch each tile takes before the next tile has its turn: few enough to stay in the first cache.
template <class T>
int64_t items_a_turn(int64_t item_elements) {
  constexpr int64_t kTurnBytes = 4096;
  return std::max<int64_t>(1, kTurnBytes / static_cast<int64_t>(sizeof(T)) / item_elements);
}

}  // namespace ballast::cpu::BALLAST_ISA
