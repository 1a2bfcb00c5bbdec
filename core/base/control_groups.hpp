#pragma once

#include <cstdint>
#include <string>

namespace ballast::platform {

// The least limit on memory among Linux's control groups that the file `memberships` lists, and those above them, in
// the tree mounted at `root`. INT64_MAX where there is none. Past it the system kills the process, with no error first.
int64_t memory_limit(const std::string& memberships, const std::string& root);

}  // namespace ballast::platform
