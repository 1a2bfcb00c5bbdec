#pragma once

#include <concepts>
#include <cstdint>
#include <string>
#include <string_view>

namespace ballast {

// Overloads of `append` say how a value reads in a message or in kernel source. None depends on the locale.
inline void append(std::string& text, std::string_view part) { text += part; }
inline void append(std::string& text, char part) { text += part; }
void append(std::string& text, double part);

template <std::integral Integer>
void append(std::string& text, Integer part) {
  text += std::to_string(part);
}

template <class... Parts>
std::string concat(const Parts&... parts) {
  std::string text;
  (append(text, parts), ...);
  return text;
}

}  // namespace ballast
