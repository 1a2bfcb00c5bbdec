#pragma once

#include <memory>

#include "expr/compile.hpp"

namespace ballast::expr {

// Compiles the request and checks its laws, unless that was done lately. Where this thread asked for it lately, the
// call takes no lock, allocates nothing and writes to no memory that another thread uses.
std::shared_ptr<const Compiled> compiled_for(const Request& request);

}  // namespace ballast::expr
