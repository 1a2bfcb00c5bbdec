#include "expr/transfer.hpp"

#include "array/element.hpp"
#include "expr/copy.hpp"
#include "runtime/registry.hpp"

namespace ballast::expr {
namespace {

int64_t byte_count(const Array& array) { return array.size() * size_of(array.dtype()); }
int64_t byte_offset(const Array& array) { return array.offset() * size_of(array.dtype()); }

std::span<std::byte> host_bytes(const Array& dense) {
  return {static_cast<std::byte*>(dense.memory()) + byte_offset(dense), static_cast<size_t>(byte_count(dense))};
}

}  // namespace

void write(Stream* stream, const Array& array, std::span<const std::byte> host) {
  Stream& target = stream_for(stream, array);
  check_device(target, array, "array");
  check_writable(array, "array");
  if (std::ssize(host) != byte_count(array)) {
    fail(Status::invalid_argument, "host_bytes is ", host.size(), ", but ", array, " has ", byte_count(array));
  }
  if (array.empty()) return;
  if (!array.is_contiguous()) {
    const Array dense = Array::allocate(array.device(), array.dtype(), array.shape());
    write(&target, dense, host);
    assign(&target, dense, array);
    return;
  }
  Storage* const storage = array.storage();
  target.submit({{}, {&storage, 1}}, [&](Queue& queue) {
    queue.upload(host.data(), byte_count(array), array.memory(), byte_offset(array));
  });
}

void read(Stream* stream, const Array& array, std::span<std::byte> host) {
  Stream& source = stream_for(stream, array);
  check_device(source, array, "array");
  if (std::ssize(host) < byte_count(array)) {
    fail(Status::invalid_argument, "host_bytes is ", host.size(), ", but ", array, " needs ", byte_count(array));
  }
  if (array.empty()) return;
  if (!array.is_contiguous()) {
    read(&source, copy(&source, array, array.dtype()), host);
    return;
  }
  Storage* const storage = array.storage();
  source.submit({{&storage, 1}, {}}, [&](Queue& queue) {
    queue.download(array.memory(), byte_offset(array), byte_count(array), host.data());
  });
}

Scalar item(Stream* stream, const Array& array) {
  if (array.size() != 1) {
    fail(Status::shape_mismatch, "the array has shape ", array.shape(),
         ", but only one element can go to the host as a number");
  }
  std::array<std::byte, 16> element{};
  read(stream, array, element);
  return decode(array.dtype(), element.data());
}

Array to_device(Stream* stream, const Array& array, Device& device) {
  if (&array.device() == &device) return copy(stream, array, array.dtype());
  // The stream may be either device's. The other's part runs on its default stream.
  Stream* const target = stream != nullptr && &stream->device() == &device ? stream : nullptr;
  Stream* const source = target == nullptr ? stream : nullptr;
  Array result = Array::allocate(device, array.dtype(), array.shape());
  if (device.properties().is_host) {
    read(source, array, host_bytes(result));
  } else if (array.device().properties().is_host && array.is_contiguous() && source == nullptr) {
    write(target, result, host_bytes(array));
  } else {
    const Array on_host = Array::allocate(find_device("cpu"), array.dtype(), array.shape());
    read(source, array, host_bytes(on_host));
    write(target, result, host_bytes(on_host));
  }
  return result;
}

}  // namespace ballast::expr
