#pragma once

#include <optional>

#include "backends/cpu/expressions/kernels.hpp"

namespace ballast::cpu {

// The map of a Euclidean norm, which adds each square to a small, a medium or a large sum, by the part's magnitude.
// Almost every block has only medium parts and zeros, and so adds plain squares to the medium sum and 0 to the others.
struct Norm {
  NormKernel kernel;
  double lowest;  // of the medium magnitudes
  double highest;
};

std::optional<Norm> recognise_norm(const Program& program);

}  // namespace ballast::cpu
