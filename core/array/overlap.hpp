#pragma once

#include "array/array.hpp"

namespace ballast {

// For views whose spans of bytes meet.
bool may_interleave(const Array& a, const Array& b);

// False only where the two certainly share no byte, as with disjoint blocks of one matrix.
inline bool may_overlap(const Array& a, const Array& b) {
  return a.first_byte() < b.end_byte() && b.first_byte() < a.end_byte() && may_interleave(a, b);
}

// Whether each element of one is the very same memory as that element of the other.
bool same_view(const Array& a, const Array& b);

}  // namespace ballast
