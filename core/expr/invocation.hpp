#pragma once

#include <vector>

#include "expr/cache.hpp"
#include "expr/expr.hpp"
#include "expr/iteration.hpp"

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

}  // namespace ballast::expr
