#pragma once

#include <vector>

#include "support/numbers.hpp"

// Textbook arithmetic on dense matrices in extended precision: the source of every expected value.
namespace ballast::test {

// A value that knows how much rounding could have changed it.
struct Exact {
  long double real = 0;
  long double imag = 0;
  double norm = 0;    // the sum of the magnitudes of its terms
  int64_t terms = 0;  // 0 if it was only moved

  Exact() = default;
  Exact(long double real, long double imag, double norm, int64_t terms)
      : real(real), imag(imag), norm(norm), terms(terms) {}
  Exact(Number value) : Exact(value.real(), value.imag(), std::abs(value.real()) + std::abs(value.imag()), 0) {}
};

Exact operator+(const Exact& a, const Exact& b);
Exact operator*(const Exact& a, const Exact& b);
Exact conjugate(Exact a);

// The one tolerance: how far a result, computed in one dtype and stored in another, may be from `expected`.
double tolerance(const Exact& expected, ballast_dtype computed_in, ballast_dtype stored_in, bool equal_terms);

struct Dense {
  int64_t rows;
  int64_t cols;
  std::vector<Exact> values = std::vector<Exact>(rows * cols);

  Exact& operator()(int64_t i, int64_t j) { return values[i * cols + j]; }
  const Exact& operator()(int64_t i, int64_t j) const { return values[i * cols + j]; }
};

Dense apply(ballast_op op, const Dense& a);
Dense operator+(Dense a, const Dense& b);
Dense operator*(Number alpha, Dense a);
Dense operator*(const Dense& a, const Dense& b);

}  // namespace ballast::test
