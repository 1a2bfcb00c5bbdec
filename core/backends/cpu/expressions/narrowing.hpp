#pragma once

#include <span>

#include "backend/program.hpp"

namespace ballast::cpu {

// Whether `narrow_to_bytes` is worth trying. A program does not say how large its scalars are, so each call is asked.
bool may_narrow(const Program& program, std::span<const uint64_t> scalars);

// Has a map compute in bytes if all of it can, and so a reduction to a minimum or maximum, or to whether any or all are
// true. Scalars must be below 256. In the result, nodes and the accumulator may be uint8: a comparison then gives 0 or
// 1, and so does `convert`, while `select`, and a combiner's `bit_and` and `bit_or`, take any byte but 0 as true.
Program narrow_to_bytes(Program program);

}  // namespace ballast::cpu
