// The operands and the definition of each family of routines.
#include "conformance/families.hpp"

#include <cmath>

namespace ballast::test {
namespace {

using Operands = std::vector<Operand>;

Operand vector(const Case& c, const char* name, int64_t n) { return {name, c.dtype, Packing::vector, n, 1}; }

// A matrix that is rows x cols once `op` is applied.
Operand matrix(const Case& c, const char* name, int64_t rows, int64_t cols, ballast_op op = BALLAST_OP_NONE) {
  if (op != BALLAST_OP_NONE) std::swap(rows, cols);
  return {name, c.dtype, Packing::full, rows, cols};
}

Operand block(const Case& c, const char* name) { return matrix(c, name, c.m, c.n); }

// The matrix that gives a routine its name. It is m x n if general, else of order n.
Operand named_matrix(const Case& c, const char* name, int64_t m, int64_t n) {
  const Packing packing = c.routine->packing;
  const Structure structure = c.routine->takes(kStructure) ? static_cast<Structure>(c.structure) : c.routine->structure;
  if (structure == Structure::general) {
    return packing == Packing::band ? Operand{name, c.dtype, packing, m, n, c.kl, c.ku} : matrix(c, name, m, n);
  }
  const int64_t width = packing == Packing::band ? c.kl : n;
  const bool lower = c.uplo == BALLAST_LOWER;
  return {name,
          c.dtype,
          packing,
          n,
          n,
          lower ? width : 0,
          lower ? 0 : width,
          structure,
          c.unit_diagonal,
          c.order == BALLAST_ROW_MAJOR};
}

Operand scaled_by(Number coefficient, Operand operand) {
  operand.read = coefficient != 0.0;
  return operand;
}

Operand updated(Operand operand) {
  operand.output = true;
  return operand;
}

Operand overwritten(const Operand& operand) { return updated(scaled_by(0, operand)); }

Operand scalar_result(const Case& c, ballast_dtype dtype) {
  const bool widens = is_16_bit(dtype) && (c.float32_output || c.delivery != Delivery::into);
  return overwritten({"out", widens ? BALLAST_FLOAT32 : dtype, Packing::scalar, 1, 1});
}

// The inputs that alpha scales, of which the second is there only if the routine takes two, and the output.
Operands with_optional_second(const Case& c, const Operand& first, const Operand& second, const Operand& output) {
  Operands operands{scaled_by(c.alpha, first), scaled_by(c.alpha, second), output};
  if (!c.routine->takes(kTwoInputs)) operands.erase(operands.begin() + 1);
  return operands;
}

Operands both_updated(const Case& c) { return {updated(block(c, "x")), updated(block(c, "y"))}; }
Operands vector_to_real(const Case& c) { return {vector(c, "x", c.n), scalar_result(c, real_dtype(c.dtype))}; }
Operands vector_to_index(const Case& c) { return {vector(c, "x", c.n), scalar_result(c, BALLAST_INT64)}; }

void copy_first(const Case&, Matrices& v) { v[1] = v[0]; }

void transform_pair(Matrices& v, Number h11, Number h12, Number h21, Number h22) {
  v = {h11 * v[0] + h12 * v[1], h21 * v[0] + h22 * v[1]};
}

Dense primed(const Case& c, const Dense& a) {
  return apply(c.routine->takes(kConjugates) ? BALLAST_OP_CONJUGATE_TRANSPOSE : BALLAST_OP_TRANSPOSE, a);
}

// alpha * x * y', and its mirror image too if there are two inputs and the result has to be symmetric.
Dense outer_products(const Case& c, const Dense& x, const Dense& y) {
  Dense sum = c.alpha * (x * primed(c, y));
  if (!c.routine->takes(kTwoInputs) || c.routine->structure == Structure::general) return sum;
  return sum + primed(c, sum);
}

Dense from_side(const Case& c, const Dense& a, const Dense& b) { return c.side == BALLAST_LEFT ? a * b : b * a; }
Operand square_at_side(const Case& c) { return named_matrix(c, "a", 0, c.side == BALLAST_LEFT ? c.m : c.n); }

Exact magnitude(const Exact& x) { return Exact(std::abs(x.real)) + Exact(std::abs(x.imag)); }

void find_extreme(Matrices& v, int sign) {
  const std::vector<Exact>& x = v[0].values;
  int64_t best = -1;
  for (int64_t i = 0; i < std::ssize(x); ++i) {
    if (best < 0 || sign * magnitude(x[i]).real > sign * magnitude(x[best]).real) best = i;
  }
  v[1](0, 0) = Exact(static_cast<double>(best));
}

}  // namespace

Numbers modified_rotation(const Case& c) {
  const int flag = static_cast<int>(c.seed % 4) - 2;
  const auto entry = [&](double value, int own_flag) { return flag == -1 || flag == own_flag ? value : NAN; };
  return {static_cast<double>(flag), entry(0.75, 1), entry(-1.5, 0), entry(0.375, 0), entry(-2.25, 1)};
}

const Family kSwap{Level::elementwise, both_updated, [](const Case&, Matrices& v) { std::swap(v[0], v[1]); }};

const Family kScale{Level::elementwise, [](const Case& c) { return Operands{updated(block(c, "x"))}; },
                    [](const Case& c, Matrices& v) { v[0] = c.alpha * v[0]; }};

const Family kCopy{Level::elementwise,
                   [](const Case& c) { return Operands{block(c, "x"), overwritten(block(c, "y"))}; }, copy_first};

const Family kAxpy{Level::elementwise,
                   [](const Case& c) { return Operands{scaled_by(c.alpha, block(c, "x")), updated(block(c, "y"))}; },
                   [](const Case& c, Matrices& v) { v[1] = c.alpha * v[0] + v[1]; }};

const Family kHadamard{Level::elementwise,
                       [](const Case& c) {
                         return with_optional_second(c, block(c, "x"), block(c, "y"),
                                                     updated(scaled_by(c.beta, block(c, "z"))));
                       },
                       [](const Case& c, Matrices& v) {
                         for (size_t i = 0; i < v[0].values.size(); ++i)
                           v[0].values[i] = v[0].values[i] * v[1].values[i];
                         v[2] = c.alpha * v[0] + c.beta * v[2];
                       }};

const Family kScaledCopy{Level::elementwise,
                         [](const Case& c) {
                           return Operands{scaled_by(c.alpha, matrix(c, "a", c.m, c.n, c.op)),
                                           overwritten(block(c, "b"))};
                         },
                         [](const Case& c, Matrices& v) { v[1] = c.alpha * apply(c.op, v[0]); }};

// alpha is the cosine and beta the sine.
const Family kRotation{Level::elementwise, both_updated, [](const Case& c, Matrices& v) {
                         transform_pair(v, c.alpha, c.beta, -std::conj(c.beta), c.alpha);
                       }};

const Family kModifiedRotation{Level::elementwise, both_updated, [](const Case& c, Matrices& v) {
                                 const Numbers h = modified_rotation(c);
                                 if (h[0] == -1.0) transform_pair(v, h[1], h[3], h[2], h[4]);
                                 if (h[0] == 0.0) transform_pair(v, 1, h[3], h[2], 1);
                                 if (h[0] == 1.0) transform_pair(v, h[1], 1, -1, h[4]);
                               }};

const Family kDot{
    Level::reduction,
    [](const Case& c) { return Operands{vector(c, "x", c.n), vector(c, "y", c.n), scalar_result(c, c.dtype)}; },
    [](const Case& c, Matrices& v) { v[2] = primed(c, v[0]) * v[1]; }};

const Family kNorm{Level::reduction, vector_to_real, [](const Case&, Matrices& v) {
                     v[1] = apply(BALLAST_OP_CONJUGATE_TRANSPOSE, v[0]) * v[0];
                     Exact& norm = v[1](0, 0);
                     norm.real = std::sqrt(norm.real);
                     norm.norm = std::sqrt(norm.norm);
                   }};

const Family kAbsoluteSum{Level::reduction, vector_to_real, [](const Case&, Matrices& v) {
                            for (const Exact& x : v[0].values) v[1](0, 0) = v[1](0, 0) + magnitude(x);
                          }};

const Family kLargest{Level::reduction, vector_to_index, [](const Case&, Matrices& v) { find_extreme(v, 1); }};
const Family kSmallest{Level::reduction, vector_to_index, [](const Case&, Matrices& v) { find_extreme(v, -1); }};

const Family kMatrixVector{
    Level::matrix_vector,
    [](const Case& c) {
      const Operand a = named_matrix(c, "a", c.m, c.n);
      const bool plain = c.op == BALLAST_OP_NONE;
      return Operands{scaled_by(c.alpha, a), scaled_by(c.alpha, vector(c, "x", plain ? a.cols : a.rows)),
                      updated(scaled_by(c.beta, vector(c, "y", plain ? a.rows : a.cols)))};
    },
    [](const Case& c, Matrices& v) { v[2] = c.alpha * (apply(c.op, v[0]) * v[1]) + c.beta * v[2]; }};

const Family kTriangularVector{
    Level::matrix_vector,
    [](const Case& c) { return Operands{named_matrix(c, "a", c.n, c.n), updated(vector(c, "x", c.n))}; },
    [](const Case& c, Matrices& v) { v[1] = apply(c.op, v[0]) * v[1]; }};

const Family kRankUpdate{
    Level::matrix_vector,
    [](const Case& c) {
      const Operand a = named_matrix(c, "a", c.m, c.n);
      return with_optional_second(c, vector(c, "x", a.rows), vector(c, "y", a.cols), updated(a));
    },
    [](const Case& c, Matrices& v) { v.back() = outer_products(c, v[0], v[v.size() - 2]) + v.back(); }};

const Family kProduct{
    Level::matrix_matrix,
    [](const Case& c) {
      Operand result = updated(scaled_by(c.beta, block(c, "c")));
      if (c.float32_output) result.dtype = BALLAST_FLOAT32;
      return Operands{scaled_by(c.alpha, matrix(c, "a", c.m, c.k, c.op)),
                      scaled_by(c.alpha, matrix(c, "b", c.k, c.n, c.op_b)), result};
    },
    [](const Case& c, Matrices& v) { v[2] = c.alpha * (apply(c.op, v[0]) * apply(c.op_b, v[1])) + c.beta * v[2]; }};

const Family kSymmetricProduct{
    Level::matrix_matrix,
    [](const Case& c) {
      return Operands{scaled_by(c.alpha, square_at_side(c)), scaled_by(c.alpha, block(c, "b")),
                      updated(scaled_by(c.beta, block(c, "c")))};
    },
    [](const Case& c, Matrices& v) { v[2] = c.alpha * from_side(c, v[0], v[1]) + c.beta * v[2]; }};

const Family kRankK{Level::matrix_matrix,
                    [](const Case& c) {
                      return with_optional_second(c, matrix(c, "a", c.n, c.k, c.op), matrix(c, "b", c.n, c.k, c.op),
                                                  updated(scaled_by(c.beta, named_matrix(c, "c", c.n, c.n))));
                    },
                    [](const Case& c, Matrices& v) {
                      v.back() = outer_products(c, apply(c.op, v[0]), apply(c.op, v[v.size() - 2])) + c.beta * v.back();
                    }};

const Family kTriangularMatrix{
    Level::matrix_matrix,
    [](const Case& c) {
      return Operands{scaled_by(c.alpha, square_at_side(c)), updated(scaled_by(c.alpha, block(c, "b")))};
    },
    [](const Case& c, Matrices& v) { v[1] = c.alpha * from_side(c, apply(c.op, v[0]), v[1]); }};

const Family kPack{Level::matrix_vector,
                   [](const Case& c) {
                     const Operand out = named_matrix(c, "out", c.m, c.n);
                     const Operand a{"a", c.dtype, Packing::full, out.rows, out.cols, out.kl, out.ku};
                     return Operands{a, overwritten(out)};
                   },
                   copy_first};

const Family kUnpack{Level::matrix_vector,
                     [](const Case& c) {
                       const Operand a = named_matrix(c, "a", c.m, c.n);
                       return Operands{a, overwritten(matrix(c, "out", a.rows, a.cols))};
                     },
                     copy_first};

}  // namespace ballast::test
