#include "expr/builtins.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.hpp"
#include "expr/formulas.hpp"
#include "expr/scalars.hpp"
#include "expr/weak_integers.hpp"

namespace ballast::expr {
namespace {

// Past this, a product of floats has lost more accuracy than pow does.
constexpr int kMaxProductPower = 8;

// The operands of one call, with the conversions that several builtins share.
struct Call {
  std::string_view name;
  std::span<const Typed> operands;

  const Typed& operator[](size_t position) const { return operands[position]; }
  [[nodiscard]] const Typed& last() const { return operands.back(); }

  [[nodiscard]] Type common() const { return promote(operands.front(), last()); }
  [[nodiscard]] Type floating() const { return promote_to_float(operands.front(), last()); }
  // Arithmetic counts with bool.
  [[nodiscard]] Type numeric() const { return common().dtype == DType::boolean ? Type{DType::int64} : common(); }

  void require(bool holds, std::string_view what, Type type) const {
    if (!holds) fail(Status::dtype_mismatch, '\'', name, "' takes ", what, ", not ", type.dtype);
  }
  [[nodiscard]] Type real(Type type) const {
    require(!is_complex(type.dtype), "real values", type);
    return type;
  }

  [[nodiscard]] Wire wire(size_t position, Type type) const { return convert(operands[position], type).re; }
  [[nodiscard]] Complex parts(size_t position, Type type) const {
    const Typed value = convert(operands[position], type);
    return {value.re, value.im};
  }
};

Typed typed(Type type, Wire wire) { return {type, wire, {}}; }
Typed typed(Type type, const Complex& z) { return {type, z.re, z.im}; }
Typed boolean(Wire wire) { return typed({DType::boolean}, wire); }
Type part_of(Type type) { return {real_part(type.dtype), type.weak}; }
Wire truth(const Typed& value) { return cast(value, DType::boolean).re; }

// A real operand has no imaginary part, not a zero one, so it leaves signed zeros and infinities as they are.
template <Opcode kOpcode>
Typed add_or_subtract(const Call& c) {
  const Type type = c.numeric();
  if (!is_complex(type.dtype)) return wrapped(typed(type, apply(kOpcode, c.wire(0, type), c.wire(1, type))));
  const Complex z = c.parts(0, type);
  const Complex w = c.parts(1, type);
  const Wire re = apply(kOpcode, z.re, w.re);
  if (!is_complex(c[1].dtype)) return {type, re, z.im};
  if (!is_complex(c[0].dtype)) return {type, re, kOpcode == Opcode::add ? w.im : -w.im};
  return {type, re, apply(kOpcode, z.im, w.im)};
}

Typed multiply(const Call& c) {
  const Type type = c.numeric();
  if (!is_complex(type.dtype)) return wrapped(typed(type, c.wire(0, type) * c.wire(1, type)));
  const Complex z = c.parts(0, type);
  const Complex w = c.parts(1, type);
  if (!is_complex(c[1].dtype)) return {type, z.re * w.re, z.im * w.re};
  if (!is_complex(c[0].dtype)) return {type, z.re * w.re, z.re * w.im};
  return typed(type, z * w);
}

Typed divide(const Call& c) {
  const Type type = c.floating();
  if (!is_complex(type.dtype)) return typed(type, c.wire(0, type) / c.wire(1, type));
  const Complex z = c.parts(0, type);
  const Complex w = c.parts(1, type);
  return typed(type, is_complex(c[1].dtype) ? z / w : Complex{z.re / w.re, z.im / w.re});
}

template <Wire (*kFormula)(Wire, Wire)>
Typed division(const Call& c) {
  const Type type = c.real(c.numeric());
  return typed(type, kFormula(c.wire(0, type), c.wire(1, type)));
}

Typed product_power(Typed square, uint64_t exponent) {
  const auto times = [](const Typed& a, const Typed& b) { return multiply({"**", std::array{a, b}}); };
  std::optional<Typed> result;
  for (; exponent != 0; exponent >>= 1) {
    if ((exponent & 1) != 0) result = result ? times(*result, square) : square;
    if (exponent > 1) square = times(square, square);
  }
  return result ? *result : convert(literal(square.re.builder(), Scalar::of_integer(1)), square);
}

// The exponent, if it is a constant whole number.
std::optional<int64_t> whole_constant(const Typed& value) {
  const auto constant = is_complex(value.dtype) ? std::nullopt : value.re.constant();
  if (!constant || own_dtype(*constant) == DType::uint64) return std::nullopt;
  if (constant->kind != Kind::real) return constant->integer;
  if (std::trunc(constant->real) != constant->real || std::abs(constant->real) > kMaxProductPower) return std::nullopt;
  return static_cast<int64_t>(constant->real);
}

Typed power(const Call& c) {
  const std::optional<int64_t> n = whole_constant(c[1]);
  // Between literals, 2 ** -1 is 0.5.
  const Type type = c.common().weak && n && *n < 0 ? c.floating() : c.numeric();
  const Typed base = convert(c[0], type);
  if (n && *n >= 0 && (*n <= kMaxProductPower || is_integer(type.dtype))) return product_power(base, *n);
  if (is_integer(type.dtype)) return wrapped(typed(type, integer_power(base.re, c.wire(1, type))));
  if (n && *n < 0 && *n >= (is_complex(type.dtype) ? -kMaxProductPower : -1)) {
    // The reciprocal comes first, since the product could overflow where the result is in range.
    return product_power(divide({c.name, std::array{product_power(base, 0), base}}), -*n);
  }
  if (is_complex(type.dtype)) return typed(type, pow(c.parts(0, type), c.parts(1, type)));
  return typed(type, call("pow", base.re, c.wire(1, type)));
}

Typed negate(const Call& c) {
  const Type type = c.numeric();
  const Complex z = c.parts(0, type);
  return wrapped({type, -z.re, is_complex(type.dtype) ? -z.im : Wire()});
}

template <Opcode kOpcode>
Typed bitwise(const Call& c) {
  const bool shifts = kOpcode == Opcode::shift_left || kOpcode == Opcode::shift_right;
  const Type type = shifts ? c.numeric() : c.common();
  c.require(!is_float(type.dtype), "integers or bool", type);
  return wrapped(typed(type, apply(kOpcode, c.wire(0, type), c.operands.size() == 2 ? c.wire(1, type) : Wire())));
}

template <Opcode kOpcode, bool kSwapped = false>
Typed comparison(const Call& c) {
  const Type type = c.common().dtype == DType::boolean ? Type{DType::int32} : c.common();
  const auto operand = [&](size_t side) {
    // A float16 element that was stored as 0.1 equals 0.1.
    const bool rounds = c[side].weak && is_16_bit(type.dtype) && is_rounded(c[1 - side]);
    return rounds ? cast(c[side], type.dtype) : convert(c[side], type);
  };
  const Typed a = operand(kSwapped ? 1 : 0);
  const Typed b = operand(kSwapped ? 0 : 1);
  const Wire re = compare(kOpcode, a.re, b.re);
  if (!is_complex(type.dtype)) return boolean(re);
  c.require(kOpcode == Opcode::equal || kOpcode == Opcode::not_equal, "real values", type);
  const Wire im = compare(kOpcode, a.im, b.im);
  return boolean(kOpcode == Opcode::equal ? re & im : re | im);
}

template <Opcode kOpcode>
Typed extremum(const Call& c) {
  const Type type = c.real(c.common());
  const Opcode on_bool = kOpcode == Opcode::min ? Opcode::bit_and : Opcode::bit_or;
  return typed(type, apply(type.dtype == DType::boolean ? on_bool : kOpcode, c.wire(0, type), c.wire(1, type)));
}

Typed clamp(const Call& c) {
  const Typed raised = extremum<Opcode::max>({c.name, c.operands.first(2)});
  return extremum<Opcode::min>({c.name, std::array{raised, c[2]}});
}

Typed absolute(const Call& c) {
  if (is_complex(c[0].dtype)) return typed(part_of(c[0]), abs(c.parts(0, c[0])));
  return kind(c[0].dtype) < Kind::signed_integer ? c[0] : typed(c[0], abs(c[0].re));
}

Typed signum(const Call& c) {
  if (is_complex(c[0].dtype)) return typed(c[0], sign(c.parts(0, c[0])));
  if (c[0].dtype == DType::boolean) return c[0];
  const Wire x = c[0].re;
  const Wire otherwise = kind(c[0].dtype) == Kind::unsigned_integer ? x : select(is_negative(x), x.like(-1), x);
  return typed(c[0], select(x > x.like(0), x.like(1), otherwise));
}

template <Opcode kOpcode>
Typed rounding(const Call& c) {
  return is_float(c.real(c[0]).dtype) ? typed(c[0], apply(kOpcode, c[0].re)) : c[0];
}

// A complex number is finite if both parts are, and NaN or infinite if either is. An integer is finite.
template <Wire (*kTest)(Wire), bool kFinite = false>
Typed classify(const Call& c) {
  if (!is_float(c[0].dtype)) return literal(c[0].re.builder(), {Kind::boolean, kFinite ? 1 : 0});
  const Wire re = kTest(c[0].re);
  if (!is_complex(c[0].dtype)) return boolean(re);
  return boolean(kFinite ? re & kTest(c[0].im) : re | kTest(c[0].im));
}

Typed square_root(const Call& c) {
  const Type type = c.floating();
  return is_complex(type.dtype) ? typed(type, sqrt(c.parts(0, type))) : typed(type, sqrt(c.wire(0, type)));
}

Typed reciprocal_root(const Call& c) {
  const Type type = c.real(c.floating());
  const Wire root = sqrt(c.wire(0, type));
  return typed(type, root.like(1) / root);
}

Typed with_sign(const Call& c) {
  const Type type = c.real(c.floating());
  return typed(type, copy_sign(c.wire(0, type), c.wire(1, type)));
}

Typed binary_exponent(const Call& c) {
  const Type type = c.real(c.floating());
  return typed(type, logb(c.wire(0, type)));
}

// The exponent's width is not the result's, but a float exponent, as logb gives, lends its type to a literal.
Typed scale(const Call& c) {
  const bool lends = c[0].weak && is_float(c.real(c[1]).dtype);
  const Type type = lends ? c.floating() : promote_to_float(c[0], c[0]);
  Wire n = c.real(c[1]).dtype == DType::boolean ? convert(c[1].re, DType::int32) : c[1].re;
  if (is_integer(n.type())) {
    constexpr int kBeyondEveryRange = 1 << 16;
    n = min(n, n.like(kBeyondEveryRange));
    if (kind(n.type()) == Kind::signed_integer) n = max(n, n.like(-kBeyondEveryRange));
  }
  n = convert(n, DType::int32);
  const Complex z = c.parts(0, type);
  return {type, ldexp(z.re, n), is_complex(type.dtype) ? ldexp(z.im, n) : Wire()};
}

Typed imaginary(const Call& c) { return typed(part_of(c[0]), is_complex(c[0].dtype) ? c[0].im : c[0].re.like(0)); }
Typed conjugate(const Call& c) { return is_complex(c[0].dtype) ? Typed{c[0], c[0].re, -c[0].im} : c[0]; }

Typed make_complex(const Call& c) {
  const Type part = c.real(c.floating());
  return {{complex_of(part.dtype), part.weak}, c.wire(0, part), c.wire(1, part)};
}

Typed math_function(const Call& c) {
  const Type type = c.floating();
  if (is_complex(type.dtype) && c.name == "exp") return typed(type, exp(c.parts(0, type)));
  if (is_complex(type.dtype) && c.name == "log") return typed(type, log(c.parts(0, type)));
  return typed(type, call(c.name, c.wire(0, c.real(type)), c.operands.size() == 2 ? c.wire(1, type) : Wire()));
}

Typed explicit_cast(const Call& c) { return cast(c[0], std::ranges::find(kDTypes, c.name, &DTypeTraits::name)->dtype); }

struct Builtin {
  std::string_view name;
  size_t arity;
  Typed (*lower)(const Call&);
};

constexpr Builtin kBuiltins[] = {
    {"+", 1, [](const Call& c) { return c[0]; }},
    {"-", 1, negate},
    {"~", 1, bitwise<Opcode::bit_not>},
    {"!", 1, [](const Call& c) { return boolean(~truth(c[0])); }},
    {"+", 2, add_or_subtract<Opcode::add>},
    {"-", 2, add_or_subtract<Opcode::subtract>},
    {"*", 2, multiply},
    {"/", 2, divide},
    {"//", 2, division<floor_quotient>},
    {"%", 2, division<floor_remainder>},
    {"**", 2, power},
    {"&", 2, bitwise<Opcode::bit_and>},
    {"|", 2, bitwise<Opcode::bit_or>},
    {"^", 2, bitwise<Opcode::bit_xor>},
    {"<<", 2, bitwise<Opcode::shift_left>},
    {">>", 2, bitwise<Opcode::shift_right>},
    {"&&", 2, [](const Call& c) { return boolean(truth(c[0]) & truth(c[1])); }},
    {"||", 2, [](const Call& c) { return boolean(truth(c[0]) | truth(c[1])); }},
    {"<", 2, comparison<Opcode::less>},
    {"<=", 2, comparison<Opcode::less_equal>},
    {">", 2, comparison<Opcode::less, true>},
    {">=", 2, comparison<Opcode::less_equal, true>},
    {"==", 2, comparison<Opcode::equal>},
    {"!=", 2, comparison<Opcode::not_equal>},
    {"abs", 1, absolute},
    {"sign", 1, signum},
    {"min", 2, extremum<Opcode::min>},
    {"max", 2, extremum<Opcode::max>},
    {"clamp", 3, clamp},
    {"floor", 1, rounding<Opcode::floor>},
    {"ceil", 1, rounding<Opcode::ceil>},
    {"trunc", 1, rounding<Opcode::trunc>},
    {"round", 1, rounding<Opcode::rint>},
    {"isnan", 1, classify<is_nan>},
    {"isinf", 1, classify<is_infinite>},
    {"isfinite", 1, classify<is_finite, true>},
    {"sqrt", 1, square_root},
    {"rsqrt", 1, reciprocal_root},
    {"pow", 2, power},
    {"fmod", 2, division<truncated_remainder>},
    {"copysign", 2, with_sign},
    {"logb", 1, binary_exponent},
    {"ldexp", 2, scale},
    {"real", 1, [](const Call& c) { return typed(part_of(c[0]), c[0].re); }},
    {"imag", 1, imaginary},
    {"conj", 1, conjugate},
    {"complex", 2, make_complex},
};

// The one with that arity or, failing that, any of that name.
std::optional<Builtin> find_builtin(std::string_view name, size_t arity) {
  std::optional<Builtin> found;
  for (const Builtin& builtin : kBuiltins) {
    if (builtin.name == name && (!found || builtin.arity == arity)) found = builtin;
  }
  if (found) return found;
  for (const MathFunction& function : kMathFunctions) {
    if (function.name == name) return Builtin{name, static_cast<size_t>(function.arity), math_function};
  }
  for (const DTypeTraits& dtype : kDTypes) {
    if (dtype.name == name) return Builtin{name, 1, explicit_cast};
  }
  return std::nullopt;
}

Typed lower_builtin(std::string_view name, std::span<const Typed> operands) {
  return find_builtin(name, operands.size())->lower({name, operands});
}

std::string function_names() {
  std::string names;
  for (const Builtin& builtin : kBuiltins) {
    if (builtin.name[0] >= 'a' && builtin.name[0] <= 'z') names += concat(builtin.name, ' ');
  }
  for (const MathFunction& function : kMathFunctions) {
    if (find_builtin(function.name, 0)->lower == math_function) names += concat(function.name, ' ');
  }
  return names;
}

}  // namespace

Typed apply_builtin(std::string_view name, std::span<const Typed> operands) {
  const std::optional<Builtin> builtin = find_builtin(name, operands.size());
  if (!builtin) {
    fail(Status::invalid_expression, "unknown function '", name, "'; there are ", function_names(),
         "and casts such as float32");
  }
  if (builtin->arity != operands.size()) {
    fail(Status::invalid_expression, '\'', name, "' takes ", builtin->arity,
         builtin->arity == 1 ? " argument" : " arguments", ", not ", operands.size());
  }
  return apply_to_weak_integers(lower_builtin, name, operands);
}

Typed choose(const Typed& condition, const Typed& if_true, const Typed& if_false) {
  const Type type = promote(if_true, if_false);
  const Wire holds = truth(condition);
  const Typed a = convert(if_true, type);
  const Typed b = convert(if_false, type);
  Typed result{type, select(holds, a.re, b.re), is_complex(type.dtype) ? select(holds, a.im, b.im) : Wire()};
  if (type.weak && is_integer(type.dtype) && (if_true.true_value || if_false.true_value)) {
    result.true_value = select(holds, cast(if_true, DType::float64).re, cast(if_false, DType::float64).re);
  }
  return result;
}

}  // namespace ballast::expr
