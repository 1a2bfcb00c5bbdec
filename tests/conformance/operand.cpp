#include "conformance/operand.hpp"

namespace ballast::test {

Shape Operand::item_shape() const {
  switch (packing) {
    case Packing::scalar: return {};
    case Packing::vector: return {rows};
    case Packing::band: return {kl + ku + 1, cols};
    case Packing::packed: return {rows * (rows + 1) / 2};
    default: return {rows, cols};
  }
}

std::vector<Slot> Operand::slots() const {
  std::vector<Slot> slots;
  int64_t packed_so_far = 0;
  for (int64_t outer = 0; outer < (by_rows ? rows : cols); ++outer) {
    for (int64_t inner = 0; inner < (by_rows ? cols : rows); ++inner) {
      const int64_t i = by_rows ? outer : inner;
      const int64_t j = by_rows ? inner : outer;
      if (i - j > kl || j - i > ku) continue;
      Slot slot{i, j, 0, packed_so_far++};
      if (packing == Packing::full) slot = {i, j, i, j};
      if (packing == Packing::band) slot = {i, j, ku + i - j, j};
      if (!unit_diagonal || i != j) slots.push_back(slot);
    }
  }
  return slots;
}

}  // namespace ballast::test
