#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include "base/text.hpp"

namespace ballast {

// The values are those of the C ABI, whose generated thunks assert it.
enum class Status : int32_t {
  ok = 0,
  invalid_handle = 1,
  invalid_argument = 2,
  shape_mismatch = 3,
  dtype_mismatch = 4,
  device_mismatch = 5,
  out_of_range = 6,
  overlap = 7,
  invalid_expression = 8,
  out_of_memory = 9,
  unavailable = 10,
  unsupported = 11,
  device_lost = 12,
  backend_failure = 13,
  internal = 14,
};

// The C boundary puts the routine's name in front, so a message starts with the argument at fault.
class Error : public std::runtime_error {
 public:
  Error(Status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  [[nodiscard]] Status status() const { return status_; }

 private:
  Status status_;
};

template <class... Parts>
[[noreturn, gnu::cold, gnu::noinline]] void fail(Status status, const Parts&... parts) {
  throw Error(status, concat(parts...));
}

}  // namespace ballast
