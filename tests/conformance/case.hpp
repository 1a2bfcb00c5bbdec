#pragma once

#include <array>
#include <string>
#include <string_view>

#include "support/arrays.hpp"

namespace ballast::test {

struct Routine;

// How the last axes of an operand lie in memory. Up to `offset`, BLAS can address them as they are.
enum class Layout { row, column, padded_row, padded_column, offset, stepped, reversed, flipped, broadcast };

// How the batch axes lie. From `repeated` on, they broadcast, so only an input can have them.
enum class Batching { dense, gapped, reversed, interleaved, repeated, first_of_one, absent };

// Where the result goes: into an operand, into a new array, or to the host.
enum class Delivery { into, made, host };

constexpr size_t kMaxOperands = 3;

// One call, with all that is needed to make its operands. A routine ignores the fields that it does not take.
struct Case {
  const Routine* routine = nullptr;
  ballast_dtype dtype = BALLAST_FLOAT32;
  int64_t m = 1;
  int64_t n = 1;
  int64_t k = 1;
  int64_t kl = 0;  // also the width of a triangle's band
  int64_t ku = 0;
  Shape batch{};
  Number alpha = 1;
  Number beta = 0;
  ballast_uplo uplo = BALLAST_LOWER;
  ballast_side side = BALLAST_LEFT;
  ballast_op op = BALLAST_OP_NONE;
  ballast_op op_b = BALLAST_OP_NONE;
  ballast_order order = BALLAST_COLUMN_MAJOR;
  ballast_structure structure = BALLAST_TRIANGULAR;
  bool unit_diagonal = false;
  bool implied_rows = false;    // a band's m is passed as -1
  bool float32_output = false;  // of 16-bit inputs
  Delivery delivery = Delivery::into;
  std::array<Layout, kMaxOperands> layouts{};
  std::array<Batching, kMaxOperands> batchings{};
  bool tight = false;    // the buffers end where the operands do
  bool sparse = false;   // the first operand is mostly zeros, which keeps the oracle quick at any size
  int overlapping = -1;  // the input that shares the output's buffer
  uint64_t seed = 0;
};

std::string to_text(const Case& c);

// SplitMix64, since the standard's distributions differ between libraries.
class Random {
 public:
  explicit Random(uint64_t seed) : state_(seed) {}

  uint64_t bits() {
    uint64_t z = state_ += 0x9e3779b97f4a7c15;
    z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
    z = (z ^ z >> 27) * 0x94d049bb133111eb;
    return z ^ z >> 31;
  }
  int64_t between(int64_t low, int64_t high) { return low + static_cast<int64_t>(bits() % (high - low + 1)); }
  bool one_in(int n) { return bits() % n == 0; }
  double uniform(double low = -1, double high = 1) { return low + (high - low) * 0x1p-53 * (bits() >> 11); }
  Number number() { return Number{uniform(), uniform()}; }

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[bits() % choices.size()];
  }

 private:
  uint64_t state_;
};

}  // namespace ballast::test
