#pragma once

#include <cstdint>

#include "kernels/expr/launch.hpp"

// What reduce and scan have in common. Both cut each sequence into tiles, and keep one item a tile between launches.
//
// A run lies either along one sequence, or across neighbouring sequences, on the last kept axis. A bundle is one tile
// of the sequences that share their runs: one, or `width`. Bundles are numbered with the tile slowest, and a task is
// some consecutive ones.
namespace ballast::kernels {

// One item for each tile of each sequence, in device memory.
struct Partials {
  Scratch memory;
  int64_t pitch = 0;  // the bytes from one component to the next
  Dims strides;       // along the kept axes, then from tile to tile

  // As `name` and `pitch_name`.
  void pass(Launch& launch, std::string_view name, std::string_view pitch_name) const;
};

struct Tiling {
  // `row` items of a tile are worked on side by side: a power of two, at most the variant's slots.
  Tiling(const Limits& limits, const Variant& variant, const Space& space, int kept_rank, bool across, int64_t row,
         int64_t tiles, int runs_per_thread);

  // Laid out so that the next launch's runs can lie as these do.
  [[nodiscard]] Partials make_partials(Workspace& workspace, const Program& program, const Space& space) const;
  [[nodiscard]] Walk kept_axes(const Space& space) const;
  [[nodiscard]] const Tracks& steps(const Space& space) const;
  // No task holds tiles from both sides of tile number `split`.
  void run(Launch& launch, const Space& space, int64_t split) const;

  int kept_rank;
  bool across;
  int64_t tiles;
  int64_t width;
  int64_t runs_per_bundle;
  int64_t bundles_per_tile;
  int64_t bundles_per_task;
};

// Whether runs across sequences would be cheaper than runs along them, for the lengths that each could have.
bool runs_across(const Limits& limits, const Space& space, int kept_rank, int64_t longest_across, int64_t longest_along,
                 const Program* reading);

// The space of a launch that reads `partials` instead of the inputs.
Space space_of_partials(Space space, int kept_rank, int64_t tiles, const Partials& partials);

}  // namespace ballast::kernels
