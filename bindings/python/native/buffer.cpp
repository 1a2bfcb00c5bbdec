// The buffer protocol, for arrays on the CPU.
#include "array_type.hpp"
#include "formats.hpp"
#include "handle.hpp"

namespace ballast::python {
namespace {

struct Export {
  OwnedArray array;
  std::array<Py_ssize_t, BALLAST_MAX_RANK> shape{};
  std::array<Py_ssize_t, BALLAST_MAX_RANK> strides{};
};

int64_t cpu_id() {
  ballast_device cpu = 0;
  int64_t id = 0;
  call(ballast_device_open, "cpu", &cpu);
  ballast_device_get_figure(cpu, BALLAST_DEVICE_ID, &id);
  ballast_device_release(cpu);
  return id;
}

bool asks(int flags, int wanted) { return (flags & wanted) == wanted; }

void check_order(const Py_buffer& view, int flags) {
  char order = 0;
  if (asks(flags, PyBUF_ANY_CONTIGUOUS)) order = 'A';
  if (asks(flags, PyBUF_F_CONTIGUOUS)) order = 'F';
  if (asks(flags, PyBUF_C_CONTIGUOUS) || !asks(flags, PyBUF_STRIDES)) order = 'C';
  if (order != 0 && PyBuffer_IsContiguous(&view, order) == 0) {
    raise("SharingError", "the array is not contiguous in the order asked for: copy it first");
  }
}

int get_buffer(PyObject* self, Py_buffer* view, int flags) {
  *view = {};
  return guarded_as(-1, [&] {
    const ballast_array array = id_of(self);
    const ballast_array_info info = describe(array);
    const Format& format = format_of(info);
    if (info.device_id != cpu_id()) raise("SharingError", "only an array on the CPU has a buffer: use numpy()");
    if (format.buffer == nullptr) raise("SharingError", "the buffer protocol has no bfloat16: use numpy()");
    // torch.asarray asks like this, and takes what it gets for float32.
    if (!asks(flags, PyBUF_ND) && !asks(flags, PyBUF_FORMAT)) {
      raise("SharingError", "bare bytes would lose the array's dtype and shape: pass memoryview(a) if they are meant");
    }
    if (info.read_only != 0 && asks(flags, PyBUF_WRITABLE)) raise("SharingError", "the array is read-only");
    call(ballast_array_synchronize, array);

    auto kept = std::make_unique<Export>(duplicate(array, info));
    for (int64_t axis = 0; axis < info.rank; ++axis) {
      kept->shape[axis] = info.shape[axis];
      kept->strides[axis] = info.shape[axis] > 1 ? info.strides[axis] * format.bytes : format.bytes;
    }
    // Consumers take a null pointer for "no buffer", even with no elements.
    view->buf = info.size == 0 ? kept.get() : reinterpret_cast<void*>(info.memory + info.offset * format.bytes);
    if (__builtin_mul_overflow(info.size, format.bytes, &view->len)) raise("SharingError", "the array is too large");
    view->itemsize = format.bytes;
    view->readonly = static_cast<int>(info.read_only);
    view->ndim = static_cast<int>(info.rank);
    view->shape = kept->shape.data();
    view->strides = kept->strides.data();
    check_order(*view, flags);
    if (asks(flags, PyBUF_FORMAT)) view->format = const_cast<char*>(format.buffer);
    if (!asks(flags, PyBUF_STRIDES)) view->strides = nullptr;
    if (!asks(flags, PyBUF_ND)) {
      view->shape = nullptr;
      view->ndim = 1;
    }
    view->internal = kept.release();
    view->obj = Py_NewRef(self);
    return 0;
  });
}

void release_buffer(PyObject* /*self*/, Py_buffer* view) { delete static_cast<Export*>(view->internal); }

}  // namespace

Slots buffer_slots() { return {slot(Py_bf_getbuffer, get_buffer), slot(Py_bf_releasebuffer, release_buffer)}; }

}  // namespace ballast::python
