#include "base/text.hpp"

#include <array>
#include <charconv>

namespace ballast {

void append(std::string& text, double part) {
  std::array<char, 32> digits{};
  text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), part).ptr);
}

}  // namespace ballast
