#pragma once

#include "backends/cpu/expressions/kernels.hpp"
#include "backends/cpu/expressions/simd.hpp"

namespace ballast::cpu::BALLAST_ISA {

// Covers the rows with calls of add<rows at once, fresh>(first term, lane, lanes), where a term reads kBytes of a, and
// as many of b if it has two operands. Rows that are taken together save loading and storing the lanes, but are read
// out of order, so memory is asked for in order meanwhile.
template <int64_t kBytes, int kOperands, class Add>
[[gnu::always_inline]] inline void for_each_term(const void* a, const void* b, Rows rows, Add add) {
  int64_t row = 0;
  const auto take = [&]<int kRows, bool kFresh = false>() __attribute__((always_inline)) {
    const int64_t first = row * rows.width;
    int64_t next = first * kBytes + rows.lead;
    const auto add_run = [&](int64_t lane, int64_t count) __attribute__((always_inline)) {
      prefetch<kRows * kChunk * kBytes>(a, next);
      if constexpr (kOperands > 1) prefetch<kRows * kChunk * kBytes>(b, next);
      next += kRows * kChunk * kBytes;
      add.template operator()<kRows, kFresh>(first, lane, count);
    };
    const int64_t whole = rows.width & -kChunk;
    for (int64_t lane = 0; lane < whole; lane += kChunk) add_run(lane, kChunk);
    if (whole < rows.width) add_run(whole, rows.width & (kChunk - 1));
    row += kRows;
  };
  const auto has_room_for = [&](int64_t count) {
    return row + count <= rows.count && count * rows.width * kBytes <= kLead;
  };
  if (rows.fresh) take.template operator()<1, true>();
  while (has_room_for(4)) take.template operator()<4>();
  while (has_room_for(2)) take.template operator()<2>();
  while (row < rows.count) take.template operator()<1>();
}

}  // namespace ballast::cpu::BALLAST_ISA
