#include "backends/cpu/expressions/chunk_loop.hpp"

namespace ballast::cpu::BALLAST_ISA {
namespace {

using Byte = uint8_t;

Kernel single_kernel(Opcode opcode) {
  switch (opcode) {
    case Opcode::add: return each([](Byte a, Byte b) -> Byte { return a + b; });
    case Opcode::subtract: return each([](Byte a, Byte b) -> Byte { return a - b; });
    case Opcode::multiply: return each([](Byte a, Byte b) -> Byte { return a * b; });
    case Opcode::negate: return each([](Byte a) -> Byte { return -a; });
    case Opcode::min: return each([](Byte a, Byte b) -> Byte { return a < b ? a : b; });
    case Opcode::max: return each([](Byte a, Byte b) -> Byte { return a > b ? a : b; });
    case Opcode::bit_and: return each([](Byte a, Byte b) -> Byte { return a & b; });
    case Opcode::bit_or: return each([](Byte a, Byte b) -> Byte { return a | b; });
    case Opcode::bit_xor: return each([](Byte a, Byte b) -> Byte { return a ^ b; });
    case Opcode::bit_not: return each([](Byte a) -> Byte { return ~a; });
    case Opcode::shift_left: return each([](Byte a, Byte count) -> Byte { return a << (count < 8 ? count : 8); });
    case Opcode::shift_right: return each([](Byte a, Byte count) -> Byte { return a >> (count < 8 ? count : 8); });
    case Opcode::less: return each([](Byte a, Byte b) -> Byte { return a < b ? 1 : 0; });
    case Opcode::less_equal: return each([](Byte a, Byte b) -> Byte { return a <= b ? 1 : 0; });
    case Opcode::equal: return each([](Byte a, Byte b) -> Byte { return a == b ? 1 : 0; });
    case Opcode::not_equal: return each([](Byte a, Byte b) -> Byte { return a != b ? 1 : 0; });
    case Opcode::select: return each([](Byte c, Byte a, Byte b) -> Byte { return c != 0 ? a : b; });
    case Opcode::convert: return each([](Byte a) -> Byte { return a != 0 ? 1 : 0; });
    default: return {};
  }
}

}  // namespace

Kernel byte_kernel(const Pattern& pattern) {
  if (!pattern.left && !pattern.right) return single_kernel(pattern.opcode);
  if (pattern.opcode != Opcode::convert) return {};
  if (pattern.left == Opcode::min) return each([](Byte a, Byte b) -> Byte { return (a < b ? a : b) != 0 ? 1 : 0; });
  if (pattern.left == Opcode::max) return each([](Byte a, Byte b) -> Byte { return (a | b) != 0 ? 1 : 0; });
  return {};
}

}  // namespace ballast::cpu::BALLAST_ISA
