#pragma once

#include <span>
#include <string_view>

#include "expr/typing.hpp"

// Literals and host scalars are whole numbers to their writer, and not values of some width. These rules keep what is
// computed from them from wrapping on its way to a value that it meets.
namespace ballast::expr {

using Operation = Typed (*)(std::string_view name, std::span<const Typed> operands);

// operation(name, operands), but that:
// - arithmetic on literals is exact, or refused;
// - a computed integer, whose range nothing checks, is compared and divided by at its true value;
// - a power such as 10 ** $0 keeps its true value for a float that it may meet.
Typed apply_to_weak_integers(Operation operation, std::string_view name, std::span<const Typed> operands);

}  // namespace ballast::expr
