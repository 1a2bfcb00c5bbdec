#include "conformance/kernel_log.hpp"

#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

namespace ballast::test::kernel_log {
namespace {

const char* path() { return std::getenv("BALLAST_LOG"); }

}  // namespace

bool exists() { return path() != nullptr && access(path(), W_OK) == 0; }

void clear() { ASSERT_TRUE(!exists() || truncate(path(), 0) == 0); }

testing::AssertionResult shows(const std::string& kernels) {
  if (!exists()) return testing::AssertionSuccess();
  std::string lines;
  std::getline(std::ifstream(path()), lines, '\0');
  std::istringstream names(kernels);
  for (std::string name; names >> name;) {
    if (lines.find("kernel=" + name + ' ') != std::string::npos) continue;
    return testing::AssertionFailure() << name
                                       << " was not reached. If its rule has moved, move the case with it. The log:\n"
                                       << lines.substr(0, 2000);
  }
  return testing::AssertionSuccess();
}

}  // namespace ballast::test::kernel_log
