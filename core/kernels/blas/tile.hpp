#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/dtype.hpp"
#include "kernels/blas/operand.hpp"
#include "kernels/kernel_queue.hpp"

namespace ballast::kernels {

// For kernels that load, compute and store in turn. More and smaller groups keep memory busy meanwhile.
inline constexpr int kTileThreads = 128;
int tile_threads(const KernelQueue& queue);
// The bytes of local memory for a job of several items, padding and all. Every device has somewhat more.
inline constexpr int64_t kTileRoom = 30 << 10;

// A pitch whose multiples fall on different banks, for accesses of `unit` elements.
int64_t odd_multiple_from(int64_t least, int64_t unit);

// What one job takes of a full operand, and how that lies in local memory: the Tile of sources/blas_tiles.cl.
// A group keeps the operand's own order, so that moving a tile is all but a plain copy. A lone thread keeps columns
// contiguous, since it vectorises down them.
struct Tile {
  static constexpr size_t kNumbers = 10;

  // Of one item. In the source its macros start with `name`.
  Tile(std::string_view name, const KernelQueue& queue, const Operand& a, DType dtype, int64_t rows, int64_t cols);

  // Pads the tile so that threads meet different banks, where so many of them read side by side on different lines of
  // an item, and so many elements apart within a line.
  void spread(int64_t lines_abreast, int64_t elements_abreast);
  // Takes `count` items, or one for all where the operand is broadcast.
  void set_items(int64_t count, const Operand& a);

  // The elements of local memory that it takes.
  [[nodiscard]] int64_t room() const { return items * item_room; }
  // The rows that a thread reads in one access.
  [[nodiscard]] int64_t run() const { return down_columns ? chunk : 1; }
  [[nodiscard]] std::array<int64_t, kNumbers> numbers() const;
  // NAME_TILE initialises a Tile, NAME_ROOM is room() in whole chunks, and NAME_SHARE the elements that a thread holds.
  [[nodiscard]] std::string definitions() const;

  std::string_view name;
  int threads;
  int64_t items = 1;
  int64_t rows;
  int64_t cols;
  bool halved;        // whether it stores one triangle
  bool down_columns;  // whether the lines of device memory are its columns
  int64_t chunk;      // the elements of one access
  bool dense;         // whether it is one run of device memory
  bool shared = false;
  int64_t line_pitch;
  int64_t item_room;
};

// How many items make a job, where each has `bytes` to move and work for `item_threads` threads.
int64_t items_per_job(int threads, int64_t bytes, int64_t item_threads);

}  // namespace ballast::kernels
