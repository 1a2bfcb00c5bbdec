#include "support/arrays.hpp"

namespace ballast::test {
namespace {

template <class Function, class... Arguments>
Array made_by(Function function, Arguments... arguments) {
  Array result;
  check(function(arguments..., result.receive()));
  return result;
}

}  // namespace

int64_t size_of(const Shape& shape) {
  int64_t size = 1;
  for (const int64_t extent : shape) size *= extent;
  return size;
}

ballast_array_info describe(ballast_array array) {
  ballast_array_info info;
  check(ballast_array_describe(array, &info));
  return info;
}

Shape shape_of(ballast_array array) {
  const ballast_array_info info = describe(array);
  return {info.shape, info.shape + info.rank};
}

Shape strides_of(ballast_array array) {
  const ballast_array_info info = describe(array);
  return {info.strides, info.strides + info.rank};
}

Array create(ballast_device device, ballast_dtype dtype, const Shape& shape) {
  return made_by(ballast_array_create, device, dtype, shape.data(), std::ssize(shape));
}

Array full(ballast_device device, ballast_dtype dtype, const Shape& shape, double value) {
  Array array = create(device, dtype, shape);
  assign(array, real_value(value));
  return array;
}

Array upload_bytes(ballast_device device, ballast_dtype dtype, const void* host, int64_t bytes, const Shape& shape) {
  Array array = create(device, dtype, shape);
  check(ballast_array_write(kDefaultStream, array, host, bytes));
  return array;
}

Bytes download_bytes(ballast_array array) {
  const ballast_array_info info = describe(array);
  Bytes bytes(info.size * dtype_bytes(info.dtype));
  check(ballast_array_read(kDefaultStream, array, bytes.data(), std::ssize(bytes)));
  return bytes;
}

Array upload_numbers(ballast_device device, ballast_dtype dtype, const Numbers& values, const Shape& shape) {
  const int64_t width = dtype_bytes(dtype);
  Bytes bytes(values.size() * width);
  for (size_t i = 0; i < values.size(); ++i) encode(dtype, values[i], &bytes[i * width]);
  return upload_bytes(device, dtype, bytes.data(), std::ssize(bytes), shape);
}

Array upload_numbers(ballast_device device, ballast_dtype dtype, const Numbers& values) {
  return upload_numbers(device, dtype, values, {std::ssize(values)});
}

Numbers download_numbers(ballast_array array) {
  const ballast_array_info info = describe(array);
  const Bytes bytes = download_bytes(array);
  const int64_t width = dtype_bytes(info.dtype);
  Numbers values(info.size);
  for (size_t i = 0; i < values.size(); ++i) values[i] = decode(info.dtype, &bytes[i * width]);
  return values;
}

void assign(ballast_array target, const ballast_value& source) {
  check(ballast_array_assign(kDefaultStream, target, &source));
}

Array view(ballast_array array, const Shape& shape, const Shape& strides, int64_t offset) {
  return made_by(ballast_array_view, array, describe(array).dtype, shape.data(), std::ssize(shape), strides.data(),
                 std::ssize(strides), offset);
}

Array slice(ballast_array array, int64_t axis, int64_t start, int64_t stop, int64_t step) {
  return made_by(ballast_array_slice, array, axis, start, stop, step);
}

Array reversed(ballast_array array, int64_t axis) { return slice(array, axis, INT64_MAX, INT64_MIN, -1); }

Array select(ballast_array array, int64_t axis, int64_t index) {
  return made_by(ballast_array_select, array, axis, index);
}

Array permute(ballast_array array, const Shape& axes) {
  return made_by(ballast_array_permute, array, axes.data(), std::ssize(axes));
}

Array transpose(ballast_array array) { return made_by(ballast_array_transpose, array); }
Array diagonal(ballast_array array, int64_t k) { return made_by(ballast_array_diagonal, array, k); }

Array reshape(ballast_array array, const Shape& shape) {
  return made_by(ballast_array_reshape, array, shape.data(), std::ssize(shape));
}

Array broadcast(ballast_array array, const Shape& shape) {
  return made_by(ballast_array_broadcast, array, shape.data(), std::ssize(shape));
}

}  // namespace ballast::test
