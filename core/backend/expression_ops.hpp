#pragma once

#include <cstdint>
#include <span>

#include "backend/program.hpp"
#include "base/dims.hpp"

// Map, reduce and scan, as a back end receives them: valid, not empty, with axes ordered and merged. Outputs overlap
// neither themselves nor each other. An output overlaps an input only in a Map or a Scan, and only by being the very
// same view, so a back end reads all of an element's inputs before it writes any of that element's outputs.
namespace ballast {

// Element (i0, i1, ...) is at offset + i0 * strides[0] + i1 * strides[1] + ..., counted in elements of its dtype.
struct Operand {
  void* memory;
  int64_t offset;
  Dims strides;  // of any sign; zero where an input is broadcast
};

struct ExpressionOp {
  const Program& program;
  Dims shape;  // of rank 1 or more
  std::span<const Operand> inputs;
  std::span<const Operand> outputs;
  std::span<const uint64_t> scalars;  // the bits of each, zero-extended
};

// Axes are ordered by the first output's strides, largest first.
struct Map : ExpressionOp {};

// One level of a reduction's tree. A sequence is cut into tiles of lanes * depth items, of which the last may be short,
// and each tile gives one item of the next sequence:
//   1. Lane l folds its items l, l + lanes, l + 2 * lanes, ... from the left: ((x0 + x1) + x2) + ...
//   2. For h = lanes / 2, lanes / 4, ... 1: lane l < h becomes (lane l) + (lane l + h), unless lane l + h had no item.
struct Pass {
  int lanes;  // a power of two, up to kMaxLanes
  int depth;  // up to kMaxDepth

  [[nodiscard]] int64_t tile() const { return int64_t{lanes} * depth; }
};

inline constexpr int kMaxLanes = 1024;
inline constexpr int kMaxDepth = 256;

// The first `kept_rank` axes (perhaps none) are kept, and outputs have strides for those alone. The other axes (at
// least one) are reduced: their mapped elements in row-major order are the first sequence. The last pass leaves one
// item, which `finish` turns into the outputs. Each group of axes is ordered by the inputs' strides, largest first.
struct Reduce : ExpressionOp {
  int kept_rank;
  std::span<const Pass> passes;
};

// A scan's tree has one radix at every level. Mapped elements form groups of kScanRadix, those groups form groups of
// kScanRadix, and so on up to one root; the last group of a level may be short. With before(c) the left fold of the
// totals of c's earlier siblings, and with an operand that does not exist left out:
//   total(group) = the left fold of its children's totals;  total(element) = the element
//   carry(group) = carry(parent) + before(group);           the root has none
//   exclusive(e) = carry(parent) + before(e);               the first element's is the identity
//   inclusive(e) = carry(parent) + (before(e) + e)
inline constexpr int kScanRadix = 16;

// The last axis is scanned, from index 0 up, and `finish` turns each prefix into the outputs. The other axes are
// ordered as in a Map.
struct Scan : ExpressionOp {
  bool exclusive;
  std::span<const uint64_t> identity;  // the bits of each accumulator component
};

}  // namespace ballast
