#include "kernels/blas/tile.hpp"

#include <algorithm>

#include "base/checked.hpp"
#include "base/text.hpp"
#include "kernels/blas/launch.hpp"
#include "kernels/sources.hpp"

namespace ballast::kernels {
namespace {

constexpr int64_t kBanks = 32;
// A thread has this much in flight, which with half of a GPU's threads resident covers its memory's latency.
constexpr int64_t kThreadBytes = 128;

// Four floats, where every line of every tile starts and ends on a multiple of that.
int64_t chunk_of(const Limits& limits, const Operand& a, DType dtype, bool down_columns, int64_t length) {
  if (real_part(dtype) != DType::float32) return 1;
  if (limits.handles_are_addresses && reinterpret_cast<uintptr_t>(a.memory) % 16 != 0) return 1;
  const int64_t chunk = 16 / size_of(dtype);
  const Operand by_columns = down_columns ? a : a.transposed();
  const int64_t line_stride = by_columns.cols > 1 ? by_columns.col_stride : 0;
  return (a.offset | a.batch_stride | line_stride | by_columns.rows | length) % chunk == 0 ? chunk : 1;
}

}  // namespace

int64_t odd_multiple_from(int64_t least, int64_t unit) { return (ceil_div(least, unit) | 1) * unit; }

int tile_threads(const KernelQueue& queue) { return std::min(blas_threads(queue), kTileThreads); }

Tile::Tile(std::string_view name, const KernelQueue& queue, const Operand& a, DType dtype, int64_t rows, int64_t cols)
    : name(name),
      threads(tile_threads(queue)),
      rows(rows),
      cols(cols),
      halved((a.flags & Operand::kMirrored) != 0),
      down_columns(a.row_stride == 1 && (a.rows > 1 || a.col_stride != 1)),
      chunk(threads > 1 && !halved ? chunk_of(queue.limits(), a, dtype, down_columns, down_columns ? rows : cols) : 1),
      dense(down_columns ? rows == a.rows && (cols == 1 || a.col_stride == rows)
                         : cols == a.cols && (rows == 1 || a.row_stride == cols)),
      line_pitch(down_columns || threads == 1 ? rows : cols),
      item_room(rows * cols) {}

// Items follow on where one item's threads leave off.
void Tile::spread(int64_t lines_abreast, int64_t elements_abreast) {
  if (threads == 1) return;
  if (lines_abreast > 1) line_pitch = odd_multiple_from(line_pitch, chunk);
  item_room = (down_columns ? cols : rows) * line_pitch;
  const int64_t span = power_of_two_from(lines_abreast) * power_of_two_from(std::max(elements_abreast, chunk));
  if (span < kBanks) item_room = odd_multiple_from(item_room, span);
}

void Tile::set_items(int64_t count, const Operand& a) {
  shared = a.batch_stride == 0;
  items = shared ? 1 : count;
  dense = dense && (items == 1 || (a.batch_stride == rows * cols && a.rows == rows && a.cols == cols));
}

std::array<int64_t, Tile::kNumbers> Tile::numbers() const {
  const bool by_columns = down_columns || threads == 1;
  return {items,
          rows,
          cols,
          shared ? 0 : item_room,
          by_columns ? 1 : line_pitch,
          by_columns ? line_pitch : 1,
          down_columns ? 1 : 0,
          chunk,
          dense ? 1 : 0,
          halved ? 1 : 0};
}

std::string Tile::definitions() const {
  std::string list;
  for (const int64_t number : numbers()) list += concat(number, ", ");
  const int64_t share = threads > 1 ? round_up(ceil_div(items * rows * cols, threads), chunk) : 1;
  return define(concat(name, "_TILE"), concat('{', list, '}')) + define(concat(name, "_ROOM"), round_up(room(), 4)) +
         define(concat(name, "_SHARE"), share);
}

// Work for whole turns of the group, unless one turn would be far too much to hold.
int64_t items_per_job(int threads, int64_t bytes, int64_t item_threads) {
  if (threads == 1) return 1;
  const int64_t wanted = std::max<int64_t>(1, (threads * kThreadBytes + bytes / 2) / bytes);
  const int64_t turn = std::max<int64_t>(1, threads / item_threads);
  if (wanted >= turn) return wanted / turn * turn;
  return 4 * turn * bytes <= 7 * threads * kThreadBytes ? turn : wanted;
}

}  // namespace ballast::kernels
