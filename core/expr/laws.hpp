#pragma once

#include "expr/compile.hpp"

namespace ballast::expr {

// Tries the combiner on fixed small values passed through the map, and refuses it with a counter-example if it is not
// associative or, in a reduction, not commutative.
void check_laws(const Request& request, const Compiled& compiled);

}  // namespace ballast::expr
