#include "base/trace.hpp"

#include <cstdio>

#include "base/per_thread.hpp"
#include "base/platform.hpp"

namespace ballast::trace {
namespace {

// "1" is standard error; anything else names a file to append to.
std::FILE* open_log() {
  const std::string target = platform::environment("BALLAST_LOG");
  if (target.empty() || target == "0") return nullptr;
  return target == "1" ? stderr : std::fopen(target.c_str(), "ae");
}

std::FILE* const kLog = open_log();

struct Remarks : std::string {};

}  // namespace

const bool kEnabled = kLog != nullptr;

void add(std::string_view remark) {
  std::string& remarks = PerThread<Remarks>::get();
  // A recursive routine picks the same kernel many times.
  const std::string word = concat(remark, ' ');
  if (remarks.find(word) == std::string::npos) remarks += word;
}

void finish(std::string_view routine, std::chrono::steady_clock::time_point start, std::string_view outcome) noexcept {
  Remarks* const remarks = PerThread<Remarks>::find();
  const auto micros = std::chrono::duration_cast<std::chrono::microseconds>(std::chrono::steady_clock::now() - start);
  std::fprintf(kLog, "ballast: %.*s %s%.*s %lld us\n", static_cast<int>(routine.size()), routine.data(),
               remarks != nullptr ? remarks->c_str() : "", static_cast<int>(outcome.size()), outcome.data(),
               static_cast<long long>(micros.count()));
  std::fflush(kLog);
  if (remarks != nullptr) remarks->clear();
}

}  // namespace ballast::trace
