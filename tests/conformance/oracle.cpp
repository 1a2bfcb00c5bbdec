#include "conformance/oracle.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace ballast::test {

static_assert(std::numeric_limits<long double>::digits > std::numeric_limits<double>::digits);

Exact operator+(const Exact& a, const Exact& b) {
  return {a.real + b.real, a.imag + b.imag, a.norm + b.norm, a.terms + std::max<int64_t>(b.terms, 1)};
}

Exact operator*(const Exact& a, const Exact& b) {
  return {a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real, a.norm * b.norm,
          std::max<int64_t>({a.terms, b.terms, 1})};
}

Exact conjugate(Exact a) {
  a.imag = -a.imag;
  return a;
}

// The roundings of random terms add up as a random walk does, but those of equal terms can all go one way. A 16-bit
// result is rounded once more, and only once.
double tolerance(const Exact& expected, ballast_dtype computed_in, ballast_dtype stored_in, bool equal_terms) {
  if (expected.terms == 0) return 0;
  const double unit = epsilon(is_16_bit(computed_in) ? BALLAST_FLOAT32 : computed_in);
  const auto terms = static_cast<double>(expected.terms);
  const double computing = (4 + (equal_terms ? terms : std::sqrt(terms)) / 2) * unit * expected.norm;
  if (!is_16_bit(stored_in)) return computing;
  const double size = static_cast<double>(std::abs(expected.real)) + computing;
  return computing + std::max(epsilon(stored_in) * size, smallest_subnormal(stored_in)) / 2;
}

Dense apply(ballast_op op, const Dense& a) {
  if (op == BALLAST_OP_NONE) return a;
  Dense result{a.cols, a.rows};
  for (int64_t i = 0; i < a.rows; ++i) {
    for (int64_t j = 0; j < a.cols; ++j) result(j, i) = op == BALLAST_OP_TRANSPOSE ? a(i, j) : conjugate(a(i, j));
  }
  return result;
}

Dense operator+(Dense a, const Dense& b) {
  for (size_t i = 0; i < a.values.size(); ++i) a.values[i] = a.values[i] + b.values[i];
  return a;
}

Dense operator*(Number alpha, Dense a) {
  for (Exact& value : a.values) value = Exact(alpha) * value;
  return a;
}

Dense operator*(const Dense& a, const Dense& b) {
  const Dense columns = apply(BALLAST_OP_TRANSPOSE, b);
  Dense product{a.rows, b.cols};
  std::vector<int64_t> nonzero;
  for (int64_t i = 0; i < a.rows; ++i) {
    nonzero.clear();
    for (int64_t l = 0; l < a.cols; ++l) {
      if (a(i, l).norm != 0) nonzero.push_back(l);
    }
    for (int64_t j = 0; j < b.cols; ++j) {
      long double real = 0;
      long double imag = 0;
      double norm = 0;
      for (const int64_t l : nonzero) {
        const Exact& x = a(i, l);
        const Exact& y = columns(j, l);
        real += x.real * y.real - x.imag * y.imag;
        imag += x.real * y.imag + x.imag * y.real;
        norm += x.norm * y.norm;
      }
      product(i, j) = {real, imag, norm, std::ssize(nonzero)};
    }
  }
  return product;
}

}  // namespace ballast::test
