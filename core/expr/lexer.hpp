#pragma once

#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/scalar.hpp"

namespace ballast::expr {

// A lambda as the caller wrote it.
struct Text {
  std::string_view argument;  // "map", "combine" or "finish"
  std::string_view characters;

  // The message gives the column, and quotes the text with a caret under `position`.
  [[noreturn]] void refuse(size_t position, std::string_view problem, Status status = Status::invalid_expression) const;
};

struct Token {
  enum class Type : uint8_t { name, number, capture, symbol, end };

  Type type;
  std::string_view spelling;
  size_t position;
  Scalar value;  // of a number, or a capture's ordinal
};

// The last token is the end.
std::vector<Token> tokenize(const Text& text);

}  // namespace ballast::expr
