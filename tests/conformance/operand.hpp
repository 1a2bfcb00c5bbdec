#pragma once

#include <vector>

#include "conformance/case.hpp"

namespace ballast::test {

enum class Packing { scalar, vector, full, band, packed };
enum class Structure { general, triangular, symmetric, hermitian };

// Element (i, j) of a matrix, and its position in the last two axes of its array. An axis that is absent counts as 0.
struct Slot {
  int64_t i;
  int64_t j;
  int64_t row;
  int64_t col;
};

// What one item of an operand means. A vector is a column, and a scalar is 1x1.
struct Operand {
  const char* name;
  ballast_dtype dtype;
  Packing packing;
  int64_t rows;
  int64_t cols;
  int64_t kl = rows;  // the diagonals stored below the main one
  int64_t ku = cols;
  Structure structure = Structure::general;
  bool unit_diagonal = false;
  bool by_rows = false;  // the order of a packed triangle
  bool output = false;
  bool read = true;

  Shape item_shape() const;
  // Every element that a routine may touch.
  std::vector<Slot> slots() const;
};

}  // namespace ballast::test
