#pragma once

#include <span>
#include <string_view>

#include "conformance/operand.hpp"
#include "conformance/oracle.hpp"

namespace ballast::test {

// What a routine takes, and what sets it apart within its family.
enum Trait : uint32_t {
  kAlpha = 1 << 0,
  kBeta = 1 << 1,
  kRealAlpha = 1 << 2,
  kRealBeta = 1 << 3,
  kUplo = 1 << 4,
  kSide = 1 << 5,
  kOp = 1 << 6,
  kOpB = 1 << 7,
  kUnitDiagonal = 1 << 8,
  kStructure = 1 << 9,
  kImpliedRows = 1 << 10,
  k16Bit = 1 << 11,
  kFloat32Output = 1 << 12,
  kRealOnly = 1 << 13,
  kConjugates = 1 << 14,
  kTwoInputs = 1 << 15,
  kSolves = 1 << 16,  // its family's definition is the product that it undoes
  kCompares = 1 << 17,
};

// How the work grows with the sizes, which decides how large a case can be.
enum class Level { elementwise, reduction, matrix_vector, matrix_matrix };

using Matrices = std::vector<Dense>;

// Routines with one definition.
struct Family {
  Level level;
  // In the order of the call, outputs last.
  std::vector<Operand> (*operands)(const Case&);
  // Replaces the outputs. An operand that must not be read arrives as zeros.
  void (*define)(const Case&, Matrices&);
};

// A case, with the arrays of its operands and room for each kind of result.
struct Call : Case {
  std::array<Array, kMaxOperands> arrays{};
  Array made{};
  ballast_value host{};
};

using Entry = ballast_status (*)(Call&);

struct Routine {
  std::string_view name;
  const Family& family;
  uint32_t traits;
  Packing packing;
  Structure structure;
  std::array<Entry, 3> entries;  // one a Delivery, or null

  bool takes(uint32_t trait) const { return (traits & trait) != 0; }
  std::vector<ballast_dtype> dtypes() const;
};

std::span<const Routine> routines();
const Routine& routine_named(std::string_view name);

inline std::vector<Operand> operands_of(const Case& c) { return c.routine->family.operands(c); }

}  // namespace ballast::test
