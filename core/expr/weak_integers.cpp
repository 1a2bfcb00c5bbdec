#include "expr/weak_integers.hpp"

#include <algorithm>
#include <initializer_list>
#include <limits>
#include <set>

#include "base/error.hpp"

namespace ballast::expr {
namespace {

__extension__ using Exact = __int128;

constexpr Type kWeakReal{DType::float64, true};

bool is_among(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

bool is_power(std::string_view name) { return is_among(name, {"**", "pow"}); }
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

std::optional<Exact> exact_result(std::string_view name, std::span<const Typed> operands) {
  if (!std::ranges::all_of(operands, is_literal)) return std::nullopt;
  const Exact a = operands.size() == 1 ? 0 : exact_value(operands.front());
  const Exact b = exact_value(operands.back());
  if (name == "+") return within_64_bits(a + b);
  if (name == "-") return within_64_bits(a - b);
  if (name == "*") return product(a, b);
  if (name == "<<" && b >= 0) return times_power(a, 2, b);
  if (is_power(name) && b >= 0) return times_power(1, a, b);
  return std::nullopt;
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

// Sums and products wrap to the same result in any width, but an order or a quotient does not.
std::optional<Typed> in_64_bits(Operation operation, std::string_view name, std::span<const Typed> operands) {
  const bool orders = is_among(name, {"<", "<=", ">", ">=", "==", "!=", "min", "max", "clamp"});
  if (!orders && !is_among(name, {"//", "%", "fmod"})) return std::nullopt;
  Type common = operands[0];
  for (const Typed& operand : operands) common = promote(common, operand);
  if (common.weak || !is_integer(common.dtype) || std::ranges::none_of(operands, is_computed)) return std::nullopt;
  if (common.dtype == DType::uint64) {
    const auto may_be_negative = [](const Typed& value) { return value.dtype == DType::int64 && is_computed(value); };
    if (!orders || std::ranges::none_of(operands, may_be_negative)) return std::nullopt;
    fail(Status::dtype_mismatch, '\'', name, "' meets uint64 and a computed integer, which may be negative; ",
         "if it cannot be, write uint64(...)");
  }
  Tuple widened;
  for (const Typed& operand : operands) {
    widened.push_back(cast(is_computed(operand) ? operand : convert(operand, common), DType::int64));
  }
  const Typed result = operation(name, widened);
  return result.dtype == DType::boolean ? result : cast(result, common.dtype);
}

// Such a result is a fraction for a negative exponent, and soon passes 64 bits.
void keep_true_value(Operation operation, std::string_view name, std::span<const Typed> operands, const Typed& result) {
  auto& true_values = result.re.builder().true_values();
  const auto has_one = [&](const Typed& operand) { return true_values.contains(operand.re.id()); };
  const bool follows = is_among(name, {"+", "-", "*", "abs", "min", "max"}) && std::ranges::any_of(operands, has_one);
  if (!follows && !is_power(name)) return;
  const auto is_result = [&](const Typed& operand) { return operand.re.id() == result.re.id(); };
  if (result.re.constant() || std::ranges::any_of(operands, is_result)) return;
  if (!follows && is_literal(operands[1]) && !has_one(operands[0])) return;
  Tuple reals;
  for (const Typed& operand : operands) reals.push_back(convert(operand, kWeakReal));
  Wire real = operation(name, reals).re;
  if (is_power(name) && std::ranges::none_of(operands, has_one)) {
    // The device's pow may miss a whole number by a last digit.
    const Wire is_whole = ~is_negative(reals[1].re) & (abs(real) < real.like(0x1p62));
    real = select(is_whole, convert(result.re, DType::float64), real);
  }
  true_values.emplace(result.re.id(), real.id());
}

}  // namespace

Typed apply_to_weak_integers(Operation operation, std::string_view name, std::span<const Typed> operands) {
  if (const std::optional<Exact> exact = exact_result(name, operands)) {
    const Kind kind = *exact > std::numeric_limits<int64_t>::max() ? Kind::unsigned_integer : Kind::signed_integer;
    return literal(operands[0].re.builder(), {kind, static_cast<int64_t>(*exact)});
  }
  if (const std::optional<Typed> wide = in_64_bits(operation, name, operands)) return *wide;
  const Typed result = operation(name, operands);
  if (is_weak_integer(result)) keep_true_value(operation, name, operands, result);
  return result;
}

}  // namespace ballast::expr
