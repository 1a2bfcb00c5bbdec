#include "expr/advice.hpp"

#include <algorithm>
#include <array>

#include "expr/parser.hpp"

namespace ballast::expr {
namespace {

constexpr std::array<std::string_view, 9> kLawful{"+", "*", "&", "|", "^", "&&", "||", "min", "max"};

bool depends_on(const Lambda& lambda, int term, int parameter) {
  std::vector<bool> depends;
  for (const Term& each : lambda.terms) {
    depends.push_back(std::ssize(depends) == parameter ||
                      std::ranges::any_of(each.operands, [&](int operand) { return depends[operand]; }));
  }
  return depends[term];
}

// The term's own characters, with one name replaced by x.
std::string in_terms_of_x(const Lambda& lambda, const Term& term, std::string_view name) {
  const std::string_view characters = lambda.text.characters.substr(term.begin, term.end - term.begin);
  std::string text;
  size_t copied = 0;
  for (const Token& token : tokenize({lambda.text.argument, characters})) {
    text += characters.substr(copied, token.position - copied);
    text += token.spelling == name ? "x" : token.spelling;
    copied = token.position + token.spelling.size();
  }
  return text;
}

// Recognises op(a, g(b)), with the parameters and the operands either way round.
std::string spelling(const Request& request) {
  const Lambda lambda = parse({"combine", request.combine});
  const Term& root = lambda.terms[lambda.body];
  if (lambda.has_locals || lambda.patterns != std::vector{1, 1} || root.type != Term::Type::call ||
      root.operands.size() != 2 || std::ranges::find(kLawful, root.name) == kLawful.end()) {
    return {};
  }
  const auto [total, work] = std::minmax(root.operands[0], root.operands[1]);
  if (total > 1 || depends_on(lambda, work, total)) return {};
  const std::string map =
      concat("`x => ", in_terms_of_x(lambda, lambda.terms[work], lambda.terms[1 - total].name), '`');
  const std::string combine = root.name.starts_with('m') ? concat(root.name, "(a, b)") : concat("a ", root.name, " b");
  return concat(request.map.empty() ? "write map " + map : "end the map with " + map, " and combine `a, b => ", combine,
                '`');
}

}  // namespace

std::string advice(const Request& request) {
  const std::string exact = spelling(request);
  return concat("A combiner merges two partial results, grouped in any way",
                request.signature.mode == Mode::reduce ? " and in either order" : "",
                ", so work on one element belongs in the map: ",
                exact.empty() ? "a sum of squares is map `x => x*x` and combine `a, b => a + b`" : exact);
}

}  // namespace ballast::expr
