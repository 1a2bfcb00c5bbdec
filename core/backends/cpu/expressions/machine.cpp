#include "backends/cpu/expressions/machine.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "backends/cpu/expressions/narrowing.hpp"
#include "backends/cpu/expressions/pairing.hpp"
#include "base/per_thread.hpp"

namespace ballast::cpu {
namespace {

// An op that moves more than this runs at the speed of memory, not of a cache.
constexpr int64_t kCacheBytes = 48 << 20;
// Gathering gains from prefetching sooner.
constexpr int64_t kGatheredBytes = 30 << 20;
constexpr int64_t kShortBlockBytes = 1024;
constexpr int64_t kLongRow = 256;
// Any cache holds this many.
constexpr int64_t kFewElements = 1 << 16;

class Machines {
 public:
  // Each set is kept in order of last use.
  Machine& find(const ExpressionOp& op, Role role, uint32_t uniform_inputs) {
    const Program& program = op.program;
    const Key key{program.id, uniform_inputs, role, may_narrow(program, op.scalars)};
    auto& set = sets_[program.id % sets_.size()];
    if (set.front().machine != nullptr && set.front().key == key) return *set.front().machine;
    auto* found = std::ranges::find(set.begin(), set.end() - 1, key, &Entry::key);
    if (found->machine == nullptr || found->key != key) {
      *found = {key, std::make_unique<Machine>(rewritten(program, key), role, uniform_inputs, registers_)};
    }
    std::rotate(set.begin(), found, found + 1);
    return *set.front().machine;
  }

 private:
  struct Key {
    uint64_t program = 0;
    uint32_t uniform_inputs = 0;
    Role role = Role::map;
    bool narrows = false;
    bool operator==(const Key&) const = default;
  };
  struct Entry {
    Key key;
    std::unique_ptr<Machine> machine;
  };

  static Program rewritten(const Program& program, const Key& key) {
    if (key.role == Role::scan) return program;
    return pair_complex_parts(key.narrows ? narrow_to_bytes(program) : program, key.uniform_inputs);
  }

  std::array<std::array<Entry, 4>, 32> sets_;
  Machine::Registers registers_;
};

std::optional<Combiner> make_combiner(const Program& program, Role role, std::shared_ptr<Buffer>& registers) {
  if (role == Role::map) return std::nullopt;
  return Combiner(program, role == Role::reduce, registers);
}

Interface map_interface(const Program& program, uint32_t uniform_inputs, const std::optional<Combiner>& combiner) {
  Interface interface{.arguments = {},
                      .loads = true,
                      .uniform_inputs = uniform_inputs,
                      .results = combiner ? combiner->terms() : program.map.results};
  for (const Input& input : program.inputs) interface.arguments.push_back(input.dtype);
  if (!combiner) {
    interface.outputs = program.outputs;
    interface.aliasing = Aliasing::any;
  }
  return interface;
}

// 1 if the operand's elements lie closer together along `axis`, and -1 if along `other`.
int vote(const Operand& operand, int axis, int other) {
  const int64_t stride = std::abs(operand.strides[axis]);
  const int64_t other_stride = std::abs(operand.strides[other]);
  if (stride == 0 || other_stride == 0) return 0;
  return stride < other_stride ? 1 : -1;
}

}  // namespace

Machine& Machine::prepare(const ExpressionOp& op, Role role, int output_rank) {
  uint32_t uniform_inputs = 0;
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    int64_t strides = op.program.inputs[i].is_index ? 1 : 0;
    for (int axis = 0; axis < op.shape.rank(); ++axis) strides |= op.inputs[i].strides[axis];
    if (strides == 0) uniform_inputs |= 1U << i;
  }
  Machine& machine = PerThread<Machines>::get().find(op, role, uniform_inputs);
  machine.bind(op, role, output_rank);
  return machine;
}

Machine::Machine(const Program& program, Role role, uint32_t uniform_inputs, Registers& registers)
    : uniform_inputs_(uniform_inputs),
      combiner_(make_combiner(program, role, registers.combine)),
      map_(program.map, map_interface(program, uniform_inputs, combiner_), registers.map) {
  for (const Input& input : program.inputs) inputs_.emplace_back(input);
  for (const DType dtype : program.outputs) outputs_.emplace_back(Input{dtype});
  int64_t element_bytes = 0;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (!is_uniform(i) && !program.inputs[i].is_index) element_bytes += inputs_[i].element_bytes();
  }
  for (const Port& output : outputs_) element_bytes += output.element_bytes();
  cached_elements_ = kCacheBytes / std::max<int64_t>(element_bytes, 1);
  cost_ += map_.cost();
  if (role == Role::map) return;
  finish_.emplace(
      program.finish,
      Interface{.arguments = program.accumulator, .results = program.finish.results, .outputs = program.outputs},
      registers.finish);
  if (role == Role::reduce) {
    search_ = recognise_search(program, uniform_inputs, *combiner_);
    totals_.resize(whole_lines(combiner_->room(kOutputBatch)) / sizeof(CacheLine));
    combiner_->lay_out(items_, bytes_of(totals_), kOutputBatch);
  }
  if (role == Role::reduce && uniform_inputs == 0) norm_ = recognise_norm(program);
  if (role == Role::reduce && map_.length() == 0 && uniform_inputs == 0) line_fold_ = combiner_->line_fold();
  const bool searches_in_place = search_ && (search_->keyed_input || map_.length() == 0);
  folds_exactly_ = role == Role::reduce && map_.length() == 0 && !combiner_->is_interpreted();
  reads_exactly_ = folds_exactly_ || searches_in_place || norm_;
  if (norm_) cost_ = size_of(program.inputs[0].dtype) / 2;
  const int64_t map_cost = cost_;
  cost_ += role == Role::scan ? 4 * combiner_->cost() + finish_->cost() : combiner_->cost();
  cost_along_ = search_ ? map_cost + 1 : cost_;
  if (searches_in_place) cost_along_ = inputs_[search_->keyed_input.value_or(map_.result_value(0))].element_bytes();
}

void Machine::stream_outputs(const ExpressionOp& op) {
  for (size_t i = 0; i < outputs_.size(); ++i) {
    const auto is_read = [&](const Operand& input) { return input.memory == op.outputs[i].memory; };
    if (std::ranges::any_of(op.inputs, is_read)) continue;
    outputs_[i].stream();
    streams_ = true;
  }
}

// Memory idles during all but a block's first loop, unless blocks are short and the next ones are asked for early. That
// only slows what a cache holds.
void Machine::plan_prefetching(Role role, int64_t elements) {
  int64_t widest = 1;
  int64_t spanned = 0;
  for (const Port& input : inputs_) {
    if (input.bytes_spanned() > 0) widest = std::max(widest, input.element_bytes());
    spanned += input.bytes_spanned();
  }
  if (role == Role::map) {
    for (const Port& output : outputs_) widest = std::max(widest, output.element_bytes());
  }
  const size_t in_map = norm_ ? 1 : search_ && search_->keyed_input ? 0 : map_.length();
  const bool gathers = std::ranges::any_of(inputs_, &Port::is_stepped);
  const size_t loops = (gathers ? 1 : 0) + in_map + (streams_ || role == Role::reduce ? 1 : 0);
  const int64_t cached = gathers ? kGatheredBytes : kCacheBytes;
  prefetches_ = loops > 1 && (streams_ || elements > cached / std::max<int64_t>(spanned, 1));
  const int64_t shortest = (role == Role::reduce ? 16 : 8) * kChunk;
  if (prefetches_) block_ = std::min(block_, std::max(kShortBlockBytes / widest, shortest));
}

void Machine::bind(const ExpressionOp& op, Role role, int output_rank) {
  for (size_t i = 0; i < inputs_.size(); ++i) {
    inputs_[i].bind(op.inputs[i], op.shape, op.shape.rank());
    if (is_uniform(i)) inputs_[i].repeat(map_.home(i));
  }
  for (size_t i = 0; i < outputs_.size(); ++i) outputs_[i].bind(op.outputs[i], op.shape, output_rank);
  block_ = map_.capacity();
  prefetches_ = streams_ = false;
  const int64_t elements = op.shape.product();
  if (role != Role::reduce && elements > cached_elements_) stream_outputs(op);
  looks_ahead_ = elements > kFewElements && (map_.length() == 0 || reads_exactly_);
  if (role != Role::scan && op.shape.rank() == 1 && elements > kFewElements) plan_prefetching(role, elements);
  map_.start(op.scalars, elements);
  if (!combiner_) return;
  combiner_->start(op.scalars);
  finish_->start(op.scalars);
}

void Machine::frame_inputs(const Window& window, int first_axis) {
  for (Port& port : inputs_) port.frame(window, first_axis);
}

void Machine::frame_outputs(const Window& window, int first_axis) {
  for (Port& port : outputs_) port.frame(window, first_axis);
}

void Machine::set_inputs(int64_t start, int64_t count, int64_t reach, uint32_t unread) {
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (((uniform_inputs_ | unread) >> i & 1U) != 0) continue;
    map_.set_argument(i, inputs_[i].read(start, count, reach, map_.home(i)));
    if (prefetches_) inputs_[i].prefetch_past(start, count);
  }
}

// Gathering an input would take a loop of its own, during which memory idles.
bool Machine::fold_in_steps(Items lanes, int64_t start, const Rows& rows) {
  const Port& a = inputs_[map_.result_value(0)];
  const Port& b = inputs_[map_.result_value(combiner_->terms().size() - 1)];
  if ((a.is_dense() && b.is_dense()) || !a.is_line() || !b.is_line() || rows.width < kChunk) return false;
  for (int64_t row = 0; row < rows.count; ++row, start += rows.width) {
    line_fold_(combiner_->address(lanes, 0), a.line(start), b.line(start), rows.width, rows.fresh && row == 0);
  }
  return true;
}

bool Machine::fold_norm(Items lanes, int64_t start, const Rows& rows) {
  set_inputs(start, rows.count * rows.width, rows.count * rows.width);
  void* const medium = combiner_->address(lanes, 1);
  if (!norm_->kernel(medium, map_.argument(0), rows, norm_->lowest, norm_->highest)) return false;
  if (!rows.fresh) return true;
  for (const size_t sum : {0, 2}) std::memset(combiner_->address(lanes, sum), 0, rows.width * combiner_->bytes(sum));
  return true;
}

void Machine::fold(Items lanes, int64_t start, int64_t width, int64_t height, bool fresh) {
  const Rows rows{width, height, fresh, lead()};
  const int64_t count = height * width;
  if (line_fold_ != nullptr && fold_in_steps(lanes, start, rows)) return;
  if (norm_ && fold_norm(lanes, start, rows)) return;
  set_inputs(start, count, folds_exactly_ ? count : std::max(count - width + padded(width), padded(count)));
  map_.run(count);
  combiner_->fold(lanes, map_, rows);
}

int64_t Machine::long_row() const {
  if (!combiner_->is_interpreted()) return 128;
  return search_ ? 96 : 1024;
}

bool Machine::prepare_rows(Pass pass, int64_t length) {
  if (search_) return length >= long_row() && (index() == nullptr || index()->ascends_in_rows_of(length));
  return length <= block_ && !norm_ && combiner_->prepare_sequences(pass.lanes);
}

void Machine::reduce_rows(int64_t first, int64_t end, int64_t length) {
  // A block of several rows would have to be gathered where they lie apart, which only short ones repay.
  const bool one_by_one = end - first == 1 || search_ || (length >= kLongRow && !inputs_are_flat());
  const int64_t most = one_by_one ? 1 : block_ / length;
  const Items totals{items_.data()};
  for (; first < end; first += kOutputBatch) {
    const int64_t count = std::min(kOutputBatch, end - first);
    for (int64_t done = 0; done < count; done += most) {
      const int64_t start = (first + done) * length;
      if (search_) {
        search(start, start + length, totals + done);
        continue;
      }
      const int64_t rows = std::min(most, count - done);
      set_inputs(start, rows * length, folds_exactly_ ? rows * length : padded(rows * length));
      map_.run(rows * length);
      combiner_->fold_sequences(totals + done, map_, {length, rows, true, lead()});
    }
    finish(totals, first, count);
  }
}

Items Machine::evaluate(int64_t start, int64_t count, int64_t reach) {
  set_inputs(start, count, std::max(reach, padded(count)));
  map_.run(count);
  for (size_t i = 0; i < combiner_->size(); ++i) items_[i] = const_cast<std::byte*>(map_.result(i));
  return {items_.data()};
}

bool Machine::search(int64_t start, int64_t end, Items result) {
  const auto& [kernel, index_input, keyed_input] = *search_;
  Leader leader{.lead = looks_ahead_ ? int32_t{kLead} : 0, .is_located = index_input.has_value()};
  for (int64_t at = start, count = 0; at < end && !leader.is_final; at += count) {
    count = next_block(end - at);
    set_inputs(at, count, reads_exactly_ ? count : padded(count), index_input ? 1U << *index_input : 0);
    if (!keyed_input) map_.run(count);
    kernel(keyed_input ? map_.argument(*keyed_input) : map_.result(0), at, count, leader);
  }
  std::memcpy(combiner_->address(result, 0), &leader.key, combiner_->bytes(0));
  if (index_input) *reinterpret_cast<int64_t*>(combiner_->address(result, 1)) = index()->position(leader.position);
  return leader.is_final;
}

void Machine::run_into_outputs(Routine& routine, int64_t start, int64_t count) {
  std::array<std::byte*, kMaxOutputs> places;
  for (size_t i = 0; i < outputs_.size(); ++i) {
    places[i] = outputs_[i].streams() ? nullptr : outputs_[i].contiguous(start, count);
    routine.offer(i, count % kChunk == 0 ? places[i] : nullptr);
  }
  routine.run(count);
  for (size_t i = 0; i < outputs_.size(); ++i) {
    if (routine.result(i) != places[i]) outputs_[i].scatter(start, count, routine.result(i));
  }
}

// Gathering for a dense output is vectorised, and beats a loop over single elements. Scattering is not.
bool Machine::map_in_one_loop(int64_t start, int64_t end) {
  if (!map_.single_loop()) return false;
  const SingleLoop& loop = *map_.single_loop();
  SingleLoop::Lines lines;
  std::array<const Port*, SingleLoop::kMaxLines> ports;  // null for a uniform value
  size_t used = 0;
  int64_t row = INT64_MAX;  // the shortest line, which every other is a multiple of
  bool dense = true;
  const auto add = [&](const Port& port) {
    if (!port.is_line()) row = std::min(row, port.line_length());
    dense &= port.is_dense();
    ports[used++] = &port;
  };
  for (const size_t value : loop.operands()) {
    if (value < inputs_.size() && !is_uniform(value)) {
      add(inputs_[value]);
    } else {
      lines[used] = {map_.home(value), 0};
      ports[used++] = nullptr;
    }
  }
  std::ranges::for_each(outputs_, add);
  const bool scatters = std::ranges::any_of(outputs_, &Port::is_stepped);
  if (row < kLongRow || (!scatters && (streams_ || (!dense && end - start > kChunk)))) return false;

  for (int64_t count = 0; start < end; start += count) {
    count = row == INT64_MAX ? end - start : std::min(end - start, row - start % row);
    for (size_t i = 0; i < used; ++i) {
      if (ports[i] != nullptr) lines[i] = ports[i]->line(start);
    }
    loop.run(lines, count, dense);
  }
  return true;
}

void Machine::map(int64_t start, int64_t end) {
  for (int64_t count = 0; start < end; start += count) {
    count = next_block(end - start);
    set_inputs(start, count, padded(count));
    run_into_outputs(map_, start, count);
  }
}

void Machine::finish(Items items, int64_t start, int64_t count) {
  for (int64_t done = 0; done < count; done += finish_->capacity()) {
    for (size_t i = 0; i < combiner_->size(); ++i) finish_->set_argument(i, combiner_->address(items + done, i));
    run_into_outputs(*finish_, start + done, std::min(count - done, finish_->capacity()));
  }
}

bool is_faster_axis_of_inputs(const ExpressionOp& op, int axis, int other) {
  int votes = 0;
  for (size_t i = 0; i < op.inputs.size(); ++i) {
    if (!op.program.inputs[i].is_index) votes += vote(op.inputs[i], axis, other);
  }
  return votes > 0;
}

bool is_faster_axis_of_outputs(const ExpressionOp& op, int axis, int other) {
  int votes = 0;
  for (const Operand& output : op.outputs) votes += vote(output, axis, other);
  return votes > 0;
}

}  // namespace ballast::cpu
