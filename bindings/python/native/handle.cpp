#include "handle.hpp"

namespace ballast::python {
namespace {

Handle& handle_of(PyObject* self) { return *reinterpret_cast<Handle*>(self); }

// Giving memory back to a driver may wait.
void release(Handle& handle) {
  if (handle.id != 0) without_gil(handle.kind->release, std::exchange(handle.id, 0));
}

void deallocate(PyObject* self) {
  PyTypeObject* const type = Py_TYPE(self);
  release(handle_of(self));
  type->tp_free(self);
  Py_DECREF(type);
}

PyObject* close(PyObject* self, PyObject* /*arguments*/) {
  release(handle_of(self));
  Py_RETURN_NONE;
}

PyObject* enter(PyObject* self, PyObject* /*arguments*/) { return Py_NewRef(self); }

PyObject* is_closed(PyObject* self, void* /*closure*/) { return PyBool_FromLong(handle_of(self).id == 0 ? 1 : 0); }

PyObject* get_id(PyObject* self, void* /*closure*/) {
  return guarded([&] { return own(PyLong_FromUnsignedLongLong(id_of(self))); });
}

}  // namespace

Package package;

Reference make_handle_type() {
  static PyMethodDef methods[] = {
      {"close", close, METH_NOARGS, "Releases it now, neither waiting for work nor cancelling it. Twice is harmless."},
      {"__enter__", enter, METH_NOARGS, nullptr},
      {"__exit__", close, METH_VARARGS, nullptr},
      {}};
  static PyGetSetDef properties[] = {{"closed", is_closed, nullptr, "Whether it has been closed.", nullptr},
                                     {"handle", get_id, nullptr, "Its handle in the C ABI, which it owns.", nullptr},
                                     {}};
  PyType_Slot slots[] = {
      {Py_tp_dealloc, reinterpret_cast<void*>(deallocate)}, {Py_tp_methods, methods}, {Py_tp_getset, properties}, {}};
  PyType_Spec spec{"ballast._native.Handle", sizeof(Handle), 0, Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION,
                   slots};
  return own(PyType_FromSpec(&spec));
}

Reference wrap(const Kind& kind, uint64_t id) {
  PyObject* const object = kind.type->tp_alloc(kind.type, 0);
  if (object == nullptr) {
    kind.release(id);
    throw Raised{};
  }
  handle_of(object).id = id;
  handle_of(object).kind = &kind;
  return Reference(object);
}

OwnedArray duplicate(ballast_array array, const ballast_array_info& info) {
  ballast_array view = 0;
  check(ballast_array_view(array, static_cast<ballast_dtype>(info.dtype), info.shape, info.rank, info.strides,
                           info.rank, 0, &view));
  return OwnedArray(view);
}

}  // namespace ballast::python
