#include <emmintrin.h>

#include <cstring>
#include <utility>

#include "backends/cpu/expressions/kernels.hpp"
#include "backends/cpu/expressions/simd.hpp"

namespace ballast::cpu::BALLAST_ISA {
namespace {

// Along a shorter row, the loop costs more than its elements.
constexpr int64_t kShortRow = 8;

struct Quadword {
  uint64_t low;
  uint64_t high;
};

template <class T>
[[gnu::noinline]] void copy_elements(T* target, Steps to, const T* source, Steps from, int64_t rows, int64_t cols) {
  if (cols < kShortRow && rows > cols) {
    std::swap(rows, cols);
    to = {to.col, to.row};
    from = {from.col, from.row};
  }
  for (int64_t row = 0; row < rows; ++row) {
    auto* out = reinterpret_cast<std::byte*>(target + row * to.row);
    const auto* in = reinterpret_cast<const std::byte*>(source + row * from.row);
    constexpr int64_t kBytes = sizeof(T);
    const auto copy_row = [=](int64_t from_col) __attribute__((always_inline)) {
#pragma GCC unroll 8
      for (int64_t col = 0; col < cols; ++col) {
        std::memcpy(out + col * to.col * kBytes, in + col * from_col * kBytes, kBytes);
      }
    };
    from.col == 1 ? copy_row(1) : copy_row(from.col);
  }
}

template <class T>
[[gnu::always_inline]] inline void transpose_square(T* target, int64_t to_row, const T* source, int64_t from_col) {
  using S = Simd<T, 16>;
  typename S::Vector lines[S::kSide];
  for (int i = 0; i < S::kSide; ++i) lines[i] = S::load(source + i * from_col);
  S::transpose_pieces(lines);
  for (int i = 0; i < S::kSide; ++i) S::store(target + i * to_row, lines[i]);
}

// For a target with contiguous rows and a source with contiguous columns.
template <class T>
[[gnu::noinline]] void transpose(T* target, int64_t to_row, const T* source, int64_t from_col, int64_t rows,
                                 int64_t cols) {
  constexpr int64_t kSide = 16 / sizeof(T);
  // The last square of a row or column overlaps the one before it.
  const auto square = [&](int64_t row, int64_t col) {
    row = row < rows - kSide ? row : rows - kSide;
    col = col < cols - kSide ? col : cols - kSide;
    transpose_square(target + row * to_row + col, to_row, source + col * from_col + row, from_col);
  };
  // Finish each cache line of the side whose lines lie further apart, since those may evict each other.
  if (to_row * to_row < from_col * from_col) {
    for (int64_t col = 0; col < cols; col += kSide) {
      for (int64_t row = 0; row < rows; row += kSide) square(row, col);
    }
  } else {
    for (int64_t row = 0; row < rows; row += kSide) {
      for (int64_t col = 0; col < cols; col += kSide) square(row, col);
    }
  }
}

template <class T, int64_t kFrom>
[[gnu::noinline]] void copy_rows(T* target, int64_t to_row, const T* source, int64_t from_row, int64_t rows,
                                 int64_t cols) {
  for (int64_t row = 0; row < rows; ++row) {
    T* __restrict out = target + row * to_row;
    const T* __restrict in = source + row * from_row;
    for (int64_t col = 0; col < cols; ++col) std::memcpy(out + col, in + col * kFrom, sizeof(T));
  }
}

template <class T>
void copy_rectangle(void* target_memory, Steps to, const void* source_memory, Steps from, int64_t rows, int64_t cols) {
  auto* target = static_cast<T*>(target_memory);
  const auto* source = static_cast<const T*>(source_memory);
  if (to.col == -1) {
    target -= cols - 1;
    source += (cols - 1) * from.col;
    to.col = 1;
    from.col = -from.col;
  }
  if (to.col == 1 && (cols >= kShortRow || rows == 1)) {
    if (from.col == 1) return copy_rows<T, 1>(target, to.row, source, from.row, rows, cols);
    if (from.col == 0) return copy_rows<T, 0>(target, to.row, source, from.row, rows, cols);
    if (from.col == -1) return copy_rows<T, -1>(target, to.row, source, from.row, rows, cols);
    if (from.col == 2) return copy_rows<T, 2>(target, to.row, source, from.row, rows, cols);
  }
  if constexpr (sizeof(T) < 16) {
    if (constexpr int64_t kSide = 16 / sizeof(T); rows >= kSide && cols >= kSide) {
      if (to.col == 1 && from.row == 1) return transpose(target, to.row, source, from.col, rows, cols);
      if (to.row == 1 && from.col == 1) return transpose(target, to.col, source, from.row, cols, rows);
    }
  }
  copy_elements(target, to, source, from, rows, cols);
}

}  // namespace

RectangleCopy rectangle_copy(int64_t bytes) {
  switch (bytes) {
    case 1: return copy_rectangle<uint8_t>;
    case 2: return copy_rectangle<uint16_t>;
    case 4: return copy_rectangle<uint32_t>;
    case 8: return copy_rectangle<uint64_t>;
    default: return copy_rectangle<Quadword>;
  }
}

void stream_bytes(std::byte* target, const std::byte* source, int64_t bytes) {
  constexpr int64_t kLine = 64;
  auto at = static_cast<int64_t>(-reinterpret_cast<uintptr_t>(target) % kLine);
  if (at > 0) std::memcpy(target, source, at < bytes ? at : bytes);
  for (; at + kLine <= bytes; at += kLine) {
    for (int64_t piece = at; piece < at + kLine; piece += 16) {
      _mm_stream_si128(reinterpret_cast<__m128i*>(target + piece),
                       _mm_loadu_si128(reinterpret_cast<const __m128i*>(source + piece)));
    }
  }
  if (at < bytes) std::memcpy(target + at, source + at, bytes - at);
}

void finish_streaming() { _mm_sfence(); }

void write_positions(int64_t* target, int64_t first, Steps steps, int64_t rows, int64_t cols) {
  for (int64_t row = 0; row < rows; ++row) {
    int64_t position = first + row * steps.row;
    for (int64_t col = 0; col < cols; ++col, position += steps.col) target[row * cols + col] = position;
  }
}

}  // namespace ballast::cpu::BALLAST_ISA
