#include "backends/cpu/expressions/combiner.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "backend/expression_ops.hpp"

namespace ballast::cpu {
namespace {

FoldKernels item_kernels(Opcode combine, DType type) {
  if (is_complex(type)) return BALLAST_CHOSEN_ISA(pair_fold_kernels)(combine, real_part(type), std::nullopt);
  return BALLAST_CHOSEN_ISA(fold_kernels)(combine, type, std::nullopt);
}

// Those that compute `term` as they fold, if there are any.
FoldKernels absorbing_kernels(Opcode combine, const Node& term, const Function& map) {
  if (term.opcode == Opcode::call && !is_complex(term.type)) {
    const bool is_taxicab = is_complex(map.nodes[term.operands[0]].type) &&
                            static_cast<PairOperation>(term.immediate) == PairOperation::taxicab;
    return is_taxicab && combine == Opcode::add ? BALLAST_CHOSEN_ISA(taxicab_fold_kernels)(term.type) : FoldKernels{};
  }
  if (!is_complex(term.type)) return BALLAST_CHOSEN_ISA(fold_kernels)(combine, term.type, term.opcode);
  if (term.opcode != Opcode::call) return {};
  const auto operation = static_cast<PairOperation>(term.immediate);
  return BALLAST_CHOSEN_ISA(pair_fold_kernels)(combine, real_part(term.type), operation);
}

}  // namespace

std::optional<Opcode> sole_operation(const Function& combine, size_t component) {
  const Node& node = combine.nodes[combine.results[component]];
  const auto reads = [&](size_t parameter) {
    return std::ranges::any_of(node.operands, [&](NodeId id) {
      return id != kNoNode && combine.nodes[id].opcode == Opcode::parameter && combine.nodes[id].immediate == parameter;
    });
  };
  return reads(component) && reads(component + combine.results.size()) ? std::optional(node.opcode) : std::nullopt;
}

Function combiner_of(Opcode operation, DType type) {
  return {{{.opcode = Opcode::parameter, .type = type, .immediate = 0},
           {.opcode = Opcode::parameter, .type = type, .immediate = 1},
           {.opcode = operation, .type = type, .operands = {0, 1, kNoNode}}},
          {2}};
}

Combiner::Combiner(const Program& program, bool absorb_terms, std::shared_ptr<Buffer>& registers) {
  for (const DType type : program.accumulator) {
    parts_.push_back({register_bytes(type), BALLAST_CHOSEN_ISA(rectangle_copy)(register_bytes(type)), type});
  }
  if (find_kernels(program, absorb_terms)) return;
  terms_ = program.map.results;
  only_adds_ = false;
  Interface interface{
      .arguments = program.accumulator, .results = program.combine.results, .aliasing = Aliasing::same_component};
  for (const DType type : program.accumulator) interface.arguments.push_back(type);
  routine_.emplace(program.combine, interface, registers);
}

bool Combiner::find_kernels(const Program& program, bool absorb_terms) {
  for (size_t i = 0; i < size(); ++i) {
    const std::optional<Opcode> opcode = sole_operation(program.combine, i);
    if (!opcode) return false;
    Part& part = parts_[i];
    part.of_items = item_kernels(*opcode, program.accumulator[i]);
    if (part.of_items.fold == nullptr) return false;
    part.operation = *opcode;
    only_adds_ &= opcode == Opcode::add;
    part.running_sum = BALLAST_CHOSEN_ISA(running_sum_kernels)(program.accumulator[i]);
    const Node& last = program.map.nodes[program.map.results[i]];
    if (absorb_terms) part.of_terms = absorbing_kernels(*opcode, last, program.map);
    part.terms[0] = terms_.size();
    if (part.of_terms.fold == nullptr) {
      part.of_terms = part.of_items;
      terms_.push_back(program.map.results[i]);
    } else {
      part.absorbed = last.opcode;
      terms_.push_back(last.operands[0]);
      if (last.operands[1] != kNoNode) terms_.push_back(last.operands[1]);
    }
    part.terms[1] = terms_.size() - 1;
  }
  return true;
}

int64_t Combiner::room(int64_t count) const {
  int64_t total = 0;
  for (const Part& part : parts_) total += (padded(count) + kChunk) * part.bytes;
  return total;
}

std::byte* Combiner::lay_out(Components& components, std::byte* memory, int64_t count) const {
  for (size_t i = 0; i < size(); ++i) {
    components[i] = memory;
    memory += (padded(count) + kChunk) * bytes(i);
  }
  return memory;
}

void Combiner::copy(Items target, Items source, int64_t count) const {
  for (size_t i = 0; i < size(); ++i) std::memcpy(address(target, i), address(source, i), count * bytes(i));
}

void Combiner::copy(Items target, Steps to, Items source, Steps from, int64_t rows, int64_t cols) const {
  for (size_t i = 0; i < size(); ++i) parts_[i].copy(address(target, i), to, address(source, i), from, rows, cols);
}

void Combiner::interpret(Items result, Items earlier, Items later, int64_t count) {
  for (size_t i = 0; i < size(); ++i) {
    routine_->set_argument(i, address(earlier, i));
    routine_->set_argument(size() + i, address(later, i));
    routine_->offer(i, count % kChunk == 0 ? address(result, i) : nullptr);
  }
  routine_->run(count);
  for (size_t i = 0; i < size(); ++i) {
    std::byte* const place = address(result, i);
    if (routine_->result(i) != place) std::memcpy(place, routine_->result(i), count * bytes(i));
  }
}

void Combiner::combine(Items result, Items earlier, Items later, int64_t count) {
  if (pick_ != nullptr) {
    const auto candidates = [this](Items items) { return Candidates{address(items, 0), address(items, 1)}; };
    if (picks_swapped_) std::swap(earlier, later);
    return pick_(candidates(result), candidates(earlier), candidates(later), count);
  }
  if (routine_) {
    for (int64_t done = 0; done < count; done += routine_->capacity()) {
      interpret(result + done, earlier + done, later + done, std::min(count - done, routine_->capacity()));
    }
    return;
  }
  for (size_t i = 0; i < size(); ++i) {
    parts_[i].of_items.combine(address(result, i), address(earlier, i), address(later, i), count);
  }
}

void Combiner::fold(Items lanes, Items items, const Rows& rows) {
  if (routine_) {
    if (rows.fresh) copy(lanes, items, rows.width);
    for (int64_t row = rows.fresh ? 1 : 0; row < rows.count; ++row) {
      combine(lanes, lanes, items + row * rows.width, rows.width);
    }
    return;
  }
  for (size_t i = 0; i < size(); ++i) {
    parts_[i].of_items.fold(address(lanes, i), address(items, i), address(items, i), rows);
  }
}

void Combiner::fold(Items lanes, const Routine& map, const Rows& rows) {
  if (routine_) {
    Components items;
    for (size_t i = 0; i < size(); ++i) items[i] = const_cast<std::byte*>(map.result(i));
    return fold(lanes, Items{items.data()}, rows);
  }
  for (size_t i = 0; i < size(); ++i) {
    const Part& part = parts_[i];
    part.of_terms.fold(address(lanes, i), map.result(part.terms[0]), map.result(part.terms[1]), rows);
  }
}

bool Combiner::prepare_sequences(int lanes) {
  if (std::exchange(sequence_lanes_, lanes) == lanes) return folds_sequences_;
  return folds_sequences_ = !routine_ && std::ranges::all_of(parts_, [lanes](Part& part) {
           part.of_sequences = BALLAST_CHOSEN_ISA(sequence_kernel)(part.operation, part.type, part.absorbed, lanes);
           return part.of_sequences != nullptr;
         });
}

void Combiner::fold_sequences(Items totals, const Routine& map, const Rows& rows) const {
  for (size_t i = 0; i < size(); ++i) {
    const Part& part = parts_[i];
    part.of_sequences(address(totals, i), map.result(part.terms[0]), map.result(part.terms[1]), rows);
  }
}

void Combiner::halve(Items lanes, int64_t filled, int64_t width) {
  if (routine_ || parts_[0].of_items.halve == nullptr) {
    for (auto half = static_cast<int64_t>(std::bit_floor<uint64_t>(filled - 1)); half > 0; filled = half, half /= 2) {
      combine(lanes, lanes, lanes + half * width, (filled - half) * width);
    }
    return;
  }
  for (size_t i = 0; i < size(); ++i) parts_[i].of_items.halve(address(lanes, i), filled, width);
}

void Combiner::scan_groups(Items prefixes, Items totals, Items items, int64_t groups, Items spare, int64_t lead) {
  if (only_adds_) {
    for (size_t i = 0; i < size(); ++i) {
      parts_[i].running_sum.sum_groups(address(prefixes, i), address(totals, i), address(items, i), groups, lead);
    }
    return;
  }
  // Transposed, one vector loop takes a step in every group.
  const auto row = [&](int64_t child) { return spare + child * groups; };
  copy(spare, {1, groups}, items, {kScanRadix, 1}, groups, kScanRadix);
  for (int64_t child = 1; child < kScanRadix; ++child) combine(row(child), row(child - 1), row(child), groups);
  copy(prefixes, {kScanRadix, 1}, spare, {1, groups}, groups, kScanRadix);
  copy(totals, row(kScanRadix - 1), groups);
}

void Combiner::add_carries(Items result, Items carries, Items prefixes, int64_t groups) {
  if (only_adds_) {
    for (size_t i = 0; i < size(); ++i) {
      parts_[i].running_sum.add_carries(address(result, i), address(carries, i), address(prefixes, i), groups);
    }
    return;
  }
  copy(result, {kScanRadix, 1}, carries, {1, 0}, groups, kScanRadix);
  combine(result, result, prefixes, groups * kScanRadix);
}

}  // namespace ballast::cpu
