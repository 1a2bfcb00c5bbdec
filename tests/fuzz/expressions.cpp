// Any text as a lambda. The input is four bytes of choices, then the map, the combiner and the finish, between '#'s.
#include <algorithm>
#include <array>
#include <string>

#include "abi/operands.hpp"
#include "fuzz/choices.hpp"

namespace ballast::test {
namespace {

// Bit patterns that are extreme as integers and as floats: 0, -1 or NaN, the least integer or -0, and a small number.
Array edges(ballast_device device, ballast_dtype dtype) {
  constexpr std::array<uint64_t, 6> kWords{0, UINT64_MAX, uint64_t{1} << 63, 0x8000000080000000, 3, 0x7ff000007f800000};
  std::array<uint64_t, 2 * 67> words{};
  for (size_t i = 0; i < words.size(); ++i) words[i] = dtype == BALLAST_BOOL ? i % 2 : kWords[i % kWords.size()];
  Array array = create(device, dtype, {words.size() / 2});
  check(ballast_array_write(kDefaultStream, array, words.data(), std::ssize(download_bytes(array))));
  return array;
}

void evaluate(Choices choices) {
  static const Device device = open_device("cpu");
  static const auto arrays = [] {
    std::array<Array, BALLAST_BOOL + 1> made;
    for (int dtype = BALLAST_FLOAT16; dtype <= BALLAST_BOOL; ++dtype) made[dtype] = edges(device, dtype);
    return made;
  }();
  const int mode = choices.below(4);
  const ballast_dtype first = choices.dtype();
  const ballast_dtype second = choices.dtype();
  const int identities = choices.below(3);

  std::array<std::string, 3> texts;
  size_t part = 0;
  for (const char letter : choices.rest()) {
    if (letter == '#' && part + 1 < texts.size()) {
      ++part;
    } else {
      texts[part] += letter;
    }
  }
  const auto& [map, combine, finish] = texts;
  const int64_t count = 1 + std::ranges::count(map.substr(0, map.find('=')), ',') % 3;
  const std::array inputs{array_value(arrays[first]), array_value(arrays[second]), integer_value(INT64_MIN)};
  const std::array captures{integer_value(-1), real_value(0.5), complex_value(1, -2)};
  const std::array identity{integer_value(0), integer_value(1)};

  std::array<ballast_array, BALLAST_MAX_OUTPUTS> results{};
  int64_t made = 0;
  const int64_t before = live_handles();
  if (part == 0) {
    require_a_fair(ballast_map_new(kDefaultStream, map.c_str(), inputs.data(), count, captures.data(), captures.size(),
                                   results.data(), results.size(), &made));
  } else if (mode < 2) {
    require_a_fair(ballast_reduce_new(kDefaultStream, map.c_str(), combine.c_str(), finish.c_str(), identity.data(),
                                      identities, captures.data(), captures.size(), mode == 0 ? 0 : second,
                                      inputs.data(), count, nullptr, BALLAST_ALL_AXES, 0, results.data(),
                                      results.size(), &made));
  } else {
    require_a_fair(ballast_scan_new(kDefaultStream, map.c_str(), combine.c_str(), finish.c_str(), identity.data(),
                                    identities, captures.data(), captures.size(), BALLAST_AUTO_DTYPE, inputs.data(),
                                    count, 0, mode - 2, results.data(), results.size(), &made));
  }
  for (int64_t i = 0; i < made; ++i) require(ballast_array_release(results[i]) == BALLAST_OK, "a result is live");
  require(live_handles() == before, "no handle leaks");
}

}  // namespace
}  // namespace ballast::test

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  ballast::test::evaluate({data, size});
  return 0;
}
