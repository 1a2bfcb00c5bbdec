#include "expr/tree.hpp"

#include <algorithm>
#include <bit>

#include "base/checked.hpp"

namespace ballast::expr {
namespace {

// Deep enough to make the lanes' tree cheap, and shallow enough to leave many tiles to share out.
constexpr int64_t kTileDepth = 32;
// With this many results there is enough to share out without splitting any.
constexpr int64_t kManyResults = 256;

int64_t lanes_within(int64_t most) { return std::bit_floor<uint64_t>(std::clamp<int64_t>(most, 1, kMaxLanes)); }

// Neighbouring lanes read neighbouring items, and each lane gets at least four.
int64_t lanes_along(int64_t items) { return items <= 16 ? 1 : lanes_within(items / (items < 256 ? 4 : 8)); }

// Neighbouring results read neighbouring items, so lanes only make up for a lack of results.
int64_t lanes_across(int64_t items, int64_t results) {
  return std::min(lanes_within(kManyResults / results), lanes_along(items));
}

}  // namespace

void plan_tree(int64_t items, int64_t results, bool along_memory, Passes& passes) {
  do {
    const bool first = passes.size() == 0;
    int64_t lanes = along_memory ? lanes_along(items) : lanes_across(items, results);
    // Partial results are few, so later passes only aim to be the last.
    while (!first && lanes < kMaxLanes && lanes * kMaxDepth < items) lanes *= 2;
    int64_t depth = ceil_div(items, lanes);
    const int64_t most_for_one_tile = results >= kManyResults ? kMaxDepth : 2 * kTileDepth;
    if (first && along_memory && depth > most_for_one_tile) depth = kTileDepth;
    const Pass pass{static_cast<int>(lanes), static_cast<int>(std::min<int64_t>(depth, kMaxDepth))};
    items = ceil_div(items, passes.push_back(pass).tile());
  } while (items > 1);
}

}  // namespace ballast::expr
