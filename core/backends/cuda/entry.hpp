#pragma once

#include "base/library.hpp"

namespace ballast::cuda {

// Specialised for each library's result type, in all of which 0 is success.
template <class Result>
[[noreturn]] void fail_with(Result result, const char* function);

// A function of one of NVIDIA's libraries. Calling it throws on failure.
template <class Function>
struct Entry;

template <class Result, class... Parameters>
struct Entry<Result(Parameters...)> {
  Entry(const Library& library, const char* symbol)
      : name(symbol), unchecked(library.require<Result(Parameters...)>(symbol)) {}

  void operator()(Parameters... arguments) const { check(unchecked(arguments...)); }
  void check(Result result) const {
    if (result != Result{}) fail_with(result, name);
  }

  const char* name;
  Result (*unchecked)(Parameters...);
};

}  // namespace ballast::cuda

// A member of a table that has a `library`, typed by the vendor's own declaration. `symbol` is the exact exported name,
// version included, so that the headers of the build do not decide which function is called.
#define BALLAST_CUDA_ENTRY(symbol) \
  Entry<decltype(::symbol)> symbol { library, #symbol }
