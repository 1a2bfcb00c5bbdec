#include "conformance/placement.hpp"

#include <algorithm>

namespace ballast::test {
namespace {

// Wider than a vector register, and a multiple of any alignment.
constexpr int64_t kGuard = 64;
constexpr int64_t kPadding = 3;

// Sets the strides of the item's axes in units of `step`, and returns the room that they take.
int64_t lay_item(Placement& placement, Layout layout, int64_t step) {
  const bool by_columns = layout == Layout::column || layout == Layout::padded_column || layout == Layout::flipped;
  const bool padded = layout == Layout::padded_row || layout == Layout::padded_column;
  const size_t rank = placement.shape.size();
  if (layout == Layout::stepped) step *= 2;
  for (size_t from_inside = 0; from_inside < rank - placement.batch_rank; ++from_inside) {
    const size_t axis = by_columns ? placement.batch_rank + from_inside : rank - 1 - from_inside;
    const bool backwards = layout == Layout::flipped || (layout == Layout::reversed && from_inside == 0);
    placement.strides[axis] = layout == Layout::broadcast && axis == placement.batch_rank ? 0
                              : backwards                                                 ? -step
                                                                                          : step;
    step *= std::max<int64_t>(placement.shape[axis], 1) + (padded ? kPadding : 0);
  }
  return step;
}

int64_t lay_batch(Placement& placement, Batching batching, int64_t step) {
  for (size_t axis = placement.batch_rank; axis-- > 0;) {
    if (batching == Batching::gapped) step += kPadding;
    placement.strides[axis] = batching == Batching::repeated ? 0 : batching == Batching::reversed ? -step : step;
    step *= std::max<int64_t>(placement.shape[axis], 1);
  }
  return step;
}

}  // namespace

int64_t Placement::start_of(const Shape& batch, int64_t item) const {
  int64_t start = offset;
  for (size_t axis = batch_rank; axis-- > 0;) {
    if (shape[axis] > 1) start += item % batch[axis] * strides[axis];
    item /= batch[axis];
  }
  return start;
}

int64_t Placement::distance_to(const Slot& slot) const {
  const size_t item_rank = shape.size() - batch_rank;
  return (item_rank == 2 ? slot.row * strides[batch_rank] : 0) + (item_rank > 0 ? slot.col * strides.back() : 0);
}

Placement place(const Case& c, const Operand& operand, size_t index) {
  // A result that the library makes is read back row-major.
  const bool given = !operand.output || c.delivery == Delivery::into;
  const Layout layout = given ? c.layouts[index] : Layout::row;
  const Batching batching = given ? c.batchings[index] : Batching::dense;

  Placement placement;
  if (batching != Batching::absent) placement.shape = c.batch;
  if (batching == Batching::first_of_one && !c.batch.empty()) placement.shape.front() = 1;
  placement.batch_rank = placement.shape.size();
  for (const int64_t extent : operand.item_shape()) placement.shape.push_back(extent);
  placement.strides.resize(placement.shape.size());
  if (batching == Batching::interleaved) {
    lay_item(placement, layout, lay_batch(placement, batching, 1));
  } else {
    lay_batch(placement, batching, lay_item(placement, layout, 1));
  }

  const int64_t guard = c.tight || !given ? 0 : kGuard;
  placement.offset = guard + (layout == Layout::offset ? 1 : 0);
  placement.length = placement.offset + guard;
  if (size_of(placement.shape) == 0) return placement;
  ++placement.length;
  for (size_t axis = 0; axis < placement.shape.size(); ++axis) {
    const int64_t reach = (placement.shape[axis] - 1) * placement.strides[axis];
    placement.offset += std::max<int64_t>(-reach, 0);
    placement.length += std::abs(reach);
  }
  return placement;
}

}  // namespace ballast::test
