#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "base/trace.hpp"
#include "kernels/expr/tiling.hpp"

namespace ballast::kernels {
namespace {

constexpr int kCpuSlots = 16 * kMaxLanes;

Variant reduce_variant(const Limits& limits, const Program& program, bool reads_partials) {
  const int item_bytes = accumulator_bytes(program);
  // A GPU thread holds a batch only as it was loaded. Deep batches make up for the few threads of a sum of columns.
  const int loaded_bytes = reads_partials ? item_bytes : std::max(input_bytes(program), 1);
  Variant variant("expr_reduce.cl", limits, program,
                  limits.is_gpu ? loaded_bytes : input_bytes(program) + 2 * item_bytes, 8);
  variant.reads_partials = reads_partials;
  variant.slots = limits.is_gpu ? kMaxLanes : kCpuSlots;
  while (variant.slots > kMaxLanes && variant.slots * item_bytes > limits.local_memory_bytes) variant.slots /= 2;
  variant.board_slots = variant.slots;
  variant.board_is_local = variant.slots * item_bytes <= limits.local_memory_bytes;
  return variant;
}

// Runs one pass over `space`, whose items are in `source` if that has memory. Unless the pass is the last, returns its
// partials, and leaves their space in `space`.
Partials run_pass(KernelQueue& queue, const Reduce& op, Pass pass, bool is_last, Space& space, const Partials& source) {
  const Limits& limits = queue.limits();
  Variant variant = reduce_variant(limits, op.program, source.memory != nullptr);
  variant.nested = !limits.is_gpu || space.last_axis() > op.kept_rank;

  const int64_t length = space.shape.product() / space.shape.first(op.kept_rank).product();
  const int64_t tiles = ceil_div(length, pass.tile());
  const bool may_run_down_lane = limits.is_gpu && pass.lanes == 1;
  const bool across = runs_across(limits, space, op.kept_rank, std::min(variant.width, variant.slots / pass.lanes),
                                  may_run_down_lane ? variant.width : std::min(variant.width, pass.lanes),
                                  variant.reads_partials ? nullptr : &op.program);
  variant.one_lane = may_run_down_lane && !across;
  if (variant.one_lane) variant.batch = std::min(variant.batch, 4);
  trace::note(across ? "kernel=reduce_across" : variant.one_lane ? "kernel=reduce_short_rows" : "kernel=reduce_along");
  Tiling tiling(limits, variant, space, op.kept_rank, across, pass.lanes, tiles, 1);
  // The board's rows are then an odd number of slots apart, which spreads a run's lanes over the banks.
  if (!across && tiling.bundles_per_task >= 8) --tiling.bundles_per_task;

  Partials target;
  Space writing = space;
  if (!is_last) {
    target = tiling.make_partials(queue.workspace(), op.program, space);
    writing.set_track(space.first_output(), target.strides.first(op.kept_rank));
  }
  Walk walk = tiling.kept_axes(writing);
  for (int axis = op.kept_rank; axis < space.last_axis(); ++axis)
    walk.add_axis(space.shape[axis], writing.strides[axis]);

  Launch launch(queue, op, variant, writing, walk, tiling.steps(writing));
  source.pass(launch, "source", "source_pitch");
  target.pass(launch, "target", "target_pitch");
  launch.add("writes_partials", is_last ? 0 : 1);
  launch.add("tile_stride", is_last ? 0 : target.strides.back());
  const int64_t fastest = across ? tiling.bundles_per_task : tiling.runs_per_bundle;
  launch.add("run_bits", std::countr_zero(static_cast<uint64_t>(fastest)));
  launch.add("runs_per_task", tiling.runs_per_bundle * tiling.bundles_per_task);
  launch.add("lanes", pass.lanes);
  launch.add("tile_length", pass.tile());
  launch.add("last_tile_length", length - (tiles - 1) * pass.tile());
  pass_divisor(launch, "line_length", space.shape.back());
  tiling.run(launch, writing, tiles - 1);

  if (!is_last) space = space_of_partials(space, op.kept_rank, tiles, target);
  return target;
}

}  // namespace

void KernelQueue::run(const Reduce& op) {
  Space space(op);
  Partials partials;
  for (const Pass& pass : op.passes) partials = run_pass(*this, op, pass, &pass == &op.passes.back(), space, partials);
}

}  // namespace ballast::kernels
