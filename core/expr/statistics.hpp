#pragma once

#include "expr/expr.hpp"

// The named reductions and scans. Each writes and returns `out` or, where that is null, returns a new array.
namespace ballast::expr {

Array sum(Stream* stream, const Array& x, const Array* out, Axes axes, bool keepdims, std::optional<DType> dtype);
Array prod(Stream* stream, const Array& x, const Array* out, Axes axes, bool keepdims, std::optional<DType> dtype);
Array mean(Stream* stream, const Array& x, const Array* out, Axes axes, bool keepdims, std::optional<DType> dtype);
Array min(Stream* stream, const Array& x, const Array* out, Axes axes, bool keepdims);
Array max(Stream* stream, const Array& x, const Array* out, Axes axes, bool keepdims);
Array argmin(Stream* stream, const Array& x, const Array* out, Axes axes, bool keepdims);
Array argmax(Stream* stream, const Array& x, const Array* out, Axes axes, bool keepdims);
Array any(Stream* stream, const Array& x, const Array* out, Axes axes, bool keepdims);
Array all(Stream* stream, const Array& x, const Array* out, Axes axes, bool keepdims);
Array cumsum(Stream* stream, const Array& x, const Array* out, int64_t axis, std::optional<DType> dtype);

}  // namespace ballast::expr
