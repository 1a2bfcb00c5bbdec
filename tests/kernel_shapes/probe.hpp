#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "backend/expression_ops.hpp"

// A program whose results betray any departure from the prescribed tree, since its combiner is neither associative nor
// commutative, and the same computation on the host.
//
// Inputs: float32 x, uint8 y and an index i, then any number of copies of y. Outputs: a float32 and a uint8.
namespace ballast::test {

struct Item {
  float sum;
  uint64_t hash;
};

inline Item mapped(float x, uint8_t y, int64_t i, float scalar) {
  return {x * scalar + y, static_cast<uint64_t>(i) + y};
}
inline Item operator+(Item a, Item b) { return {a.sum + b.sum, a.hash * 3 + b.hash * 5}; }

// `hashes` is the number of identical hash components, or 0 for a map.
Program probe_program(int hashes, int further_inputs = 0);

Item reduced(std::vector<Item> items, std::span<const Pass> passes);
std::vector<Item> scanned(const std::vector<Item>& items, bool exclusive, Item identity);

}  // namespace ballast::test
