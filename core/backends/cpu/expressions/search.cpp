#include "backends/cpu/expressions/search.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>

namespace ballast::cpu {
namespace {

// Whether the combiner only compares values with values and indices with indices, and picks among them. What it picks
// then depends on nothing but the order of its operands, so a few trials prove what it does for all.
bool only_compares_and_picks(const Function& combine) {
  enum class Sort : uint8_t { value, index, truth };
  std::vector<Sort> sorts;
  for (const Node& node : combine.nodes) {
    const auto sort = [&](int operand) { return sorts[node.operands[operand]]; };
    if (node.opcode == Opcode::parameter) {
      sorts.push_back(node.immediate % 2 == 0 ? Sort::value : Sort::index);
    } else if (node.opcode == Opcode::select && sort(1) == sort(2)) {
      sorts.push_back(sort(1));
    } else if (node.type == DType::boolean && node.opcode != Opcode::convert && node.opcode != Opcode::scalar &&
               (node.operands[1] == kNoNode || sort(0) == sort(1))) {
      sorts.push_back(Sort::truth);
    } else {
      return false;
    }
  }
  return sorts[combine.results[0]] == Sort::value && sorts[combine.results[1]] == Sort::index;
}

uint64_t bits_of(double value, DType type) {
  if (type == DType::float32) return std::bit_cast<uint32_t>(static_cast<float>(value));
  return type == DType::float64 ? std::bit_cast<uint64_t>(value) : static_cast<uint64_t>(value);
}

// Two candidates of a trial have distinct indices, or else the same one, and then one of them wins a tie.
enum class Tie : uint8_t { none, earlier_wins, later_wins };

bool picks_first_extreme(Combiner& combiner, DType type, bool greatest, Tie tie) {
  constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
  constexpr std::array kSamples{-0.0, 0.0, 1.0, kNan, -kNan};
  const auto samples = std::span(kSamples).first(is_float(type) ? kSamples.size() : 3);
  const auto beats = [&](double a, double b) {
    return !std::isnan(b) && (std::isnan(a) || (greatest ? a > b : a < b));
  };
  Buffer memory(combiner.room(3) / sizeof(CacheLine));
  Components components;
  combiner.lay_out(components, bytes_of(memory), 3);
  const Items items{components.data()};
  const auto put = [&](int64_t place, double value) {
    const uint64_t bits = bits_of(value, type);
    const int64_t index = tie == Tie::none ? place : 0;
    std::memcpy(combiner.address(items + place, 0), &bits, combiner.bytes(0));
    std::memcpy(combiner.address(items + place, 1), &index, sizeof index);
  };
  const auto gives = [&](int64_t earlier, int64_t later, int64_t winner) {
    combiner.combine(items + 2, items + earlier, items + later, 1);
    return std::ranges::all_of(std::array{0, 1}, [&](size_t i) {
      return std::memcmp(combiner.address(items + 2, i), combiner.address(items + winner, i), combiner.bytes(i)) == 0;
    });
  };
  for (const double first : samples) {
    for (const double second : samples) {
      put(0, first);
      put(1, second);
      const int64_t winner = beats(second, first) || (tie == Tie::later_wins && !beats(first, second)) ? 1 : 0;
      if (!gives(0, 1, winner) || (tie == Tie::none && !gives(1, 0, winner))) return false;
    }
  }
  return true;
}

// The kernel itself widens bytes and takes the magnitudes of floats, which saves the map.
Search make_search(const Program& program, uint32_t uniform_inputs, size_t index_input, bool greatest) {
  const auto& nodes = program.map.nodes;
  const DType type = program.accumulator[0];
  const Node& key = nodes[program.map.results[0]];
  const bool negated = key.opcode == Opcode::negate;
  const Node& step = negated ? nodes[key.operands[0]] : key;
  const auto reading = [&](DType read, SearchKey how, std::optional<size_t> input) {
    return Search{BALLAST_CHOSEN_ISA(search_kernel)(read, how, greatest), index_input, input};
  };
  if (uniform_inputs == 0 && step.operands[0] != kNoNode && nodes[step.operands[0]].opcode == Opcode::load) {
    const size_t input = nodes[step.operands[0]].immediate;
    const DType stored = program.inputs[input].dtype;
    if (step.opcode == Opcode::abs && is_float(type) && stored == type) {
      return reading(type, negated ? SearchKey::negated_magnitude : SearchKey::magnitude, input);
    }
    if (key.opcode == Opcode::convert && is_integer(type) && size_of(stored) == 1) {
      return reading(DType::uint8, stored == DType::boolean ? SearchKey::truth : SearchKey::value, input);
    }
  }
  return reading(type, SearchKey::value, std::nullopt);
}

std::optional<Search> recognise_extreme(const Program& program) {
  const DType type = program.accumulator[0];
  const std::optional<Opcode> operation = sole_operation(program.combine, 0);
  const bool greatest = operation == Opcode::max || operation == Opcode::bit_or;
  const auto of = [&](DType read, SearchKey key) {
    return Search{BALLAST_CHOSEN_ISA(search_kernel)(read, key, greatest)};
  };
  if (is_integer(type) && (operation == Opcode::min || operation == Opcode::max)) return of(type, SearchKey::value);
  if (operation != Opcode::bit_and && operation != Opcode::bit_or) return std::nullopt;
  if (type == DType::uint8) return of(type, SearchKey::truth);
  // A true mask is the greatest uint32.
  return type == DType::boolean ? std::optional(of(DType::uint32, SearchKey::value)) : std::nullopt;
}

}  // namespace

std::optional<Search> recognise_search(const Program& program, uint32_t uniform_inputs, Combiner& combiner) {
  if (program.accumulator.size() == 1) return recognise_extreme(program);
  if (program.accumulator.size() != 2 || program.accumulator[0] == DType::boolean) return std::nullopt;
  const NodeId index = program.map.results[1];
  const Node& load = program.map.nodes[index];
  const auto uses_index = [&](const Node& node) { return std::ranges::count(node.operands, index) > 0; };
  if (load.opcode != Opcode::load || !program.inputs[load.immediate].is_index || program.map.results[0] == index ||
      std::ranges::any_of(program.map.nodes, uses_index) || !only_compares_and_picks(program.combine)) {
    return std::nullopt;
  }
  combiner.start({});
  for (const bool greatest : {true, false}) {
    const DType type = program.accumulator[0];
    if (!picks_first_extreme(combiner, type, greatest, Tie::none)) continue;
    // Indices repeat where they are one coordinate of several, and then a tie decides between the two zeros.
    const bool later_wins = picks_first_extreme(combiner, type, greatest, Tie::later_wins);
    if (later_wins || picks_first_extreme(combiner, type, greatest, Tie::earlier_wins)) {
      combiner.pick_with(BALLAST_CHOSEN_ISA(pick_kernel)(type, greatest), later_wins);
    }
    return make_search(program, uniform_inputs, load.immediate, greatest);
  }
  return std::nullopt;
}

}  // namespace ballast::cpu
