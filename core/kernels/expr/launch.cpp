#include "kernels/expr/launch.hpp"

#include <algorithm>
#include <bit>
#include <limits>

#include "base/checked.hpp"
#include "kernels/expr/emitter.hpp"
#include "kernels/sources.hpp"

namespace ballast::kernels {
namespace {

constexpr int kGpuThreads = 256;
constexpr int kGpuWidth = 4;
constexpr int kGpuBytesInFlight = 192;  // a thread; more would cost occupancy
constexpr int kCpuRunBytes = 32 << 10;  // runs stay in the first-level cache
// A long program has arithmetic enough to hide its loads, and unrolling it would only slow the compiler.
constexpr int kMostBatchedNodes = 160;

int power_of_two_within(int value, int least, int most) {
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(std::clamp(value, least, most))));
}

// Few enough that most programs need one kernel. On a GPU, each axis that is left out saves registers.
int capacity_for(int rank, const Limits& limits) {
  if (limits.is_gpu && rank <= 1) return 1;
  return rank <= 3 ? 3 : kMaxRank + 1;
}

int64_t most_groups(const Limits& limits, const Variant& variant) {
  if (!variant.board_is_local) return int64_t{2} * limits.compute_units;
  // PoCL compiles a kernel a second time for a grid of 65535 threads or more.
  return limits.is_gpu ? std::numeric_limits<int32_t>::max() : int64_t{1} << 15;
}

// Lists of the form X(name, track, type, parts, form).
std::string operand_lists(const Program& program, int reads, uint32_t turned_inputs, bool packs) {
  const auto entry = [&](std::string_view role, size_t number, size_t track, DType dtype) {
    return concat(" X(", role, number, ", ", track, ", ", stored_type(dtype), ", ", is_complex(dtype) ? 2 : 1, ", ",
                  run_form(dtype, packs), ')');
  };
  std::string direct;
  std::string turned;
  std::string indices;
  for (size_t i = 0; i < program.inputs.size(); ++i) {
    const Input input = program.inputs[i];
    (input.is_index ? indices : (turned_inputs >> i & 1U) != 0 ? turned : direct) += entry("in", i, i, input.dtype);
  }
  std::string outputs;
  for (size_t i = 0; i < program.outputs.size(); ++i) outputs += entry("out", i, reads + i, program.outputs[i]);
  return define("DIRECT_INPUTS(X)", direct) + define("TURNED_INPUTS(X)", turned) +
         define("INPUTS(X)", "DIRECT_INPUTS(X) TURNED_INPUTS(X)") + define("INDICES(X)", indices) +
         define("OUTPUTS(X)", outputs);
}

// A list of the form X(name, number, type).
std::string component_list(const Program& program) {
  std::string list;
  for (size_t c = 0; c < program.accumulator.size(); ++c) {
    list += concat(" X(c", c, ", ", c, ", ", value_type(program.accumulator[c]), ')');
  }
  return define("COMPONENTS(X)", list);
}

}  // namespace

int input_bytes(const Program& program) {
  int64_t bytes = 0;
  for (const Input input : program.inputs) bytes += size_of(input.dtype);
  return static_cast<int>(bytes);
}

int accumulator_bytes(const Program& program) {
  int bytes = 0;
  for (const DType type : program.accumulator) bytes += value_bytes(type);
  return bytes;
}

Variant::Variant(std::string_view source_file, const Limits& limits, const Program& program, int item_bytes,
                 int most_runs)
    : file(source_file), threads(1), width(power_of_two_within(kCpuRunBytes / item_bytes, 64, kMaxLanes)), batch(1) {
  if (!limits.is_gpu) return;
  threads = power_of_two_within(limits.max_group_size, 1, kGpuThreads);
  width = kGpuWidth;
  const auto nodes = static_cast<int>(program.map.nodes.size() + program.combine.nodes.size());
  batch =
      power_of_two_within(std::min(kGpuBytesInFlight / (width * item_bytes), kMostBatchedNodes / nodes), 1, most_runs);
}

Launch::Launch(KernelQueue& queue, const ExpressionOp& op, const Variant& variant, const Space& space, const Walk& walk,
               const Tracks& steps)
    : queue_(queue),
      op_(op),
      variant_(variant),
      reads_(space.reads),
      tracks_(space.position() + 1 + variant.own_tracks),
      rank_capacity_(capacity_for(walk.rank(), queue.limits())) {
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    if (!op.program.inputs[i].is_index) add_memory("in", op.inputs[i].memory, static_cast<int>(i));
  }
  for (size_t i = 0; i < op.outputs.size(); ++i) add_memory("out", op.outputs[i].memory, static_cast<int>(i));
  add_bits("scalars", op.scalars);
  add_tracks("origin", space.origin);
  add_tracks("steps", steps);
  walk.pass(*this, rank_capacity_, tracks_);
}

void Launch::run(int64_t tasks) {
  const Variant& v = variant_;
  const Limits& limits = queue_.limits();
  const int64_t tasks_per_group = ceil_div(tasks, most_groups(limits, v));
  const Grid grid{ceil_div(tasks, tasks_per_group), v.threads};
  add("tasks", tasks);
  add("tasks_per_group", tasks_per_group);
  Scratch boards;
  if (!v.board_is_local) {
    const auto board_bytes = static_cast<int64_t>(v.board_slots * op_.program.accumulator.size() * sizeof(int64_t));
    boards = queue_.workspace().scratch(grid.groups * board_bytes);
    add_memory("boards", boards.get());
  }

  // A CPU spends far longer compiling a kernel than testing a flag, so there one kernel serves every pass.
  if (!limits.is_gpu && v.slots > 0) add("reads_partials", v.reads_partials ? 1 : 0);
  const KernelKey key{
      v.file,
      {static_cast<int64_t>(op_.program.id), static_cast<int64_t>(op_.scalars.size()), rank_capacity_, v.side,
       v.turned_inputs, limits.is_gpu && v.reads_partials ? 1 : 0, v.nested ? 1 : 0, v.one_lane ? 1 : 0}};
  Scratch table;
  queue_.launch(key, [&] { return source(); }, grid, arguments(queue_, table));
}

std::string Launch::source() const {
  const Program& program = op_.program;
  const Variant& v = variant_;
  const bool on_gpu = queue_.limits().is_gpu;
  if (!queue_.limits().has_float64 && needs_float64(program)) {
    fail(Status::unsupported, "this computes in float64, which the device lacks; use float32, or another device");
  }

  std::string text = define("ON_GPU", on_gpu ? 1 : 0) + define("THREADS", v.threads) + define("WIDTH", v.width) +
                     define("BATCH", v.batch) + define("SIDE", v.side) + define("RANK", rank_capacity_) +
                     define("READS", reads_) + define("WRITES", program.outputs.size()) + define("TRACKS", tracks_);
  text +=
      concat(operand_lists(program, reads_, v.turned_inputs, on_gpu), declarations(), source_text("expr_operands.cl"));
  if (program.accumulator.empty()) return concat(text, emit_functions(program, on_gpu), source_text(v.file));

  text += define("SLOTS", v.slots) + define("BOARD_SLOTS", v.board_slots) +
          define("BOARD_IS_LOCAL", v.board_is_local ? 1 : 0) + define("NESTED", v.nested ? 1 : 0) +
          define("ONE_LANE", v.one_lane ? 1 : 0) +
          define("READS_PARTIALS", on_gpu ? concat(v.reads_partials ? 1 : 0) : "args->reads_partials");
  return concat(text, component_list(program), source_text("expr_items.cl"), emit_functions(program, on_gpu),
                source_text("expr_tiles.cl"), source_text(v.file));
}

}  // namespace ballast::kernels
