#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

#include "backend/program.hpp"
#include "expr/limits.hpp"

namespace ballast::expr {

enum class Mode : uint8_t { map, reduce, scan };

struct ArgumentType {
  DType dtype;
  bool on_host;
};

// The types of a call. It has no padding, so its bytes identify it.
struct Signature {
  Mode mode = Mode::map;
  DType accumulator{};  // zero unless the caller chose one
  uint8_t input_count = 0;
  uint8_t capture_count = 0;
  std::array<DType, kMaxOutputs> outputs{};           // zero past those given
  std::array<ArgumentType, kMaxArguments> arguments;  // the inputs, then the captures

  [[nodiscard]] std::string_view bytes() const {
    return {reinterpret_cast<const char*>(this),
            offsetof(Signature, arguments) + sizeof(ArgumentType) * (input_count + capture_count)};
  }
};

// All that a Program depends on.
struct Request {
  std::string_view map;
  std::string_view combine;
  std::string_view finish;
  Signature signature;
};

}  // namespace ballast::expr
