#include <algorithm>
#include <atomic>

#include "backends/cpu/cpu_queue.hpp"
#include "backends/cpu/expressions/machine.hpp"
#include "backends/cpu/worker_memory.hpp"
#include "base/trace.hpp"

// Outputs are reduced in groups. A group's item is a row of `width` accumulators, one an output, so the lanes of a Pass
// are one flat array and every step of the tree is one vector loop. Long contiguous rows go in groups of one; columns
// and short rows go in wide groups.
namespace ballast::cpu {
namespace {

constexpr int64_t kMaxWidth = 4096;
constexpr int64_t kMaxLaneElements = 16384;
constexpr int64_t kGatheredElements = 2048;
// From this width on, a block stays within one item so as to be read in place.
constexpr int64_t kWideItem = 128;
// A search that ends within this many elements wakes no threads.
constexpr int64_t kGlance = 256;

struct Plan {
  const Reduce& op;
  int64_t length = 1;     // of each output's sequence
  int64_t tiles = 0;      // of the first pass
  int64_t max_lanes = 1;  // that any pass fills
  int64_t width = 1;      // of the widest group

  explicit Plan(const Reduce& reduce) : op(reduce) {
    for (int axis = op.kept_rank; axis < op.shape.rank(); ++axis) length *= op.shape[axis];
    tiles = op.passes.size() == 1 ? 1 : ceil_div(length, op.passes[0].tile());
    for (const Pass& pass : op.passes) max_lanes = std::max(max_lanes, std::min<int64_t>(pass.lanes, length));
  }

  [[nodiscard]] int64_t lane_count() const { return max_lanes * width; }
  [[nodiscard]] int64_t partial_count() const { return tiles == 1 ? 0 : tiles * width; }
  [[nodiscard]] int64_t total_count() const { return op.kept_rank == 0 ? 0 : std::max(width, kOutputBatch); }
};

int64_t choose_width(const Plan& plan, Machine& machine, bool across) {
  const Reduce& op = plan.op;
  if (op.kept_rank == 0) return 1;
  const int64_t most = std::clamp(kMaxLaneElements / plan.max_lanes, 2 * kChunk, kMaxWidth);
  if (across) {
    // Several short runs of columns are gathered together only while that stays in the cache.
    return std::min(most, std::max(op.shape[op.kept_rank - 1], kGatheredElements / plan.length));
  }
  if (plan.length >= machine.long_row() && op.passes[0].lanes >= kChunk) return 1;
  return std::clamp(padded(kGatheredElements / plan.length), kChunk, most);
}

class Reducer {
 public:
  static int64_t room(const Plan& plan, const Combiner& combiner) {
    return combiner.room(plan.lane_count()) + combiner.room(plan.partial_count()) + combiner.room(plan.total_count());
  }

  Reducer(const Plan& plan, Machine& machine, std::byte* memory)
      : plan_(plan), machine_(machine), combiner_(machine.combiner()) {
    memory = combiner_.lay_out(lanes_, memory, plan.lane_count());
    memory = combiner_.lay_out(partials_, memory, plan.partial_count());
    combiner_.lay_out(totals_, memory, plan.total_count());
  }

  [[nodiscard]] Items partials() const { return {partials_.data()}; }

  void enter(const Window& group) {
    machine_.frame_inputs(group, plan_.op.kept_rank);
    width_ = 1;
    output_ = 0;
    for (int axis = 0; axis < plan_.op.kept_rank; ++axis) {
      width_ *= group.extent[axis];
      output_ = output_ * plan_.op.shape[axis] + group.corner[axis];
    }
  }

  // Whether the group is a search whose result is among its first few elements, and so now in the first lane.
  bool ends_at_a_glance() { return searches() && machine_.search(0, std::min(kGlance, plan_.length), lanes()); }

  // Only the first `needed` tiles matter, which a search that has ended makes fewer.
  void first_pass(int64_t first_tile, int64_t end_tile, Items partials, std::atomic<int64_t>& needed) {
    for (int64_t tile = first_tile; tile < std::min(end_tile, needed.load()); ++tile) {
      const bool has_ended = reduce_input_tile(tile);
      combiner_.copy(partials + tile * width_, lanes(), width_);
      for (int64_t seen = needed; has_ended && seen > tile + 1;) needed.compare_exchange_weak(seen, tile + 1);
    }
  }

  // Leaves the group's totals in the first lane.
  void later_passes(int64_t length) {
    for (const Pass& pass : plan_.op.passes.subspan(1)) {
      int64_t tile = 0;
      for (int64_t first = 0; first < length; first += pass.tile(), ++tile) {
        reduce_partial_tile(pass, partials() + first * width_, std::min(pass.tile(), length - first));
        combiner_.copy(partials() + tile * width_, lanes(), width_);
      }
      length = tile;
    }
  }

  void reduce_group() {
    if (searches()) {
      machine_.search(0, plan_.length, lanes());
    } else if (plan_.tiles == 1) {
      fold_input_tile(0);
    } else {
      std::atomic<int64_t> needed = plan_.tiles;
      first_pass(0, plan_.tiles, partials(), needed);
      later_passes(plan_.tiles);
    }
  }

  void write_group() { machine_.finish(lanes(), output_, width_); }

  // For consecutive groups, whose outputs are written together.
  void queue_group() {
    if (queued_ + width_ > plan_.total_count()) write_queued();
    if (queued_ == 0) first_queued_ = output_;
    combiner_.copy(Items{totals_.data(), queued_}, lanes(), width_);
    queued_ += width_;
  }

  void write_queued() {
    machine_.finish({totals_.data()}, first_queued_, queued_);
    queued_ = 0;
  }

 private:
  [[nodiscard]] Items lanes() const { return {lanes_.data()}; }
  [[nodiscard]] bool searches() const { return width_ == 1 && machine_.can_search(); }

  // True where a search has ended.
  bool reduce_input_tile(int64_t tile) {
    const int64_t size = plan_.op.passes[0].tile();
    if (searches()) return machine_.search(tile * size, std::min((tile + 1) * size, plan_.length), lanes());
    fold_input_tile(tile);
    return false;
  }

  void fold_input_tile(int64_t tile) {
    const Pass& pass = plan_.op.passes[0];
    const int64_t items = std::min(pass.tile(), plan_.length - tile * pass.tile());
    const int64_t first = tile * pass.tile() * width_;
    const int64_t size = items * width_;
    const int64_t step = pass.lanes * width_;
    const bool by_item = width_ >= kWideItem && !machine_.inputs_are_flat();
    const int64_t block = machine_.folds_in_place() ? size : machine_.block();
    for (int64_t done = 0; done < size;) {
      const int64_t rows = by_item || size - done < step ? 0 : std::min(size - done, block) / step;
      if (rows > 0) {
        machine_.fold(lanes(), first + done, step, rows, done == 0);
        done += rows * step;
        continue;
      }
      const int64_t end = std::min(step, size - done);
      for (int64_t lane = 0, count = 0; lane < end; lane += count) {
        count = by_item ? std::min(width_ - lane % width_, machine_.block()) : machine_.next_block(end - lane);
        machine_.fold(lanes() + lane, first + done + lane, count, 1, done == 0);
      }
      done += end;
    }
    combiner_.halve(lanes(), std::min<int64_t>(items, pass.lanes), width_);
  }

  void reduce_partial_tile(const Pass& pass, Items items, int64_t count) {
    const int64_t rows = count / pass.lanes;
    const int64_t rest = count % pass.lanes;
    if (rows > 0) combiner_.fold(lanes(), items, {pass.lanes * width_, rows, true});
    if (rest > 0) combiner_.fold(lanes(), items + (count - rest) * width_, {rest * width_, 1, rows == 0});
    combiner_.halve(lanes(), std::min<int64_t>(count, pass.lanes), width_);
  }

  const Plan& plan_;
  Machine& machine_;
  Combiner& combiner_;
  Components lanes_;
  Components partials_;
  Components totals_;
  int64_t width_ = 1;
  int64_t output_ = 0;  // the group's first
  int64_t first_queued_ = 0;
  int64_t queued_ = 0;
};

// For many groups: each task takes some, through all passes.
void share_groups(const Plan& plan, const Tiling& groups, int64_t tasks, Workspace& workspace, int64_t room) {
  const WorkerMemory memory(workspace, room, tasks);
  for_each_range(groups.count(), tasks, [&](int64_t first, int64_t end, int worker) {
    Reducer reducer(plan, Machine::prepare(plan.op, Role::reduce, plan.op.kept_rank), memory.of(worker));
    groups.for_each(first, end, [&](const Window& group) {
      reducer.enter(group);
      reducer.reduce_group();
      reducer.queue_group();
    });
    reducer.write_queued();
  });
}

// For sequences of one tile that each run along memory: a task takes some, with no Reducer.
void share_rows(const Reduce& op, int64_t length, Machine& machine) {
  trace::note("kernel=reduce_rows");
  int64_t rows = 1;
  for (int axis = 0; axis < op.kept_rank; ++axis) rows *= op.shape[axis];
  for_each_range(rows, task_count(rows, length * machine.cost_along()), [&](int64_t first, int64_t end, int worker) {
    Machine& own = worker == 0 ? machine : Machine::prepare(op, Role::reduce, op.kept_rank);
    if (worker != 0) own.prepare_rows(op.passes[0], length);
    own.reduce_rows(first, end, length);
  });
}

// For few groups: each task takes some tiles of one group's first pass.
void share_tiles(const Plan& plan, const Tiling& groups, int64_t tasks, Workspace& workspace, Machine& machine) {
  Plan helping = plan;
  helping.tiles = 1;  // the partials are the caller's
  const Scratch memory = workspace.scratch(Reducer::room(plan, machine.combiner()));
  const WorkerMemory helpers(workspace, Reducer::room(helping, machine.combiner()), tasks);
  Reducer reducer(plan, machine, bytes_of(memory));
  groups.for_each(0, groups.count(), [&](const Window& group) {
    reducer.enter(group);
    if (reducer.ends_at_a_glance()) return reducer.write_group();
    std::atomic<int64_t> needed = plan.tiles;
    for_each_range(plan.tiles, tasks, [&](int64_t first, int64_t end, int worker) {
      Reducer helper(helping, Machine::prepare(plan.op, Role::reduce, plan.op.kept_rank), helpers.of(worker));
      helper.enter(group);
      helper.first_pass(first, end, reducer.partials(), needed);
    });
    reducer.later_passes(needed);
    reducer.write_group();
  });
}

}  // namespace

void CpuQueue::run(const Reduce& op) {
  Machine& machine = Machine::prepare(op, Role::reduce, op.kept_rank);
  Plan plan(op);
  const bool across = op.kept_rank > 0 && is_faster_axis_of_inputs(op, op.kept_rank - 1, op.shape.rank() - 1);
  if (!across && plan.tiles == 1 && machine.prepare_rows(op.passes[0], plan.length)) {
    return share_rows(op, plan.length, machine);
  }
  if (op.kept_rank == 0 && task_count(plan.tiles, op.passes[0].tile() * machine.cost_along()) == 1) {
    trace::note("kernel=reduce_along");
    const Scratch memory = workspace().scratch(Reducer::room(plan, machine.combiner()));
    Reducer reducer(plan, machine, bytes_of(memory));
    reducer.reduce_group();
    return reducer.write_group();
  }
  const Tiling groups = Tiling::of_runs(op.shape, op.kept_rank, choose_width(plan, machine, across));
  plan.width = groups.tile().first(op.kept_rank).product();
  trace::note(plan.width == 1 ? "kernel=reduce_along" : "kernel=reduce_across");
  const int64_t item_cost = plan.width == 1 ? machine.cost_along() : plan.width * machine.cost();
  const int64_t group_tasks = task_count(groups.count(), plan.length * item_cost);
  const int64_t tile_tasks = task_count(plan.tiles, op.passes[0].tile() * item_cost);
  if (tile_tasks > group_tasks) return share_tiles(plan, groups, tile_tasks, workspace(), machine);
  share_groups(plan, groups, group_tasks, workspace(), Reducer::room(plan, machine.combiner()));
}

}  // namespace ballast::cpu
