#include "expr/expr.hpp"

#include <cstdlib>

#include "array/views.hpp"
#include "expr/invocation.hpp"
#include "expr/tree.hpp"

namespace ballast::expr {
namespace {

const Array* first_of(Outputs outputs) { return outputs.empty() ? nullptr : outputs.front(); }

// Such a shape has no axes to order, merge or drop.
bool is_one_axis(const Dims& shape) { return shape.rank() == 1 && shape[0] > 1; }

AxisSet reduced_axes(Axes axes, int rank) {
  if (!axes) return every_axis(rank);
  AxisSet reduced = 0;
  for (const int64_t given : *axes) {
    const int axis = checked_axis(given, rank);
    if (contains(reduced, axis)) fail(Status::invalid_argument, "axes names axis ", axis, " twice");
    reduced |= 1U << axis;
  }
  return reduced;
}

Dims reduced_shape(const Dims& shape, AxisSet reduced, bool keepdims) {
  Dims result;
  for (int axis = 0; axis < shape.rank(); ++axis) {
    if (!contains(reduced, axis)) {
      result.push_back(shape[axis]);
    } else if (keepdims) {
      result.push_back(1);
    }
  }
  return result;
}

int64_t elements_in(const Dims& shape, AxisSet axes) {
  int64_t count = 1;
  for (int axis = 0; axis < shape.rank(); ++axis) count *= contains(axes, axis) ? shape[axis] : 1;
  return count;
}

// How far apart in memory neighbours along each axis are, over all the inputs. Zero where there are no neighbours.
Dims distances(Invocation& call, const Dims& shape) {
  Dims total = Dims::filled(shape.rank(), 0);
  for (size_t i = 0; i < call.input_operands().size(); ++i) {
    if (call.compiled().program.inputs[i].is_index) continue;
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (shape[axis] > 1) total[axis] += std::abs(call.input_operands()[i].strides[axis]);
    }
  }
  return total;
}

bool runs_along_memory(const Dims& distances, AxisSet reduced) {
  int nearest = -1;
  for (int axis = 0; axis < distances.rank(); ++axis) {
    if (distances[axis] != 0 && (nearest < 0 || distances[axis] <= distances[nearest])) nearest = axis;
  }
  return nearest < 0 || contains(reduced, nearest);
}

void run_map(Invocation& call, const Program& program, const Dims& shape) {
  if (is_one_axis(shape)) return call.run(Map{call.op(program, shape)});
  Iteration iteration(shape, call.operands());
  iteration.append_at_least_one(every_axis(shape.rank()), call.output_operands()[0].strides);
  call.run(Map{call.op(program, iteration.finish())});
}

void run_reduce(Invocation& call, const Dims& shape, AxisSet reduced, bool keepdims) {
  Passes passes;
  if (is_one_axis(shape) && reduced != 0 && !keepdims) {
    plan_tree(shape[0], 1, true, passes);
    return call.run(Reduce{call.op(call.compiled().program, shape), 0, passes});
  }
  // While axes are merged, the outputs need a stride for each.
  for (Operand& output : call.output_operands()) {
    for (int axis = 0; axis < shape.rank(); ++axis) {
      if (!contains(reduced, axis)) continue;
      if (!keepdims) output.strides.insert(axis, 0);
      output.strides[axis] = 0;
    }
  }
  const Dims weights = distances(call, shape);
  Iteration iteration(shape, call.operands());
  const int kept_rank = iteration.append(~reduced, weights);
  iteration.append_at_least_one(reduced, weights);
  const Dims& merged = iteration.finish();
  for (Operand& output : call.output_operands()) output.strides = output.strides.first(kept_rank);

  plan_tree(elements_in(shape, reduced), elements_in(shape, ~reduced), runs_along_memory(weights, reduced), passes);
  call.run(Reduce{call.op(call.compiled().program, merged), kept_rank, passes});
}

void reduce(Invocation& call, Values identity, Axes axes, bool keepdims) {
  const Dims& shape = call.input_shape(nullptr);
  const AxisSet reduced = reduced_axes(axes, shape.rank());
  const Dims result_shape = reduced_shape(shape, reduced, keepdims);
  const int64_t count = elements_in(shape, reduced);
  call.bind_scalars(count);
  call.bind_identity(identity);
  if (count == 0 && identity.empty()) {
    fail(Status::invalid_argument, "the input has shape ", shape,
         ", so there is nothing to reduce, and there is no identity to give instead");
  }
  if (count > 0) call.bind_inputs(shape, reduced);
  call.bind_outputs(result_shape);
  if (result_shape.product() == 0) return;
  call.stage_overlapping_outputs();
  call.add_output_operands(result_shape);
  count > 0 ? run_reduce(call, shape, reduced, keepdims) : run_map(call, call.compiled().of_nothing, result_shape);
}

}  // namespace

[[gnu::flatten]] std::vector<Array> map(Stream* stream, std::string_view text, Values inputs, Values captures,
                                        Outputs outputs) {
  Invocation call(stream, Mode::map, {text, {}, {}, {}, captures, {}}, inputs, outputs);
  const Dims& shape = call.input_shape(first_of(outputs));
  call.bind_scalars(0);
  call.bind_inputs(shape, every_axis(shape.rank()));
  call.bind_outputs(shape);
  if (shape.product() > 0) {
    call.stage_overlapping_inputs();
    call.add_output_operands(shape);
    run_map(call, call.compiled().program, shape);
  }
  return call.take_results();
}

std::vector<Array> reduce(Stream* stream, const Fold& fold, Values inputs, Axes axes, bool keepdims, Outputs outputs) {
  Invocation call(stream, Mode::reduce, fold, inputs, outputs);
  reduce(call, fold.identity, axes, keepdims);
  return call.take_results();
}

void reduce(Stream* stream, const Fold& fold, Values inputs, Axes axes, Numbers& results) {
  Invocation call(stream, Mode::reduce, fold, inputs, {});
  call.send_to_host(results);
  reduce(call, fold.identity, axes, false);
}

[[gnu::flatten]] Made reduce(Stream* stream, const Fold& fold, Values inputs, Axes axes, bool keepdims, Target target) {
  if (target.host != nullptr) {
    Numbers results;
    reduce(stream, fold, inputs, axes, results);
    *target.host = results[0];
    return std::nullopt;
  }
  Invocation call(stream, Mode::reduce, fold, inputs, {&target.array, target.array != nullptr ? 1U : 0U});
  reduce(call, fold.identity, axes, keepdims);
  return target.array != nullptr ? Made() : std::move(call.take_results().front());
}

std::vector<Array> scan(Stream* stream, const Fold& fold, Values inputs, int64_t axis, bool exclusive,
                        Outputs outputs) {
  Invocation call(stream, Mode::scan, fold, inputs, outputs);
  const Dims& shape = call.input_shape(first_of(outputs));
  const AxisSet scanned = 1U << checked_axis(axis, shape.rank());
  if (exclusive && fold.identity.empty()) {
    fail(Status::invalid_argument, "identity is missing, and an exclusive scan starts with it");
  }
  call.bind_scalars(0);
  static constexpr std::array<uint64_t, kMaxComponents> kUnused{};
  std::span<const uint64_t> identity = call.bind_identity(fold.identity);
  if (identity.empty()) identity = std::span(kUnused).first(call.compiled().program.accumulator.size());
  call.bind_inputs(shape, scanned);
  call.bind_outputs(shape);
  if (shape.product() > 0) {
    call.stage_overlapping_inputs();
    call.add_output_operands(shape);
    Iteration iteration(shape, call.operands());
    iteration.append(~scanned, call.output_operands()[0].strides);
    iteration.append_at_least_one(scanned, shape);
    call.run(Scan{call.op(call.compiled().program, iteration.finish()), exclusive, identity});
  }
  return call.take_results();
}

}  // namespace ballast::expr
