// The two uses of sources/small_gemm.cl.

#include <algorithm>

#include "base/checked.hpp"
#include "kernels/blas/kernels.hpp"

namespace ballast::kernels {
namespace {

// Long sums are cut into about as many jobs as a large GPU runs in two waves.
constexpr int64_t kJobsToFill = 2048;

// The most rows and columns of a patch. Larger ones read local memory less.
struct Patch {
  int64_t rows, cols;
};

Patch largest_patch(int64_t bytes) { return bytes == 16 ? Patch{2, 2} : Patch{4, 4}; }

// The tiles of one item, or of one stretch of `depth` values of k, and the patches that share them.
struct Shape {
  Shape(const KernelQueue& queue, const Result& result, const Operand& a_operand, const Operand& b_operand,
        int64_t depth, Patch most)
      : a("A", queue, a_operand, result.input, result.c.rows, depth),
        b("B", queue, b_operand, result.input, result.c.cols, depth),
        c("C", queue, result.c, result.input, result.c.rows, result.c.cols) {
    const int64_t bytes = value_bytes(result.input);
    const auto own = [&](const Tile& tile, int64_t limit) {
      return round_up(ceil_div(tile.rows, ceil_div(tile.rows, limit)), tile.run());
    };
    // A lone thread's patch is eight vector registers of 32 bytes.
    own_m = a.threads == 1 ? a.rows : own(a, most.rows);
    own_n = a.threads == 1 ? std::clamp<int64_t>(256 / (a.rows * bytes), 1, b.rows) : own(b, most.cols);
    const int64_t patches_m = ceil_div(a.rows, own_m);
    const int64_t patches_n = ceil_div(b.rows, own_n);
    patches = patches_m * patches_n;
    a.spread(a.down_columns ? 1 : patches_m, a.down_columns ? patches_m * a.chunk : 1);
    b.spread(b.down_columns ? 1 : patches_n, b.down_columns ? patches_n * b.chunk : 1);
    c.spread(patches_n, patches_m * a.run());
  }

  Tile a, b, c;
  int64_t own_m, own_n, patches;
};

// With a `run`, the items of shape.c are slices of k.
template <class... Parts>
void launch_shape(KernelQueue& queue, const Result& result, const Shape& shape, int64_t run, const Parts&... parts) {
  launch(queue,
         {"small_gemm.cl",
          result.input,
          result.output,
          {{"M", shape.a.rows},
           {"N", shape.b.rows},
           {"K", shape.a.cols},
           {"OWN_M", shape.own_m},
           {"OWN_N", shape.own_n},
           {"ITEMS", shape.c.items},
           {"SLICES", run > 0 ? 1 : 0},
           {"RUN", std::max<int64_t>(run, 1)},
           {"READS_C", run > 0 || result.beta == kZero ? 0 : 1}},
          "blas_tiles.cl",
          {shape.a, shape.b, shape.c}},
         parts...);
}

Shape shape_of_items(const KernelQueue& queue, const Result& result, const Operand& a, const Operand& b, Patch most) {
  const int64_t bytes = value_bytes(result.input);
  Shape shape(queue, result, a, b, a.cols, most);

  // An operand that all items share is held once.
  const auto each = [](const Operand& x, int64_t amount) { return x.batch_stride == 0 ? 0 : amount; };
  const int64_t moved = std::max(each(a, a.rows * a.cols) + each(b, b.rows * b.cols), a.rows * b.rows);
  const int64_t room_each = each(a, shape.a.item_room) + each(b, shape.b.item_room);
  const int64_t room_left = kTileRoom / bytes - (shape.a.room() + shape.b.room() - room_each);
  const int64_t items = std::clamp<int64_t>(room_left / std::max(room_each, shape.c.item_room), 1,
                                            items_per_job(shape.a.threads, moved * bytes, shape.patches));
  shape.a.set_items(items, a);
  shape.b.set_items(items, b);
  shape.c.set_items(items, result.c);
  return shape;
}

}  // namespace

void small_products(KernelQueue& queue, const Result& result, const Matrix& a, const Matrix& b) {
  const Operand rows(a);
  const Operand cols(b.transposed());
  Patch most = largest_patch(value_bytes(result.input));
  Shape shape = shape_of_items(queue, result, rows, cols, most);
  // Patches shrink until they occupy half of the group.
  while (2 * shape.c.items * shape.patches < shape.a.threads && most.rows > 1) {
    (most.cols < most.rows ? most.rows : most.cols) /= 2;
    shape = shape_of_items(queue, result, rows, cols, most);
  }
  launch_shape(queue, result, shape, 0, ceil_div(result.batch, shape.c.items), Delivery{result, nullptr, 1}, rows, cols,
               a.cols, a.cols);
}

// The slices, their depth and the span decide the order of the sums, so they follow from the shape alone.
void long_sums(KernelQueue& queue, const Result& result, const Matrix& a, const Matrix& b) {
  const int64_t bytes = value_bytes(result.input);
  const Patch most = largest_patch(bytes);
  const int64_t slices = std::max<int64_t>(1, kTileThreads / ceil_div(a.rows, most.rows) / ceil_div(b.cols, most.cols));
  const int64_t fitting = items_per_job(kTileThreads, (a.rows + b.cols) * slices * bytes, kTileThreads);
  const int64_t depth = slices * (fitting > 4 ? fitting / 4 * 4 : fitting);
  // Few slices mean much arithmetic, for which a row-major operand has to be read in chunks.
  const int64_t run = slices <= 4 && fitting >= 4 ? 4 : 1;

  const Operand rows(a);
  const Operand cols(b.transposed());
  Shape shape(queue, result, rows, cols, depth, most);
  shape.c.items = slices;
  const int64_t k = a.cols;
  const int64_t span = round_up(ceil_div(k, ceil_div(kJobsToFill, result.batch)), 4 * depth);
  const int64_t stretches = ceil_div(k, span);
  const PartialSums partials(queue, result, stretches);
  launch_shape(queue, result, shape, run, stretches * result.batch, partials.delivery(), rows, cols, k, span);
  partials.fold();
}

}  // namespace ballast::kernels
