#include "expressions/trial.hpp"

#include <algorithm>
#include <cmath>
#include <complex>
#include <numeric>

namespace expressions {
namespace {

using Kind = Recipe::Kind;
using Combiner = Recipe::Combiner;

ballast_dtype accumulator_of(ballast_dtype mapped) {
  return dtype_bytes(mapped) == 1 ? BALLAST_INT64 : dtype_bytes(mapped) == 2 ? BALLAST_FLOAT32 : mapped;
}

Shape random_shape(Random& random, int rank, int64_t elements) {
  Shape shape(rank);
  for (int64_t& extent : shape) {
    const bool last = &extent == &shape.back();
    const int64_t share = std::llround(std::pow(elements, static_cast<double>(random.below(100)) / 100));
    extent = last ? elements : random.one_in(5) ? 1 : share;
    elements = std::max<int64_t>(1, elements / extent);
  }
  if (rank > 0) std::swap(shape.back(), shape[random.below(rank)]);
  return shape;
}

// Contiguous, or with axes permuted, padded, stepped and reversed.
Layout random_layout(Random& random, const Shape& shape, ballast_dtype dtype, bool extremes) {
  const bool plain = random.one_in(3);
  std::vector<size_t> order(shape.size());
  std::iota(order.rbegin(), order.rend(), 0);
  for (size_t i = 1; !plain && i < order.size(); ++i) std::swap(order[i], order[random.below(i + 1)]);

  Layout layout{{}, shape, Shape(shape.size()), random.below(4)};
  int64_t span = plain || !random.one_in(4) ? 1 : 2;
  int64_t size = layout.offset + 3;
  for (const size_t axis : order) {
    const bool reversed = !plain && random.one_in(4);
    const int64_t reach = span * std::max<int64_t>(shape[axis] - 1, 0);
    layout.strides[axis] = reversed ? -span : span;
    layout.offset += reversed ? reach : 0;
    size += reach;
    span += reach + (!plain && random.one_in(3) ? 1 : 0);
  }
  while (std::ssize(layout.buffer) < size) layout.buffer.push_back(random.number(dtype, extremes));
  return layout;
}

// Steps through the given axes in row-major order, leaving the other coordinates as they are.
template <class Visit>
void for_each(const Shape& shape, const Shape& axes, Shape coordinates, Visit visit) {
  if (std::ranges::any_of(axes, [&](int64_t axis) { return shape[axis] == 0; })) return;
  for (int64_t index = 0;; ++index) {
    visit(coordinates, index);
    auto axis = axes.rbegin();
    for (; axis != axes.rend() && ++coordinates[*axis] == shape[*axis]; ++axis) coordinates[*axis] = 0;
    if (axis == axes.rend()) return;
  }
}

// A serial fold. All are exact but a sum of floats, which is kept in higher precision with a bound on its error.
class Reference {
 public:
  explicit Reference(const Recipe& recipe) : recipe_(recipe), total_{recipe.accumulator} {}

  void add(const Number& mapped) {
    const Number x = convert(mapped, recipe_.accumulator);
    if (count_ == 0 && recipe_.combiner != Combiner::affine) {
      total_ = x;
    } else if (recipe_.combiner == Combiner::affine) {
      total_ = binary("+", binary("*", total_, whole_number(x.dtype, 2 * count_ + 3)), x);
    } else if (recipe_.combiner != Combiner::arg_max) {
      total_ = binary(recipe_.combiner == Combiner::sum ? "+" : "max", total_, x);
    } else if (binary(">", x, total_).whole != 0 || (std::isnan(x.re) && !std::isnan(total_.re))) {
      total_ = x;
      winner_ = count_;
    }
    sum_ += std::complex<long double>(x.re, x.im);
    magnitudes_ += std::abs(x.re) + static_cast<long double>(std::abs(x.im));
    ++count_;
  }

  [[nodiscard]] Number value() const {
    return recipe_.combiner == Combiner::arg_max ? Number{BALLAST_INT64, winner_} : total_;
  }

  [[nodiscard]] bool allows(const Number& result) const {
    if (recipe_.combiner != Combiner::sum || is_whole(result.dtype)) return identical(result, value());
    // Whether a sum overflows depends on its order, but one with a term that is not finite never is.
    const bool wide = is_double(result.dtype);
    if (!std::isfinite(magnitudes_)) return !std::isfinite(result.re) || !std::isfinite(result.im);
    if (magnitudes_ > (wide ? 1e308 : 3e38)) return true;
    // No element goes through more than a few hundred additions.
    const long double bound = std::min<int64_t>(count_, 600) * std::ldexp(magnitudes_, wide ? -53 : -24);
    return std::abs(std::complex<long double>(result.re, result.im) - sum_) <= bound;
  }

 private:
  const Recipe& recipe_;
  Number total_;
  int64_t count_ = 0;
  int64_t winner_ = 0;
  std::complex<long double> sum_;
  long double magnitudes_ = 0;
};

std::string listed(const Shape& values) {
  std::string text = "(";
  for (const int64_t value : values) text += std::to_string(value) + ",";
  return text + ")";
}

}  // namespace

Recipe::Recipe(uint64_t seed) : seed(seed), kind(static_cast<Kind>(seed % 3)) {
  Random random(seed);
  // Every dtype comes first within twelve recipes of a kind.
  inputs.push_back(static_cast<ballast_dtype>(1 + seed / 3 % BALLAST_BOOL));
  for (int64_t more = random.one_in(10) ? 7 : random.below(3); more > 0; --more) {
    inputs.push_back(random.one_in(2) ? inputs[0] : random.dtype());
  }
  expression = random_expression(random, inputs);
  std::string body = expression.text;
  output = expression.dtype;

  if (kind != Kind::map) {
    output = accumulator = accumulator_of(expression.dtype);
    combiner = is_complex(output) ? Combiner::sum
                                  : random.among({Combiner::sum, Combiner::sum, Combiner::max, Combiner::arg_max});
    if (kind == Kind::scan && is_whole(output) && random.one_in(2)) combiner = Combiner::affine;
    texts.combine = combiner == Combiner::sum ? "a, b => a + b" : "a, b => max(a, b)";
    if (combiner == Combiner::sum) texts.identity = {0};
  }
  if (combiner == Combiner::arg_max) {
    body = "(" + body + ", index)";
    texts.combine =
        "a, b => (a[0] == b[0] || isnan(a[0]) && isnan(b[0]) ? a[1] < b[1] : a[0] > b[0] || isnan(a[0])) ? a : b";
    texts.finish = "(v, i) => i";
    output = BALLAST_INT64;
  } else if (combiner == Combiner::affine) {
    body = "(" + dtype_name(output) + "(2 * index + 3), " + body + ")";
    texts.combine = "(a, b), (c, d) => (a * c, b * c + d)";
    texts.finish = "(a, b) => b";
    texts.identity = {1, 0};
  }
  for (size_t i = 0; i < inputs.size(); ++i) texts.map += (i > 0 ? ", x" : "x") + std::to_string(i);
  texts.map += " => " + body;
}

int64_t Layout::position(const Shape& coordinates) const {
  int64_t at = offset;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] > 1) at += strides[axis] * coordinates[coordinates.size() - shape.size() + axis];
  }
  return at;
}

Trial::Trial(const Recipe& recipe, uint64_t number, int64_t elements) : recipe_(recipe), number_(number) {
  Random random(recipe.seed << 20 | number);
  const int least_rank = recipe.kind == Kind::scan || elements > 1 ? 1 : 0;
  const int rank = random.one_in(12) ? BALLAST_MAX_RANK : least_rank + static_cast<int>(random.below(4));
  shape_ = random_shape(random, rank, elements);
  const bool has_identity = !recipe.texts.identity.empty();
  if (elements < 100 && rank > 0 && (has_identity || recipe.kind != Kind::reduce) && random.one_in(6)) {
    shape_[random.below(rank)] = 0;
  }
  for (int axis = 0; axis < rank; ++axis) {
    if (recipe.kind != Kind::reduce || !random.one_in(3)) folded_axes_.push_back(axis);
  }
  if (recipe.kind == Kind::scan) folded_axes_ = {random.below(rank)};
  keepdims_ = random.one_in(2);
  exclusive_ = recipe.kind == Kind::scan && has_identity && random.one_in(2);
  capture_ = static_cast<int>(random.below(40));

  // In a long fold, one NaN would hide everything else.
  const bool extremes = recipe.kind == Kind::map || (elements < 100 && random.one_in(2));
  for (const ballast_dtype dtype : recipe.inputs) {
    Shape shape = shape_;
    if (!inputs_.empty() && random.one_in(3)) {
      shape.erase(shape.begin(), shape.begin() + random.below(rank + 1));
      for (int64_t& extent : shape) extent = random.one_in(3) ? 1 : extent;
    }
    inputs_.push_back(random_layout(random, shape, dtype, extremes));
  }
  Shape output_shape = shape_;
  for (const int64_t axis : folded_axes_) output_shape[axis] = recipe.kind == Kind::reduce ? 1 : shape_[axis];
  output_ = random_layout(random, output_coordinates(output_shape), recipe.output, false);
}

Shape Trial::output_coordinates(const Shape& coordinates) const {
  Shape kept = coordinates;
  if (recipe_.kind != Kind::reduce || keepdims_) return kept;
  for (auto axis = folded_axes_.rbegin(); axis != folded_axes_.rend(); ++axis) kept.erase(kept.begin() + *axis);
  return kept;
}

std::vector<Number> Trial::run(ballast_device device) const {
  const auto upload = [&](const Layout& layout) { return Array(device, layout.buffer[0].dtype, layout.buffer); };
  Call call = recipe_.texts;
  for (const Layout& input : inputs_)
    call.inputs.emplace_back(upload(input).view(input.shape, input.strides, input.offset));
  const Array buffer = upload(output_);
  call.outputs = {buffer.view(output_.shape, output_.strides, output_.offset)};
  call.captures = {capture_};
  call.axes = folded_axes_;
  call.keepdims = keepdims_;
  call.exclusive = exclusive_;
  (recipe_.kind == Kind::map ? map : recipe_.kind == Kind::reduce ? reduce : scan)(call);
  return buffer.read();
}

Number Trial::evaluate(const Shape& coordinates, int64_t index) const {
  std::vector<Number> values;
  values.reserve(inputs_.size());
  for (const Layout& input : inputs_) values.push_back(input.buffer[input.position(coordinates)]);
  return recipe_.expression.evaluate({values, index, capture_});
}

std::optional<std::string> Trial::fault(std::vector<Number> buffer) const {
  std::optional<std::string> first;
  // What has been judged is put back as it was, so that anything else that changed is left over.
  const auto judge = [&](const Shape& coordinates, const Number& expected, auto allows) {
    const int64_t at = output_.position(output_coordinates(coordinates));
    if (!first && !allows(buffer[at])) {
      first = "at " + listed(coordinates) + " it is " + to_string(buffer[at]) + ", not " + to_string(expected);
    }
    buffer[at] = output_.buffer[at];
  };

  Shape other_axes;
  for (int64_t axis = 0; axis < std::ssize(shape_); ++axis) {
    if (std::ranges::count(folded_axes_, axis) == 0) other_axes.push_back(axis);
  }
  for_each(shape_, other_axes, Shape(shape_.size()), [&](const Shape& start, int64_t) {
    Reference fold(recipe_);
    const auto judge_fold = [&](const Shape& at) {
      judge(at, fold.value(), [&](const Number& x) { return fold.allows(x); });
    };
    for_each(shape_, folded_axes_, start, [&](const Shape& at, int64_t index) {
      const Number mapped = evaluate(at, index);
      if (recipe_.kind == Kind::map) {
        const Number stored = cast(mapped, recipe_.output);
        return judge(at, stored, [&](const Number& x) { return identical(x, stored); });
      }
      if (exclusive_) judge_fold(at);
      fold.add(mapped);
      if (recipe_.kind == Kind::scan && !exclusive_) judge_fold(at);
    });
    if (recipe_.kind == Kind::reduce) judge_fold(start);
  });
  if (!first && !std::ranges::equal(buffer, output_.buffer, identical)) first = "it wrote outside the output";
  return first;
}

std::string Trial::describe() const {
  std::string text = "seed " + std::to_string(recipe_.seed) + ", trial " + std::to_string(number_) + ": " +
                     recipe_.texts.map + "; " + recipe_.texts.combine + (exclusive_ ? "; exclusive" : "") + "; axes " +
                     listed(folded_axes_);
  for (const Layout& input : inputs_) {
    text += "; " + dtype_name(input.buffer[0].dtype) + listed(input.shape) + listed(input.strides);
  }
  return text + " into " + listed(output_.shape) + listed(output_.strides);
}

}  // namespace expressions
