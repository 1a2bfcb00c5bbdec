#include "expr/typing.hpp"

#include <utility>

#include "base/error.hpp"
#include "expr/formulas.hpp"
#include "expr/scalars.hpp"

namespace ballast::expr {
namespace {

// Signed and unsigned integers are one class of number.
Kind category(DType dtype) { return is_integer(dtype) ? Kind::signed_integer : kind(dtype); }

DType promote_strong(DType a, DType b) {
  if (a == b) return a;
  if (kind(a) < kind(b)) std::swap(a, b);
  if (b == DType::boolean || (is_float(a) && !is_float(b))) return a;
  if (is_complex(a)) return complex_of(promote_strong(real_part(a), real_part(b)));
  if (is_16_bit(a) && is_16_bit(b)) return DType::float32;
  if (kind(a) == kind(b)) return size_of(a) > size_of(b) ? a : b;
  if (b == DType::uint64) fail(Status::dtype_mismatch, "no dtype holds both ", a, " and uint64; cast one of them");
  return size_of(a) > size_of(b) ? a : DType::int64;
}

Opcode rounding_of(DType dtype) {
  return dtype == DType::float16 ? Opcode::round_to_float16 : Opcode::round_to_bfloat16;
}

Wire cast_part(Wire part, DType dtype) {
  if (is_16_bit(dtype)) {
    // Every integer in float16's range is exact in float32.
    const bool rounds_twice = part.type() == DType::float64 || (is_integer(part.type()) && dtype == DType::bfloat16);
    return apply(rounding_of(dtype), rounds_twice ? narrow_to_odd(part) : convert(part, DType::float32));
  }
  const Wire result = convert(part, compute_type(dtype));
  if (dtype != DType::uint8) return result;
  return is_float(part.type()) ? min(result, result.like(255)) : result & result.like(255);
}

Wire adopt_leaf(Wire part, DType dtype) {
  if (const auto value = part.constant()) {
    if (!fits(*value, dtype)) fail(Status::invalid_expression, describe(*value), " does not fit in ", dtype);
    return part.builder().constant(*value, dtype);
  }
  if (part.node().opcode != Opcode::scalar) return cast_part(part, dtype);
  Source source = Source::of(part.node());
  source.dtype = dtype;
  return part.builder().leaf(Opcode::scalar, source);
}

// Casts a weak value at its leaves where that gives the same result, so that `c ? 1.5 : -$0` needs no float64 on the
// device and integers are checked against the range. Choices may nest without limit, hence the explicit stack.
Wire adopt(Wire root, DType dtype) {
  Builder& builder = root.builder();
  auto& done = builder.adoptions();
  const auto adopted = [&](Wire part) { return Wire(builder, done.at({part.id(), dtype})); };
  std::vector<Wire> pending{root};
  const auto ready = [&](Wire part) {
    if (done.contains({part.id(), dtype})) return true;
    pending.push_back(part);
    return false;
  };
  while (!pending.empty()) {
    const Wire part = pending.back();
    const Opcode opcode = part.node().opcode;
    Wire result;
    if (opcode == Opcode::select) {
      if (!ready(part.operand(1)) || !ready(part.operand(2))) continue;
      result = select(part.operand(0), adopted(part.operand(1)), adopted(part.operand(2)));
    } else if (opcode == Opcode::negate && is_float(part.type()) && is_float(dtype)) {
      if (!ready(part.operand(0))) continue;
      result = -adopted(part.operand(0));
    } else {
      result = adopt_leaf(part, dtype);
    }
    done[{part.id(), dtype}] = result.id();
    pending.pop_back();
  }
  return adopted(root);
}

}  // namespace

Typed literal(Builder& builder, const Scalar& value) {
  const DType dtype = own_dtype(value);
  Typed result{{dtype, dtype != DType::boolean}, builder.constant(value, real_part(dtype)), {}};
  if (is_complex(dtype)) result.im = result.re.like(value.imag);
  return result;
}

Typed host_scalar(Builder& builder, const Source& source) {
  const auto part = [&](uint16_t which) {
    return builder.leaf(Opcode::scalar, {source.number, source.origin, real_part(source.dtype), which});
  };
  return {{source.dtype, source.dtype != DType::boolean}, part(0), is_complex(source.dtype) ? part(1) : Wire()};
}

Typed element(Builder& builder, const Source& source) {
  const Wire re = builder.leaf(Opcode::load, source);
  return {{source.dtype}, re, is_complex(source.dtype) ? builder.leaf(Opcode::load_imag, source) : Wire()};
}

DType complex_of(DType dtype) { return real_part(dtype) == DType::float64 ? DType::complex128 : DType::complex64; }

Type promote(Type a, Type b) {
  if (a.weak && b.weak) {
    if (is_integer(a.dtype) && is_integer(b.dtype)) return a.dtype == DType::uint64 ? a : b;
    return kind(a.dtype) > kind(b.dtype) ? a : b;
  }
  if (a.weak) std::swap(a, b);
  if (!b.weak) return {promote_strong(a.dtype, b.dtype)};
  if (category(b.dtype) <= category(a.dtype)) return a;
  return {is_float(a.dtype) ? complex_of(a.dtype) : b.dtype};
}

Type promote_to_float(Type a, Type b) {
  return is_float(a.dtype) || is_float(b.dtype) ? promote(a, b) : Type{DType::float64, a.weak && b.weak};
}

Typed cast(const Typed& value, DType dtype) {
  if (value.true_value && is_float(dtype)) return cast({{DType::float64}, *value.true_value, {}}, dtype);
  if (value.dtype == dtype && (!is_16_bit(dtype) || is_rounded(value))) return {{dtype}, value.re, value.im};
  const auto part = [&](Wire wire) { return (value.weak ? adopt : cast_part)(wire, real_part(dtype)); };
  const Wire re = part(value.re);
  if (!is_complex(value.dtype)) return {{dtype}, re, is_complex(dtype) ? re.like(0) : Wire()};
  if (is_complex(dtype)) return {{dtype}, re, part(value.im)};
  if (dtype == DType::boolean) return {{dtype}, re | part(value.im), {}};
  fail(Status::dtype_mismatch, "a cast from ", value.dtype, " to ", dtype,
       " would drop the imaginary part; take real(z), imag(z) or abs(z) first");
}

Typed convert(const Typed& value, Type type) {
  const Typed result = cast(value, is_16_bit(type.dtype) ? DType::float32 : type.dtype);
  return {type, result.re, result.im};
}

Typed wrapped(const Typed& value) {
  return value.dtype == DType::uint8 ? Typed{value, cast_part(value.re, DType::uint8), {}} : value;
}

bool is_rounded(const Typed& value) {
  if (!is_16_bit(value.dtype)) return false;
  const Node node = value.re.node();
  return node.opcode == rounding_of(value.dtype) ||
         (node.opcode == Opcode::load && Source::of(node).dtype == value.dtype);
}

bool converts_to(Type type, DType dtype) {
  return type.weak ? category(type.dtype) <= category(dtype) : kind(type.dtype) <= kind(dtype);
}

}  // namespace ballast::expr
