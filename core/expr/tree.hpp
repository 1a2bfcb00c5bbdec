#pragma once

#include "backend/expression_ops.hpp"
#include "base/inline_vector.hpp"

namespace ballast::expr {

using Passes = InlineVector<Pass, 8>;

// The tree that reduces `items` elements into each of `results` outputs. `along_memory` says that the axis with the
// smallest stride is reduced. Every result's bits depend on this function, so changing it is a breaking change.
void plan_tree(int64_t items, int64_t results, bool along_memory, Passes& passes);

}  // namespace ballast::expr
