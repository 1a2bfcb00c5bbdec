#pragma once

#include "conformance/routine.hpp"

namespace ballast::test {

// Case number `index` of a routine: the same on every device and in every run. Its dtypes take turns.
Case sample(const Routine& routine, int64_t index);

// A case of the given sizes that does real work on operands that BLAS can address, with its flags sampled.
Case plain_sample(const Routine& routine, ballast_dtype dtype, const std::array<int64_t, 3>& sizes, int64_t batch,
                  int64_t index);

// `usual`, scaled by the percentage in BALLAST_TEST_EFFORT, and at least 1.
int64_t scaled_by_effort(int64_t usual);

}  // namespace ballast::test
