#include "base/library.hpp"

namespace ballast {

Library::Library(std::string_view title, const std::vector<std::string>& candidates, std::string_view remedy)
    : remedy_(remedy) {
  std::string tried;
  for (const std::string& candidate : candidates) {
    std::string why;
    handle_ = platform::open_library(candidate, why);
    if (handle_ != nullptr) {
      path_ = candidate;
      return;
    }
    tried += concat("\n  ", why);
  }
  fail(Status::unavailable, title, " could not be loaded. ", remedy, " Tried:", tried);
}

}  // namespace ballast
