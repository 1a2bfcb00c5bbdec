#pragma once

#include <array>
#include <memory>
#include <optional>
#include <string_view>

#include "blas/blas.hpp"
#include "blas/dtype_rules.hpp"
#include "blas/form.hpp"

namespace ballast::blas {

// One array of a Call. Its last one or two axes hold a vector or a matrix, and the others batch.
class Argument {
 public:
  [[nodiscard]] const Array& array() const { return *given_; }
  // The lengths of the last two axes. A vector has only cols().
  [[nodiscard]] int64_t rows() const { return given_->shape()[given_->rank() - 2]; }
  [[nodiscard]] int64_t cols() const { return given_->shape().back(); }
  // Of op(matrix).
  [[nodiscard]] int64_t rows(Op op) const { return op == Op::none ? rows() : cols(); }
  [[nodiscard]] int64_t cols(Op op) const { return op == Op::none ? cols() : rows(); }
  [[nodiscard]] const Form& form() const { return form_; }

  // What the back end gets. Only inside Call::run.
  [[nodiscard]] Vector vector() const;
  [[nodiscard]] Matrix matrix(Op op = Op::none) const;

 private:
  friend class Call;
  [[nodiscard]] int batch_rank() const { return given_->rank() - form_.rank(); }
  // Along an axis of a batch of `rank` axes, to which this array is broadcast.
  [[nodiscard]] int64_t batch_stride(int axis, int rank) const;

  std::string_view name_;
  Form form_;
  const Array* given_ = nullptr;
  const Array* used_ = nullptr;  // the given array, or its staged copy
  int64_t offset_ = 0;
  int64_t batch_stride_ = 0;
};

// What an output's old values are to a routine.
enum class Old : uint8_t { unused, read };
inline Old old_for(Coefficient beta) { return beta == kZero ? Old::unused : Old::read; }

// The path that every routine of levels 2 and 3 takes: its operands are checked as they are named, inputs first, and
// `run` stages those that a back end cannot take as they lie, and submits one op for each run of the batch.
class Call {
 public:
  // `first` sets the dtype, and the device of the default stream.
  Call(Stream* stream, const Array& first, std::string_view name, Floats floats);
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] Stream& stream() const { return stream_; }

  void coefficient(Coefficient value, std::string_view name) const { check_coefficient(value, dtype_, name); }
  const Argument& input(const Array& array, std::string_view name, const Form& form);
  // Refuses an operand whose last axes are not `expected`, which `source` implies.
  static void expect(const Argument& operand, const Dims& expected, const Argument& source);
  // Makes the array where `array` is null: zeros, wherever the routine would read it or leave it unwritten.
  const Argument& output(const Array* array, std::string_view name, const Form& form, const Dims& last_axes, Old old,
                         std::optional<DType> dtype = std::nullopt);

  // make(BlasOp) gives the op, from the operands' vector() and matrix(). An empty output runs nothing.
  template <class Make>
  void run(Make&& make) {
    if (!prepare()) return;
    stream_.submit({reads_, writes_}, [&](Queue& queue) {
      do {
        queue.run(make(BlasOp{dtype_, inner_count_}));
      } while (advance());
    });
    if (copies_[count_ - 1]) unstage_output();
  }

  // output *= beta, for a routine whose product is empty or has alpha 0. No input is read.
  void scale_output(Coefficient beta);

  [[nodiscard]] Array result() const { return operands_[count_ - 1].array(); }

 private:
  static constexpr int kMaxOperands = 3;

  Argument& add(const Array& array, std::string_view name, const Form& form, DType dtype);
  bool prepare();
  void stage();
  void split_batch();
  bool advance();
  void unstage_output();

  Stream& stream_;
  std::string_view leader_;
  DType dtype_;
  Old old_ = Old::unused;
  int count_ = 0;
  std::array<Argument, kMaxOperands> operands_;  // the output is the last
  std::optional<Array> made_;
  std::array<std::unique_ptr<Array>, kMaxOperands> copies_;  // inline, zeroing them would be a tenth of a small call
  std::array<Storage*, kMaxOperands - 1> reads_{};
  std::array<Storage*, 1> writes_{};

  // A back end takes one batch axis. Those that do not merge into it keep their extent in `batch_`, and are looped
  // over.
  Dims batch_;
  Dims position_;
  int64_t inner_count_ = 1;
};

}  // namespace ballast::blas
