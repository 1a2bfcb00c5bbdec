#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/platform.hpp"

namespace ballast {

// A vendor's library, opened at run time and never closed.
class Library {
 public:
  // Opens the first candidate (a soname or a path) that loads, or fails as unavailable with all that was tried.
  // `remedy` says how to get the library.
  Library(std::string_view title, const std::vector<std::string>& candidates, std::string_view remedy);

  // Null where the library lacks it.
  template <class Function>
  Function* find(const std::string& symbol) const {
    return reinterpret_cast<Function*>(platform::find_symbol(handle_, symbol.c_str()));
  }

  template <class Function>
  Function* require(const std::string& symbol) const {
    Function* function = find<Function>(symbol);
    if (function == nullptr) fail(Status::unavailable, path_, " lacks ", symbol, ", so it is too old. ", remedy_);
    return function;
  }

  // The candidate that loaded.
  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  void* handle_ = nullptr;
  std::string path_;
  std::string remedy_;
};

}  // namespace ballast
