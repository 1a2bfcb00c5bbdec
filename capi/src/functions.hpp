#pragma once

#include <string>

#include "arguments.hpp"
#include "array/views.hpp"
#include "expr/copy.hpp"
#include "expr/transfer.hpp"
#include "results.hpp"

// The functions of capi/spec/functions.toml, in core's types. Most only give core's own function its name in the ABI.
namespace ballast::api {

int64_t version();
inline int64_t live_handles() { return count_live_handles(); }

std::string device_names();
int64_t device_count(std::string_view backend);
DeviceRef device_open(std::string_view name);
DeviceRef device_borrow(std::string_view backend, void* context, void* queue);
inline void device_release(uint64_t handle) { release_handle(handle, HandleKind::device, "device"); }
std::string_view device_get_label(const DeviceRef& device, ballast_device_label label);
int64_t device_get_figure(const DeviceRef& device, ballast_device_figure figure);
inline StreamRef device_default_stream(const DeviceRef& device) { return device->shared_default_stream(); }
inline void device_synchronize(const DeviceRef& device) { device->synchronize(); }
void device_trim(const DeviceRef& device);
void device_set_cache_limit(const DeviceRef& device, int64_t bytes);
std::string device_self_test(const DeviceRef& device);

inline StreamRef stream_create(const DeviceRef& device) { return device->make_stream(std::nullopt); }
inline StreamRef stream_borrow(const DeviceRef& device, void* queue) { return device->make_stream(queue); }
inline void stream_release(uint64_t handle) { release_handle(handle, HandleKind::stream, "stream"); }
inline DeviceRef stream_device(const StreamRef& stream) { return stream->device().shared_from_this(); }
inline void* stream_native(const StreamRef& stream) { return stream->native(); }
inline void stream_synchronize(const StreamRef& stream) { stream->synchronize(); }
inline Event stream_record(const StreamRef& stream) { return stream->record(); }
inline void stream_wait(const StreamRef& stream, const Event& event) { stream->follow(event); }

inline void event_release(uint64_t handle) { release_handle(handle, HandleKind::event, "event"); }
inline void event_synchronize(const Event& event) { event.wait(); }
inline int64_t event_query(const Event& event) { return event.reached() ? 1 : 0; }

inline Array array_create(const DeviceRef& device, DType dtype, const Dims& shape) {
  return Array::allocate(*device, dtype, shape);
}
BorrowedArray array_borrow(const DeviceRef& device, void* memory, int64_t bytes, DType dtype, bool read_only,
                           Callback release);
inline void array_release(uint64_t handle) { release_handle(handle, HandleKind::array, "array"); }
ballast_array_info array_describe(const Array& array);
inline DeviceRef array_device(const Array& array) { return array.device().shared_from_this(); }
std::string array_format(const Array& array);

Array array_view(const Array& array, DType dtype, const Dims& shape, const Dims& strides, int64_t offset);
inline constexpr auto array_slice = slice;
inline constexpr auto array_select = select;
inline constexpr auto array_permute = permute;
inline constexpr auto array_transpose = transpose;
inline constexpr auto array_insert_axis = insert_axis;
inline constexpr auto array_diagonal = diagonal;
inline constexpr auto array_reshape = reshape;
inline constexpr auto array_complex_part = complex_part;
inline Array array_broadcast(const Array& array, const Dims& shape) { return broadcast_to(array, shape); }

inline constexpr auto array_write = expr::write;
inline constexpr auto array_read = expr::read;
inline constexpr auto array_item = expr::item;
void array_assign(Stream* stream, const Array& array, const Value& source);
Array array_copy(Stream* stream, const Array& array, DType dtype);
inline Array array_to_device(Stream* stream, const Array& array, const DeviceRef& device) {
  return expr::to_device(stream, array, *device);
}
void array_hand_over(Stream* stream, const Array& array);
void array_synchronize(const Array& array);

inline constexpr auto map = expr::map;
inline void reduce(Stream* stream, const expr::Fold& fold, expr::Values inputs, expr::Axes axes, bool keepdims,
                   expr::Outputs outputs) {
  expr::reduce(stream, fold, inputs, axes, keepdims, outputs);
}
inline constexpr auto scan = expr::scan;

inline std::vector<Array> map_new(Stream* stream, std::string_view text, expr::Values inputs, expr::Values captures) {
  return map(stream, text, inputs, captures, {});
}
inline std::vector<Array> reduce_new(Stream* stream, const expr::Fold& fold, expr::Values inputs, expr::Axes axes,
                                     bool keepdims) {
  return expr::reduce(stream, fold, inputs, axes, keepdims, expr::Outputs());
}
inline expr::Numbers reduce_host(Stream* stream, const expr::Fold& fold, expr::Values inputs) {
  expr::Numbers results;
  expr::reduce(stream, fold, inputs, std::nullopt, results);
  return results;
}
inline std::vector<Array> scan_new(Stream* stream, const expr::Fold& fold, expr::Values inputs, int64_t axis,
                                   bool exclusive) {
  return scan(stream, fold, inputs, axis, exclusive, {});
}

}  // namespace ballast::api
