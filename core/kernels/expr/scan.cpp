#include <algorithm>
#include <bit>

#include "base/checked.hpp"
#include "base/trace.hpp"
#include "kernels/expr/tiling.hpp"

// Reduce, then scan: one launch writes each tile's total, an exclusive scan turns the totals into carries, and a second
// launch writes the prefixes. No group waits for another.
namespace ballast::kernels {
namespace {

static_assert(kScanRadix == 16, "RADIX_BITS in expr_scan.cl");
constexpr int kRadixBits = 4;
constexpr int kMostSlots = 4096;
// Each thread locates its tile and joins every sweep, so few threads with many items apiece do less in all.
constexpr int kMostThreads = 128;
constexpr int kLeastSlots = 256;
constexpr int kLeastTileBits = 3;
constexpr int kLeastAcross = 16;  // sequences a task, so that runs across them use whole cache lines

// With tiles of 8 or more, the levels above the items and the gaps between siblings take under a quarter as much again.
int board_slots_for(int slots) { return slots + slots / 4; }

Variant scan_variant(const Limits& limits, const Program& program) {
  const int item_bytes = accumulator_bytes(program);
  Variant variant("expr_scan.cl", limits, program, input_bytes(program) + item_bytes, 4);
  variant.own_tracks = 1;
  variant.threads = std::min(variant.threads, kMostThreads);
  const auto fits = [&](int slots) { return board_slots_for(slots) * item_bytes <= limits.local_memory_bytes; };
  variant.slots = kMostSlots;
  while (variant.slots > kLeastSlots && !fits(variant.slots)) variant.slots /= 2;
  variant.board_slots = board_slots_for(variant.slots);
  variant.board_is_local = fits(variant.slots);
  return variant;
}

// A whole sequence where it fits in `room` slots, and otherwise as many whole levels of the tree as do.
int tile_bits_for(int64_t length, int room) {
  const int room_bits = std::countr_zero(static_cast<unsigned>(room));
  const int length_bits = std::bit_width(static_cast<uint64_t>(length - 1));
  return length_bits <= room_bits ? std::max(length_bits, kLeastTileBits) : room_bits / kRadixBits * kRadixBits;
}

// Scans the op's inputs into its outputs, or else `totals`, exclusively and in place.
void scan(KernelQueue& queue, const Scan& op, Space space, const Partials& totals) {
  const Limits& limits = queue.limits();
  Variant variant = scan_variant(limits, op.program);
  variant.reads_partials = totals.memory != nullptr;

  const int kept_rank = space.last_axis();
  const int64_t length = space.shape.back();
  const bool across = runs_across(limits, space, kept_rank, variant.width, variant.width,
                                  variant.reads_partials ? nullptr : &op.program);
  trace::note(across ? "kernel=scan_across" : "kernel=scan_along");
  const int tile_bits = tile_bits_for(length, across ? variant.slots / kLeastAcross : variant.slots);
  const int64_t tile = int64_t{1} << tile_bits;
  const int64_t tiles = ceil_div(length, tile);
  const Tiling tiling(limits, variant, space, kept_rank, across, tile, tiles,
                      variant.slots / (variant.threads * variant.width));
  const int64_t crew = std::max<int64_t>(1, variant.threads / tiling.bundles_per_task);  // the threads of a bundle

  Partials carries;
  const auto launch_tiles = [&](bool writes_totals) {
    Launch launch(queue, op, variant, space, tiling.kept_axes(space), tiling.steps(space));
    totals.pass(launch, "source", "source_pitch");
    totals.pass(launch, "target", "target_pitch");
    carries.pass(launch, "carries", "carries_pitch");
    launch.add_bits("identity", op.identity);
    launch.add("writes_partials", variant.reads_partials ? 1 : 0);
    launch.add("writes_totals", writes_totals ? 1 : 0);
    launch.add("inclusive", op.exclusive || variant.reads_partials ? 0 : 1);
    launch.add("carry_stride", tiles > 1 ? carries.strides.back() : 0);
    launch.add("length", length);
    launch.add("tile_bits", tile_bits);
    launch.add("crew_bits", std::countr_zero(static_cast<uint64_t>(crew)));
    launch.add("height", ceil_div(tile_bits, kRadixBits));
    tiling.run(launch, space, 1);
  };

  if (tiles > 1) {
    carries = tiling.make_partials(queue.workspace(), op.program, space);
    space.set_track(space.position() + 1, carries.strides.first(kept_rank));
    launch_tiles(true);
    Space above = space_of_partials(space, kept_rank, tiles, carries);
    above.set_track(above.first_output(), carries.strides);
    scan(queue, op, above, carries);
  }
  launch_tiles(false);
}

}  // namespace

void KernelQueue::run(const Scan& op) { scan(*this, op, Space(op), {}); }

}  // namespace ballast::kernels
