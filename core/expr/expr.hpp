#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "array/operands.hpp"
#include "base/inline_vector.hpp"

// Map, reduce and scan from text. A null stream is the default stream of the operands' device. Each call writes the
// `outputs` that it is given and returns nothing or, given none, returns new arrays.
namespace ballast::expr {

using Values = std::span<const Value>;
using Outputs = std::span<const Array* const>;

// `inputs` are the lambda's parameters, and `captures` (host scalars or rank-0 arrays) are its $0, $1, ...
// Inputs broadcast to the outputs' shape, where there are outputs.
std::vector<Array> map(Stream* stream, std::string_view text, Values inputs, Values captures, Outputs outputs);

struct Fold {
  std::string_view map;  // empty: the inputs as they are
  std::string_view combine;
  std::string_view finish;  // empty: the accumulator as it is
  Values identity;          // host scalars, one a component; without any, an empty input is refused
  Values captures;
  std::optional<DType> dtype;  // of the accumulator
};

// No axes at all (not an empty list) means every axis.
using Axes = std::optional<std::span<const int64_t>>;

std::vector<Array> reduce(Stream* stream, const Fold& fold, Values inputs, Axes axes, bool keepdims, Outputs outputs);

// The same for results of one element each, which go to the host. It waits for them.
using Numbers = InlineVector<Scalar, kMaxOutputs>;
void reduce(Stream* stream, const Fold& fold, Values inputs, Axes axes, Numbers& results);

// Where the one result of a named reduction goes: into an array, to the host, or with neither into a new array.
struct Target {
  Target(const Array* given) : array(given) {}  // NOLINT(google-explicit-constructor)
  Target(Scalar& number) : host(&number) {}     // NOLINT(google-explicit-constructor)

  const Array* array = nullptr;
  Scalar* host = nullptr;
};
// The new array, if a call made one.
using Made = std::optional<Array>;
Made reduce(Stream* stream, const Fold& fold, Values inputs, Axes axes, bool keepdims, Target target);

std::vector<Array> scan(Stream* stream, const Fold& fold, Values inputs, int64_t axis, bool exclusive, Outputs outputs);

}  // namespace ballast::expr
