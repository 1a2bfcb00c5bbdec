#pragma once

#include "array/array.hpp"

namespace ballast {

// False only where the two certainly share no byte, as with disjoint blocks of one matrix.
bool may_overlap(const Array& a, const Array& b);

// Whether each element of one is the very same memory as that element of the other.
bool same_view(const Array& a, const Array& b);

}  // namespace ballast
