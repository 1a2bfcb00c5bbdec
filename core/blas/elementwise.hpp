#pragma once

#include <initializer_list>
#include <string_view>

#include "blas/blas.hpp"
#include "blas/dtype_rules.hpp"

// What the routines that run as maps share.
namespace ballast::blas {

// Checks the operands of one such routine against the first.
class Elementwise {
 public:
  Elementwise(Stream* stream, const Array& first, std::string_view name, Floats floats);

  [[nodiscard]] Stream& stream() const { return stream_; }
  [[nodiscard]] DType dtype() const { return first_.dtype(); }

  // Real where it can be, so that it scales the parts of complex data separately.
  [[nodiscard]] Scalar coefficient(Coefficient value, std::string_view name) const;
  // An operand of the first one's device and dtype.
  void like_first(const Array& array, std::string_view name) const;
  // One of those that is read, and broadcasts to `shape`.
  void input(const Array& array, std::string_view name, const Dims& shape) const;
  // One of those that is written, and has `shape`.
  void output(const Array& array, std::string_view name, const Dims& shape) const;

  void map(std::string_view text, std::initializer_list<Value> inputs, std::initializer_list<Value> captures,
           std::initializer_list<const Array*> outputs) const;

 private:
  Stream& stream_;
  const Array& first_;
  std::string_view leader_;
};

// target = alpha * source. With alpha 0, the source is not read.
void scale_into(Stream& stream, const Array& source, const Array& target, Coefficient alpha);

}  // namespace ballast::blas
