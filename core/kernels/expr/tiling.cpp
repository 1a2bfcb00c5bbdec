#include "kernels/expr/tiling.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "base/checked.hpp"

namespace ballast::kernels {
namespace {

constexpr int64_t kCacheLine = 64;
// What starting a run costs, in bytes that could have been read instead.
constexpr int64_t kGpuRunCost = 8;
constexpr int64_t kCpuRunCost = 512;

int64_t floor_power_of_two(int64_t value) { return static_cast<int64_t>(std::bit_floor(static_cast<uint64_t>(value))); }

// The bytes of cache line that each step along an axis uses up.
int64_t traffic(const Tracks& strides, const Program* reading) {
  const auto bytes = [&](size_t track, int64_t size) {
    return std::min(std::min(std::abs(strides[track]), kCacheLine) * size, kCacheLine);
  };
  if (reading == nullptr) return bytes(0, sizeof(float));
  int64_t total = 0;
  for (size_t i = 0; i < reading->inputs.size(); ++i) {
    if (!reading->inputs[i].is_index) total += bytes(i, size_of(reading->inputs[i].dtype));
  }
  return total;
}

}  // namespace

bool runs_across(const Limits& limits, const Space& space, int kept_rank, int64_t longest_across, int64_t longest_along,
                 const Program* reading) {
  if (kept_rank == 0) return false;
  const auto cost = [&](int axis, int64_t longest) {
    return traffic(space.strides[axis], reading) +
           (limits.is_gpu ? kGpuRunCost : kCpuRunCost) / std::min(space.shape[axis], longest);
  };
  return cost(kept_rank - 1, longest_across) < cost(space.last_axis(), longest_along);
}

Space space_of_partials(Space space, int kept_rank, int64_t tiles, const Partials& partials) {
  space.shape = space.shape.first(kept_rank);
  space.shape.push_back(tiles);
  space.strides[kept_rank] = {};
  space.set_track(0, partials.strides);
  return space;
}

void Partials::pass(Launch& launch, std::string_view name, std::string_view pitch_name) const {
  launch.add_memory(name, memory.get());
  launch.add(pitch_name, pitch);
}

Tiling::Tiling(const Limits& limits, const Variant& variant, const Space& space, int kept_rank, bool across,
               int64_t row, int64_t tiles, int runs_per_thread)
    : kept_rank(kept_rank),
      across(across),
      tiles(tiles),
      width(std::min<int64_t>(variant.width, across ? std::min(variant.slots / row, space.shape[kept_rank - 1]) : row)),
      runs_per_bundle(across ? row : row / width),
      bundles_per_tile(kept_axes(space).count()) {
  // On a GPU a task is work for every thread; on a CPU it is what fits, while there are tasks enough for the cores.
  const int64_t wanted = limits.is_gpu ? int64_t{variant.threads} * runs_per_thread / runs_per_bundle
                                       : bundles_per_tile * tiles / (int64_t{4} * limits.compute_units);
  bundles_per_task = floor_power_of_two(std::clamp<int64_t>(wanted, 1, variant.slots / (runs_per_bundle * width)));
}

Walk Tiling::kept_axes(const Space& space) const {
  Walk walk;
  for (int axis = 0; axis < kept_rank; ++axis) {
    if (across && axis == kept_rank - 1) {
      walk.add_pieces(space.shape[axis], space.strides[axis], width, space.position());
    } else {
      walk.add_axis(space.shape[axis], space.strides[axis]);
    }
  }
  return walk;
}

const Tracks& Tiling::steps(const Space& space) const {
  return space.strides[across ? kept_rank - 1 : space.last_axis()];
}

Partials Tiling::make_partials(Workspace& workspace, const Program& program, const Space& space) const {
  Partials partials;
  partials.strides = Dims::filled(kept_rank + 1, 1);
  int64_t items = across ? 1 : tiles;
  for (int axis = kept_rank - 1; axis >= 0; --axis) {
    partials.strides[axis] = items;
    items *= space.shape[axis];
  }
  if (across) {
    partials.strides.back() = items;
    items *= tiles;
  }
  partials.pitch = checked_multiply(items, sizeof(int64_t), "the size of the partial results");
  const auto components = static_cast<int64_t>(program.accumulator.size());
  partials.memory = workspace.scratch(checked_multiply(partials.pitch, components, "the size of the partial results"));
  return partials;
}

void Tiling::run(Launch& launch, const Space& space, int64_t split) const {
  const int64_t bundles = bundles_per_tile * tiles;
  const int64_t bundles_before_split = bundles_per_tile * split;
  const int64_t tasks_before_split = ceil_div(bundles_before_split, bundles_per_task);
  launch.add_tracks("advance", space.strides[space.last_axis()]);
  launch.add("kept_rank", kept_rank);
  launch.add("across", across ? 1 : 0);
  launch.add("width", width);
  launch.add("extent", across ? space.shape[kept_rank - 1] : 1);
  launch.add("bundles", bundles);
  launch.add("bundles_per_task", bundles_per_task);
  pass_divisor(launch, "bundles_per_tile", bundles_per_tile);
  launch.add("split", bundles_before_split);
  launch.add("tasks_before_split", tasks_before_split);
  launch.run(tasks_before_split + ceil_div(bundles - bundles_before_split, bundles_per_task));
}

}  // namespace ballast::kernels
