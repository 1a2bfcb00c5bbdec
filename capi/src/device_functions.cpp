#include "functions.hpp"
#include "runtime/pool.hpp"
#include "runtime/registry.hpp"

namespace ballast::api {

int64_t version() { return BALLAST_VERSION_NUMBER; }

std::string device_names() {
  std::string lines;
  for (const std::string& name : usable_device_names()) lines += concat(lines.empty() ? "" : "\n", name);
  return lines;
}

int64_t device_count(std::string_view backend) { return count_devices(backend); }

DeviceRef device_open(std::string_view name) { return find_device(name).shared_from_this(); }

DeviceRef device_borrow(std::string_view backend, void* context, void* queue) {
  return borrow_device(backend, context, queue);
}

std::string_view device_get_label(const DeviceRef& device, ballast_device_label label) {
  switch (label) {
    case BALLAST_DEVICE_NAME: return device->name();
    case BALLAST_DEVICE_BACKEND: return device->backend();
    case BALLAST_DEVICE_MODEL: return device->properties().model;
    default: return device->properties().software;
  }
}

int64_t device_get_figure(const DeviceRef& device, ballast_device_figure figure) {
  const Properties& properties = device->properties();
  switch (figure) {
    case BALLAST_DEVICE_ID: return device->id();
    case BALLAST_DEVICE_ORDINAL: return properties.ordinal;
    case BALLAST_DEVICE_MEMORY_BYTES: return properties.memory_bytes;
    case BALLAST_DEVICE_MAX_ALLOCATION_BYTES: return properties.max_allocation_bytes;
    case BALLAST_DEVICE_IS_GPU: return properties.is_gpu ? 1 : 0;
    case BALLAST_DEVICE_HAS_FLOAT64: return properties.has_float64 ? 1 : 0;
    case BALLAST_DEVICE_ROUNDS_CORRECTLY: return properties.rounds_correctly ? 1 : 0;
    case BALLAST_DEVICE_KEEPS_SUBNORMALS: return properties.keeps_subnormals ? 1 : 0;
    case BALLAST_DEVICE_NATIVE_CONTEXT: return std::bit_cast<int64_t>(device->driver().native_context());
    case BALLAST_DEVICE_BYTES_IN_USE: return device->pool().statistics().in_use;
    case BALLAST_DEVICE_BYTES_CACHED: return device->pool().statistics().cached;
    case BALLAST_DEVICE_PEAK_BYTES_IN_USE: return device->pool().statistics().peak_in_use;
    case BALLAST_DEVICE_CACHE_LIMIT_BYTES: return device->pool().statistics().cache_limit;
    case BALLAST_DEVICE_ALLOCATIONS: return device->pool().statistics().allocations;
    default: return device->staging_copies();
  }
}

void device_trim(const DeviceRef& device) {
  device->guarded([&] { device->pool().trim(); });
  device->pool().end_loans();
}

void device_set_cache_limit(const DeviceRef& device, int64_t bytes) {
  if (bytes < 0) fail(Status::invalid_argument, "bytes is ", bytes, ", but may not be negative");
  device->guarded([&] { device->pool().set_cache_limit(bytes); });
}

}  // namespace ballast::api
