#pragma once

#include "abi/table.hpp"
#include "support/arrays.hpp"

namespace ballast::test {

struct OperandType {
  ballast_dtype dtype;
  Shape shape;
};

// What fits an array argument in a call of order `n` in `dtype`. Bands have one diagonal on each side.
OperandType operand_type(const Function& function, const Argument& argument, int64_t n, ballast_dtype dtype);

// The function that releases a handle of the kind "device", "stream", "event" or "array", or null for any other.
using Release = ballast_status (*)(uint64_t);
Release release_of(std::string_view kind);

int64_t live_handles();

}  // namespace ballast::test
