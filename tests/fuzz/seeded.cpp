// Stands in for libFuzzer where the compiler has none, and takes three of its options: -runs=N -seed=N -dict=FILE.
// Inputs are random bytes or, with a dictionary, one of its lambdas with other entries spliced in.
#include <fstream>
#include <random>
#include <string>
#include <vector>

#include "fuzz/choices.hpp"

namespace {

std::string option(int argc, char** argv, const std::string& name, const char* otherwise) {
  for (int i = 1; i < argc; ++i) {
    if (std::string_view(argv[i]).starts_with(name)) return argv[i] + name.size();
  }
  return otherwise;
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> entries;
  std::vector<std::string> lambdas;
  std::ifstream dictionary(option(argc, argv, "-dict=", ""));
  for (std::string line; std::getline(dictionary, line);) {
    if (!line.starts_with('"')) continue;
    entries.push_back(line.substr(1, line.size() - 2));
    if (line.find(" => ") != std::string::npos) lambdas.push_back(entries.back());
  }

  std::mt19937_64 random(std::stoull(option(argc, argv, "-seed=", "1")));
  const long runs = std::stol(option(argc, argv, "-runs=", "1000"));
  for (long run = 0; run < runs; ++run) {
    std::string input(entries.empty() ? 600 : 4, '\0');
    for (char& byte : input) byte = static_cast<char>(random());
    if (!entries.empty()) {
      std::string text = lambdas[random() % lambdas.size()];
      for (uint64_t edits = random() % 4; edits > 0; --edits) {
        const size_t at = random() % (text.size() + 1);
        const size_t dropped = random() % 3;
        text.replace(at, dropped, entries[random() % entries.size()]);
      }
      input += text;
    }
    LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(input.data()), input.size());
  }
  std::printf("Done %ld runs\n", runs);
}
