#include <algorithm>
#include <cstring>

#include "backends/cpu/cpu_queue.hpp"
#include "backends/cpu/expressions/machine.hpp"
#include "backends/cpu/worker_memory.hpp"
#include "base/trace.hpp"

// Vector loops run across many lines at once where there are many, and else across the groups of one line.
namespace ballast::cpu {
namespace {

constexpr int64_t kRadix = kScanRadix;
constexpr int kRadixBits = 4;
static_assert(kRadix == 1 << kRadixBits && kRadix == kChunk);
constexpr int kTileLevels = 3;
constexpr int64_t kTile = kRadix * kRadix * kRadix;
constexpr int64_t kRoundBytesPerThread = 256 << 10;
constexpr int64_t kMaxWidth = 1024;
constexpr int64_t kGatheredWidth = 64;

constexpr int64_t kBatch = 1024;

int levels_for(int64_t length) {
  int levels = 1;
  for (; length > kRadix; length = ceil_div(length, kRadix)) ++levels;
  return levels;
}

void fill_with_identity(const Scan& op, const Combiner& combiner, Items items, int64_t count) {
  for (size_t i = 0; i < combiner.size(); ++i) {
    const uint64_t bits = register_bits(op.program.accumulator[i], op.identity[i]);
    for (int64_t at = 0; at < count; ++at) std::memcpy(combiner.address(items + at, i), &bits, combiner.bytes(i));
  }
}

// The path from the root of a scan's tree to its next item, for `width` lines in step. Each level keeps the `before`
// of the node on that path, and the carry of its parent.
class Path {
 public:
  static int64_t count(int64_t length, int64_t width) { return 2 * levels_for(length) * padded(width); }

  Path(Combiner& combiner, Items memory, int64_t width) : combiner_(combiner), memory_(memory), width_(width) {}

  [[nodiscard]] bool at_start() const { return position_ == 0; }

  // Of the next item, which is not the first.
  void exclusive(Items result) {
    open_groups();
    prefix(result, 0, position_);
  }

  void inclusive(Items result, Items item) {
    add(item);
    if (position_ <= kRadix) return combiner_.copy(result, before(0), width_);
    combiner_.combine(result, carry(0), before(0), width_);
  }

  void add(Items item) {
    open_groups();
    add(0, position_++, item);
  }

 private:
  [[nodiscard]] Items before(int level) const { return memory_ + 2 * level * padded(width_); }
  [[nodiscard]] Items carry(int level) const { return before(level) + padded(width_); }

  void add(int level, int64_t index, Items total) {
    if (index % kRadix == 0) return combiner_.copy(before(level), total, width_);
    combiner_.combine(before(level), before(level), total, width_);
  }

  void prefix(Items result, int level, int64_t index) {
    if (index < kRadix) return combiner_.copy(result, before(level), width_);
    if (index % kRadix == 0) return combiner_.copy(result, carry(level), width_);
    combiner_.combine(result, carry(level), before(level), width_);
  }

  void open_groups() {
    if (position_ % kRadix == 0 && position_ != opened_) open_group(0, opened_ = position_);
  }

  // Node `index` of `level` is the first of a new group: the last group's total goes up, and a carry comes down.
  void open_group(int level, int64_t index) {
    const int64_t group = index / kRadix;
    add(level + 1, group - 1, before(level));
    if (group % kRadix == 0) open_group(level + 1, group);
    prefix(carry(level), level + 1, group);
  }

  Combiner& combiner_;
  Items memory_;
  int64_t width_;
  int64_t position_ = 0;
  int64_t opened_ = 0;
};

// Up to kTile items of one line. Each level holds before(node) + node for its nodes, and later their carries. The last
// group's missing children are garbage that nothing uses.
class Tile {
 public:
  static constexpr int64_t count() { return offset(kTileLevels + 1); }

  Tile(Machine& machine, Items memory, int64_t start, int64_t size)
      : machine_(machine), combiner_(machine.combiner()), memory_(memory), start_(start), size_(size) {}

  // Only of a full tile.
  [[nodiscard]] Items total() const { return prefixes(kTileLevels); }
  [[nodiscard]] Items carry() const { return carries(kTileLevels); }

  // `batch` has room for kBatch items, here and below.
  void sweep_up(Items batch) {
    for (int64_t done = 0, count = 0; done < size_; done += count) {
      count = std::min(machine_.next_block(size_ - done), kBatch);
      const Items items = machine_.evaluate(start_ + done, count, count);
      combiner_.scan_groups(prefixes(0) + done, prefixes(1) + done / kRadix, items, ceil_div(count, kRadix), batch,
                            machine_.lead());
    }
    for (int level = 1; level < levels(); ++level) {
      combiner_.scan_groups(prefixes(level), prefixes(level + 1), prefixes(level), groups(level), batch, 0);
    }
  }

  void sweep_down(const Scan& op, Items batch) {
    for (int level = levels() - 1; level > 0; --level) add_carries(carries(level), level, 0, groups(level), true);
    for (int64_t done = 0; done < size_; done += kBatch) {
      const int64_t count = std::min(kBatch, size_ - done);
      add_carries(batch, 0, done / kRadix, ceil_div(count, kRadix), op.exclusive);
      if (op.exclusive && start_ + done == 0) fill_with_identity(op, combiner_, batch, 1);
      machine_.finish(batch, start_ + done, count);
    }
  }

 private:
  static constexpr int64_t capacity(int level) { return padded(kTile >> (kRadixBits * level)); }
  // A chunk comes first, since an exclusive scan reads one item before a level's prefixes.
  static constexpr int64_t offset(int level) {
    return level == 0 ? kChunk : offset(level - 1) + capacity(level - 1) * (level == 1 ? 1 : 2);
  }

  [[nodiscard]] Items prefixes(int level) const { return memory_ + offset(level); }
  [[nodiscard]] Items carries(int level) const { return prefixes(level) + capacity(level); }
  [[nodiscard]] int64_t groups(int level) const { return ((size_ - 1) >> (kRadixBits * (level + 1))) + 1; }
  [[nodiscard]] int levels() const { return start_ > 0 ? kTileLevels : levels_for(size_); }

  // The prefixes of the children of `count` groups from `first`. A node's carry is its exclusive prefix.
  void add_carries(Items result, int level, int64_t first, int64_t count, bool exclusive) {
    const Items folds = prefixes(level) + (first * kRadix - (exclusive ? 1 : 0));
    const Items parents = carries(level + 1) + first;
    const int64_t bare = start_ == 0 && first == 0 ? 1 : 0;  // the line's first group has no carry
    if (bare != 0) combiner_.copy(result, folds, kRadix);
    if (count == bare) return;
    combiner_.add_carries(result + bare * kRadix, parents + bare, folds + bare * kRadix, count - bare);
    if (exclusive) combiner_.copy(result, {0, kRadix}, parents, {0, 1}, 1, count);
  }

  Machine& machine_;
  Combiner& combiner_;
  Items memory_;
  int64_t start_;
  int64_t size_;
};

// Scans one line in rounds: tiles are swept up side by side, given their carries in turn, and swept down side by side.
class LineScanner {
 public:
  static int64_t count(int64_t length, int64_t tasks, int64_t round) {
    return Path::count(length, 1) + tasks * batch_pitch(tasks) + round * Tile::count();
  }

  LineScanner(const Scan& op, Machine& machine, std::byte* memory, int64_t tasks, int64_t round)
      : op_(op), machine_(machine), length_(op.shape.back()), tasks_(tasks), round_(round) {
    machine.combiner().lay_out(memory_, memory, count(length_, tasks, round));
  }

  void scan(const Window& line) {
    frame(machine_, line);
    Path path(machine_.combiner(), {memory_.data()}, 1);
    const int64_t tiles = ceil_div(length_, kTile);
    for (int64_t first = 0; first < tiles; first += round_) {
      const int64_t end = std::min(first + round_, tiles);
      for_each_tile(line, first, end, [&](Tile& tile, int worker) { tile.sweep_up(batch(worker)); });
      for (int64_t index = first; index < end; ++index) {
        const Tile next = tile(machine_, index, index - first);
        if (index > 0) path.exclusive(next.carry());
        if (index < tiles - 1) path.add(next.total());
      }
      for_each_tile(line, first, end, [&](Tile& tile, int worker) { tile.sweep_down(op_, batch(worker)); });
    }
  }

 private:
  static int64_t batch_pitch(int64_t tasks) { return kBatch + (tasks > 1 ? kWorkerGap / 4 : 0); }

  static void frame(Machine& machine, const Window& line) {
    machine.frame_inputs(line, 0);
    machine.frame_outputs(line, 0);
  }

  [[nodiscard]] Items batch(int64_t worker) const {
    return {memory_.data(), Path::count(length_, 1) + worker * batch_pitch(tasks_)};
  }
  [[nodiscard]] Tile tile(Machine& machine, int64_t index, int64_t place) const {
    return {machine, batch(tasks_) + place * Tile::count(), index * kTile, std::min(kTile, length_ - index * kTile)};
  }

  template <class F>
  void for_each_tile(const Window& line, int64_t first, int64_t end, F f) {
    for_each_range(end - first, std::min(tasks_, end - first), [&](int64_t from, int64_t to, int worker) {
      Machine& machine = worker == 0 ? machine_ : Machine::prepare(op_, Role::scan, op_.shape.rank());
      if (worker != 0) frame(machine, line);
      for (int64_t place = from; place < to; ++place) {
        Tile next = tile(machine, first + place, place);
        f(next, worker);
      }
      machine.publish();
    });
  }

  const Scan& op_;
  Machine& machine_;
  int64_t length_;
  int64_t tasks_;
  int64_t round_;  // tiles
  Components memory_;
};

void scan_along(const Scan& op, Machine& machine, Workspace& workspace) {
  trace::note("kernel=scan_along");
  const int64_t length = op.shape.back();
  const Tiling lines = Tiling::of_runs(op.shape, op.shape.rank() - 1, 1);
  const int64_t line_tasks = task_count(lines.count(), length * machine.cost());
  const int64_t tile_tasks =
      std::min<int64_t>(task_count(ceil_div(length, kTile), kTile * machine.cost() / 2), thread_count());
  const Combiner& combiner = machine.combiner();
  // Threads that took a line each would write the same cache lines, where those of a few columns are interleaved.
  const int last = op.shape.rank() - 1;
  const bool interleaved = last > 0 && is_faster_axis_of_outputs(op, last - 1, last);
  if (tile_tasks > (interleaved ? 1 : line_tasks)) {
    const int64_t round = tile_tasks * std::max<int64_t>(kRoundBytesPerThread / combiner.room(Tile::count()), 1);
    const Scratch memory = workspace.scratch(combiner.room(LineScanner::count(length, tile_tasks, round)));
    LineScanner scanner(op, machine, bytes_of(memory), tile_tasks, round);
    return lines.for_each(0, lines.count(), [&](const Window& line) { scanner.scan(line); });
  }
  const int64_t room = combiner.room(LineScanner::count(length, 1, 1));
  const WorkerMemory memory(workspace, room, line_tasks);
  for_each_range(lines.count(), line_tasks, [&](int64_t first, int64_t end, int worker) {
    LineScanner scanner(op, Machine::prepare(op, Role::scan, op.shape.rank()), memory.of(worker), 1, 1);
    lines.for_each(first, end, [&](const Window& line) { scanner.scan(line); });
  });
}

// Scans the lines of `group` in step. `memory` has room for a block and a Path.
void scan_group(const Scan& op, Machine& machine, const Window& group, Items memory) {
  const int last = op.shape.rank() - 1;
  machine.frame_inputs(group, last);
  machine.frame_outputs(group, last);
  const int64_t width = group.extent.first(last).product();
  const bool by_item = width > kGatheredWidth && !machine.inputs_are_flat();
  const int64_t rows_a_block = by_item ? 1 : machine.block() / width;
  Path path(machine.combiner(), memory + machine.block(), width);
  for (int64_t first = 0; first < op.shape[last]; first += rows_a_block) {
    const int64_t rows = std::min(rows_a_block, op.shape[last] - first);
    const Items items = machine.evaluate(first * width, rows * width, (rows - 1) * width + padded(width));
    for (int64_t at = 0; at < rows * width; at += width) {
      if (!op.exclusive) {
        path.inclusive(memory + at, items + at);
        continue;
      }
      if (path.at_start()) {
        fill_with_identity(op, machine.combiner(), memory, width);
      } else {
        path.exclusive(memory + at);
      }
      path.add(items + at);
    }
    machine.finish(memory, first * width, rows * width);
  }
}

void scan_across(const Scan& op, Machine& machine, Workspace& workspace, int64_t width) {
  trace::note("kernel=scan_across");
  width = std::min(width, machine.block());
  const Tiling groups = Tiling::of_runs(op.shape, op.shape.rank() - 1, width);
  const int64_t tasks = task_count(groups.count(), groups.tile().product() * machine.cost());
  const int64_t count = machine.block() + Path::count(op.shape.back(), width);
  const int64_t room = machine.combiner().room(count);
  const WorkerMemory memory(workspace, room, tasks);
  for_each_range(groups.count(), tasks, [&](int64_t first, int64_t end, int worker) {
    Machine& own = Machine::prepare(op, Role::scan, op.shape.rank());
    Components components;
    own.combiner().lay_out(components, memory.of(worker), count);
    groups.for_each(first, end, [&](const Window& group) { scan_group(op, own, group, {components.data()}); });
    own.publish();
  });
}

}  // namespace

void CpuQueue::run(const Scan& op) {
  Machine& machine = Machine::prepare(op, Role::scan, op.shape.rank());
  const int last = op.shape.rank() - 1;
  const int64_t lines = op.shape.first(last).product();
  if (lines >= kChunk / 2) {
    const int64_t columns = op.shape[last - 1];
    if (columns >= kChunk / 2 && is_faster_axis_of_outputs(op, last - 1, last)) {
      const int64_t share = padded(ceil_div(lines, thread_count()));
      return scan_across(op, machine, workspace(), std::clamp(std::min(columns, share), kGatheredWidth, kMaxWidth));
    }
    // A line on its own must repay the narrow steps at the top of its tree.
    const int64_t long_line = machine.combiner().only_adds() ? 192 : 2048;
    if (op.shape[last] < long_line) return scan_across(op, machine, workspace(), kGatheredWidth);
  }
  scan_along(op, machine, workspace());
}

}  // namespace ballast::cpu
