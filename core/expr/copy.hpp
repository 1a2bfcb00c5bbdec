#pragma once

#include "array/operands.hpp"

// Copies, casts and fills: maps with fixed texts.
namespace ballast::expr {

// target[...] = source, which is broadcast, and converted as an explicit cast would.
void assign(Stream* stream, const Value& source, const Array& target);

// A new row-major array.
Array copy(Stream* stream, const Array& source, DType dtype);

// A copy that a routine makes for its own sake, which the device's statistics and the call log show.
Array stage(Stream& stream, const Array& source, std::string_view argument);
// Shows a copy that was made some other way in the same two places.
void note_staging(Stream& stream, std::string_view argument);

}  // namespace ballast::expr
