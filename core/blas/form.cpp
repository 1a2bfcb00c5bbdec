#include "blas/form.hpp"

#include <cmath>

#include "base/checked.hpp"

namespace ballast::blas {
namespace {

struct Plane {
  int64_t rows;
  int64_t cols;
  int64_t row_stride;
  int64_t col_stride;
};

// The last two axes. The stride of an axis of length 1 is free, so it becomes the one that BLAS expects.
[[gnu::always_inline]] inline Plane last_plane(const Array& array) {
  const int row = array.rank() - 2;
  Plane plane{array.shape()[row], array.shape().back(), array.strides()[row], array.strides().back()};
  if (plane.rows == 1 && plane.cols == 1) return {1, 1, 1, 1};
  if (plane.rows == 1) plane.row_stride = plane.col_stride == 1 ? plane.cols : 1;
  if (plane.cols == 1) plane.col_stride = plane.row_stride == 1 ? plane.rows : 1;
  return plane;
}

}  // namespace

int64_t triangular_root(int64_t length) {
  auto n = static_cast<int64_t>(std::sqrt(2 * static_cast<double>(length)));
  while (n * (n + 1) / 2 > length) --n;
  return n;
}

Form general_band(int64_t kl, int64_t ku, int64_t m) {
  if (kl < 0) fail(Status::invalid_argument, "kl is ", kl, ", but may not be negative");
  if (ku < 0) fail(Status::invalid_argument, "ku is ", ku, ", but may not be negative");
  if (m < -1) fail(Status::invalid_argument, "m is ", m, ", but must be a number of rows, or -1");
  checked_add(checked_add(kl, ku, "kl + ku"), 1, "kl + ku + 1");
  return {.shape = Form::Shape::band, .rows = m, .below = kl, .above = ku};
}

void check_last_axes(const Array& array, const Form& form, std::string_view argument) {
  const auto refuse = [&](const auto&... why) {
    fail(Status::shape_mismatch, argument, " has shape ", array.shape(), ", but ", why...);
  };
  if (array.rank() < form.rank()) refuse("needs at least ", form.rank() == 1 ? "one axis" : "two axes");
  if (form.shape == Form::Shape::vector) return;
  const int64_t cols = array.shape().back();
  if (form.shape == Form::Shape::packed) {
    const int64_t n = triangular_root(cols);
    if (n * (n + 1) / 2 != cols) refuse("a packed triangle has n (n + 1) / 2 elements");
    return;
  }
  const int64_t rows = array.shape()[array.rank() - 2];
  const bool general = form.structure == Structure::general;
  if (form.shape == Form::Shape::full) {
    if (!general && rows != cols) refuse("must be square");
  } else if (general) {
    if (rows != form.below + form.above + 1) refuse("needs kl + ku + 1 = ", form.below + form.above + 1, " rows");
  } else if (rows == 0) {
    refuse("a band needs a row for the main diagonal");
  }
}

Dims square_axes(int64_t n, const Form& form) {
  if (form.shape != Form::Shape::packed) return {n, n};
  return {checked_multiply(n, n + 1, "the size of a packed triangle") / 2};
}

bool has_blas_layout(const Array& array, const Form& form) {
  if (form.rank() == 1) {
    const int64_t stride = array.shape().back() == 1 ? 1 : array.strides().back();
    return form.shape == Form::Shape::vector ? stride > 0 : stride == 1;
  }
  const Plane plane = last_plane(array);
  return form.any_strides || (plane.row_stride == 1 && plane.col_stride >= plane.rows) ||
         (plane.col_stride == 1 && plane.row_stride >= plane.cols);
}

Matrix describe(const Array& array, const Form& form, int64_t offset, int64_t batch_stride) {
  const int64_t n = columns_of(array, form);
  const Plane plane = form.rank() == 2 ? last_plane(array) : Plane{n, n, 0, 0};
  Matrix matrix =
      Matrix::general(array.memory(), offset, plane.rows, n, plane.row_stride, plane.col_stride, batch_stride);
  if (form.structure != Structure::general) {
    const bool real_hermitian = form.structure == Structure::hermitian && !is_complex(array.dtype());
    matrix.structure = real_hermitian ? Structure::symmetric : form.structure;
    matrix.uplo = form.uplo;
    matrix.unit_diagonal = form.unit_diagonal;
    matrix.below = form.uplo == Uplo::lower ? plane.rows - 1 : 0;
    matrix.above = form.uplo == Uplo::upper ? plane.rows - 1 : 0;
  } else if (form.shape == Form::Shape::band) {
    matrix.below = form.below;
    matrix.above = form.above;
  }
  if (form.shape == Form::Shape::band) {
    // (i, j) is at [above + i - j, j], which is linear in i and j.
    matrix.packing = Packing::band;
    matrix.rows = form.rows < 0 ? n : form.rows;
    matrix.offset += matrix.above * plane.row_stride;
    matrix.col_stride -= plane.row_stride;
  } else if (form.shape == Form::Shape::packed) {
    matrix.packing = form.order == Order::column_major ? Packing::packed_columns : Packing::packed_rows;
  }
  return matrix;
}

}  // namespace ballast::blas
