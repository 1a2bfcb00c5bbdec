#pragma once

#include <cstddef>
#include <span>

#include "array/operands.hpp"

// Between any view and dense row-major host memory. A view with gaps goes by way of a copy on its device.
namespace ballast::expr {

void write(Stream* stream, const Array& array, std::span<const std::byte> host);
void read(Stream* stream, const Array& array, std::span<std::byte> host);
// The value of an array of one element.
Scalar item(Stream* stream, const Array& array);
// A new row-major array.
Array to_device(Stream* stream, const Array& array, Device& device);

}  // namespace ballast::expr
