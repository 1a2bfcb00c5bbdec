#include "expr/parser.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <numbers>
#include <unordered_map>
#include <utility>

#include "expr/limits.hpp"

// lambda     = parameters "=>" block
// block      = {(name | "(" names ")") "=" expression ";"} expression
// expression = binary ["?" expression ":" expression]
// unary      = ("-" | "+" | "!" | "~") unary | postfix ["**" unary]
// postfix    = primary {"[" integer "]"}
// primary    = number | capture | name ["(" expressions ")"] | "(" block {"," expression} ")" | "{" block "}"
namespace ballast::expr {
namespace {

using Type = Term::Type;

// C's order. Zero for a token that is no binary operator.
int precedence(std::string_view spelling) {
  static constexpr std::array<std::pair<std::string_view, int>, 19> kLevels{{
      {"||", 1}, {"&&", 2}, {"|", 3},  {"^", 4}, {"&", 5}, {"==", 6}, {"!=", 6}, {"<", 7},   {"<=", 7}, {">", 7},
      {">=", 7}, {"<<", 8}, {">>", 8}, {"+", 9}, {"-", 9}, {"*", 10}, {"/", 10}, {"//", 10}, {"%", 10},
  }};
  for (const auto& [symbol, level] : kLevels) {
    if (symbol == spelling) return level;
  }
  return 0;
}

bool is_comparison(int level) { return level == precedence("==") || level == precedence("<"); }
bool is_bitwise(int level) { return level >= precedence("|") && level <= precedence("&"); }

class Parser {
 public:
  explicit Parser(const Text& text) : tokens_(tokenize(text)) { lambda_.text = text; }

  Lambda run() {
    parameters();
    lambda_.body = block();
    if (peek().spelling == ",") refuse(peek(), "a tuple needs parentheses, as in (a, b)");
    if (peek().type != Token::Type::end) expected("an operator or the end");
    return std::move(lambda_);
  }

 private:
  [[nodiscard]] const Token& peek(size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  const Token& take() { return tokens_[next_++]; }
  bool accept(std::string_view symbol) {
    if (peek().spelling != symbol) return false;
    ++next_;
    return true;
  }
  void expect(std::string_view symbol) {
    if (!accept(symbol)) expected(concat('\'', symbol, '\''));
  }

  [[noreturn]] void refuse(const Token& token, std::string_view problem) const {
    lambda_.text.refuse(token.position, problem);
  }
  [[noreturn]] void expected(std::string_view what) const {
    const bool ended = peek().type == Token::Type::end;
    refuse(peek(), concat("expected ", what, ", found ", ended ? "the end" : concat('\'', peek().spelling, '\'')));
  }

  // The term runs from `first` to the last token taken. Kept out of line, so that recursion uses little stack.
  [[gnu::noinline]] int add(Type type, const Token& first, const Token& at, std::vector<int> operands = {},
                            const Scalar& value = {}) {
    const Token& last = tokens_[next_ - 1];
    lambda_.terms.push_back({type, at.spelling, at.position, value, std::move(operands), first.position,
                             last.position + last.spelling.size()});
    return static_cast<int>(lambda_.terms.size()) - 1;
  }

  void bind(const Token& name, int term) {
    meanings_[name.spelling].push_back(term);
    bound_.push_back(name.spelling);
  }

  void parameter_name() {
    if (peek().type != Token::Type::name) expected("a parameter's name (a lambda looks like x, y => x + y)");
    const Token& name = take();
    if (name.spelling != "_" && meanings_.contains(name.spelling)) refuse(name, "two parameters have this name");
    bind(name, add(Type::parameter, name, name));
  }

  void pattern() {
    const size_t before = lambda_.terms.size();
    const bool tuple = accept("(");
    parameter_name();
    while (tuple && accept(",")) parameter_name();
    if (tuple) expect(")");
    lambda_.patterns.push_back(static_cast<int>(lambda_.terms.size() - before));
  }

  // Whether one pair of parentheses holds every parameter.
  [[nodiscard]] bool parameters_are_enclosed() const {
    if (peek().spelling != "(") return false;
    size_t ahead = 1;
    for (int open = 1; open > 0 && peek(ahead).type != Token::Type::end; ++ahead) {
      open += static_cast<int>(peek(ahead).spelling == "(") - static_cast<int>(peek(ahead).spelling == ")");
    }
    return peek(ahead).spelling != ",";
  }

  void parameters() {
    const bool enclosed = parameters_are_enclosed() && accept("(");
    if (!enclosed || peek().spelling != ")") {
      pattern();
      while (accept(",")) pattern();
    }
    if (enclosed) expect(")");
    if (!accept("=>")) expected("'=>' (a lambda looks like x, y => x + y)");
  }

  // How many names the definition that starts here has; zero if none starts here.
  [[nodiscard]] size_t names_defined() const {
    if (peek().type == Token::Type::name) return peek(1).spelling == "=" ? 1 : 0;
    if (peek().spelling != "(") return 0;
    for (size_t names = 1; peek(2 * names - 1).type == Token::Type::name; ++names) {
      if (peek(2 * names).spelling == ")") return peek(2 * names + 1).spelling == "=" ? names : 0;
      if (peek(2 * names).spelling != ",") break;
    }
    return 0;
  }

  void definition(size_t names) {
    const size_t first_name = next_ + (peek().spelling == "(" ? 1 : 0);
    while (!accept("=")) take();
    int value = expression();
    const Token& first = tokens_[first_name];
    if (names > 1) value = add(Type::unpacked, first, first, {value}, Scalar::of_integer(names));
    for (size_t i = 0; i < names; ++i) {
      const Token& name = tokens_[first_name + 2 * i];
      bind(name, names == 1 ? value : add(Type::component, name, name, {value}, Scalar::of_integer(i)));
    }
    expect(";");
    lambda_.has_locals = true;
  }

  // Where `enclosed`, the result may be a tuple.
  int block(bool enclosed = false) {
    const size_t outer_names = bound_.size();
    while (const size_t names = names_defined()) definition(names);
    const Token& first = peek();
    int result = expression();
    if (enclosed && peek().spelling == ",") result = add(Type::tuple, first, first, list_from(result));
    for (; bound_.size() > outer_names; bound_.pop_back()) meanings_[bound_.back()].pop_back();
    return result;
  }

  std::vector<int> list_from(int first) {
    std::vector<int> items{first};
    while (accept(",")) items.push_back(expression());
    return items;
  }

  // Every cycle of the grammar passes through here.
  template <class Rule>
  int nested(Rule rule) {
    if (depth_++ > kMaxNesting) too_deep();
    const int term = rule();
    --depth_;
    return term;
  }
  [[noreturn]] void too_deep() const {
    refuse(peek(), concat("nesting is deeper than the limit of ", kMaxNesting, "; give the parts local names"));
  }

  int expression() {
    return nested([&] {
      const Token& first = peek();
      const int condition = binary();
      const Token& mark = peek();
      if (!accept("?")) return condition;
      const int if_true = expression();
      expect(":");
      const int if_false = expression();
      return add(Type::conditional, first, mark, {condition, if_true, if_false});
    });
  }

  // A term, and the level of the comparisons that it consists of, if no parentheses enclose them.
  struct Operand {
    const Token* first;
    int term;
    int comparison = 0;
  };

  // Refuses what C and Python read differently, since the language takes operators from both.
  [[gnu::noinline]] Operand joined(const Operand& left, const Token& symbol, const Operand& right) {
    const int level = precedence(symbol.spelling);
    if (is_comparison(level) && left.comparison == level) {
      refuse(symbol, "comparisons do not chain; write a < b && b < c, or else (a < b) < c");
    }
    if (is_bitwise(level) && (left.comparison == 0) != (right.comparison == 0)) {
      refuse(symbol, concat("a comparison beside '", symbol.spelling, "' needs parentheses, as in (x & 1) == 0"));
    }
    const int term = add(Type::call, *left.first, symbol, {left.term, right.term});
    return {left.first, term, is_comparison(level) ? level : is_bitwise(level) ? left.comparison : 0};
  }

  // Operators wait on a stack until one that binds no tighter arrives.
  int binary() {
    std::vector<std::pair<Operand, const Token*>> waiting;
    while (true) {
      Operand operand{&peek(), unary()};
      const int level = precedence(peek().spelling);
      for (; !waiting.empty() && precedence(waiting.back().second->spelling) >= level; waiting.pop_back()) {
        operand = joined(waiting.back().first, *waiting.back().second, operand);
      }
      if (level == 0) return operand.term;
      waiting.emplace_back(operand, &take());
    }
  }

  int unary() {
    const auto operand = [&] { return nested([&] { return unary(); }); };
    const Token& first = peek();
    if (accept("-") || accept("+") || accept("!") || accept("~")) return add(Type::call, first, first, {operand()});
    int term = primary();
    for (const Token* bracket = &peek(); accept("["); bracket = &peek()) {
      term = add(Type::component, first, *bracket, {term}, integer_before("]"));
    }
    const Token& symbol = peek();
    return accept("**") ? add(Type::call, first, symbol, {term, operand()}) : term;
  }

  Scalar integer_before(std::string_view closing) {
    const bool negative = accept("-");
    if (peek().type != Token::Type::number || peek().value.kind != Kind::signed_integer) expected("a literal integer");
    const int64_t magnitude = take().value.integer;
    expect(closing);
    return Scalar::of_integer(negative ? -magnitude : magnitude);
  }

  int primary() {
    const Token& token = peek();
    if (token.type == Token::Type::number) return add(Type::literal, take(), token, {}, token.value);
    if (token.type == Token::Type::capture) return add(Type::capture, take(), token, {}, token.value);
    if (token.type == Token::Type::name) return peek(1).spelling == "(" ? call(take()) : named(take());
    if (!accept("(") && !accept("{")) expected("a value");
    const int term = block(token.spelling == "(");
    expect(token.spelling == "(" ? ")" : "}");
    return term;
  }

  int call(const Token& name) {
    expect("(");
    if (name.spelling == "index") return add(Type::coordinate, name, name, {}, integer_before(")"));
    std::vector<int> arguments = peek().spelling == ")" ? std::vector<int>() : list_from(expression());
    expect(")");
    return add(Type::call, name, name, std::move(arguments));
  }

  [[gnu::noinline]] int named(const Token& name) {
    const std::string_view word = name.spelling;
    if (const std::vector<int>& terms = meanings_[word]; !terms.empty()) return terms.back();
    if (word == "index") return add(Type::position, name, name);
    if (word == "count") return add(Type::count, name, name);
    const auto literal = [&](const Scalar& value) { return add(Type::literal, name, name, {}, value); };
    if (word == "true" || word == "false") return literal({Kind::boolean, word == "true" ? 1 : 0});
    if (word == "inf") return literal(Scalar::of_real(std::numeric_limits<double>::infinity()));
    if (word == "nan") return literal(Scalar::of_real(std::numeric_limits<double>::quiet_NaN()));
    if (word == "pi") return literal(Scalar::of_real(std::numbers::pi));
    refuse(name, concat("unknown name '", word, '\''));
  }

  std::vector<Token> tokens_;
  size_t next_ = 0;
  int depth_ = 0;
  std::unordered_map<std::string_view, std::vector<int>> meanings_;  // the innermost last
  std::vector<std::string_view> bound_;
  Lambda lambda_;
};

}  // namespace

Lambda parse(const Text& text) { return Parser(text).run(); }

}  // namespace ballast::expr
