#pragma once

#include <cstddef>
#include <vector>

#include "support/handles.hpp"
#include "support/numbers.hpp"

// Making, viewing and reading arrays, on the default stream. Host data is in row-major order.
namespace ballast::test {

using Shape = std::vector<int64_t>;
using Bytes = std::vector<std::byte>;

int64_t size_of(const Shape& shape);
ballast_array_info describe(ballast_array array);
Shape shape_of(ballast_array array);
Shape strides_of(ballast_array array);

Array create(ballast_device device, ballast_dtype dtype, const Shape& shape);
Array full(ballast_device device, ballast_dtype dtype, const Shape& shape, double value);
Array upload_bytes(ballast_device device, ballast_dtype dtype, const void* host, int64_t bytes, const Shape& shape);
Bytes download_bytes(ballast_array array);

// Any dtype, from and to numbers.
Array upload_numbers(ballast_device device, ballast_dtype dtype, const Numbers& values, const Shape& shape);
Array upload_numbers(ballast_device device, ballast_dtype dtype, const Numbers& values);
Numbers download_numbers(ballast_array array);

template <class T>
Array upload(ballast_device device, const std::vector<T>& values, const Shape& shape) {
  return upload_bytes(device, kDtypeOf<T>, values.data(), values.size() * sizeof(T), shape);
}

template <class T>
Array upload(ballast_device device, const std::vector<T>& values) {
  return upload(device, values, {std::ssize(values)});
}

// T has the size of the array's elements, so uint16_t gives the bits of a 16-bit float and uint8_t a bool.
template <class T>
std::vector<T> download(ballast_array array) {
  std::vector<T> values(describe(array).size);
  check(ballast_array_read(kDefaultStream, array, values.data(), values.size() * sizeof(T)));
  return values;
}

void assign(ballast_array target, const ballast_value& source);

Array view(ballast_array array, const Shape& shape, const Shape& strides, int64_t offset = 0);
Array slice(ballast_array array, int64_t axis, int64_t start, int64_t stop, int64_t step = 1);
Array reversed(ballast_array array, int64_t axis);
Array select(ballast_array array, int64_t axis, int64_t index);
Array permute(ballast_array array, const Shape& axes);
Array transpose(ballast_array array);
Array diagonal(ballast_array array, int64_t k = 0);
Array reshape(ballast_array array, const Shape& shape);
Array broadcast(ballast_array array, const Shape& shape);

}  // namespace ballast::test
