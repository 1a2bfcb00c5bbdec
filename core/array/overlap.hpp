#pragma once

#include <string_view>

#include "array/array.hpp"
#include "base/error.hpp"

namespace ballast {

// For views whose spans of bytes meet.
bool may_interleave(const Array& a, const Array& b);

// False only where the two certainly share no byte, as with disjoint blocks of one matrix.
inline bool may_overlap(const Array& a, const Array& b) {
  return a.first_byte() < b.end_byte() && b.first_byte() < a.end_byte() && may_interleave(a, b);
}

// For two outputs of one call.
inline void check_apart(const Array& a, std::string_view a_name, const Array& b, std::string_view b_name) {
  if (may_overlap(a, b)) fail(Status::overlap, a_name, " may overlap ", b_name, "; each needs memory of its own");
}

// Whether each element of one is the very same memory as that element of the other.
bool same_view(const Array& a, const Array& b);

}  // namespace ballast
