#pragma once

#include <cstdint>

#include "blas/blas.hpp"

namespace ballast::blas {

// How an array's last axes hold a vector or a matrix.
struct Form {
  enum class Shape : uint8_t { vector, full, band, packed };

  Shape shape = Shape::full;
  Structure structure = Structure::general;
  Uplo uplo = Uplo::lower;
  Order order = Order::column_major;
  bool unit_diagonal = false;
  bool any_strides = false;  // for Repack, the one op that takes them
  // Of a general band. Rows of -1 make it square.
  int64_t rows = -1;
  int64_t below = 0;
  int64_t above = 0;

  [[nodiscard]] int rank() const { return shape == Shape::vector || shape == Shape::packed ? 1 : 2; }
  // Whether some of the array's elements are no part of the matrix.
  [[nodiscard]] bool has_gaps() const {
    return shape == Shape::band || (shape == Shape::full && structure != Structure::general);
  }
  [[nodiscard]] Form with_any_strides() const {
    Form result = *this;
    result.any_strides = true;
    return result;
  }
};

inline constexpr Form kVector{.shape = Form::Shape::vector};
inline constexpr Form kGeneral{};

constexpr Form triangle(Structure structure, Uplo uplo, bool unit_diagonal = false) {
  return {.structure = structure, .uplo = uplo, .unit_diagonal = unit_diagonal};
}
constexpr Form half_band(Structure structure, Uplo uplo, bool unit_diagonal = false) {
  return {.shape = Form::Shape::band, .structure = structure, .uplo = uplo, .unit_diagonal = unit_diagonal};
}
constexpr Form packed(Structure structure, Uplo uplo, Order order, bool unit_diagonal = false) {
  return {.shape = Form::Shape::packed,
          .structure = structure,
          .uplo = uplo,
          .order = order,
          .unit_diagonal = unit_diagonal};
}
// Checks kl, ku and m.
Form general_band(int64_t kl, int64_t ku, int64_t m);

void check_last_axes(const Array& array, const Form& form, std::string_view argument);
// Refuses an array whose last axes cannot hold that form.
inline void check_form(const Array& array, const Form& form, std::string_view argument) {
  const bool any_lengths = form.shape <= Form::Shape::full && form.structure == Structure::general;
  if (!any_lengths || array.rank() < form.rank()) check_last_axes(array, form, argument);
}

// The largest n with n (n + 1) / 2 <= length.
int64_t triangular_root(int64_t length);
// The number of columns of the matrix that the array holds.
inline int64_t columns_of(const Array& array, const Form& form) {
  return form.shape == Form::Shape::packed ? triangular_root(array.shape().back()) : array.shape().back();
}
// The last axes of an array that holds a square matrix of n columns, in full or packed form.
Dims square_axes(int64_t n, const Form& form);

// Whether a back end takes the array as it lies.
bool has_blas_layout(const Array& array, const Form& form);
Matrix describe(const Array& array, const Form& form, int64_t offset, int64_t batch_stride);

}  // namespace ballast::blas
