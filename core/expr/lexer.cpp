#include "expr/lexer.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "expr/limits.hpp"

namespace ballast::expr {
namespace {

constexpr std::array<std::string_view, 11> kPairs{"=>", "**", "//", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
constexpr std::string_view kSingles = "+-*/%&|^~!<>?:=,;()[]{}";

// <cctype> would follow the locale.
bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
bool is_hexadecimal(std::string_view number) { return number.starts_with("0x") || number.starts_with("0X"); }

size_t word_length(std::string_view rest) {
  size_t length = 1;
  while (length < rest.size() && (is_letter(rest[length]) || is_digit(rest[length]))) ++length;
  return length;
}

// Takes in any letters that follow, so that `1.0f` is one faulty number.
size_t number_length(std::string_view rest) {
  size_t length = 1;
  for (; length < rest.size(); ++length) {
    const char c = rest[length];
    const bool after_exponent = !is_hexadecimal(rest) && (rest[length - 1] == 'e' || rest[length - 1] == 'E');
    if (!is_letter(c) && !is_digit(c) && c != '.' && !(after_exponent && (c == '+' || c == '-'))) break;
  }
  return length;
}

template <class Number, class... Base>
Number read(const Text& text, const Token& token, std::string_view digits, Base... base) {
  Number number{};
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number, base...);
  if (error == std::errc::result_out_of_range) text.refuse(token.position, "this number does not fit in 64 bits");
  if (error != std::errc{} || end != digits.data() + digits.size()) {
    text.refuse(token.position, "this is not a number; numbers look like 12, 0xff, 1.5, 1e-3 or 2j, with no suffix");
  }
  return number;
}

Scalar number_value(const Text& text, const Token& token) {
  const std::string_view digits = token.spelling;
  const bool hexadecimal = is_hexadecimal(digits);
  if (!hexadecimal && digits.ends_with('j')) {
    return Scalar::of_complex(0, read<double>(text, token, digits.substr(0, digits.size() - 1)));
  }
  if (!hexadecimal && digits.find_first_of(".eE") != std::string_view::npos) {
    return Scalar::of_real(read<double>(text, token, digits));
  }
  if (digits.size() > 1 && digits[0] == '0' && is_digit(digits[1])) {
    text.refuse(token.position, "an integer may not start with 0, since C would read it as octal");
  }
  const auto value = read<uint64_t>(text, token, digits.substr(hexadecimal ? 2 : 0), hexadecimal ? 16 : 10);
  return {std::in_range<int64_t>(value) ? Kind::signed_integer : Kind::unsigned_integer, static_cast<int64_t>(value)};
}

Token read_token(const Text& text, size_t position) {
  const std::string_view rest = text.characters.substr(position);
  const auto token = [&](Token::Type type, size_t length) { return Token{type, rest.substr(0, length), position, {}}; };
  const bool digit_follows = rest.size() > 1 && is_digit(rest[1]);
  if (is_letter(rest[0])) return token(Token::Type::name, word_length(rest));
  if (is_digit(rest[0]) || (rest[0] == '.' && digit_follows)) {
    Token number = token(Token::Type::number, number_length(rest));
    number.value = number_value(text, number);
    return number;
  }
  if (rest[0] == '$') {
    if (!digit_follows) text.refuse(position, "a capture is written $0, $1, ...");
    Token capture = token(Token::Type::capture, word_length(rest));
    capture.value = Scalar::of_integer(read<int64_t>(text, capture, capture.spelling.substr(1), 10));
    return capture;
  }
  if (std::ranges::find(kPairs, rest.substr(0, 2)) != kPairs.end()) return token(Token::Type::symbol, 2);
  if (kSingles.find(rest[0]) == std::string_view::npos) text.refuse(position, "this character has no meaning here");
  return token(Token::Type::symbol, 1);
}

}  // namespace

void Text::refuse(size_t position, std::string_view problem, Status status) const {
  constexpr size_t kContext = 60;
  const std::string_view before = characters.substr(0, position);
  const size_t line_start = before.rfind('\n') + 1;  // npos + 1 is 0
  const size_t line_end = std::min(characters.find('\n', position), characters.size());
  const size_t first = position - std::min(position - line_start, kContext);
  const size_t last = std::min(line_end, position + kContext);

  std::string quote = first > line_start ? "..." : "";
  const std::string indent(quote.size() + position - first, ' ');
  for (const char c : characters.substr(first, last - first)) quote += is_space(c) ? ' ' : c < ' ' || c > '~' ? '?' : c;
  if (last < line_end) quote += "...";
  const std::string line = line_start > 0 ? concat("line ", std::ranges::count(before, '\n') + 1, ", ") : "";
  fail(status, argument, ", ", line, "column ", position - line_start + 1, ": ", problem, "\n  ", quote, "\n  ", indent,
       '^');
}

std::vector<Token> tokenize(const Text& text) {
  const size_t length = text.characters.size();
  if (length > kMaxLength) {
    fail(Status::invalid_expression, text.argument, " has ", length, " characters; the limit is ", kMaxLength);
  }
  std::vector<Token> tokens;
  for (size_t position = 0; position < length;) {
    if (is_space(text.characters[position])) {
      ++position;
    } else {
      tokens.push_back(read_token(text, position));
      position += tokens.back().spelling.size();
    }
  }
  tokens.push_back({Token::Type::end, {}, length, {}});
  return tokens;
}

}  // namespace ballast::expr
