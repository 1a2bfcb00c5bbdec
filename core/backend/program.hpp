#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/dtype.hpp"

// A typed expression, lowered so far that a back end only ever computes in bool, int32, int64, uint32, uint64, float32
// and float64. Core has already split complex numbers into parts and made every conversion a node. Each node is one
// correctly rounded operation: a back end may never contract, reassociate or approximate, except in `call`.
namespace ballast {

// The type in which one part of an element of `stored` is loaded and stored.
constexpr DType compute_type(DType stored) {
  if (is_16_bit(stored)) return DType::float32;
  return stored == DType::uint8 ? DType::uint32 : real_part(stored);
}

enum class Opcode : uint8_t {
  // Leaves, which `immediate` identifies.
  load,       // the current element of input `immediate`; only in Program::map
  load_imag,  // its imaginary part
  parameter,  // an accumulator component; only in Program::combine and Program::finish
  scalar,     // the op's scalars[immediate]
  constant,   // the value's bits, zero-extended

  // Numbers. Operands have the node's type, and integers wrap.
  add,
  subtract,
  multiply,
  divide,     // integers: towards zero; x / 0 is 0 and MIN / -1 is MIN
  remainder,  // integers only: the dividend's sign; x % 0 and MIN % -1 are 0
  negate,
  abs,
  min,  // floats: NaN wins, and -0 < +0
  max,

  // Floats only.
  sqrt,
  floor,
  ceil,
  trunc,
  rint,
  round_to_float16,  // float32 to the nearest value that the 16-bit type has, still as a float32
  round_to_bfloat16,
  call,  // kMathFunctions[immediate]

  // Integers and bool.
  bit_and,
  bit_or,
  bit_xor,
  bit_not,
  // Integers only. The count has the node's type and is read as unsigned; from the width up, every bit is shifted out.
  shift_left,
  shift_right,  // arithmetic for signed types

  // Two numbers of one type (never bool), giving bool.
  less,
  less_equal,
  equal,
  not_equal,

  select,   // a bool, then two values of the node's type
  convert,  // from any other type; to bool is != 0; float to integer truncates and saturates, with NaN giving 0
  bitcast,  // between float32 and uint32, or float64 and uint64
};

struct MathFunction {
  std::string_view name;  // in C, CUDA and OpenCL alike
  int arity;
};

inline constexpr std::array<MathFunction, 22> kMathFunctions{{
    {"exp", 1},  {"exp2", 1}, {"expm1", 1}, {"log", 1},  {"log2", 1},  {"log10", 1}, {"log1p", 1}, {"sin", 1},
    {"cos", 1},  {"tan", 1},  {"asin", 1},  {"acos", 1}, {"atan", 1},  {"sinh", 1},  {"cosh", 1},  {"tanh", 1},
    {"cbrt", 1}, {"erf", 1},  {"atan2", 2}, {"pow", 2},  {"hypot", 2}, {"fmod", 2},
}};

using NodeId = int32_t;
inline constexpr NodeId kNoNode = -1;

struct Node {
  Opcode opcode;
  DType type;
  std::array<NodeId, 3> operands{kNoNode, kNoNode, kNoNode};
  uint64_t immediate = 0;

  friend bool operator==(const Node&, const Node&) = default;
};

// Operands come before their users, and no node is unused or repeated. A result may be any node, a leaf included.
struct Function {
  std::vector<Node> nodes;
  std::vector<NodeId> results;
};

struct Input {
  DType dtype;
  // An index has no memory: its int64 value is the position that its offset and strides would address.
  bool is_index = false;
};

inline constexpr int kMaxInputs = 24;  // arrays and indices
inline constexpr int kMaxOutputs = 8;
inline constexpr int kMaxComponents = 2 * kMaxOutputs;
inline constexpr int kMaxScalars = 64;

// The last function's results are stored in order, two for a complex output, each of its output's compute_type. The
// store narrows: 16-bit floats round to nearest even, uint8 keeps the low byte, bool writes 0 or 1. Loading a bool
// takes any nonzero byte as true.
struct Program {
  uint64_t id = 0;  // never reused in a process: the key for what a back end derives from a program
  std::vector<Input> inputs;
  std::vector<DType> outputs;
  Function map;

  // Reductions and scans only. The map's results are the n components of the accumulator.
  std::vector<DType> accumulator;
  Function combine;  // parameters [0, n) are the earlier operand, [n, 2n) the later
  Function finish;   // parameters [0, n)
};

}  // namespace ballast
