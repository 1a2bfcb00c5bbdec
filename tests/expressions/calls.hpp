#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "expressions/number.hpp"
#include "support/arrays.hpp"

// Map, reduce and scan through the C ABI, with arrays written as text: "int32 1 2 3".
namespace expressions {

using support::check;
using support::Failure;
using support::Shape;

ballast_device cpu();

class Array {
 public:
  explicit Array(support::Array owned) : handle_(std::make_shared<support::Array>(std::move(owned))) {}
  Array(ballast_device device, ballast_dtype dtype, const std::vector<Number>& values);
  // A vector on the CPU. A complex number is two numbers.
  Array(const char* text);  // NOLINT(google-explicit-constructor)

  [[nodiscard]] ballast_array handle() const { return *handle_; }
  [[nodiscard]] ballast_array_info info() const { return support::describe(handle()); }
  [[nodiscard]] Shape shape() const { return support::shape_of(handle()); }
  [[nodiscard]] std::vector<Number> read() const;
  [[nodiscard]] std::string text() const;

  [[nodiscard]] Array view(const Shape& shape, const Shape& strides, int64_t offset = 0) const {
    return Array(support::view(handle(), shape, strides, offset));
  }
  [[nodiscard]] Array reshaped(const Shape& shape) const { return Array(support::reshape(handle(), shape)); }

 private:
  std::shared_ptr<const support::Array> handle_;
};

// An array or a host scalar.
struct Argument {
  // NOLINTBEGIN(google-explicit-constructor)
  Argument(const Array& array) : value(support::array_value(array.handle())), array(array) {}
  Argument(const char* text) : Argument(Array(text)) {}
  Argument(int integer) : value(support::integer_value(integer)) {}
  Argument(double real) : value(support::real_value(real)) {}
  Argument(const ballast_value& value) : value(value) {}
  // NOLINTEND(google-explicit-constructor)

  ballast_value value;
  std::optional<Array> array;
};

using Arguments = std::vector<Argument>;
using Arrays = std::vector<Array>;

struct Call {
  std::string map{};
  std::string combine{};
  std::string finish{};
  Arguments inputs{};
  Arguments captures{};
  Arguments identity{};
  ballast_dtype dtype = BALLAST_AUTO_DTYPE;
  std::optional<Shape> axes{};  // a scan takes the first, or else axis 0
  bool keepdims = false;
  bool exclusive = false;
  Arrays outputs{};
};

// Each returns the outputs that it was given, or else new ones.
Arrays map(const Call& call);
Arrays reduce(const Call& call);
Arrays scan(const Call& call);

// The arrays as text, with "; " between them.
std::string text_of(const Arrays& arrays);
inline std::string mapped(const std::string& text, const Arguments& inputs, const Arguments& captures = {}) {
  return text_of(map({.map = text, .inputs = inputs, .captures = captures}));
}

}  // namespace expressions
