#pragma once

#include <optional>
#include <vector>

#include "backend/queue.hpp"
#include "backends/cpu/expressions/combiner.hpp"
#include "backends/cpu/expressions/norm.hpp"
#include "backends/cpu/expressions/port.hpp"
#include "backends/cpu/expressions/search.hpp"

namespace ballast::cpu {

enum class Role : uint8_t { map, reduce, scan };

// So many totals of a Reduce are finished together.
inline constexpr int64_t kOutputBatch = 256;

// A program, compiled for one thread and bound to one op's operands. Each thread keeps those it used lately.
class Machine {
 public:
  struct Registers {
    std::shared_ptr<Buffer> map;
    std::shared_ptr<Buffer> combine;
    std::shared_ptr<Buffer> finish;
  };

  // This thread's machine for `op`, whose outputs have the first `output_rank` axes. It is valid until the thread
  // prepares another program.
  static Machine& prepare(const ExpressionOp& op, Role role, int output_rank);
  Machine(const Program& program, Role role, uint32_t uniform_inputs, Registers& registers);

  // The most elements for a block.
  [[nodiscard]] int64_t block() const { return block_; }
  [[nodiscard]] int64_t cost() const { return cost_; }
  // The same for a Reduce that takes one sequence at a time.
  [[nodiscard]] int64_t cost_along() const { return cost_along_; }
  // As in Rows, for the values that the map gives.
  [[nodiscard]] int32_t lead() const { return looks_ahead_ && inputs_are_runs() ? kLead : 0; }
  // Whether `fold` needs no registers, and so takes a block of any length.
  [[nodiscard]] bool folds_in_place() const { return folds_exactly_ && inputs_are_runs(); }
  [[nodiscard]] Combiner& combiner() { return *combiner_; }

  // The length of the next block, of `left` elements. A ragged end goes alone, so that the rest is used in place.
  [[nodiscard]] int64_t next_block(int64_t left) const {
    return std::min(reads_exactly_ || left <= 4 * kChunk ? left : left & -kChunk, block());
  }

  // Whether a block that spans rows of the window costs no more copying than blocks within rows.
  [[nodiscard]] bool inputs_are_flat() const { return std::ranges::all_of(inputs_, &Port::is_flat); }
  [[nodiscard]] bool can_search() const { return search_ && (index() == nullptr || index()->ascends()); }
  void frame_inputs(const Window& window, int first_axis);
  void frame_outputs(const Window& window, int first_axis);

  // The accumulators that a Scan's map gives for a block of the inputs. The caller may read `reach` of them.
  Items evaluate(int64_t start, int64_t count, int64_t reach);
  // Maps a block of a Reduce's inputs, and folds it as Combiner::fold does.
  void fold(Items lanes, int64_t start, int64_t width, int64_t height, bool fresh);
  // A row on its own must repay the narrow steps at the top of its tree, so shorter ones go side by side.
  [[nodiscard]] int64_t long_row() const;
  // Whether `reduce_rows` takes a Reduce of one pass, whose sequences have that length.
  bool prepare_rows(Pass pass, int64_t length);
  // Writes outputs [first, end) of such a Reduce.
  void reduce_rows(int64_t first, int64_t end, int64_t length);
  // Reduces elements [start, end) into `result`, for a search whose index ascends over them. True if no later
  // element could change that.
  bool search(int64_t start, int64_t end, Items result);
  // Writes outputs [start, end) of a Map.
  void map(int64_t start, int64_t end);
  // The same with no blocks, if the program and the operands suit that. False if it has done nothing.
  bool map_in_one_loop(int64_t start, int64_t end);
  // Writes outputs [start, start + count) from their accumulators.
  void finish(Items items, int64_t start, int64_t count);

  // Ends a task that has written outputs.
  void publish() const {
    if (streams_) BALLAST_CHOSEN_ISA(finish_streaming)();
  }

 private:
  void bind(const ExpressionOp& op, Role role, int output_rank);
  void stream_outputs(const ExpressionOp& op);
  void plan_prefetching(Role role, int64_t elements);
  // Each does nothing, and gives false, where it does not suit the operands.
  bool fold_in_steps(Items lanes, int64_t start, const Rows& rows);
  bool fold_norm(Items lanes, int64_t start, const Rows& rows);
  void set_inputs(int64_t start, int64_t count, int64_t reach, uint32_t unread = 0);
  void run_into_outputs(Routine& routine, int64_t start, int64_t count);
  // A search's, if it has one.
  [[nodiscard]] const Port* index() const { return search_->index_input ? &inputs_[*search_->index_input] : nullptr; }
  [[nodiscard]] bool inputs_are_runs() const { return std::ranges::all_of(inputs_, &Port::is_run); }
  [[nodiscard]] bool is_uniform(size_t input) const { return (uniform_inputs_ >> input & 1U) != 0; }

  uint32_t uniform_inputs_;
  std::optional<Combiner> combiner_;
  Routine map_;
  std::optional<Routine> finish_;
  std::optional<Search> search_;
  std::optional<Norm> norm_;
  std::vector<Port> inputs_;
  std::vector<Port> outputs_;
  Buffer totals_;
  Components items_{};  // what `evaluate` gives, or in a Reduce the places in `totals_`
  int64_t cost_ = 1;
  int64_t cost_along_ = 0;
  int64_t cached_elements_ = 0;  // the most whose operands fit in the last cache
  int64_t block_ = 0;
  LineFold line_fold_ = nullptr;  // for a sum whose terms are made straight from inputs
  bool reads_exactly_ = false;    // no loop needs whole chunks
  bool folds_exactly_ = false;    // nor does `fold`, which a search may have to fall back on
  bool looks_ahead_ = false;      // the combiner reads large inputs where they lie
  bool prefetches_ = false;
  bool streams_ = false;
};

inline std::byte* bytes_of(const Scratch& scratch) { return static_cast<std::byte*>(scratch.get()); }

// Whether the operands' elements lie closer together along `axis` than along `other`, on the whole.
bool is_faster_axis_of_inputs(const ExpressionOp& op, int axis, int other);
bool is_faster_axis_of_outputs(const ExpressionOp& op, int axis, int other);

}  // namespace ballast::cpu
