#include "blas/call.hpp"

#include "array/overlap.hpp"
#include "array/views.hpp"
#include "blas/elementwise.hpp"
#include "expr/copy.hpp"

namespace ballast::blas {
namespace {

// Drops the repeats of a broadcast batch, so that a copy holds each matrix once.
Array without_repeats(const Array& array, int batch_rank) {
  Dims shape = array.shape();
  for (int axis = 0; axis < batch_rank; ++axis) {
    if (array.strides()[axis] == 0) shape[axis] = 1;
  }
  return array.view(shape, array.strides(), array.offset());
}

// target = alpha * source, on the stored elements of their form alone.
void repack_alike(Stream& stream, const Array& source, const Array& target, const Form& form, Coefficient alpha) {
  Call call(&stream, target, "the output", Floats::with_16_bit);
  const Form strided = form.with_any_strides();
  const Argument* from = &source == &target ? nullptr : &call.input(source, "its copy", strided);
  const int64_t n = columns_of(target, form);
  const Argument& to = call.output(&target, "the output", strided, square_axes(n, form), Old::read);
  call.run([&](BlasOp op) { return Repack{op, alpha, (from != nullptr ? *from : to).matrix(), to.matrix()}; });
}

}  // namespace

Vector Argument::vector() const {
  return {used_->memory(), offset_, cols(), cols() == 1 ? 1 : used_->strides().back(), batch_stride_};
}

Matrix Argument::matrix(Op op) const {
  if (op == Op::none) return describe(*used_, form_, offset_, batch_stride_);
  const Matrix stored = describe(*used_, form_, offset_, batch_stride_);
  return stored.transposed().conjugated(op == Op::conjugate_transpose && is_complex(used_->dtype()));
}

int64_t Argument::batch_stride(int axis, int rank) const {
  const int own = axis - (rank - batch_rank());
  return own < 0 || used_->shape()[own] == 1 ? 0 : used_->strides()[own];
}

Call::Call(Stream* stream, const Array& first, std::string_view name, Floats floats)
    : stream_(stream_for(stream, first)), leader_(name), dtype_(first.dtype()) {
  check_float(first, name, floats);
}

Argument& Call::add(const Array& array, std::string_view name, const Form& form, DType dtype) {
  check_device(stream_, array, name);
  check_dtype(array, dtype, name, leader_);
  check_form(array, form, name);
  Argument& operand = operands_[count_++];
  operand.name_ = name;
  operand.form_ = form;
  operand.given_ = operand.used_ = &array;
  return operand;
}

const Argument& Call::input(const Array& array, std::string_view name, const Form& form) {
  const Argument& operand = add(array, name, form, dtype_);
  if (operand.batch_rank() > 0 && !broadcast_shapes(batch_, array.shape().first(operand.batch_rank()))) {
    fail(Status::shape_mismatch, name, " has shape ", array.shape(),
         ", whose batch axes do not broadcast with those of ", operands_[0].name_, ", of shape ",
         operands_[0].array().shape());
  }
  return operand;
}

void Call::expect(const Argument& operand, const Dims& expected, const Argument& source) {
  if (operand.cols() == expected.back() && (expected.rank() == 1 || operand.rows() == expected[0])) return;
  fail(Status::shape_mismatch, operand.name_, " has shape ", operand.array().shape(), ", but must end in ", expected,
       " to go with ", source.name_, ", of shape ", source.array().shape());
}

const Argument& Call::output(const Array* array, std::string_view name, const Form& form, const Dims& last_axes,
                             Old old, std::optional<DType> dtype) {
  old_ = old;
  if (array == nullptr) {
    Dims shape = batch_;
    for (const int64_t extent : last_axes) shape.push_back(extent);
    made_ = Array::allocate(stream_.device(), dtype_, shape);
    if (old == Old::read || form.has_gaps()) expr::assign(&stream_, Scalar::of_integer(0), *made_);
    return add(*made_, name, form, dtype_);
  }
  const Argument& operand = add(*array, name, form, dtype.value_or(dtype_));
  expect(operand, last_axes, operands_[0]);
  check_writable(*array, name);
  if (operand.batch_rank() > 0 || batch_.rank() > 0) {
    const Dims own = array->shape().first(operand.batch_rank());
    const Dims inputs = batch_;
    if (!broadcast_shapes(batch_, own) || batch_ != own) {
      fail(Status::shape_mismatch, name, " has shape ", array->shape(), ", but the inputs' batch axes are ", inputs,
           ", and an output never broadcasts");
    }
  }
  return operand;
}

void Call::scale_output(Coefficient beta) {
  const Argument& target = operands_[count_ - 1];
  if (beta == kOne) return;
  if (target.form_.structure != Structure::general) {
    repack_alike(stream_, target.array(), target.array(), target.form_, beta);
  } else {
    scale_into(stream_, target.array(), target.array(), beta);
  }
}

bool Call::prepare() {
  if (operands_[count_ - 1].array().empty()) return false;
  stage();
  for (int i = 0; i < count_; ++i) {
    Argument& operand = operands_[i];
    operand.offset_ = operand.used_->offset();
    (i < count_ - 1 ? reads_[i] : writes_[0]) = operand.used_->storage();
  }
  if (batch_.rank() > 0) split_batch();
  return true;
}

void Call::stage() {
  const int last = count_ - 1;
  Argument& target = operands_[last];
  if (!has_blas_layout(target.array(), target.form_)) {
    if (old_ == Old::read) {
      copies_[last] = std::make_unique<Array>(expr::stage(stream_, target.array(), target.name_));
    } else {
      copies_[last] =
          std::make_unique<Array>(Array::allocate(stream_.device(), target.array().dtype(), target.array().shape()));
      expr::note_staging(stream_, target.name_);
    }
    target.used_ = copies_[last].get();
  }
  for (int i = 0; i < last; ++i) {
    Argument& operand = operands_[i];
    if (has_blas_layout(operand.array(), operand.form_) && !may_overlap(operand.array(), *target.used_)) continue;
    copies_[i] = std::make_unique<Array>(
        expr::stage(stream_, without_repeats(operand.array(), operand.batch_rank()), operand.name_));
    operand.used_ = copies_[i].get();
  }
}

// Finds the longest run of batch axes along which every operand steps evenly.
void Call::split_batch() {
  const int rank = batch_.rank();
  const std::span operands(operands_.data(), count_);
  int best_first = 0;
  int best_last = -1;
  for (int last = rank - 1; last >= 0; --last) {
    if (batch_[last] == 1) continue;
    int first = last;
    int64_t count = batch_[last];
    const auto continues = [&](const Argument& operand) {
      int64_t expected = 0;
      return !__builtin_mul_overflow(count, operand.batch_stride(last, rank), &expected) &&
             operand.batch_stride(first - 1, rank) == expected;
    };
    while (first > 0 && (batch_[first - 1] == 1 || std::ranges::all_of(operands, continues))) count *= batch_[--first];
    if (count > inner_count_) {
      inner_count_ = count;
      best_first = first;
      best_last = last;
    }
  }
  for (Argument& operand : operands) operand.batch_stride_ = best_last < 0 ? 0 : operand.batch_stride(best_last, rank);
  for (int axis = best_first; axis <= best_last; ++axis) batch_[axis] = 1;
  position_ = Dims::filled(rank, 0);
}

bool Call::advance() {
  for (int axis = batch_.rank() - 1; axis >= 0; --axis) {
    const bool wraps = position_[axis] + 1 == batch_[axis];
    const int64_t steps = wraps ? -position_[axis] : 1;
    position_[axis] += steps;
    for (Argument& operand : std::span(operands_.data(), count_)) {
      operand.offset_ += steps * operand.batch_stride(axis, batch_.rank());
    }
    if (!wraps) return true;
  }
  return false;
}

void Call::unstage_output() {
  const Argument& target = operands_[count_ - 1];
  if (target.form_.has_gaps()) {
    repack_alike(stream_, *target.used_, target.array(), target.form_, kOne);
  } else {
    expr::assign(&stream_, *target.used_, target.array());
  }
}

}  // namespace ballast::blas
