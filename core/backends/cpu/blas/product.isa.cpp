#include "backends/cpu/blas/tiles.hpp"
#include "base/checked.hpp"

namespace ballast::cpu::BALLAST_ISA {
namespace {

// A product of up to this depth is limited by how it writes c, not by its arithmetic.
constexpr int64_t kShallow = 8;

template <class T>
struct Product {
  // A row of tiles in each of `items` items, from these addresses on.
  struct Strip {
    const T* a;
    const T* b;
    T* c;
    int64_t last;
    int64_t cols;
    int64_t items;
  };

  // As many as there are registers for, since a tile that takes all of a small item saves a pass over the batch.
  static constexpr int most_columns(int registers) {
    if (kVectorBytes == 64 && !kIsComplex<T>) return registers > kTileVectors ? 6 : 8;
    if (registers > kTileVectors) return kIsComplex<T> ? 1 : 2;
    return kIsComplex<T> || registers == kTileVectors ? kTileColumns<T> : registers == 2 ? 6 : 8;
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
    auto [a, b, c_item, last, cols, items] = strip;
    const int64_t last_tile = cols - kColumns;
    for (; items > 0; --items, a += op.a.batch_stride, b += op.b.batch_stride, c_item += op.c.batch_stride) {
      for (int64_t done = 0; done < cols; done += kColumns) {
        if (looks_ahead) [[unlikely]]
          ahead.step();
        // The last tile is moved back to end where the strip does.
        const int64_t first = std::min(done, last_tile);
        T* c = c_item + first * c_across;
        Sums tile{last};
        tile.add_products(depth, a, a_step, b + first * b_across, b_step, b_across, turn);
        if (only_stores) {
#pragma GCC unroll 8
          for (int j = 0; j < kColumns; ++j, c = advanced(c, c_across)) tile.store(tile.sums[j], c);
          continue;
        }
#pragma GCC unroll 8
        for (int j = 0; j < kColumns; ++j, c = advanced(c, c_across)) {
          if (first + j < done) continue;
          auto& column = tile.sums[j];
#pragma GCC unroll 4
          for (auto& sum : column) sum = sum.conjugated(conjugate).scaled(alpha);
          if (reads_c) {
            const auto old = tile.load(c);
#pragma GCC unroll 4
            for (int i = 0; i < Sums::kRegisters; ++i) column[i] = column[i] + old[i].scaled(beta);
          }
          tile.store(column, c);
        }
      }
    }
  }
};

// The fewest tiles side by side. The first `wide` columns go in tiles of one width, and the rest in ones a column less.
struct Across {
  int64_t width;
  int64_t wide;

  static Across of(const Gemm& op, int64_t most) {
    const int64_t length = op.c.cols;
    if (length <= most) return {length, length};
    const int64_t tiles = ceil_div(length, most);
    const int64_t width = ceil_div(length, tiles);
    // A batch would rather compute a few columns twice than be passed over twice.
    return {width, op.batch > 1 ? length : (length - tiles * (width - 1)) * width};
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
      ++strips;
      tiles += ceil_div(op.c.cols, std::ssize(functions));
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
      const auto [width, wide] = Across::of(op, std::ssize(functions));
      functions[width - 1](op, {a + row, b, c + row, last, wide, items}, ahead);
      if (wide == op.c.cols) return;
      functions[width - 2](
          op, {a + row, b + wide * op.b.col_stride, c + row + wide * op.c.col_stride, last, op.c.cols - wide, items},
          ahead);
    });
  }
}

}  // namespace

void product_kernel(const Gemm& op, Lookahead& ahead) {
  with_wide_type(op.dtype, [&]<class T>(T /*type*/) { multiply<T>(op, ahead); });
}

int64_t vector_bytes() { return kVectorBytes; }

}  // namespace ballast::cpu::BALLAST_ISA
