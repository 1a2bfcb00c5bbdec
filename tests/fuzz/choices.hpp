#pragma once

#include <ballast/ballast.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>
#include <string_view>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace ballast::test {

// A fuzzer's input, read as a run of choices. Past its end every choice is the first.
class Choices {
 public:
  Choices(const uint8_t* data, size_t size) : rest_(reinterpret_cast<const char*>(data), size) {}

  std::string_view rest() const { return rest_; }

  // From 0 to count - 1, for a count of at most 256.
  int below(size_t count) {
    if (rest_.empty()) return 0;
    const auto byte = static_cast<uint8_t>(rest_.front());
    rest_.remove_prefix(1);
    return static_cast<int>(byte % count);
  }
  bool rarely() { return below(32) == 31; }
  ballast_dtype dtype() { return BALLAST_FLOAT16 + below(BALLAST_BOOL); }

  template <class T>
  T one_of(std::initializer_list<T> values) {
    return values.begin()[below(values.size())];
  }

 private:
  std::string_view rest_;
};

inline void require(bool promise, const char* what) {
  if (promise) return;
  std::fprintf(stderr, "Broken: %s. The last message was: %s\n", what, ballast_last_error());
  std::abort();
}

// On the CPU, no input may lead to a status that blames the library or the device.
inline void require_a_fair(ballast_status status) {
  require(status >= BALLAST_OK && status < BALLAST_DEVICE_LOST, "a call succeeds or is refused");
}

}  // namespace ballast::test
