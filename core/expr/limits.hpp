#pragma once

#include <cstddef>

// Limits on one lambda and one call. Those on arrays, outputs and scalars are in backend/program.hpp.
namespace ballast::expr {

inline constexpr size_t kMaxLength = 65536;
inline constexpr int kMaxNesting = 256;
inline constexpr size_t kMaxNodes = 16384;
inline constexpr size_t kMaxArguments = 64;  // inputs and captures together

}  // namespace ballast::expr
