#include <cstdlib>
#include <optional>

#include "backends/cpu/cpu_queue.hpp"
#include "backends/cpu/expressions/machine.hpp"
#include "base/trace.hpp"

namespace ballast::cpu {
namespace {

constexpr int64_t kTileRows = 256;
constexpr int64_t kTileCols = 64;
constexpr int64_t kTileElements = 32768;
// An output with rows this long may have wider tiles.
constexpr int64_t kWideOutput = 1024;
// Tasks meet at the edge of a cache line, whatever the size of an element.
constexpr int64_t kTaskUnit = 64;

// An axis along which some input runs through memory, while the last axis jumps through it.
std::optional<int> transposed_axis(const Map& op) {
  const int last = op.shape.rank() - 1;
  if (last == 0 || op.shape[last] < 2 * kTileCols) return std::nullopt;
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    if (op.program.inputs[i].is_index) continue;
    const Dims& strides = op.inputs[i].strides;
    int fastest = last;
    for (int axis = 0; axis < last; ++axis) {
      if (strides[axis] != 0 && std::abs(strides[axis]) < std::abs(strides[fastest])) fastest = axis;
    }
    if (fastest != last) return fastest;
  }
  return std::nullopt;
}

// Memory takes short runs slowly, so large outputs of 2 or 4 bytes have wider tiles. A block must still span a chunk of
// rows, to be transposed in vectors.
int64_t tile_cols(const Map& op, int row_axis, int64_t block) {
  const int64_t bytes = size_of(op.program.outputs[0]);
  if (bytes > 4 || op.shape[row_axis] < kTileRows || op.shape.back() < kWideOutput) return kTileCols;
  return std::clamp(block / kChunk, kTileCols, kTileCols * bytes);
}

void map_in_tiles(const Map& op, int row_axis, int64_t block, int64_t cost) {
  trace::note("kernel=map_tiled");
  Dims tile = Dims::filled(op.shape.rank(), 1);
  const int64_t cols = tile_cols(op, row_axis, block);
  tile[row_axis] = std::min({op.shape[row_axis], kTileRows, kTileElements / cols});
  tile.back() = std::min(op.shape.back(), cols * std::max<int64_t>(kChunk / tile[row_axis], 1));
  const Tiling tiling(op.shape, tile);
  const int64_t tasks = task_count(tiling.count(), 2 * cost * tile.product());
  for_each_range(tiling.count(), tasks, [&](int64_t first, int64_t end, int /*worker*/) {
    Machine& machine = Machine::prepare(op, Role::map, op.shape.rank());
    tiling.for_each(first, end, [&](const Window& window) {
      machine.frame_inputs(window, 0);
      machine.frame_outputs(window, 0);
      machine.map(0, window.extent.product());
    });
    machine.publish();
  });
}

}  // namespace

void CpuQueue::run(const Map& op) {
  Machine& machine = Machine::prepare(op, Role::map, op.shape.rank());
  if (const std::optional<int> axis = transposed_axis(op))
    return map_in_tiles(op, *axis, machine.block(), machine.cost());
  const int64_t size = op.shape.product();
  const int64_t units = ceil_div(size, kTaskUnit);
  const int64_t tasks = task_count(units, machine.cost() * kTaskUnit);

  for_each_range(units, tasks, [&](int64_t first, int64_t end, int worker) {
    Machine& own = worker == 0 ? machine : Machine::prepare(op, Role::map, op.shape.rank());
    const int64_t start = first * kTaskUnit;
    const int64_t stop = std::min(end * kTaskUnit, size);
    const bool is_done = own.map_in_one_loop(start, stop);
    if (!is_done) own.map(start, stop);
    if (worker == 0 && first == 0) trace::note(is_done ? "kernel=single_loop" : "kernel=blocks");
    own.publish();
  });
}

}  // namespace ballast::cpu
