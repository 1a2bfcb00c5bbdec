#include "expr/invocation.hpp"

#include <cmath>

#include "array/element.hpp"
#include "array/views.hpp"
#include "expr/copy.hpp"
#include "expr/scalars.hpp"

namespace ballast::expr {
namespace {

// An infinity stands for the end of an integer dtype's range, so that -inf is the identity of every maximum.
bool is_held_by(const Scalar& value, DType dtype) {
  if (value.kind == Kind::complex && value.imag != 0) return is_complex(dtype);
  if (is_float(dtype) || value.kind < Kind::real) return fits(value, dtype);
  const Scalar held = from_bits(to_bits(value, dtype), compute_type(dtype));
  return std::isinf(value.real) || std::bit_cast<double>(to_bits(held, DType::float64)) == value.real;
}

}  // namespace

void Invocation::set_index_strides(const Source& source, const Dims& shape, AxisSet indexed, Dims& strides) {
  const int rank = shape.rank();
  strides = Dims::filled(rank, 0);
  if (source.origin == Source::Origin::coordinate) {
    strides[checked_axis(source.number, rank, "the axis of index(k)")] = 1;
    return;
  }
  int64_t step = 1;
  for (int axis = rank - 1; axis >= 0; --axis) {
    if (!contains(indexed, axis)) continue;
    strides[axis] = step;
    step *= shape[axis];
  }
}

std::string Invocation::argument_name(size_t number) const {
  return number < inputs_.size() ? concat("inputs[", number, ']') : concat("captures[", number - inputs_.size(), ']');
}

std::span<const uint64_t> Invocation::bind_identity(Values identity) {
  if (identity.empty()) return {};
  const std::vector<DType>& accumulator = compiled_->accumulator;
  if (identity.size() != accumulator.size()) {
    fail(Status::invalid_argument, "identity has ", identity.size(), " values, but the map gives ", accumulator.size());
  }
  const uint64_t* first = scalars_.end();
  for (size_t i = 0; i < identity.size(); ++i) {
    const Scalar& value = identity[i].scalar;
    const DType dtype = accumulator[i];
    if (identity[i].array != nullptr)
      fail(Status::invalid_argument, "identity[", i, "] is an array, not a host scalar");
    if (!is_held_by(value, dtype)) {
      fail(Status::invalid_argument, "identity[", i, "] is ", describe(value), ", which does not fit in ", dtype);
    }
    scalars_.push_back(to_bits(value, real_part(dtype)));
    if (is_complex(dtype)) scalars_.push_back(to_bits(imaginary_part(value), real_part(dtype)));
  }
  return {first, scalars_.end()};
}

void Invocation::copy_back() {
  for (size_t i = 0; i < given_.size(); ++i) {
    if (targets_[i] == given_[i]) continue;
    note_staging(*stream_, kOutputNames[i]);
    assign(stream_, *targets_[i], *given_[i]);
  }
}

void Invocation::collect(Queue& queue, void* mailbox) {
  const std::vector<DType>& dtypes = compiled_->program.outputs;
  std::array<std::byte, kMailboxBytes> bytes;
  queue.collect(mailbox, (std::ssize(dtypes) - 1) * kMailboxSlot + size_of(dtypes.back()), bytes.data());
  for (size_t i = 0; i < dtypes.size(); ++i) numbers_->push_back(decode(dtypes[i], &bytes[i * kMailboxSlot]));
}

}  // namespace ballast::expr
