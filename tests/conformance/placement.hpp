#pragma once

#include "conformance/operand.hpp"

namespace ballast::test {

// A view of a buffer of `length` elements.
struct Placement {
  Shape shape;
  Shape strides;
  size_t batch_rank = 0;
  int64_t offset = 0;
  int64_t length = 0;

  // Where the item starts that goes with position `item`, in row-major order, of the call's batch.
  int64_t start_of(const Shape& batch, int64_t item) const;
  int64_t distance_to(const Slot& slot) const;
};

// Lays out operand number `index` as the case asks.
Placement place(const Case& c, const Operand& operand, size_t index);

}  // namespace ballast::test
