#include "expr/compile.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "base/platform.hpp"
#include "expr/lower.hpp"

namespace ballast::expr {
namespace {

Function extract(Builder& builder, const Tuple& results) {
  std::vector<Wire> parts;
  for (const Typed& result : results) {
    parts.push_back(result.re);
    if (is_complex(result.dtype)) parts.push_back(result.im);
  }
  return builder.extract(parts);
}

// Names the lambda in refusals that concern its result as a whole.
template <class Work>
Typed on_result(std::string_view argument, Work work) {
  try {
    return work();
  } catch (const Error& error) {
    fail(error.status(), argument, ": ", error.what());
  }
}

Tuple lower_map(Builder& builder, const Request& request) {
  const Signature& signature = request.signature;
  Tuple inputs;
  for (int i = 0; i < signature.input_count; ++i) inputs.push_back(argument_value(builder, signature, i));
  if (request.map.empty()) {
    if (!inputs.empty() && inputs.size() <= kMaxOutputs) return inputs;
    fail(Status::invalid_expression, "map is empty, which needs 1 to ", kMaxOutputs, " inputs, not ", inputs.size());
  }
  std::vector<Tuple> arguments;
  for (const Typed& input : inputs) arguments.push_back({input});
  return lower(builder, parse({"map", request.map}), Role::map, arguments, signature);
}

// `copies` accumulators, one after the other.
std::vector<Tuple> parameters(Builder& builder, std::span<const Type> accumulator, int copies) {
  uint64_t next = 0;
  std::vector<Tuple> tuples(copies);
  for (Tuple& tuple : tuples) {
    for (const Type& type : accumulator) {
      const auto part = [&] {
        return builder.add({.opcode = Opcode::parameter, .type = compute_type(type.dtype), .immediate = next++});
      };
      tuple.push_back({type, part(), is_complex(type.dtype) ? part() : Wire()});
    }
  }
  return tuples;
}

Tuple lower_combine(Builder& builder, const Lambda& combine, std::span<const Type> accumulator,
                    const Signature& signature) {
  Tuple result = lower(builder, combine, Role::combine, parameters(builder, accumulator, 2), signature);
  if (result.size() != accumulator.size()) {
    combine.text.refuse(
        combine.terms[combine.body].position,
        concat("the result has ", result.size(), " components, but the map gives ", accumulator.size()));
  }
  return result;
}

Type widened(Type type) {
  if (is_16_bit(type.dtype)) return {DType::float32};
  return size_of(type.dtype) == 1 ? Type{DType::int64} : type;
}

// Starts from the map's types. A literal there, like the 0 of x => (1, x, 0), adopts the type that the combiner gives
// it, and so does a component that the combiner takes up a kind, as hypot does with integers. Types only ever rise.
std::vector<Type> accumulator_types(const Tuple& mapped, const Lambda& combine, const Signature& signature) {
  if (signature.accumulator != DType{}) return std::vector<Type>(mapped.size(), Type{signature.accumulator});
  std::vector<Type> types;
  for (const Typed& component : mapped) types.push_back(widened(component));
  while (true) {
    Builder scratch;
    const Tuple result = lower_combine(scratch, combine, types, signature);
    const std::vector<Type> before = types;
    for (size_t i = 0; i < types.size(); ++i) {
      if (types[i].weak || !converts_to(result[i], types[i].dtype)) types[i] = widened(promote(types[i], result[i]));
    }
    if (types != before) continue;
    if (std::ranges::none_of(types, &Type::weak)) return types;
    for (Type& type : types) type.weak = false;
  }
}

Typed to_output(const Typed& result, DType dtype, size_t number) {
  if (!converts_to(result, dtype)) {
    fail(Status::dtype_mismatch, "the result is ", result.dtype, " but outputs[", number, "] is ", dtype,
         "; to lose what does not fit, write ", dtype, is_complex(result.dtype) ? "(real(...))" : "(...)");
  }
  Typed stored = cast(result, dtype);
  // The store rounds.
  if (is_rounded(stored) && stored.re.node().opcode != Opcode::load) stored.re = stored.re.operand(0);
  return stored;
}

Function store(Builder& builder, Tuple results, std::string_view argument, const Signature& signature,
               std::vector<DType>& outputs) {
  const size_t given = kMaxOutputs - std::ranges::count(signature.outputs, DType{});
  if (given != 0 && given != results.size()) {
    fail(Status::invalid_argument, "outputs has ", given, " arrays, but ", argument, " gives ", results.size());
  }
  for (size_t i = 0; i < results.size(); ++i) {
    outputs.push_back(given != 0 ? signature.outputs[i] : results[i].dtype);
    results[i] = on_result(argument, [&] { return to_output(results[i], outputs[i], i); });
  }
  return extract(builder, results);
}

Function combine_function(const Lambda& combine, std::span<const Type> accumulator, const Signature& signature) {
  Builder builder;
  Tuple result = lower_combine(builder, combine, accumulator, signature);
  for (size_t i = 0; i < result.size(); ++i) {
    result[i] = on_result("combine", [&] {
      if (converts_to(result[i], accumulator[i].dtype)) return convert(result[i], accumulator[i]);
      fail(Status::dtype_mismatch, "the result is ", result[i].dtype, " but the accumulator is ", accumulator[i].dtype,
           "; choose another dtype, or write ", accumulator[i].dtype, "(...)");
    });
  }
  return extract(builder, result);
}

Function finish_function(const Request& request, std::span<const Type> accumulator, std::vector<DType>& outputs) {
  Builder builder;
  const std::vector<Tuple> total = parameters(builder, accumulator, 1);
  if (request.finish.empty()) return store(builder, total[0], "combine", request.signature, outputs);
  const Tuple results = lower(builder, parse({"finish", request.finish}), Role::finish, total, request.signature);
  return store(builder, results, "finish", request.signature, outputs);
}

void compile_fold(Builder& builder, Tuple mapped, const Request& request, Compiled& compiled) {
  const Lambda combine = parse({"combine", request.combine});
  const std::vector<Type> accumulator = accumulator_types(mapped, combine, request.signature);
  for (size_t i = 0; i < mapped.size(); ++i) {
    mapped[i] = on_result("map", [&] { return convert(mapped[i], accumulator[i]); });
    compiled.accumulator.push_back(accumulator[i].dtype);
  }
  Program& program = compiled.program;
  program = map_program(extract(builder, mapped), {});
  for (const NodeId part : program.map.results) program.accumulator.push_back(program.map.nodes[part].type);
  program.combine = combine_function(combine, accumulator, request.signature);
  program.finish = finish_function(request, accumulator, program.outputs);
}

uint64_t number_of(const Source& source, std::vector<Source>& sources) {
  const uint64_t number = std::ranges::find(sources, source) - sources.begin();
  if (number == sources.size()) sources.push_back(source);
  return number;
}

// Numbers the inputs and the scalars that are still read.
void link(Compiled& compiled) {
  Program& program = compiled.program;
  for (Function* function : {&program.map, &program.combine, &program.finish}) {
    for (Node& node : function->nodes) {
      compiled.needs_float64 |= node.type == DType::float64;
      if (node.opcode == Opcode::load || node.opcode == Opcode::load_imag) {
        node.immediate = number_of(Source::of(node), compiled.inputs);
      } else if (node.opcode == Opcode::scalar) {
        node.immediate = number_of(Source::of(node), compiled.scalars);
      }
    }
  }
  if (compiled.inputs.size() > kMaxInputs) {
    fail(Status::invalid_expression, "map reads ", compiled.inputs.size(), " arrays and indices; the limit is ",
         kMaxInputs);
  }
  if (const size_t scalars = compiled.scalars.size() + program.accumulator.size(); scalars > kMaxScalars) {
    fail(Status::invalid_expression, "the call needs ", scalars, " host scalars; the limit is ", kMaxScalars);
  }
  for (const Source& source : compiled.inputs) {
    program.inputs.push_back({source.dtype, source.origin != Source::Origin::argument});
  }
}

Program finish_of_identity(const Compiled& compiled) {
  Function finish = compiled.program.finish;
  for (Node& node : finish.nodes) {
    if (node.opcode != Opcode::parameter) continue;
    node.opcode = Opcode::scalar;
    node.immediate += compiled.scalars.size();
  }
  return map_program(std::move(finish), compiled.program.outputs);
}

}  // namespace

Program map_program(Function map, std::vector<DType> outputs) {
  static std::atomic<uint64_t> last_id{0};
  Program program;
  program.id = ++last_id;
  program.map = std::move(map);
  program.outputs = std::move(outputs);
  return program;
}

Compiled compile(const Request& request) {
  const platform::FloatModeGuard exact_constants;
  Compiled compiled;
  Builder builder;
  const Tuple mapped = lower_map(builder, request);
  if (request.signature.mode == Mode::map) {
    std::vector<DType> outputs;
    Function map = store(builder, mapped, "map", request.signature, outputs);
    compiled.program = map_program(std::move(map), std::move(outputs));
  } else {
    compile_fold(builder, mapped, request, compiled);
  }
  link(compiled);
  if (request.signature.mode == Mode::reduce) compiled.of_nothing = finish_of_identity(compiled);
  return compiled;
}

}  // namespace ballast::expr
