#pragma once

#include <string>

#include "expr/request.hpp"

namespace ballast::expr {

// How to write a fold whose combiner broke a law. Where the map was folded into the combiner, it spells out both.
std::string advice(const Request& request);

}  // namespace ballast::expr
