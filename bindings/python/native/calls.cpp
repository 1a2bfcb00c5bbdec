#include "calls.hpp"

#include <chrono>
#include <string_view>
#include <thread>

namespace ballast::python {
namespace {

const char* error_type(ballast_status status) {
  switch (status) {
    case BALLAST_INVALID_HANDLE: return "ClosedError";
    case BALLAST_INVALID_ARGUMENT: return "ArgumentError";
    case BALLAST_SHAPE_MISMATCH: return "ShapeError";
    case BALLAST_DTYPE_MISMATCH: return "DTypeError";
    case BALLAST_DEVICE_MISMATCH: return "DeviceMismatchError";
    case BALLAST_OUT_OF_RANGE: return "OutOfRangeError";
    case BALLAST_OVERLAP: return "OverlapError";
    case BALLAST_INVALID_EXPRESSION: return "ExpressionError";
    case BALLAST_OUT_OF_MEMORY: return "OutOfMemoryError";
    case BALLAST_UNAVAILABLE: return "UnavailableError";
    case BALLAST_UNSUPPORTED: return "UnsupportedError";
    case BALLAST_DEVICE_LOST: return "DeviceLostError";
    case BALLAST_BACKEND_FAILURE: return "BackendError";
    default: return "Error";
  }
}

// Python ends a daemon thread that asks for the GIL during shutdown by unwinding its stack, which would run our
// destructors without the GIL. Such a thread sleeps until the process ends instead, as it does from Python 3.14.
[[noreturn]] void outlast_the_interpreter() {
  for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
}

}  // namespace

void raise(const char* type, const std::string& message) {
  PyErr_Clear();
  const Reference errors = own(PyImport_ImportModule("ballast.errors"));
  const Reference text = own(PyUnicode_DecodeUTF8(message.data(), std::ssize(message), "replace"));
  PyErr_SetObject(own(PyObject_GetAttrString(errors.get(), type)).get(), text.get());
  throw Raised{};
}

void raise_status(ballast_status status) {
  std::string message = ballast_last_error();
  // Python has one name for all the C forms of a routine.
  for (const std::string_view form : {"_new:", "_host:"}) {
    const size_t at = message.find(form);
    if (at < message.find(':')) message.erase(at, form.size() - 1);
  }
  raise(error_type(status), message);
}

void take_gil_back(PyThreadState* state) noexcept {
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    outlast_the_interpreter();
  }
}

void drop_reference(void* object) noexcept {
  if (Py_IsInitialized() == 0) return;  // from the start of shutdown on, the object is left to the system
  try {
    const PyGILState_STATE state = PyGILState_Ensure();
    Py_DECREF(static_cast<PyObject*>(object));
    PyGILState_Release(state);
  } catch (...) {
    outlast_the_interpreter();
  }
}

}  // namespace ballast::python
