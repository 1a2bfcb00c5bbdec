#pragma once

#include <string_view>
#include <vector>

#include "expr/lexer.hpp"

namespace ballast::expr {

struct Term {
  enum class Type : uint8_t {
    parameter,
    literal,     // `value`
    capture,     // $`value`
    position,    // index
    coordinate,  // index(`value`)
    count,
    tuple,
    component,    // operand[`value`]
    unpacked,     // the operand, which must be a tuple of `value` components
    conditional,  // c ? a : b
    call,         // of the function or the operator `name`
  };

  Type type;
  std::string_view name;
  size_t position;  // where a caret points
  Scalar value;
  std::vector<int> operands;
  // Its characters, without enclosing parentheses.
  size_t begin = 0;
  size_t end = 0;
};

// Operands come before their users. Local names are gone: each use refers to the term that the name stood for.
struct Lambda {
  Text text;
  // How many names each parameter has. The first terms are those names, in order.
  std::vector<int> patterns;
  std::vector<Term> terms;
  int body = 0;
  bool has_locals = false;
};

Lambda parse(const Text& text);

}  // namespace ballast::expr
