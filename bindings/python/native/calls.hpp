// Crossing between Python and the C ABI: references, errors and the GIL.
#pragma once

#include <Python.h>

#include <exception>
#include <memory>
#include <new>
#include <string>

#include "ballast/ballast.h"

namespace ballast::python {

// Thrown once Python's error indicator is set.
struct Raised : std::exception {};

struct Decref {
  void operator()(PyObject* object) const { Py_DECREF(object); }
};
using Reference = std::unique_ptr<PyObject, Decref>;

// Takes the result of a function of Python's that returns a new reference, or null on failure.
inline Reference own(PyObject* object) {
  if (object == nullptr) throw Raised{};
  return Reference(object);
}
inline Reference share(PyObject* object) { return Reference(Py_NewRef(object)); }

// `type` names a class of ballast.errors.
[[noreturn]] void raise(const char* type, const std::string& message);
[[noreturn]] void raise_status(ballast_status status);

inline void check(ballast_status status) {
  if (status != BALLAST_OK) raise_status(status);
}

void take_gil_back(PyThreadState* state) noexcept;

// Even a small call may wait, for another thread's work on its stream or for a compiler.
template <class... Parameters, class... Values>
ballast_status without_gil(ballast_status (*function)(Parameters...), Values... values) {
  PyThreadState* const state = PyEval_SaveThread();
  const ballast_status status = function(values...);
  take_gil_back(state);
  return status;
}

template <class... Parameters, class... Values>
void call(ballast_status (*function)(Parameters...), Values... values) {
  check(without_gil(function, values...));
}

// A ballast_callback that drops one reference to a Python object, from any thread and at any time.
void drop_reference(void* object) noexcept;

// The body of every function that Python calls directly.
template <class Result, class Body>
Result guarded_as(Result failure, Body body) {
  try {
    return body();
  } catch (const Raised&) {
    return failure;
  } catch (const std::bad_alloc&) {
    PyErr_NoMemory();
    return failure;
  }
}

template <class Body>
PyObject* guarded(Body body) {
  return guarded_as<PyObject*>(nullptr, [&] { return body().release(); });
}

}  // namespace ballast::python
