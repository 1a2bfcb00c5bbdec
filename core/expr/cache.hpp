#pragma once

#include <memory>

#include "expr/compile.hpp"

namespace ballast::expr {

// Ends a hold. It counts without atomics, so a hold stays on its thread.
struct EndHold {
  int* holds = nullptr;
  void operator()(const Compiled* /*held*/) const noexcept { --*holds; }
};

// Keeps a program alive, whatever its thread compiles meanwhile.
using Held = std::unique_ptr<const Compiled, EndHold>;

// Compiles the request and checks its laws, unless that was done lately. Where this thread asked for it lately, the
// call takes no lock, allocates nothing and writes to no memory that another thread uses.
Held compiled_for(const Request& request);

}  // namespace ballast::expr
