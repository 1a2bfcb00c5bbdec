// Every operator but @ is a map with a fixed text.
#include "arguments.hpp"
#include "array_type.hpp"
#include "results.hpp"

namespace ballast::python {
namespace {

struct Operator {
  const char* name;
  const char* text;
};

constexpr Operator kAdd{"+", "x, y => x + y"};
constexpr Operator kSubtract{"-", "x, y => x - y"};
constexpr Operator kMultiply{"*", "x, y => x * y"};
constexpr Operator kDivide{"/", "x, y => x / y"};
constexpr Operator kFloorDivide{"//", "x, y => x // y"};
constexpr Operator kRemainder{"%", "x, y => x % y"};
constexpr Operator kPower{"**", "x, y => x ** y"};
constexpr Operator kAnd{"&", "x, y => x & y"};
constexpr Operator kOr{"|", "x, y => x | y"};
constexpr Operator kXor{"^", "x, y => x ^ y"};
constexpr Operator kShiftLeft{"<<", "x, y => x << y"};
constexpr Operator kShiftRight{">>", "x, y => x >> y"};
constexpr Operator kNegative{"-", "x => -x"};
constexpr Operator kPositive{"+", "x => +x"};
constexpr Operator kInvert{"~", "x => ~x"};
constexpr Operator kAbsolute{"abs", "x => abs(x)"};
// In the order of Py_LT to Py_GE.
constexpr std::array<Operator, 6> kComparisons{{{"<", "x, y => x < y"},
                                                {"<=", "x, y => x <= y"},
                                                {"==", "x, y => x == y"},
                                                {"!=", "x, y => x != y"},
                                                {">", "x, y => x > y"},
                                                {">=", "x, y => x >= y"}}};

// Writes `target` where there is one.
Reference run(const char* text, std::span<const ballast_value> inputs, PyObject* target) {
  if (target != nullptr) {
    const ballast_array output = id_of(target);
    call(ballast_map, BALLAST_DEFAULT_STREAM, text, inputs.data(), std::ssize(inputs), nullptr, 0, &output, 1);
    return share(target);
  }
  ballast_array result = 0;
  int64_t count = 0;
  call(ballast_map_new, BALLAST_DEFAULT_STREAM, text, inputs.data(), std::ssize(inputs), nullptr, 0, &result, 1,
       &count);
  return from_array(result);
}

// Python would answer `==` with a list by identity, and `*` by repeating it, so foreign data is refused here.
std::optional<ballast_value> operand(const Operator& op, PyObject* object) {
  const Argument argument{object, op.name, "an operand"};
  const std::optional<ballast_value> value = try_value(argument);
  if (!value && is_foreign_data(object)) argument.refuse_type("a ballast.Array or a number");
  return value;
}

PyObject* apply(const Operator& op, PyObject* left, PyObject* right, bool in_place) {
  return guarded([&] {
    const std::optional<ballast_value> x = operand(op, left);
    const std::optional<ballast_value> y = operand(op, right);
    if (!x || !y) return share(Py_NotImplemented);
    return run(op.text, std::array{*x, *y}, in_place ? left : nullptr);
  });
}

template <const Operator& op, bool in_place = false>
PyObject* binary(PyObject* left, PyObject* right) {
  return apply(op, left, right, in_place);
}

template <const Operator& op>
PyObject* unary(PyObject* self) {
  return guarded([&] { return run(op.text, std::array{to_value({self, op.name, "the operand"})}, nullptr); });
}

// A whole exponent of one digit goes into the text, where core can turn it into products.
template <bool in_place>
PyObject* power(PyObject* left, PyObject* right, PyObject* modulus) {
  if (modulus != Py_None) Py_RETURN_NOTIMPLEMENTED;
  int overflow = 0;
  const long exponent = PyLong_CheckExact(right) ? PyLong_AsLongAndOverflow(right, &overflow) : 10;
  if (overflow != 0 || exponent < -9 || exponent > 9) return apply(kPower, left, right, in_place);
  return guarded([&] {
    const std::string text = "x => x ** " + std::to_string(exponent);
    return run(text.c_str(), std::array{to_value({left, kPower.name, "the base"})}, in_place ? left : nullptr);
  });
}

PyObject* compare(PyObject* self, PyObject* other, int comparison) {
  return apply(kComparisons[comparison], self, other, false);
}

template <bool in_place>
PyObject* multiply_matrices(PyObject* left, PyObject* right) {
  return guarded([&] {
    const ballast_array a = to_array({left, "@", "the left operand"});
    const ballast_array b = to_array({right, "@", "the right operand"});
    if (in_place) {
      call(ballast_matmul, BALLAST_DEFAULT_STREAM, a, b, a);
      return share(left);
    }
    ballast_array result = 0;
    call(ballast_matmul_new, BALLAST_DEFAULT_STREAM, a, b, &result);
    return from_array(result);
  });
}

}  // namespace

Slots operator_slots() {
  return {slot(Py_nb_add, binary<kAdd>),
          slot(Py_nb_subtract, binary<kSubtract>),
          slot(Py_nb_multiply, binary<kMultiply>),
          slot(Py_nb_true_divide, binary<kDivide>),
          slot(Py_nb_floor_divide, binary<kFloorDivide>),
          slot(Py_nb_remainder, binary<kRemainder>),
          slot(Py_nb_and, binary<kAnd>),
          slot(Py_nb_or, binary<kOr>),
          slot(Py_nb_xor, binary<kXor>),
          slot(Py_nb_lshift, binary<kShiftLeft>),
          slot(Py_nb_rshift, binary<kShiftRight>),
          slot(Py_nb_power, power<false>),
          slot(Py_nb_matrix_multiply, multiply_matrices<false>),
          slot(Py_nb_inplace_add, binary<kAdd, true>),
          slot(Py_nb_inplace_subtract, binary<kSubtract, true>),
          slot(Py_nb_inplace_multiply, binary<kMultiply, true>),
          slot(Py_nb_inplace_true_divide, binary<kDivide, true>),
          slot(Py_nb_inplace_floor_divide, binary<kFloorDivide, true>),
          slot(Py_nb_inplace_remainder, binary<kRemainder, true>),
          slot(Py_nb_inplace_and, binary<kAnd, true>),
          slot(Py_nb_inplace_or, binary<kOr, true>),
          slot(Py_nb_inplace_xor, binary<kXor, true>),
          slot(Py_nb_inplace_lshift, binary<kShiftLeft, true>),
          slot(Py_nb_inplace_rshift, binary<kShiftRight, true>),
          slot(Py_nb_inplace_power, power<true>),
          slot(Py_nb_inplace_matrix_multiply, multiply_matrices<true>),
          slot(Py_nb_negative, unary<kNegative>),
          slot(Py_nb_positive, unary<kPositive>),
          slot(Py_nb_invert, unary<kInvert>),
          slot(Py_nb_absolute, unary<kAbsolute>),
          slot(Py_tp_richcompare, compare)};
}

}  // namespace ballast::python
