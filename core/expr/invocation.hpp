#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include "array/overlap.hpp"
#include "array/views.hpp"
#include "expr/cache.hpp"
#include "expr/copy.hpp"
#include "expr/expr.hpp"
#include "expr/iteration.hpp"
#include "expr/scalars.hpp"

namespace ballast::expr {

// What map, reduce and scan have in common: checking a call's arguments and binding them to its program. Nothing is
// written before `run`.
class Invocation {
 public:
  Invocation(Stream* stream, Mode mode, const Fold& fold, Values inputs, Outputs outputs);

  [[nodiscard]] Stream& stream() const { return *stream_; }
  [[nodiscard]] const Compiled& compiled() const { return *compiled_; }
  // The shape to which the inputs broadcast: that of `target`, if there is one.
  [[nodiscard]] const Dims& input_shape(const Array* target);

  // `count` is the number of elements in each reduction.
  void bind_scalars(int64_t count);
  // Appends the identity's components to the scalars, if there is one, and returns their bits.
  std::span<const uint64_t> bind_identity(Values identity);
  // Has `run` wait for the results, in place of outputs.
  void send_to_host(Numbers& results) { numbers_ = &results; }
  // Checks the outputs that were given, or else makes them.
  void bind_outputs(const Dims& shape);
  // `index` counts along the axes in `indexed`.
  void bind_inputs(const Dims& shape, AxisSet indexed);

  // Replaces each input that an output overlaps with a copy, unless they are the same view.
  void stage_overlapping_inputs();
  // Has the work write to new arrays where an output overlaps an input. Unlike a copy of the input, that leaves a
  // reduction's tree as it was.
  void stage_overlapping_outputs();

  [[nodiscard]] Operands& operands() { return operands_; }
  [[nodiscard]] std::span<Operand> input_operands() { return {operands_.begin(), input_count_}; }
  [[nodiscard]] std::span<Operand> output_operands() { return {operands_.begin() + input_count_, operands_.end()}; }
  // Appends the outputs to the operands.
  void add_output_operands(const Dims& shape);
  [[nodiscard]] ExpressionOp op(const Program& program, const Dims& shape) {
    return {program, shape, input_operands().first(program.inputs.size()), output_operands(), scalars_};
  }

  template <class Op>
  void run(const Op& op) {
    stream_->submit({reads_, writes_}, [&](Queue& queue) {
      if (numbers_ == nullptr) return queue.run(op);
      const Scratch mailbox = queue.mailbox();
      for (Operand& output : output_operands()) output.memory = mailbox.get();
      queue.run(op);
      collect(queue, mailbox.get());
    });
    if (!displaced_.empty()) copy_back();
  }

  // The outputs that it made.
  std::vector<Array> take_results() { return std::move(results_); }

 private:
  static constexpr std::array<std::string_view, kMaxOutputs> kOutputNames{
      "outputs[0]", "outputs[1]", "outputs[2]", "outputs[3]", "outputs[4]", "outputs[5]", "outputs[6]", "outputs[7]"};

  static void set_index_strides(const Source& source, const Dims& shape, AxisSet indexed, Dims& strides);
  [[nodiscard]] const Value& argument(size_t number) const {
    return number < inputs_.size() ? inputs_[number] : captures_[number - inputs_.size()];
  }
  [[nodiscard]] std::string argument_name(size_t number) const;
  void check_arguments(Signature& signature);
  void check_outputs(Signature& signature);
  [[nodiscard]] bool on_device(const Array& array);
  void copy_back();
  void collect(Queue& queue, void* mailbox);

  Stream* stream_;
  Values inputs_;
  Values captures_;
  Outputs given_;
  Numbers* numbers_ = nullptr;
  Held compiled_;

  InlineVector<const Array*, kMaxInputs> sources_;  // null for an index
  InlineVector<const Array*, kMaxOutputs> targets_;
  std::optional<Dims> broadcast_shape_;
  std::vector<Array> results_;
  std::vector<Array> staged_;
  std::vector<Array> displaced_;

  Operands operands_;
  size_t input_count_ = 0;
  InlineVector<uint64_t, kMaxScalars> scalars_;
  InlineVector<Storage*, kMaxInputs> reads_;
  InlineVector<Storage*, kMaxOutputs> writes_;
};

// Every call takes these steps, and a small one is a tenth quicker for having them inline.

inline Invocation::Invocation(Stream* stream, Mode mode, const Fold& fold, Values inputs, Outputs outputs)
    : stream_(stream), inputs_(inputs), captures_(fold.captures), given_(outputs) {
  Request request;
  request.map = fold.map;
  request.combine = fold.combine;
  request.finish = fold.finish;
  request.signature.mode = mode;
  request.signature.accumulator = fold.dtype.value_or(DType{});
  check_arguments(request.signature);
  check_outputs(request.signature);
  if (stream_ == nullptr) {
    fail(Status::invalid_argument, "stream is null and no operand is an array, so there is no device to run on");
  }
  compiled_ = compiled_for(request);
  if (compiled_->needs_float64 && !stream_->device().properties().has_float64) {
    fail(Status::unsupported, "the expression computes in float64, which ", stream_->device().name(),
         " lacks; cast integers and host scalars before computing with them, as in float32(x) / 2");
  }
}

// The first array chooses the stream, where the caller did not.
inline bool Invocation::on_device(const Array& array) {
  stream_ = &stream_for(stream_, array);
  return &array.device() == &stream_->device();
}

inline void Invocation::check_arguments(Signature& signature) {
  const size_t count = inputs_.size() + captures_.size();
  if (count > kMaxArguments) {
    fail(Status::invalid_argument, "inputs and captures number ", count, "; the limit is ", kMaxArguments);
  }
  signature.arguments[0] = {};
  signature.input_count = static_cast<uint8_t>(inputs_.size());
  signature.capture_count = static_cast<uint8_t>(captures_.size());
  for (size_t number = 0; number < count; ++number) {
    const Array* array = argument(number).array;
    signature.arguments[number] = {array != nullptr ? array->dtype() : own_dtype(argument(number).scalar),
                                   array == nullptr};
    if (array == nullptr) continue;
    if (!on_device(*array)) check_device(*stream_, *array, argument_name(number));
    if (number >= inputs_.size() && array->rank() != 0) {
      fail(Status::shape_mismatch, argument_name(number), " has shape ", array->shape(),
           "; a capture is a host scalar or an array of rank 0, so pass this one as an input");
    }
  }
}

inline void Invocation::check_outputs(Signature& signature) {
  if (given_.size() > kMaxOutputs) {
    fail(Status::invalid_argument, "outputs has ", given_.size(), " arrays; the limit is ", kMaxOutputs);
  }
  for (size_t i = 0; i < given_.size(); ++i) {
    const Array& output = *given_[i];
    signature.outputs[i] = output.dtype();
    if (!on_device(output)) check_device(*stream_, output, kOutputNames[i]);
    check_writable(output, kOutputNames[i]);
    for (size_t j = 0; j < i; ++j) check_apart(output, kOutputNames[i], *given_[j], kOutputNames[j]);
  }
}

inline const Dims& Invocation::input_shape(const Array* target) {
  const Dims* shape = target != nullptr ? &target->shape() : nullptr;
  for (size_t number = 0; number < inputs_.size(); ++number) {
    const Array* input = inputs_[number].array;
    if (input == nullptr) continue;
    if (shape == nullptr) {
      shape = &input->shape();
    } else if (input->shape() != *shape) {
      const Dims before = *shape;
      shape = &broadcast_shape_.emplace(before);
      if (!broadcast_shapes(*broadcast_shape_, input->shape()) || (target != nullptr && *shape != before)) {
        fail(Status::shape_mismatch, argument_name(number), " has shape ", input->shape(),
             ", which does not broadcast ", target != nullptr ? "to the output's " : "with the earlier inputs' ",
             before);
      }
      if (target == nullptr) checked_size(*shape);
    }
  }
  return shape != nullptr ? *shape : broadcast_shape_.emplace();
}

inline void Invocation::bind_scalars(int64_t count) {
  const Scalar counted = Scalar::of_integer(count);
  for (const Source& source : compiled_->scalars) {
    const bool is_count = source.origin == Source::Origin::count;
    const Scalar& value = is_count ? counted : argument(source.number).scalar;
    if (is_integer(source.dtype) && !fits(value, source.dtype)) {
      fail(Status::invalid_argument, is_count ? "count" : argument_name(source.number), " is ", describe(value),
           ", which does not fit in ", source.dtype);
    }
    scalars_.push_back(source.part == 0 ? to_bits(value, source.dtype) : to_bits(imaginary_part(value), source.dtype));
  }
}

inline void Invocation::bind_outputs(const Dims& shape) {
  for (size_t i = 0; i < given_.size(); ++i) {
    if (given_[i]->shape() != shape) check_shape(*given_[i], shape, kOutputNames[i]);
    targets_.push_back(given_[i]);
  }
  if (numbers_ != nullptr && shape.product() != 1) {
    fail(Status::shape_mismatch, "the result has shape ", shape,
         ", but only one element can go to the host as a number");
  }
  if (!given_.empty() || numbers_ != nullptr) return;
  results_.reserve(compiled_->program.outputs.size());
  for (const DType dtype : compiled_->program.outputs) {
    targets_.push_back(&results_.emplace_back(Array::allocate(stream_->device(), dtype, shape)));
  }
}

inline void Invocation::stage_overlapping_inputs() {
  for (size_t i = 0; i < sources_.size(); ++i) {
    const Array* source = sources_[i];
    const auto disturbs = [&](const Array* output) {
      return output != source && may_overlap(*source, *output) && !same_view(*source, *output);
    };
    if (source == nullptr || std::ranges::none_of(given_, disturbs)) continue;
    staged_.reserve(sources_.size());
    const Array& copy = staged_.emplace_back(stage(*stream_, *source, argument_name(compiled_->inputs[i].number)));
    reads_[i] = copy.storage();
    operands_[i] = {copy.memory(), copy.offset(), broadcast_strides(copy, operands_[i].strides.rank())};
  }
}

inline void Invocation::stage_overlapping_outputs() {
  for (size_t i = 0; i < given_.size(); ++i) {
    const Array& output = *given_[i];
    const auto disturbed = [&](const Array* source) { return source != nullptr && may_overlap(*source, output); };
    if (std::ranges::none_of(sources_, disturbed)) continue;
    displaced_.reserve(given_.size());
    targets_[i] = &displaced_.emplace_back(Array::allocate(stream_->device(), output.dtype(), output.shape()));
  }
}

inline void Invocation::bind_inputs(const Dims& shape, AxisSet indexed) {
  for (const Source& source : compiled_->inputs) {
    const Array* array = source.origin == Source::Origin::argument ? argument(source.number).array : nullptr;
    sources_.push_back(array);
    reads_.push_back(array != nullptr ? array->storage() : nullptr);
    if (array != nullptr) {
      Operand& operand = operands_.emplace_back(array->memory(), array->offset(), array->strides());
      if (array->shape() != shape) operand.strides = broadcast_strides(*array, shape.rank());
    } else {
      set_index_strides(source, shape, indexed, operands_.emplace_back(nullptr, 0, Dims()).strides);
    }
  }
  input_count_ = operands_.size();
}

inline void Invocation::add_output_operands(const Dims& shape) {
  for (const Array* target : targets_) {
    writes_.push_back(target->storage());
    operands_.emplace_back(target->memory(), target->offset(), target->strides());
  }
  if (numbers_ == nullptr) return;
  int64_t byte = 0;
  for (const DType dtype : compiled_->program.outputs) {
    operands_.emplace_back(nullptr, std::exchange(byte, byte + kMailboxSlot) / size_of(dtype), shape);
  }
}

}  // namespace ballast::expr
