#include "expressions/random_expression.hpp"

#include <cmath>

namespace expressions {
namespace {

using Name = std::string_view;

Expression apply_unary(Name name, const Expression& x) {
  return {std::string(name) + "(" + x.text + ")", unary(name, Number{x.dtype}).dtype,
          [name, x = x.evaluate](const Element& e) { return unary(name, x(e)); }};
}

Expression apply_binary(Name name, const Expression& a, const Expression& b, ballast_dtype common) {
  const std::string symbol(name);
  const bool function = name == "min" || name == "max";
  return {function ? symbol + "(" + a.text + ", " + b.text + ")" : "(" + a.text + " " + symbol + " " + b.text + ")",
          binary(name, Number{common}, Number{common}).dtype,
          [name, common, a = a.evaluate, b = b.evaluate](const Element& e) {
            return binary(name, convert(a(e), common), convert(b(e), common));
          }};
}

class Generator {
 public:
  Generator(Random& random, std::span<const ballast_dtype> inputs) : random_(random), inputs_(inputs) {}

  Expression input(size_t number) {
    return {"x" + std::to_string(number), inputs_[number], [number](const Element& e) { return e.inputs[number]; }};
  }

  // Wraps `x` in one more operation.
  Expression grow(const Expression& x) {
    switch (random_.below(6)) {
      case 0: return cast(x, random_.dtype());
      case 1: return with_weak(x);
      case 2: return conditional(x);
      case 3: return join(x, leaf());
      default: return apply_unary(unary_name(x.dtype), x);
    }
  }

  Expression join(const Expression& a, Expression b) {
    // A real operand beside a complex one has rules of its own, which the language tests cover.
    if (promoted(a.dtype, b.dtype) == 0 || is_complex(a.dtype) != is_complex(b.dtype)) b = cast(b, a.dtype);
    ballast_dtype common = promoted(a.dtype, b.dtype);
    const Name name = binary_name(common);
    if (name == "/" && is_whole(common)) common = BALLAST_FLOAT64;
    if (name == "+" && common == BALLAST_BOOL) common = BALLAST_INT64;
    return apply_binary(name, a, b, common);
  }

 private:
  Expression leaf() {
    if (!random_.one_in(4)) return input(random_.below(std::ssize(inputs_)));
    return {"index", BALLAST_INT64, [](const Element& e) { return Number{BALLAST_INT64, e.index}; }};
  }

  Name unary_name(ballast_dtype dtype) {
    if (dtype == BALLAST_BOOL) return random_.among<Name>({"!", "~"});
    if (is_whole(dtype)) return random_.among<Name>({"-", "~", "abs", "sign"});
    if (is_complex(dtype)) return random_.among<Name>({"-", "conj", "conj", "real", "imag"});
    if (random_.one_in(12)) return random_.among<Name>({"isnan", "isinf", "sign"});
    return random_.among<Name>({"-", "abs", "sqrt", "floor", "ceil", "trunc", "round", "logb"});
  }

  Name binary_name(ballast_dtype dtype) {
    if (dtype == BALLAST_BOOL) return random_.among<Name>({"+", "&", "|", "^", "min", "max", "<"});
    if (is_whole(dtype))
      return random_.among<Name>({"+", "-", "*", "/", "//", "%", "&", "|", "^", "<<", ">>", "min", "max"});
    if (is_complex(dtype)) return random_.among<Name>({"+", "-", "*"});
    return random_.among<Name>({"+", "-", "*", "/", "+", "*", "min", "max"});
  }

  Expression with_weak(const Expression& x) {
    if (is_complex(x.dtype)) {
      const Number value{BALLAST_COMPLEX128, 0, 0.5, 0.1};
      return apply_binary("*", x, {"(0.5 + 0.1j)", value.dtype, [value](const Element&) { return value; }}, x.dtype);
    }
    if (random_.one_in(3)) {
      const Number value{BALLAST_FLOAT64, 0, 0.1};
      const ballast_dtype common = is_whole(x.dtype) ? BALLAST_FLOAT64 : x.dtype;
      return apply_binary(binary_name(common), x, {"0.1", common, [value](const Element&) { return value; }}, common);
    }
    ballast_dtype common = x.dtype == BALLAST_BOOL ? BALLAST_INT64 : x.dtype;
    const Name name = binary_name(common);
    if (name == "/" && is_whole(common)) common = BALLAST_FLOAT64;
    const bool captured = random_.one_in(2);
    const auto value = [captured](const Element& e) { return Number{BALLAST_INT64, captured ? e.capture : 3}; };
    return apply_binary(name, x, {captured ? "$0" : "3", common, value}, common);
  }

  Expression conditional(const Expression& x) {
    const Expression a = leaf();
    Expression b = leaf();
    if (promoted(a.dtype, b.dtype) == 0) b = cast(b, a.dtype);
    const ballast_dtype compared = promoted(a.dtype, b.dtype);
    const Name name = is_complex(compared) ? "!=" : random_.among<Name>({"<", "<=", ">", ">=", "==", "!="});
    const Expression condition = apply_binary(name, a, b, compared);
    Expression other = leaf();
    if (promoted(x.dtype, other.dtype) == 0) other = cast(other, x.dtype);
    const ballast_dtype common = promoted(x.dtype, other.dtype);
    return {"(" + condition.text + " ? " + x.text + " : " + other.text + ")", common,
            [common, holds = condition.evaluate, yes = x.evaluate, no = other.evaluate](const Element& e) {
              return convert(holds(e).whole != 0 ? yes(e) : no(e), common);
            }};
  }

  Random& random_;
  std::span<const ballast_dtype> inputs_;
};

}  // namespace

Number Random::number(ballast_dtype dtype, bool extremes) {
  if (dtype == BALLAST_BOOL) return {dtype, below(2)};
  if (is_whole(dtype)) {
    if (!extremes || one_in(2)) return whole_number(dtype, below(41) - 8);
    return whole_number(dtype, one_in(2) ? Wide{next()} : (Wide{1} << among({0, 7, 24, 31, 32, 53, 63})) - below(3));
  }
  const auto part = [&] {
    const double fraction = std::ldexp(static_cast<double>(static_cast<int64_t>(next())), -63);
    if (!extremes || one_in(2)) return 4 * fraction;
    if (one_in(2)) return std::ldexp(fraction, among({-1060, -140, -126, -20, 16, 32, 64, 128, 1023}));
    return among<double>({0.0, -0.0, 0.5, 1, -1, 2.5, INFINITY, -INFINITY, NAN});
  };
  return cast({BALLAST_COMPLEX128, 0, part(), part()}, dtype);
}

Expression cast(const Expression& operand, ballast_dtype dtype) {
  const bool drops_a_part = is_complex(operand.dtype) && !is_complex(dtype) && dtype != BALLAST_BOOL;
  const Expression x = drops_a_part ? apply_unary("real", operand) : operand;
  return {dtype_name(dtype) + "(" + x.text + ")", dtype,
          [dtype, x = x.evaluate](const Element& e) { return cast(x(e), dtype); }};
}

Expression random_expression(Random& random, std::span<const ballast_dtype> inputs) {
  Generator generator(random, inputs);
  const auto grown = [&](Expression x) {
    for (int64_t steps = random.below(3); steps > 0; --steps) x = generator.grow(x);
    return x;
  };
  Expression result = grown(generator.input(0));
  for (size_t number = 1; number < inputs.size(); ++number) {
    result = generator.join(result, grown(generator.input(number)));
  }
  return grown(result);
}

}  // namespace expressions
