#pragma once

#include <optional>

#include "backends/cpu/expressions/combiner.hpp"

namespace ballast::cpu {

// An arg-max or arg-min, however its combiner is written: the first NaN wins, else the first extreme value. That order
// is total, so every tree gives the same result, and a search gives it without carrying an index in each lane, and ends
// at a value that none can beat. The same holds for an extreme of integers, and for whether any or all are true.
struct Search {
  SearchKernel kernel;
  std::optional<size_t> index_input{};  // which the map only passes on, as the second component
  std::optional<size_t> keyed_input{};  // which the kernel reads in place of the map's result
};

// It also gives the combiner one loop, for the work that is no search along a line.
std::optional<Search> recognise_search(const Program& program, uint32_t uniform_inputs, Combiner& combiner);

}  // namespace ballast::cpu
