#pragma once

#include <functional>
#include <string>

#include "conformance/routine.hpp"

namespace ballast::test {

// Changes a call on its way to the library, unknown to the oracle.
using Sabotage = std::function<void(Call&)>;

// Runs a case, and says what was wrong, or "" if nothing was. It checks each result against the oracle, that every
// other byte of every buffer is as it was, and that operands which BLAS can address were not copied.
std::string fault_in(const Case& c, ballast_device device, const Sabotage& sabotage = {});

}  // namespace ballast::test
