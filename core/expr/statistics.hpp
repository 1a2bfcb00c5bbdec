#pragma once

#include "expr/expr.hpp"

// The named reductions and scans. The scan writes and returns `out` or, where that is null, returns a new array.
namespace ballast::expr {

Made sum(Stream* stream, const Array& x, Target out, Axes axes, bool keepdims, std::optional<DType> dtype);
Made prod(Stream* stream, const Array& x, Target out, Axes axes, bool keepdims, std::optional<DType> dtype);
Made mean(Stream* stream, const Array& x, Target out, Axes axes, bool keepdims, std::optional<DType> dtype);
Made min(Stream* stream, const Array& x, Target out, Axes axes, bool keepdims);
Made max(Stream* stream, const Array& x, Target out, Axes axes, bool keepdims);
Made argmin(Stream* stream, const Array& x, Target out, Axes axes, bool keepdims);
Made argmax(Stream* stream, const Array& x, Target out, Axes axes, bool keepdims);
Made any(Stream* stream, const Array& x, Target out, Axes axes, bool keepdims);
Made all(Stream* stream, const Array& x, Target out, Axes axes, bool keepdims);
Array cumsum(Stream* stream, const Array& x, const Array* out, int64_t axis, std::optional<DType> dtype);

}  // namespace ballast::expr
