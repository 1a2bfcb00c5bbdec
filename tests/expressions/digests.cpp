#include <array>
#include <cinttypes>
#include <cmath>
#include <cstdio>

#include "expressions/trial.hpp"

// Prints a digest of each result on the CPU, for calls large enough to be shared among threads.
int main() {
  using namespace expressions;
  for (uint64_t seed = 0; seed < 36; ++seed) {
    const Recipe recipe(seed);
    const Trial trial(recipe, 0, 200000);
    uint64_t digest = 0;
    for (Number x : trial.run(cpu())) {
      if (std::isnan(x.re)) x.re = NAN;
      if (std::isnan(x.im)) x.im = NAN;
      std::array<std::byte, 16> bytes{};
      encode(x, bytes.data());
      for (const std::byte byte : bytes) digest = (digest ^ static_cast<uint8_t>(byte)) * 0x100000001b3U;
    }
    std::printf("%016" PRIx64 " %s\n", digest, trial.describe().c_str());
  }
}
