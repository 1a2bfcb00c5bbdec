#pragma once

#include <ballast/ballast.h>

#include <bit>
#include <cstdint>
#include <string_view>
#include <type_traits>
#include <vector>

// Every exported function that returns a status, as data generated from capi/spec.
namespace ballast::test {

// The bits of one C argument.
using Word = uint64_t;

template <class T>
Word to_word(T value) {
  if constexpr (std::is_integral_v<T> || std::is_enum_v<T>) {
    return static_cast<Word>(value);
  } else {
    return std::bit_cast<Word>(value);
  }
}

template <class T>
T from_word(Word word) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(word);
  } else {
    return std::bit_cast<T>(word);
  }
}

struct Argument {
  std::string_view name;  // in the C header
  std::string_view role;  // its type in the spec, and its suffix: "array", "dims_count", "enum", "result_capacity"
  std::string_view definition;  // its entry in parameters.toml
  int first;                    // of an enumeration
  int last;

  bool is_array() const { return role == "array" || role == "output"; }
};

struct Function {
  std::string_view name;
  std::string_view routine;  // empty if it is not a routine's
  std::string_view result;   // its type in the spec, or empty
  uint32_t dtypes;           // a bit for each that a routine takes
  std::vector<Argument> arguments;
  ballast_status (*call)(const Word*);
};

const std::vector<Function>& functions();

}  // namespace ballast::test
