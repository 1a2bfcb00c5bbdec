#pragma once

#include <optional>
#include <vector>

#include "expr/builder.hpp"

// Which type a result has, and how a value gets there. Refusals are thrown with no position, which lowering adds.
namespace ballast::expr {

struct Type {
  DType dtype;
  // Made of literals and host scalars alone. It is computed in `dtype`, and adopts the type of what it meets.
  bool weak = false;

  friend bool operator==(const Type&, const Type&) = default;
};

struct Typed : Type {
  Wire re;
  Wire im;  // only where it is complex
  // For a weak integer that comes of a power, and so may have wrapped or lost a fraction: its value in float64.
  std::optional<Wire> true_value{};
};

// A single value is a tuple of one.
using Tuple = std::vector<Typed>;

Typed literal(Builder& builder, const Scalar& value);
// A host number, whose own dtype `source` gives.
Typed host_scalar(Builder& builder, const Source& source);
Typed element(Builder& builder, const Source& source);

Type promote(Type a, Type b);
// As promote, but where neither is a float the result is float64.
Type promote_to_float(Type a, Type b);
// The complex dtype whose parts hold `dtype`.
DType complex_of(DType dtype);

// An implicit conversion, which does not round to 16 bits.
Typed convert(const Typed& value, Type type);
Typed cast(const Typed& value, DType dtype);
// Brings a uint8 that was computed in 32 bits back into its range.
Typed wrapped(const Typed& value);
// Whether it is a 16-bit float with no extra precision.
bool is_rounded(const Typed& value);
// Whether `type` can become `dtype` without an explicit cast.
bool converts_to(Type type, DType dtype);

}  // namespace ballast::expr
