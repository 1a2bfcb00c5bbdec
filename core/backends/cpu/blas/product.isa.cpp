#include "backends/cpu/blas/tiles.hpp"
#include "base/checked.hpp"

namespace ballast::cpu::BALLAST_ISA {
namespace {

template <class T>
struct Product {
  // A row of `tiles` tiles in each of `items` items, from these addresses on.
  struct Strip {
    const T* a;
    const T* b;
    T* c;
    int64_t last;
    int64_t tiles;
    int64_t items;
  };

  // As many as there are registers for, since a tile that takes all of a small item saves a pass over the batch.
  static constexpr int most_columns(int vectors) {
    if (kVectorBytes == 64 && !kIsComplex<T>) return vectors > kTileVectors ? 6 : 8;
    if (vectors > kTileVectors) return kIsComplex<T> ? 1 : 2;
    return kIsComplex<T> || vectors == kTileVectors ? kTileColumns<T> : vectors == 2 ? 6 : 8;
  }

  template <int kCount, int kVectors, int kColumns>
  static void run(const Gemm& op, const Strip& strip, Lookahead& ahead) {
    using Sums = Tile<T, kCount, kVectors, kColumns>;
    const T alpha = element_of<T>(op.alpha);
    const T beta = element_of<T>(op.beta);
    const bool reads_c = op.beta != kZero;
    // conj(a) * b = conj(a * conj(b))
    const bool conjugate = op.a.conjugate;
    const bool only_stores = op.alpha == kOne && !reads_c && !conjugate;
    const auto turn = Sums::P::turn(op.b.conjugate != conjugate);
    const int64_t depth = op.a.cols;
    const int64_t a_step = op.a.col_stride;
    const int64_t b_step = op.b.row_stride;
    const int64_t b_across = op.b.col_stride;
    const int64_t c_across = op.c.col_stride;
    const bool looks_ahead = ahead.is_active();
    auto [a, b_item, c_item, last, tiles, items] = strip;
    for (; items > 0; --items, a += op.a.batch_stride, b_item += op.b.batch_stride, c_item += op.c.batch_stride) {
      const T* b = b_item;
      T* c = c_item;
      for (int64_t left = tiles; left > 0; --left, b += kColumns * b_across, c += kColumns * c_across) {
        if (looks_ahead) [[unlikely]]
          ahead.step();
        Sums tile{last};
        tile.add_products(depth, a, a_step, b, b_step, b_across, turn);
        if (only_stores) {
#pragma GCC unroll 8
          for (int j = 0; j < kColumns; ++j) tile.store(tile.sums[j], c + j * c_across);
          continue;
        }
#pragma GCC unroll 8
        for (int j = 0; j < kColumns; ++j) {
          auto& column = tile.sums[j];
#pragma GCC unroll 4
          for (auto& sum : column) sum = sum.conjugated(conjugate).scaled(alpha);
          if (reads_c) {
            const auto old = tile.load(c + j * c_across);
#pragma GCC unroll 4
            for (int i = 0; i < kVectors; ++i) column[i] = column[i] + old[i].scaled(beta);
          }
          tile.store(column, c + j * c_across);
        }
      }
    }
  }
};

// Equal tiles side by side, and perhaps a narrower one for the rest.
struct Across {
  int64_t columns;
  int64_t whole;
  int64_t rest;

  static Across of(const Gemm& op, int64_t most) {
    const int64_t length = op.c.cols;
    if (length <= most) return {length, 1, 0};
    // With four columns a tile already has sums enough, and a batch is spared a pass for the rest.
    const bool in_fours = length % 4 == 0 && most >= 4 && (op.batch > 1 || most < 8);
    const int64_t columns = in_fours ? 4 : ceil_div(length, ceil_div(length, most));
    return {columns, length / columns, length % columns};
  }
};

template <class T>
void multiply(const Gemm& op, Lookahead& ahead) {
  using Tiles = Tiling<T, Product<T>>;
  // Two strips would each write half of every column, so where writing is the work, one tile takes four vectors.
  const bool in_one = ceil_div(op.c.rows, kLanes<T>) == 4 && (op.a.cols <= kShallow || op.c.cols <= 2);
  const auto cover = [&](auto f) {
    in_one ? f(Tiles::template functions<kLanes<T>, 4>(), 0, op.c.rows - kLanes<T>) : Tiles::cover(op.c.rows, f);
  };
  int64_t turn = op.batch;
  if (op.batch > 1 || ahead.is_active()) {
    int64_t strips = 0;
    int64_t tiles = 0;
    cover([&](auto functions, int64_t /*row*/, int64_t /*last*/) {
      const Across across = Across::of(op, std::ssize(functions));
      strips += across.rest > 0 ? 2 : 1;
      tiles += across.whole + (across.rest > 0 ? 1 : 0);
    });
    if (strips > 1) turn = items_a_turn<T>(std::max(op.a.cols, op.c.cols) * op.c.rows);
    ahead.set_steps(tiles);
  }
  for (int64_t item = 0; item < op.batch; item += turn) {
    const int64_t items = std::min(turn, op.batch - item);
    const T* a = start_of<T>(op.a) + item * op.a.batch_stride;
    const T* b = start_of<T>(op.b) + item * op.b.batch_stride;
    T* c = start_of<T>(op.c) + item * op.c.batch_stride;
    cover([&](auto functions, int64_t row, int64_t last) {
      const auto [columns, whole, rest] = Across::of(op, std::ssize(functions));
      functions[columns - 1](op, {a + row, b, c + row, last, whole, items}, ahead);
      if (rest == 0) return;
      const int64_t j = whole * columns;
      functions[rest - 1](op, {a + row, b + j * op.b.col_stride, c + row + j * op.c.col_stride, last, 1, items}, ahead);
    });
  }
}

}  // namespace

void product_kernel(const Gemm& op, Lookahead& ahead) {
  with_wide_type(op.dtype, [&]<class T>(T /*type*/) { multiply<T>(op, ahead); });
}

int64_t vector_bytes() { return kVectorBytes; }

}  // namespace ballast::cpu::BALLAST_ISA
