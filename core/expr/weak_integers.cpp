#include "expr/weak_integers.hpp"

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <limits>
#include <set>

#include "base/error.hpp"
#include "expr/formulas.hpp"
#include "expr/scalars.hpp"

namespace ballast::expr {
namespace {

__extension__ using Exact = __int128;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr Type kWeakReal{DType::float64, true};

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool is_power(std::string_view name) { return is_among(name, {"**", "pow"}); }
bool is_comparison(std::string_view name) { return is_among(name, {"<", "<=", ">", ">=", "==", "!="}); }
bool is_weak_integer(const Typed& value) { return value.weak && is_integer(value.dtype); }
bool is_literal(const Typed& value) { return is_weak_integer(value) && value.re.constant(); }

Exact exact_value(const Typed& literal) {
  const uint64_t bits = literal.re.node().immediate;
  return literal.dtype == DType::uint64 ? Exact{bits} : Exact{static_cast<int64_t>(bits)};
}

Exact within_64_bits(Exact value, bool overflowed = false) {
  if (overflowed || value < std::numeric_limits<int64_t>::min() || value > std::numeric_limits<uint64_t>::max()) {
    fail(Status::invalid_expression, "the result does not fit in 64 bits; write a float, as in 10.0 ** 20");
  }
  return value;
}

Exact product(Exact a, Exact b) {
  Exact result = 0;
  const bool overflowed = __builtin_mul_overflow(a, b, &result);
  return within_64_bits(result, overflowed);
}

// Past 64 factors, only the exponent's parity can matter.
Exact times_power(Exact factor, Exact base, Exact exponent) {
  for (Exact left = std::min(exponent, 66 + exponent % 2); left > 0; --left) factor = product(factor, base);
  return factor;
}

Exact floor_divided(Exact a, Exact b) { return b == 0 ? 0 : a / b - (a % b != 0 && (a < 0) != (b < 0) ? 1 : 0); }

// An operator with one operand has it as b.
std::optional<Exact> exact_result(std::string_view name, Exact a, Exact b) {
  if (name == "+") return a + b;
  if (name == "-") return a - b;
  if (name == "*") return product(a, b);
  if (name == "//") return floor_divided(a, b);
  if (name == "%") return b == 0 ? 0 : a - b * floor_divided(a, b);
  if (name == "<<" && b >= 0) return times_power(a, 2, b);
  if (name == ">>" && b >= 0) return a >> std::min<Exact>(b, 64);
  if (name == "&") return a & b;
  if (name == "|") return a | b;
  if (name == "^") return a ^ b;
  if (name == "abs") return std::max(b, -b);
  if (name == "min") return std::min(a, b);
  if (name == "max") return std::max(a, b);
  if (is_power(name) && b >= 0) return times_power(1, a, b);
  return std::nullopt;
}

std::optional<Typed> of_literals(std::string_view name, std::span<const Typed> operands) {
  if (!std::ranges::all_of(operands, is_literal)) return std::nullopt;
  const Exact first = operands.size() == 1 ? 0 : exact_value(operands.front());
  const std::optional<Exact> exact = exact_result(name, first, exact_value(operands.back()));
  if (!exact) return std::nullopt;
  const bool is_large = within_64_bits(*exact) > std::numeric_limits<int64_t>::max();
  return literal(operands[0].re.builder(),
                 {is_large ? Kind::unsigned_integer : Kind::signed_integer, static_cast<int64_t>(*exact)});
}

// Whether it is more than a choice among literals and host scalars, each of which is checked as it adopts a type.
bool is_computed(const Typed& value) {
  if (!is_weak_integer(value)) return false;
  std::set<NodeId> seen;
  for (std::vector<Wire> pending{value.re}; !pending.empty();) {
    const Wire part = pending.back();
    pending.pop_back();
    const Opcode opcode = part.node().opcode;
    if (!seen.insert(part.id()).second || opcode == Opcode::constant || opcode == Opcode::scalar) continue;
    if (opcode != Opcode::select) return true;
    pending.insert(pending.end(), {part.operand(1), part.operand(2)});
  }
  return false;
}

// The nearest value that `dtype` holds, still in the type that it has.
Wire saturated(const Typed& value, DType dtype) {
  const auto end = [&](double infinity) {
    const auto of = [=](DType type) { return from_bits(to_bits(Scalar::of_real(infinity), type), compute_type(type)); };
    return value.re.builder().constant(fits(of(dtype), value.dtype) ? of(dtype) : of(value.dtype), value.dtype);
  };
  return min(max(value.re, end(-kInfinity)), end(kInfinity));
}

// Sums and products wrap to the same result in any width, but an order or a quotient does not.
std::optional<Typed> of_computed(Operation operation, std::string_view name, std::span<const Typed> operands) {
  const bool bounds = is_among(name, {"min", "max", "clamp"});
  const bool divides = is_among(name, {"//", "%", "fmod"});
  if (!bounds && !divides && !is_comparison(name)) return std::nullopt;
  Type common = operands[0];
  for (const Typed& operand : operands) common = promote(common, operand);
  if (common.weak || !is_integer(common.dtype) || std::ranges::none_of(operands, is_computed)) return std::nullopt;
  const auto with = [&](auto for_computed, auto for_others) {
    Tuple changed;
    for (const Typed& each : operands) changed.push_back(is_computed(each) ? for_computed(each) : for_others(each));
    return operation(name, changed);
  };
  const auto narrowed = [&](const Typed& value) { return convert(value, common); };
  if (bounds) {
    return with([&](const Typed& value) { return narrowed({value, saturated(value, common.dtype), {}}); }, narrowed);
  }
  if (divides) {
    if (size_of(common.dtype) == 8) return std::nullopt;
    const auto widened = [](const Typed& value) { return cast(value, DType::int64); };
    return cast(with(widened, [&](const Typed& value) { return widened(narrowed(value)); }), common.dtype);
  }
  // Every element compares with a number outside its range as 0 does.
  const Typed& number = *std::ranges::find_if(operands, is_computed);
  const Typed outside =
      with(std::identity(), [&](const Typed& /*element*/) { return Typed{number, number.re.like(0), {}}; });
  const Wire is_inside = equal(saturated(number, common.dtype), number.re);
  return Typed{outside, select(is_inside, operation(name, operands).re, outside.re), {}};
}

// The operation in float64, where a power is among its weak operands or is itself the operation.
std::optional<Typed> of_true_values(Operation operation, std::string_view name, std::span<const Typed> operands) {
  const bool follows = std::ranges::any_of(operands, [](const Typed& each) { return each.true_value.has_value(); });
  const bool takes_integers = is_among(name, {"~", "&", "|", "^", "<<", ">>"});
  if (!std::ranges::all_of(operands, is_weak_integer) || takes_integers || (!follows && !is_power(name))) {
    return std::nullopt;
  }
  Tuple reals;
  for (const Typed& operand : operands) reals.push_back(convert(operand, kWeakReal));
  if (is_power(name) && !operands[1].true_value) return Typed{kWeakReal, whole_power(reals[0].re, reals[1].re), {}};
  return operation(name, reals);
}

}  // namespace

Typed apply_to_weak_integers(Operation operation, std::string_view name, std::span<const Typed> operands) {
  if (const std::optional<Typed> exact = of_literals(name, operands)) return *exact;
  if (const std::optional<Typed> guarded = of_computed(operation, name, operands)) return *guarded;
  Typed result = operation(name, operands);
  if (!is_weak_integer(result) && !is_comparison(name)) return result;
  const std::optional<Typed> real = of_true_values(operation, name, operands);
  if (real && is_comparison(name)) return *real;
  result.true_value = real ? std::optional(real->re) : std::nullopt;
  return result;
}

}  // namespace ballast::expr
