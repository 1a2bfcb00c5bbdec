#include "expr/iteration.hpp"

#include <cstdlib>

namespace ballast::expr {

bool Iteration::continues(int outer, int inner) const {
  for (const Operand& operand : operands_) {
    if (operand.strides[outer] != operand.strides[inner] * original_[inner]) return false;
  }
  return true;
}

int Iteration::append(AxisSet group, const Dims& weights) {
  // An insertion sort, because equal weights must keep their order.
  std::array<int, kMaxRank> order{};
  int count = 0;
  for (int axis = 0; axis < original_.rank(); ++axis) {
    if (!contains(group, axis) || original_[axis] == 1) continue;
    int place = count++;
    for (; place > 0 && std::abs(weights[order[place - 1]]) < std::abs(weights[axis]); --place) {
      order[place] = order[place - 1];
    }
    order[place] = axis;
  }

  const int before = shape_.rank();
  for (int place = 0; place < count; ++place) {
    const int axis = order[place];
    if (place > 0 && continues(order[place - 1], axis)) {
      shape_.back() *= original_[axis];
      axes_.back() = axis;
    } else {
      shape_.push_back(original_[axis]);
      axes_.push_back(axis);
    }
  }
  return shape_.rank() - before;
}

void Iteration::append_at_least_one(AxisSet group, const Dims& weights) {
  if (append(group, weights) > 0) return;
  shape_.push_back(1);
  axes_.push_back(kNoAxis);
}

const Dims& Iteration::finish() {
  if (axes_.rank() == 1 && original_.rank() == 1 && axes_[0] == 0) return shape_;
  for (Operand& operand : operands_) {
    std::array<int64_t, kMaxRank + 1> strides;
    std::ranges::transform(axes_, strides.begin(),
                           [&](int axis) { return axis == kNoAxis ? 0 : operand.strides[axis]; });
    operand.strides.assign(std::span(strides).first(axes_.rank()));
  }
  return shape_;
}

}  // namespace ballast::expr
