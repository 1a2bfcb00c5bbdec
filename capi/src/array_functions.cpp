#include "base/checked.hpp"
#include "functions.hpp"
#include "runtime/pool.hpp"

namespace ballast::api {
namespace {

void check_alignment(const Device& device, const void* memory, DType dtype) {
  const int64_t alignment = size_of(real_part(dtype));
  if (device.properties().has_pointers && std::bit_cast<int64_t>(memory) % alignment != 0) {
    fail(Status::invalid_argument, "memory is at ", std::bit_cast<uint64_t>(memory), ", but ", dtype,
         " needs a multiple of ", alignment);
  }
}

}  // namespace

BorrowedArray array_borrow(const DeviceRef& device, void* memory, int64_t bytes, DType dtype, bool read_only,
                           Callback release) {
  if (bytes < 0) fail(Status::invalid_argument, "bytes is ", bytes, ", but may not be negative");
  if (memory == nullptr && bytes > 0) fail(Status::invalid_argument, "memory is null, but bytes is ", bytes);
  if (device->properties().has_pointers) checked_add(std::bit_cast<int64_t>(memory), bytes, "memory + bytes");
  check_alignment(*device, memory, dtype);
  device->pool().end_loans();
  Array array(std::make_shared<Storage>(*device, memory, bytes, read_only), dtype, {bytes / size_of(dtype)}, {1}, 0);
  return {std::move(array), release.function, release.context};
}

ballast_array_info array_describe(const Array& array) {
  ballast_array_info info{};
  info.dtype = static_cast<int64_t>(array.dtype());
  info.rank = array.rank();
  info.size = array.size();
  info.contiguous = array.is_contiguous() ? 1 : 0;
  info.read_only = array.storage()->read_only() ? 1 : 0;
  info.device_id = array.device().id();
  info.memory = std::bit_cast<uint64_t>(array.memory());
  info.memory_bytes = array.storage()->bytes();
  info.offset = array.offset();
  std::ranges::copy(array.shape(), info.shape);
  std::ranges::copy(array.strides(), info.strides);
  return info;
}

Array array_view(const Array& array, DType dtype, const Dims& shape, const Dims& strides, int64_t offset) {
  const int64_t first_byte = array.offset() * size_of(array.dtype());
  if (first_byte % size_of(dtype) != 0) {
    fail(Status::invalid_argument, "dtype is ", dtype, ", but array starts at byte ", first_byte,
         " of its storage, which is not a whole number of such elements");
  }
  check_alignment(array.device(), array.memory(), dtype);
  return array.view_as(dtype, shape, strides, checked_add(first_byte / size_of(dtype), offset, "offset"));
}

void array_assign(Stream* stream, const Array& array, const Value& source) {
  const Stream& chosen = stream_for(stream, array);
  check_device(chosen, array, "array");
  if (source.array != nullptr) check_device(chosen, *source.array, "source");
  check_writable(array, "array");
  expr::assign(stream, source, array);
}

Array array_copy(Stream* stream, const Array& array, DType dtype) {
  check_device(stream_for(stream, array), array, "array");
  return expr::copy(stream, array, dtype);
}

void array_hand_over(Stream* stream, const Array& array) {
  Stream& user = stream_for(stream, array);
  check_device(user, array, "array");
  Storage* const storage = array.storage();
  user.submit({{}, {&storage, 1}}, [](Queue& /*queue*/) {});
}

void array_synchronize(const Array& array) {
  array.device().guarded([&] { array.storage()->uses().wait(); });
}

}  // namespace ballast::api
