#include "base/control_groups.hpp"

#include <algorithm>
#include <fstream>

namespace ballast::platform {
namespace {

// A container may see its own group as the root, under a path that names it from outside, so folders may be missing.
int64_t least_from(const std::string& root, std::string group, const char* file) {
  int64_t least = INT64_MAX;
  for (;; group.erase(group.rfind('/'))) {
    int64_t limit = 0;
    if (std::ifstream(root + group + file) >> limit && limit > 0) least = std::min(least, limit);
    if (group.find('/') == std::string::npos) return least;
  }
}

}  // namespace

// A line is "0::/path" in version 2, and "number:memory:/path" in version 1.
int64_t memory_limit(const std::string& memberships, const std::string& root) {
  int64_t least = INT64_MAX;
  std::ifstream lines(memberships);
  for (std::string number, controller, group;
       std::getline(lines, number, ':') && std::getline(lines, controller, ':') && std::getline(lines, group);) {
    if (controller.empty()) least = std::min(least, least_from(root, group, "/memory.max"));
    if (controller == "memory") least = std::min(least, least_from(root + "/memory", group, "/memory.limit_in_bytes"));
  }
  return least;
}

}  // namespace ballast::platform
