#pragma once

#include <span>
#include <string_view>

#include "expr/typing.hpp"

namespace ballast::expr {

// Applies the operator, function or cast called `name`. Refusals are thrown with no position, which lowering adds.
Typed apply_builtin(std::string_view name, std::span<const Typed> operands);

// condition ? if_true : if_false
Typed choose(const Typed& condition, const Typed& if_true, const Typed& if_false);

}  // namespace ballast::expr
