#pragma once

#include <span>

#include "expr/parser.hpp"
#include "expr/request.hpp"
#include "expr/typing.hpp"

namespace ballast::expr {

// Which of a call's lambdas it is, which decides the names that it may use.
enum class Role : uint8_t { map, combine, finish };

// Input or capture `number` of the call.
Typed argument_value(Builder& builder, const Signature& signature, int number);

// Types the lambda's body for these arguments, and adds its nodes to `builder`.
Tuple lower(Builder& builder, const Lambda& lambda, Role role, std::span<const Tuple> arguments,
            const Signature& signature);

}  // namespace ballast::expr
