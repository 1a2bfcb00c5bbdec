#include "backends/cpu/blas/tiles.hpp"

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

  template <int kCount, int kVectors, int kColumns>
  static void run(const Gemm& op, const Strip& strip, Lookahead& ahead) {
    using Sums = Tile<T, kCount, kVectors, kColumns>;
    const T alpha = element_of<T>(op.alpha);
    const T beta = element_of<T>(op.beta);
    const bool reads_c = op.beta != kZero;
    // conj(a) * b = conj(a * conj(b))
    const bool conjugate = op.a.conjugate;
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
        if (looks_ahead) ahead.step();
        Sums tile{last};
        tile.add_products(depth, a, a_step, b, b_step, b_across, turn);
#pragma GCC unroll 4
        for (int j = 0; j < kColumns; ++j) {
          auto& column = tile.sums[j];
#pragma GCC unroll 3
          for (auto& sum : column) sum = sum.conjugated(conjugate).scaled(alpha);
          if (reads_c) {
            const auto old = tile.load(c + j * c_across);
#pragma GCC unroll 3
            for (int i = 0; i < kVectors; ++i) column[i] = column[i] + old[i].scaled(beta);
          }
          tile.store(column, c + j * c_across);
        }
      }
    }
  }
};

template <class T>
void multiply(const Gemm& op, Lookahead& ahead) {
  using Tiles = Tiling<T, Product<T>>;
  constexpr int kColumns = kTileColumns<T>;
  const int64_t whole = op.c.cols / kColumns;
  const int64_t rest = op.c.cols % kColumns;
  const bool one_pass = op.batch == 1 || (Tiles::count(op.c.rows) == 1 && (whole == 0 || rest == 0));
  const int64_t turn = one_pass ? op.batch : items_a_turn<T>(std::max(op.a.cols, op.c.cols) * op.c.rows);
  ahead.set_steps(Tiles::count(op.c.rows) * (whole + (rest > 0 ? 1 : 0)));
  for (int64_t item = 0; item < op.batch; item += turn) {
    const int64_t items = std::min(turn, op.batch - item);
    const T* a = start_of<T>(op.a) + item * op.a.batch_stride;
    const T* b = start_of<T>(op.b) + item * op.b.batch_stride;
    T* c = start_of<T>(op.c) + item * op.c.batch_stride;
    Tiles::cover(op.c.rows, [&](const auto& functions, int64_t row, int64_t last) {
      if (whole > 0) functions.back()(op, {a + row, b, c + row, last, whole, items}, ahead);
      if (rest == 0) return;
      const int64_t j = whole * kColumns;
      functions[rest - 1](op, {a + row, b + j * op.b.col_stride, c + row + j * op.c.col_stride, last, 1, items}, ahead);
    });
  }
}

}  // namespace

void product_kernel(const Gemm& op, Lookahead ahead) {
  with_wide_type(op.dtype, [&]<class T>(T /*type*/) { multiply<T>(op, ahead); });
}

int64_t vector_bytes() { return kVectorBytes; }

}  // namespace ballast::cpu::BALLAST_ISA
