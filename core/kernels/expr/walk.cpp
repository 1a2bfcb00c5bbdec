#include "kernels/expr/walk.hpp"

#include <algorithm>
#include <bit>

#include "base/checked.hpp"

namespace ballast::kernels {
namespace {

constexpr size_t kDivisorNumbers = 3;

// With s = ceil(log2 d) and m = floor(2^(63+s) / d) + 1, which fits 64 bits, n / d = (n * m) >> (63 + s) for every
// n below 2^63: m * d exceeds 2^(63+s) by at most 2^s, too little to reach the next multiple.
void write_divisor(int64_t divisor, std::span<int64_t> numbers) {
  const auto d = static_cast<uint64_t>(divisor);
  const int shift = std::bit_width(d - 1);
  numbers[0] = divisor;
  numbers[1] = static_cast<int64_t>((__uint128_t{1} << (63 + shift)) / d + 1);
  numbers[2] = shift;
}

}  // namespace

Space::Space(const ExpressionOp& op)
    : shape(op.shape),
      reads(std::max(static_cast<int>(op.inputs.size()), 1)),
      writes(static_cast<int>(op.outputs.size())) {
  const auto place = [&](std::span<const Operand> operands, int track) {
    for (const Operand& operand : operands) {
      set_track(track, operand.strides);
      origin[track++] = operand.offset;
    }
  };
  place(op.inputs, 0);
  place(op.outputs, first_output());
}

void Space::set_track(int track, const Dims& its_strides) {
  origin[track] = 0;
  for (int axis = 0; axis < shape.rank(); ++axis)
    strides[axis][track] = axis < its_strides.rank() ? its_strides[axis] : 0;
}

void Walk::add_axis(int64_t size, const Tracks& strides) {
  strides_[rank()] = strides;
  sizes_.push_back(size);
}

void Walk::add_pieces(int64_t size, const Tracks& strides, int64_t width, int position) {
  Tracks scaled{};
  // The stride of an axis with a single piece is never used, and scaling it might overflow.
  if (size > width) std::ranges::transform(strides, scaled.begin(), [&](int64_t stride) { return stride * width; });
  scaled[position] = width;
  add_axis(ceil_div(size, width), scaled);
}

void Walk::pass(Parameters& parameters, int capacity, int tracks) const {
  parameters.add("rank", rank());
  const std::span<int64_t> sizes = parameters.add_array("sizes", kDivisorNumbers * capacity);
  const std::span<int64_t> strides = parameters.add_array("strides", static_cast<size_t>(tracks) * capacity);
  std::ranges::fill(sizes, 0);
  std::ranges::fill(strides, 0);
  for (int axis = 0; axis < rank(); ++axis) {
    write_divisor(sizes_[axis], sizes.subspan(kDivisorNumbers * axis));
    std::copy_n(strides_[axis].begin(), tracks, strides.begin() + tracks * axis);
  }
}

void pass_tracks(Parameters& parameters, std::string_view name, const Tracks& values, int tracks) {
  std::copy_n(values.begin(), tracks, parameters.add_array(name, tracks).begin());
}

void pass_divisor(Parameters& parameters, std::string_view name, int64_t divisor) {
  write_divisor(divisor, parameters.add_array(name, kDivisorNumbers));
}

}  // namespace ballast::kernels
