#include <algorithm>
#include <cstdlib>

#include "base/checked.hpp"
#include "base/trace.hpp"
#include "kernels/expr/launch.hpp"

namespace ballast::kernels {
namespace {

// With less than this on either axis, the cache alone makes whole use of each line.
constexpr int64_t kShortestTurnedAxis = 8;
// So many strided elements keep their cache lines until the next row needs them.
constexpr int64_t kCpuTurnedWidth = 64;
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
int tile_side(const Turn& turn, const Space& space, const Limits& limits) {
  if (turn.inputs == 0 || !limits.is_gpu || limits.max_group_size < 64) return 0;
  const int64_t shorter = std::min(space.shape[turn.axis], space.shape.back());
  for (const int side : {64, 32}) {
    const bool fits = side * (side + 1) * turn.bytes <= std::min(kTileBytes, limits.local_memory_bytes);
    if (fits && (side == 32 || (shorter >= side && limits.max_group_size >= 256))) return side;
  }
  return 0;
}

Walk outer_axes(const Space& space, int turned_axis) {
  Walk walk;
  for (int axis = 0; axis < space.last_axis(); ++axis) {
    if (axis != turned_axis) walk.add_axis(space.shape[axis], space.strides[axis]);
  }
  return walk;
}

int element_bytes(const Program& program) {
  int64_t bytes = input_bytes(program);
  for (const DType dtype : program.outputs) bytes += size_of(dtype);
  return static_cast<int>(bytes);
}

void map_in_tiles(KernelQueue& queue, const Map& op, const Space& space, const Turn& turn, int side) {
  trace::note("kernel=map_tiled");
  Variant variant("expr_transpose.cl", queue.limits(), op.program, element_bytes(op.program));
  variant.own_tracks = 1;
  variant.turned_inputs = turn.inputs;
  variant.side = side;

  const Tracks& steps = space.strides[space.last_axis()];
  Walk walk = outer_axes(space, turn.axis);
  walk.add_pieces(space.shape[turn.axis], space.strides[turn.axis], side, space.position() + 1);
  walk.add_pieces(space.shape.back(), steps, side, space.position());

  Launch launch(queue, op, variant, space, walk, steps);
  launch.add_tracks("row_steps", space.strides[turn.axis]);
  launch.add("rows", space.shape[turn.axis]);
  launch.add("extent", space.shape.back());
  launch.run(walk.count());
}

void map_in_runs(KernelQueue& queue, const Map& op, const Space& space, const Turn& turn) {
  const bool on_gpu = queue.limits().is_gpu;
  const Variant variant("expr_map.cl", queue.limits(), op.program, element_bytes(op.program));

  // A CPU transposes by going down narrow strips.
  const int strip_axis = on_gpu ? -1 : turn.axis;
  trace::note(strip_axis < 0 ? "kernel=map" : "kernel=map_strips");
  const int64_t width = strip_axis < 0 ? variant.width : kCpuTurnedWidth;
  const Tracks& steps = space.strides[space.last_axis()];
  Walk walk = outer_axes(space, strip_axis);
  walk.add_pieces(space.shape.back(), steps, width, space.position());
  if (strip_axis >= 0) walk.add_axis(space.shape[strip_axis], space.strides[strip_axis]);

  Launch launch(queue, op, variant, space, walk, steps);
  launch.add("runs", walk.count());
  launch.add("width", width);
  launch.add("extent", space.shape.back());
  launch.run(ceil_div(walk.count(), int64_t{variant.threads} * variant.batch));
}

}  // namespace

void KernelQueue::run(const Map& op) {
  const Space space(op);
  const Turn turn = find_turn(op);
  if (const int side = tile_side(turn, space, limits()); side > 0) return map_in_tiles(*this, op, space, turn, side);
  map_in_runs(*this, op, space, turn);
}

}  // namespace ballast::kernels
