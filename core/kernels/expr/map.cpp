#include <algorithm>
#include <cstdlib>

#include "base/checked.hpp"
#include "base/trace.hpp"
#include "kernels/expr/launch.hpp"

namespace ballast::kernels {
namespace {

// With less than this on either axis, the cache alone makes whole use of each line.
constexpr int64_t kShortestTurnedAxis = 8;
// So many strided elements keep their cache lines until the next row needs them, even if all fall in one set.
constexpr int64_t kStripWidth = 8;
constexpr int kTileBytes = 20 << 10;

// The inputs whose elements are closest along `axis`, which is not the last.
struct Turn {
  int axis = -1;
  uint32_t inputs = 0;
  int bytes = 0;  // of one element of each
};

int closest_axis(const Operand& input, const Dims& shape) {
  int closest = shape.rank() - 1;
  for (int axis = 0; axis < shape.rank() - 1; ++axis) {
    const int64_t distance = std::abs(input.strides[axis]);
    if (distance != 0 && distance < std::abs(input.strides[closest]) && shape[axis] >= kShortestTurnedAxis)
      closest = axis;
  }
  return closest;
}

Turn find_turn(const Map& op) {
  Turn turn;
  if (op.shape.back() < kShortestTurnedAxis) return turn;
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    const Input input = op.program.inputs[i];
    const int axis = closest_axis(op.inputs[i], op.shape);
    if (input.is_index || axis == op.shape.rank() - 1 || (turn.inputs != 0 && axis != turn.axis)) continue;
    turn = {axis, turn.inputs | 1U << i, turn.bytes + static_cast<int>(size_of(input.dtype))};
  }
  return turn;
}

// 0 where no useful tile fits.
int tile_side(const Turn& turn, const Dims& shape, const Limits& limits) {
  if (turn.inputs == 0 || limits.max_group_size < 64) return 0;
  const int64_t shorter = std::min(shape[turn.axis], shape.back());
  for (const int side : {64, 32}) {
    const bool fits = side * (side + 1) * turn.bytes <= std::min(kTileBytes, limits.local_memory_bytes);
    if (fits && (side == 32 || (shorter >= side && limits.max_group_size >= 256))) return side;
  }
  return 0;
}

Walk outer_axes(const Space& space, int row_axis) {
  Walk walk;
  for (int axis = 0; axis < space.last_axis(); ++axis) {
    if (axis != row_axis) walk.add_axis(space.shape[axis], space.strides[axis]);
  }
  return walk;
}

Variant map_variant(std::string_view file, const Limits& limits, const Program& program) {
  int64_t bytes = input_bytes(program);
  for (const DType dtype : program.outputs) bytes += size_of(dtype);
  // Each operand's addresses take about as many registers as its values.
  return {file, limits, program, 2 * static_cast<int>(bytes), 4};
}

// Tiles of `height` along `row_axis`, if there is one, by `width` along the last axis.
void run_tiles(KernelQueue& queue, const Map& op, Variant variant, int row_axis, int64_t height, int64_t width) {
  const Space space(op);
  const int64_t rows = row_axis < 0 ? 1 : space.shape[row_axis];
  const Tracks row_steps = row_axis < 0 ? Tracks{} : space.strides[row_axis];
  const Tracks& steps = space.strides[space.last_axis()];
  variant.own_tracks = 1;
  Walk walk = outer_axes(space, row_axis);
  walk.add_pieces(rows, row_steps, height, space.position() + 1);
  walk.add_pieces(space.shape.back(), steps, width, space.position());

  Launch launch(queue, op, variant, space, walk, steps);
  launch.add_tracks("row_steps", row_steps);
  launch.add("rows", rows);
  launch.add("extent", space.shape.back());
  launch.add("height", height);
  launch.add("width", width);
  launch.run(walk.count());
}

// Long tiles read memory faster, while each core still has over a dozen. The streams within one are half of it
// apart, which for a power of two would put them all in one cache set.
int64_t serial_tile(const Dims& shape, const Limits& limits) {
  constexpr int64_t kUnit = 33 << 10;
  return kUnit * std::clamp<int64_t>(shape.product() / (15 * kUnit * limits.compute_units), 1, 8);
}

void map_serially(KernelQueue& queue, const Map& op, const Turn& turn) {
  trace::note(turn.inputs == 0 ? "kernel=map_serial" : "kernel=map_strips");
  Variant variant = map_variant("expr_map_serial.cl", queue.limits(), op.program);
  variant.width = 1;
  const int64_t tile = serial_tile(op.shape, queue.limits());
  const int64_t width = std::min(op.shape.back(), turn.inputs == 0 ? tile : kStripWidth);
  run_tiles(queue, op, variant, turn.inputs == 0 ? op.shape.rank() - 2 : turn.axis, tile / width, width);
}

void map_through_tiles(KernelQueue& queue, const Map& op, const Turn& turn, int side) {
  trace::note("kernel=map_tiled");
  Variant variant = map_variant("expr_transpose.cl", queue.limits(), op.program);
  variant.turned_inputs = turn.inputs;
  variant.side = side;
  run_tiles(queue, op, variant, turn.axis, side, side);
}

void map_in_runs(KernelQueue& queue, const Map& op) {
  trace::note("kernel=map");
  const Space space(op);
  const Variant variant = map_variant("expr_map.cl", queue.limits(), op.program);
  const Tracks& steps = space.strides[space.last_axis()];
  Walk walk = outer_axes(space, -1);
  walk.add_pieces(space.shape.back(), steps, variant.width, space.position());

  Launch launch(queue, op, variant, space, walk, steps);
  launch.add("runs", walk.count());
  launch.add("extent", space.shape.back());
  launch.run(narrow<int32_t>(ceil_div(walk.count(), int64_t{variant.threads} * variant.batch), "the number of groups"));
}

}  // namespace

void KernelQueue::run(const Map& op) {
  const Turn turn = find_turn(op);
  if (!limits().is_gpu) return map_serially(*this, op, turn);
  if (const int side = tile_side(turn, op.shape, limits()); side > 0) return map_through_tiles(*this, op, turn, side);
  map_in_runs(*this, op);
}

}  // namespace ballast::kernels
