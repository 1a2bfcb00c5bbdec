#include "backends/cpu/expressions/math_library.hpp"

#include <string>

#include "base/library.hpp"

namespace ballast::cpu {
namespace {

// In the x86-64 vector function ABI, _ZGVdN8v_expf is expf on 8 lanes of AVX2.
std::string vector_name(const std::string& scalar_name, int arity, DType type) {
  const auto level = static_cast<int>(chosen_isa());
  return concat("_ZGV", "bde"[level], 'N', (16 << level) / size_of(type), std::string(arity, 'v'), '_', scalar_name);
}

}  // namespace

MathCall find_math_call(const MathFunction& function, DType type) {
  // A search of libmvec goes on into libm, on which it depends.
  const Library library("The C math library", {"libmvec.so.1", "libm.so.6"}, "It is part of glibc.");
  const std::string name = concat(function.name, type == DType::float32 ? "f" : "");
  // The vector forms of these miss exact results, such as log10(1e7) and cbrtf(27).
  const bool must_be_scalar = function.name == "log10" || function.name == "cbrt";
  void* const vector = must_be_scalar ? nullptr : library.find<void>(vector_name(name, function.arity, type));
  return {BALLAST_CHOSEN_ISA(call_kernel)(type, function.arity, vector != nullptr),
          vector != nullptr ? vector : library.require<void>(name)};
}

}  // namespace ballast::cpu
