#pragma once

#include <vector>

#include "backend/program.hpp"
#include "expr/builder.hpp"
#include "expr/request.hpp"

namespace ballast::expr {

// A Program, and where a call finds what it reads.
struct Compiled {
  Program program;
  std::vector<Source> inputs;
  std::vector<Source> scalars;
  bool needs_float64 = false;

  // Reductions and scans only: the accumulator, with complex numbers whole.
  std::vector<DType> accumulator;
  // Reductions only: a map that finishes the identity, whose components follow the program's scalars.
  Program of_nothing;
};

Compiled compile(const Request& request);

// A map with no inputs yet, under a new id.
Program map_program(Function map, std::vector<DType> outputs);

}  // namespace ballast::expr
