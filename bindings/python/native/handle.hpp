// The Python objects that own a handle. Their public classes are written in Python, on top of these.
#pragma once

#include <utility>

#include "calls.hpp"

namespace ballast::python {

struct Kind {
  const char* name;
  ballast_status (*release)(uint64_t);
  PyTypeObject* type;  // the public class
};

struct Handle {
  PyObject head;
  uint64_t id;  // 0 once closed
  const Kind* kind;
};

// What the package's Python half supplies on import. It is never freed.
struct Package {
  Kind array{"Array", ballast_array_release, nullptr};
  Kind device{"Device", ballast_device_release, nullptr};
  Kind stream{"Stream", ballast_stream_release, nullptr};
  Kind event{"Event", ballast_event_release, nullptr};
  PyObject* dtype_of = nullptr;
  PyObject* host_number = nullptr;
};
extern Package package;

Reference make_handle_type();

// Takes the handle over, also where it fails.
Reference wrap(const Kind& kind, uint64_t id);

inline bool is_a(const Kind& kind, PyObject* object) { return Py_TYPE(object) == kind.type; }

// Refuses a closed object.
inline uint64_t id_of(PyObject* object) {
  const Handle& handle = *reinterpret_cast<Handle*>(object);
  if (handle.id == 0) raise("ClosedError", std::string("the ") + handle.kind->name + " is closed");
  return handle.id;
}

inline ballast_array_info describe(ballast_array array) {
  ballast_array_info info;
  check(ballast_array_describe(array, &info));
  return info;
}

// An array's handle that no Python object owns yet.
class OwnedArray {
 public:
  OwnedArray() = default;
  explicit OwnedArray(ballast_array id) : id_(id) {}
  OwnedArray(OwnedArray&& other) noexcept : id_(other.release()) {}
  OwnedArray& operator=(OwnedArray&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~OwnedArray() {
    if (id_ != 0) ballast_array_release(id_);
  }

  [[nodiscard]] ballast_array get() const { return id_; }
  ballast_array release() { return std::exchange(id_, 0); }

 private:
  ballast_array id_ = 0;
};

// A second handle to the same view, which keeps the memory alive when the first is closed.
OwnedArray duplicate(ballast_array array, const ballast_array_info& info);

}  // namespace ballast::python
