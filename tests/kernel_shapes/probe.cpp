#include "probe.hpp"

#include <algorithm>
#include <optional>

namespace ballast::test {
namespace {

using enum Opcode;
constexpr DType kHash = DType::uint64;
constexpr DType kSum = DType::float32;

NodeId leaf(Function& function, Opcode opcode, DType type, uint64_t immediate) {
  function.nodes.push_back({opcode, type, {kNoNode, kNoNode, kNoNode}, immediate});
  return static_cast<NodeId>(function.nodes.size()) - 1;
}

NodeId apply(Function& function, Opcode opcode, DType type, NodeId a, NodeId b = kNoNode) {
  function.nodes.push_back({opcode, type, {a, b, kNoNode}});
  return static_cast<NodeId>(function.nodes.size()) - 1;
}

using Maybe = std::optional<Item>;
Maybe joined(Maybe a, Maybe b) { return a && b ? *a + *b : a ? a : b; }

}  // namespace

Program probe_program(int hashes, int further_inputs) {
  Program program;
  program.id = 1 + hashes + 100 * further_inputs;
  program.inputs = {{kSum}, {DType::uint8}, {DType::int64, true}};
  program.outputs = {kSum, DType::uint8};

  Function& map = program.map;
  NodeId y = leaf(map, load, DType::uint32, 1);
  for (int copy = 0; copy < further_inputs; ++copy) {
    y = apply(map, bit_and, DType::uint32, y, leaf(map, load, DType::uint32, program.inputs.size()));
    program.inputs.push_back({DType::uint8});
  }
  const NodeId product = apply(map, multiply, kSum, leaf(map, load, kSum, 0), leaf(map, scalar, kSum, 0));
  const NodeId sum = apply(map, add, kSum, product, apply(map, convert, kSum, y));
  const NodeId index = apply(map, convert, kHash, leaf(map, load, DType::int64, 2));
  const NodeId hash = apply(map, add, kHash, index, apply(map, convert, kHash, y));
  if (hashes == 0) {
    map.results = {sum, apply(map, convert, DType::uint32, hash)};
    return program;
  }
  map.results.assign(1 + hashes, hash);
  map.results[0] = sum;
  program.accumulator.assign(1 + hashes, kHash);
  program.accumulator[0] = kSum;

  Function& combine = program.combine;
  combine.results = {
      apply(combine, add, kSum, leaf(combine, parameter, kSum, 0), leaf(combine, parameter, kSum, 1 + hashes))};
  const NodeId three = leaf(combine, constant, kHash, 3);
  const NodeId five = leaf(combine, constant, kHash, 5);
  for (int c = 1; c <= hashes; ++c) {
    const NodeId a = apply(combine, multiply, kHash, leaf(combine, parameter, kHash, c), three);
    const NodeId b = apply(combine, multiply, kHash, leaf(combine, parameter, kHash, 1 + hashes + c), five);
    combine.results.push_back(apply(combine, add, kHash, a, b));
  }

  Function& finish = program.finish;
  NodeId all = leaf(finish, parameter, kHash, 1);
  for (int c = 2; c <= hashes; ++c) all = apply(finish, bit_and, kHash, all, leaf(finish, parameter, kHash, c));
  finish.results = {leaf(finish, parameter, kSum, 0), apply(finish, convert, DType::uint32, all)};
  return program;
}

Item reduced(std::vector<Item> items, std::span<const Pass> passes) {
  for (const Pass& pass : passes) {
    std::vector<Item> next;
    for (size_t first = 0; first < items.size(); first += pass.tile()) {
      std::vector<Maybe> lanes(pass.lanes);
      for (size_t i = first; i < std::min<size_t>(first + pass.tile(), items.size()); ++i) {
        lanes[i % pass.lanes] = joined(lanes[i % pass.lanes], items[i]);
      }
      for (int h = pass.lanes / 2; h > 0; h /= 2) {
        for (int lane = 0; lane < h; ++lane) lanes[lane] = joined(lanes[lane], lanes[lane + h]);
      }
      next.push_back(*lanes[0]);
    }
    items = next;
  }
  return items.at(0);
}

std::vector<Item> scanned(const std::vector<Item>& items, bool exclusive, Item identity) {
  std::vector<Maybe> folds(items.size());  // of an item and its earlier siblings
  std::vector<Item> totals;
  for (size_t i = 0; i < items.size(); ++i) {
    folds[i] = joined(i % kScanRadix == 0 ? Maybe() : folds[i - 1], items[i]);
    if ((i + 1) % kScanRadix == 0 || i + 1 == items.size()) totals.push_back(*folds[i]);
  }
  const std::vector<Item> carries = totals.size() > 1 ? scanned(totals, true, identity) : totals;
  std::vector<Item> prefixes;
  for (size_t i = 0; i < items.size(); ++i) {
    const Maybe carry = i < kScanRadix ? Maybe() : carries[i / kScanRadix];
    const Maybe own = !exclusive ? folds[i] : i % kScanRadix == 0 ? Maybe() : folds[i - 1];
    prefixes.push_back(joined(carry, own).value_or(identity));
  }
  return prefixes;
}

}  // namespace ballast::test
