#include "expr/lower.hpp"

#include <utility>

#include "base/dims.hpp"
#include "expr/builtins.hpp"

namespace ballast::expr {
namespace {

std::string shape_of(size_t components) { return components == 1 ? "one value" : concat("a tuple of ", components); }

class Lowering {
 public:
  Lowering(Builder& builder, const Lambda& lambda, Role role, const Signature& signature)
      : builder_(builder), lambda_(lambda), role_(role), signature_(signature) {}

  Tuple run(std::span<const Tuple> arguments) {
    bind(arguments);
    for (const Term& term : std::span(lambda_.terms).subspan(values_.size())) {
      try {
        values_.push_back(lower(term));
      } catch (const Error& error) {
        lambda_.text.refuse(term.position, error.what(), error.status());
      }
    }
    return values_[lambda_.body];
  }

 private:
  void unpack(const Tuple& tuple) {
    for (const Typed& component : tuple) values_.push_back({component});
  }

  // Each parameter takes one argument or, where there is a name for every component, each name takes one component.
  void bind(std::span<const Tuple> arguments) {
    if (lambda_.patterns.size() == arguments.size()) {
      for (size_t i = 0; i < arguments.size(); ++i) bind(lambda_.patterns[i], arguments[i]);
      return;
    }
    for (const Tuple& argument : arguments) unpack(argument);
    if (lambda_.patterns == std::vector<int>(values_.size(), 1)) return;
    const std::string wanted = role_ == Role::map ? concat("the call has ", arguments.size(), " inputs")
                               : role_ == Role::combine
                                   ? concat("it is given two, each ", shape_of(arguments[0].size()))
                                   : concat("it is given ", shape_of(arguments[0].size()));
    lambda_.text.refuse(0, concat("the lambda has ", lambda_.patterns.size(), " parameters, but ", wanted));
  }

  void bind(size_t names, const Tuple& argument) {
    if (names == 1) return values_.push_back(argument);
    if (names == argument.size()) return unpack(argument);
    lambda_.text.refuse(lambda_.terms[values_.size()].position,
                        concat("this parameter has ", names, " names, but it is given ", shape_of(argument.size())));
  }

  [[nodiscard]] const Tuple& operand(const Term& term, size_t which) const { return values_[term.operands[which]]; }

  [[nodiscard]] const Typed& single(const Term& term, size_t which) const {
    const Tuple& value = operand(term, which);
    if (value.size() == 1) return value[0];
    fail(Status::invalid_expression, '\'', term.name, "' takes single values, not ", shape_of(value.size()),
         "; name the components, as in (v, i), or pick one, as in a[0]");
  }

  Tuple lower(const Term& term) {
    switch (term.type) {
      case Term::Type::literal: return {literal(builder_, term.value)};
      case Term::Type::capture: return {capture(term.value.integer)};
      case Term::Type::position: return {index(Source::Origin::position, 0)};
      case Term::Type::coordinate: return {index(Source::Origin::coordinate, term.value.integer)};
      case Term::Type::count: return {count()};
      case Term::Type::tuple: return tuple(term);
      case Term::Type::component: return {component(operand(term, 0), term.value.integer)};
      case Term::Type::unpacked: return unpacked(operand(term, 0), term.value.integer);
      case Term::Type::conditional: return conditional(single(term, 0), operand(term, 1), operand(term, 2));
      default: return {call(term)};
    }
  }

  Typed capture(int64_t ordinal) {
    if (ordinal >= signature_.capture_count) {
      fail(Status::invalid_expression, "there is no $", ordinal, ": the call has ", int{signature_.capture_count},
           " captures");
    }
    const int number = signature_.input_count + static_cast<int>(ordinal);
    if (role_ != Role::map && !signature_.arguments[number].on_host) {
      fail(Status::invalid_expression, '$', ordinal, " is an array, which only the map can read; pass a host scalar");
    }
    return argument_value(builder_, signature_, number);
  }

  Typed index(Source::Origin origin, int64_t axis) {
    if (role_ != Role::map) {
      fail(Status::invalid_expression, "only the map has an index; carry it along, as in x => (x, index)");
    }
    if (axis < -kMaxRank || axis >= kMaxRank) fail(Status::invalid_expression, "no array has an axis ", axis);
    return element(builder_, {static_cast<int32_t>(axis), origin});
  }

  Typed count() {
    if (role_ != Role::finish || signature_.mode != Mode::reduce) {
      fail(Status::invalid_expression, "only the finish of a reduction has a count");
    }
    return host_scalar(builder_, {0, Source::Origin::count});
  }

  [[nodiscard]] Tuple tuple(const Term& term) const {
    Tuple flat;
    for (const int item : term.operands) {
      flat.insert(flat.end(), values_[item].begin(), values_[item].end());
      if (flat.size() > kMaxOutputs)
        fail(Status::invalid_expression, "more components than the limit of ", kMaxOutputs);
    }
    return flat;
  }

  static Typed component(const Tuple& tuple, int64_t number) {
    const int64_t size = std::ssize(tuple);
    if (number < -size || number >= size)
      fail(Status::invalid_expression, shape_of(size), " has no component ", number);
    return tuple[number < 0 ? number + size : number];
  }

  static Tuple unpacked(const Tuple& tuple, int64_t names) {
    if (names != std::ssize(tuple))
      fail(Status::invalid_expression, names, " names are given ", shape_of(tuple.size()));
    return tuple;
  }

  static Tuple conditional(const Typed& condition, const Tuple& if_true, const Tuple& if_false) {
    if (if_true.size() != if_false.size()) {
      fail(Status::invalid_expression, "one branch is ", shape_of(if_true.size()), " and the other is ",
           shape_of(if_false.size()));
    }
    Tuple result;
    for (size_t i = 0; i < if_true.size(); ++i) result.push_back(choose(condition, if_true[i], if_false[i]));
    return result;
  }

  [[nodiscard]] Typed call(const Term& term) const {
    Tuple operands;
    for (size_t i = 0; i < term.operands.size(); ++i) operands.push_back(single(term, i));
    return apply_builtin(term.name, operands);
  }

  Builder& builder_;
  const Lambda& lambda_;
  Role role_;
  const Signature& signature_;
  std::vector<Tuple> values_;  // one a term
};

}  // namespace

Typed argument_value(Builder& builder, const Signature& signature, int number) {
  const ArgumentType type = signature.arguments[number];
  const Source source{number, Source::Origin::argument, type.dtype};
  return type.on_host ? host_scalar(builder, source) : element(builder, source);
}

Tuple lower(Builder& builder, const Lambda& lambda, Role role, std::span<const Tuple> arguments,
            const Signature& signature) {
  return Lowering(builder, lambda, role, signature).run(arguments);
}

}  // namespace ballast::expr
