#pragma once

#include "backend/program.hpp"

namespace ballast::cpu {

// Rejoins the parts of complex numbers where only sums and products lie between their loads and their stores, their sum
// or their product, so that those are never separated. In the result, a load may have a complex type, and so may a
// whole accumulator, whose parts `finish` loads. A call on or to a complex number is a PairOperation.
Program pair_complex_parts(Program program, uint32_t uniform_inputs);

}  // namespace ballast::cpu
