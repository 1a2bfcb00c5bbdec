#pragma once

#include <optional>
#include <vector>

#include "backends/cpu/expressions/routine.hpp"

namespace ballast::cpu {

// A run of accumulators, as one array a component. Each array has a spare chunk after its end, which may be read.
struct Items {
  std::byte* const* components;
  int64_t first = 0;

  Items operator+(int64_t count) const { return {components, first + count}; }
};

using Components = std::array<std::byte*, kMaxComponents>;

// The operation that alone combines a component with its counterpart, in either order.
std::optional<Opcode> sole_operation(const Function& combine, size_t component);

// The combiner of one component that is that operation.
Function combiner_of(Opcode operation, DType type);

// Applies a program's combiner, written + below, to runs of accumulators. It writes exactly the elements asked for.
class Combiner {
 public:
  // With `absorb_terms`, `fold` may take over the map's last operations.
  Combiner(const Program& program, bool absorb_terms, std::shared_ptr<Buffer>& registers);

  [[nodiscard]] size_t size() const { return parts_.size(); }
  [[nodiscard]] int64_t bytes(size_t component) const { return parts_[component].bytes; }
  [[nodiscard]] std::byte* address(Items items, size_t component) const {
    return items.components[component] + items.first * bytes(component);
  }
  [[nodiscard]] bool is_interpreted() const { return routine_.has_value(); }
  [[nodiscard]] bool only_adds() const { return only_adds_; }
  [[nodiscard]] int64_t cost() const { return routine_ ? routine_->cost() : std::ssize(parts_); }
  // The nodes of the map whose values `fold` takes.
  [[nodiscard]] const std::vector<NodeId>& terms() const { return terms_; }

  // Null unless all that it folds is the product of two terms, or |re| + |im| of one.
  [[nodiscard]] LineFold line_fold() const {
    return !routine_ && size() == 1 ? parts_[0].of_terms.fold_lines : nullptr;
  }

  // The memory that `count` accumulators take, and its division among components, which returns its end.
  [[nodiscard]] int64_t room(int64_t count) const;
  std::byte* lay_out(Components& components, std::byte* memory, int64_t count) const;

  void start(std::span<const uint64_t> scalars) {
    if (routine_) routine_->start(scalars);
  }

  // Replaces the interpreted combiner of a value and an index. With `swapped`, it gets the later operand first.
  void pick_with(PickKernel kernel, bool swapped) {
    pick_ = kernel;
    picks_swapped_ = swapped;
  }
  // Whether `fold_sequences` takes a Pass of so many lanes.
  bool prepare_sequences(int lanes);

  void copy(Items target, Items source, int64_t count) const;
  void copy(Items target, Steps to, Items source, Steps from, int64_t rows, int64_t cols) const;
  // result[i] = earlier[i] + later[i], where the result may be either operand.
  void combine(Items result, Items earlier, Items later, int64_t count);
  // Folds each row of items into `lanes`.
  void fold(Items lanes, Items items, const Rows& rows);
  // The same for the block of terms that `map` has just computed.
  void fold(Items lanes, const Routine& map, const Rows& rows);
  // The total of each row of the terms that `map` has just computed.
  void fold_sequences(Items totals, const Routine& map, const Rows& rows) const;
  // The second step of a Pass, where each of `filled` lanes is `width` wide.
  void halve(Items lanes, int64_t filled, int64_t width);

  // For whole groups of a scan's tree: before(child) + child for each child, and each group's total. `spare` has room
  // for as many items as the groups have, and `lead` is as in Rows.
  void scan_groups(Items prefixes, Items totals, Items items, int64_t groups, Items spare, int64_t lead);
  // result[child] = carries[its group] + prefixes[child], where the result is neither operand.
  void add_carries(Items result, Items carries, Items prefixes, int64_t groups);

 private:
  struct Part {
    int64_t bytes;
    RectangleCopy copy;
    DType type;
    Opcode operation{};
    std::optional<Opcode> absorbed{};  // the map's last operation
    SequenceKernel of_sequences = nullptr;
    FoldKernels of_items{};
    FoldKernels of_terms{};
    std::array<size_t, 2> terms{};
    RunningSumKernels running_sum{};
  };

  bool find_kernels(const Program& program, bool absorb_terms);
  void interpret(Items result, Items earlier, Items later, int64_t count);

  std::vector<Part> parts_;
  std::vector<NodeId> terms_;
  int sequence_lanes_ = 0;  // that were last prepared
  bool folds_sequences_ = false;
  PickKernel pick_ = nullptr;
  bool picks_swapped_ = false;
  bool only_adds_ = true;
  std::optional<Routine> routine_;  // unless each component is combined on its own by one operation
};

}  // namespace ballast::cpu
