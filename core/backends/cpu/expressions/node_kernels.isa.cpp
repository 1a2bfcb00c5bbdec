#include <functional>

#include "backends/cpu/expressions/arithmetic.hpp"
#include "backends/cpu/expressions/chunk_loop.hpp"
#include "base/half.hpp"

namespace ballast::cpu::BALLAST_ISA {
namespace {

// Signed integers share these with unsigned ones.
template <class T>
Kernel wrapping_kernel(Opcode opcode) {
  switch (opcode) {
    case Opcode::add: return each([](T a, T b) { return a + b; });
    case Opcode::subtract: return each([](T a, T b) { return a - b; });
    case Opcode::multiply: return each([](T a, T b) { return a * b; });
    case Opcode::negate: return each([](T a) { return -a; });
    default: return {};
  }
}

template <class T>
Kernel bits_kernel(Opcode opcode) {
  switch (opcode) {
    case Opcode::bit_and: return each([](T a, T b) { return a & b; });
    case Opcode::bit_or: return each([](T a, T b) { return a | b; });
    case Opcode::bit_xor: return each([](T a, T b) { return a ^ b; });
    case Opcode::bit_not: return each([](T a) { return ~a; });
    case Opcode::shift_left: return each([](T a, T b) { return shift_left(a, b); });
    case Opcode::select: return each([](Mask c, T a, T b) { return c < 0 ? a : b; });
    case Opcode::bitcast: return copy_kernel(sizeof(T));
    default: return {};
  }
}

template <class T>
Kernel float_kernel(Opcode opcode) {
  switch (opcode) {
    case Opcode::divide: return each([](T a, T b) { return a / b; });
    case Opcode::sqrt: return each([](T a) { return std::sqrt(a); });
    case Opcode::floor: return each([](T a) { return std::floor(a); });
    case Opcode::ceil: return each([](T a) { return std::ceil(a); });
    case Opcode::trunc: return each([](T a) { return std::trunc(a); });
    case Opcode::rint: return each([](T a) { return std::rint(a); });
    default: return {};
  }
}

template <class T>
Kernel integer_kernel(Opcode opcode) {
  switch (opcode) {
    case Opcode::divide: return each([](T a, T b) { return quotient(a, b); });
    case Opcode::remainder: return each([](T a, T b) { return modulus(a, b); });
    case Opcode::shift_right: return each([](T a, Bits<T> b) { return shift_right(a, b); });
    default: return {};
  }
}

template <class T>
Kernel number_kernel(Opcode opcode) {
  if (opcode == Opcode::abs) return each([](T a) { return magnitude(a); });
  if (opcode == Opcode::min) return each([](T a, T b) { return minimum(a, b); });
  if (opcode == Opcode::max) return each([](T a, T b) { return maximum(a, b); });
  if (const Kernel kernel = wrapping_kernel<Wrapping<T>>(opcode)) return kernel;
  if (const Kernel kernel = bits_kernel<Bits<T>>(opcode)) return kernel;
  if constexpr (std::is_floating_point_v<T>) {
    return float_kernel<T>(opcode);
  } else {
    return integer_kernel<T>(opcode);
  }
}

template <class From>
Kernel conversion_kernel(DType to, bool from_bool) {
  if (to == DType::boolean) return each([](From a) { return mask(a != 0); });
  return with_type(to, [&]<class To>(To) {
    if (from_bool) return each([](Mask a) { return static_cast<To>(a & 1); });
    if constexpr (std::is_integral_v<From> && std::is_integral_v<To>) {
      return sizeof(From) == sizeof(To) ? copy_kernel(sizeof(To)) : each([](From a) { return static_cast<To>(a); });
    } else {
      return each([](From a) { return convert<To>(a); });
    }
  });
}

// Empty unless `opcode` is a comparison.
template <class F>
Kernel with_comparison(Opcode opcode, F f) {
  switch (opcode) {
    case Opcode::less: return f(std::less{});
    case Opcode::less_equal: return f(std::less_equal{});
    case Opcode::equal: return f(std::equal_to{});
    case Opcode::not_equal: return f(std::not_equal_to{});
    default: return {};
  }
}

template <class T>
Kernel single_kernel(const Pattern& pattern) {
  switch (pattern.opcode) {
    case Opcode::round_to_float16: return each([](float a) { return from_float16(to_float16(a)); });
    case Opcode::round_to_bfloat16: return each([](float a) { return from_bfloat16(to_bfloat16(a)); });
    case Opcode::convert: return conversion_kernel<T>(pattern.type, pattern.operand_type == DType::boolean);
    default: break;
  }
  const Kernel comparison = with_comparison(
      pattern.opcode, []<class Compare>(Compare) { return each([](T a, T b) { return mask(Compare{}(a, b)); }); });
  if (comparison) return comparison;
  return with_type(pattern.type, [&]<class Result>(Result) { return number_kernel<Result>(pattern.opcode); });
}

// Each operation still rounds by itself. Fusing saves a store and a load.
template <class T>
Kernel fused_kernel(const Pattern& pattern) {
  using enum Opcode;
  const auto is = [&](Opcode opcode, std::optional<Opcode> left, std::optional<Opcode> right = {}) {
    return pattern.opcode == opcode && pattern.left == left && pattern.right == right;
  };
  if (is(add, multiply, multiply)) return each([](T a, T b, T c, T d) { return a * b + c * d; });
  if (is(subtract, multiply, multiply)) return each([](T a, T b, T c, T d) { return a * b - c * d; });
  if (is(add, multiply)) return each([](T a, T b, T c) { return a * b + c; });
  if (is(subtract, multiply)) return each([](T a, T b, T c) { return a * b - c; });
  if (is(subtract, {}, multiply)) return each([](T a, T b, T c) { return a - b * c; });
  if (is(multiply, multiply)) return each([](T a, T b, T c) { return a * b * c; });
  if (is(multiply, subtract)) return each([](T a, T b, T c) { return (a - b) * c; });
  if (is(add, add)) return each([](T a, T b, T c) { return a + b + c; });
  if (is(add, abs, abs)) return each([](T a, T b) { return magnitude(a) + magnitude(b); });
  if (is(abs, subtract)) return each([](T a, T b) { return magnitude(a - b); });
  if (!pattern.left || pattern.right) return {};
  return with_comparison(*pattern.left, [&]<class Compare>(Compare) -> Kernel {
    if (pattern.opcode == bit_and) return each([](T a, T b, Mask c) { return mask(Compare{}(a, b)) & c; });
    if (pattern.opcode == bit_or) return each([](T a, T b, Mask c) { return mask(Compare{}(a, b)) | c; });
    if (pattern.opcode != select || register_bytes(pattern.type) != sizeof(T)) return {};
    return each([](T a, T b, Bits<T> c, Bits<T> d) { return Compare{}(a, b) ? c : d; });
  });
}

template <class T, int kArity, int kBytes>
void call(const Instruction& instruction, std::byte* const* slots, int64_t chunks) {
  using Argument = std::conditional_t<kBytes == sizeof(T), T, typename Simd<T>::Vector>;
  void* const function = instruction.function;
  for_each_run<kBytes / sizeof(T), T, T>(instruction, slots, chunks, [&](T* result, const T* a, const T* b, auto) {
    Argument x;
    __builtin_memcpy(&x, a, kBytes);
    if constexpr (kArity == 1) {
      x = reinterpret_cast<Argument (*)(Argument)>(function)(x);
    } else {
      Argument y;
      __builtin_memcpy(&y, b, kBytes);
      x = reinterpret_cast<Argument (*)(Argument, Argument)>(function)(x, y);
    }
    __builtin_memcpy(result, &x, kBytes);
  });
}

template <class T>
Kernel call_kernel(int arity, bool takes_vectors) {
  if (takes_vectors) return {arity == 1 ? call<T, 1, kVectorBytes> : call<T, 2, kVectorBytes>};
  return {arity == 1 ? call<T, 1, sizeof(T)> : call<T, 2, sizeof(T)>};
}

}  // namespace

Kernel node_kernel(const Pattern& pattern) {
  if (pattern.type == DType::uint8) return byte_kernel(pattern);
  if (!pattern.left && !pattern.right) {
    return with_type(pattern.operand_type, [&]<class T>(T) { return single_kernel<T>(pattern); });
  }
  if (pattern.operand_type == DType::float32) return fused_kernel<float>(pattern);
  return pattern.operand_type == DType::float64 ? fused_kernel<double>(pattern) : Kernel{};
}

Kernel call_kernel(DType type, int arity, bool takes_vectors) {
  return type == DType::float32 ? call_kernel<float>(arity, takes_vectors) : call_kernel<double>(arity, takes_vectors);
}

}  // namespace ballast::cpu::BALLAST_ISA
