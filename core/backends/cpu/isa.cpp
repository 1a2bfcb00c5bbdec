#include "backends/cpu/isa.hpp"

#include <algorithm>
#include <array>

#include "base/error.hpp"
#include "base/platform.hpp"

namespace ballast::cpu {
namespace {

constexpr std::array<std::string_view, 3> kNames{"baseline", "avx2", "avx512"};

Isa widest_isa() {
#ifdef BALLAST_BASELINE_ONLY
  return Isa::baseline;
#else
  __builtin_cpu_init();
  if (__builtin_cpu_supports("x86-64-v4")) return Isa::avx512;
  return __builtin_cpu_supports("x86-64-v3") ? Isa::avx2 : Isa::baseline;
#endif
}

Isa choose_isa() {
  const std::string limit = platform::environment("BALLAST_CPU_ISA");
  if (limit.empty()) return widest_isa();
  const auto* found = std::ranges::find(kNames, limit);
  if (found == kNames.end()) {
    fail(Status::invalid_argument, "BALLAST_CPU_ISA is \"", limit, "\", but must be baseline, avx2 or avx512");
  }
  return std::min(widest_isa(), static_cast<Isa>(found - kNames.begin()));
}

}  // namespace

Isa chosen_isa() {
  static const Isa isa = choose_isa();
  return isa;
}

std::string_view isa_name(Isa isa) { return kNames[static_cast<size_t>(isa)]; }

}  // namespace ballast::cpu
