// DLPack's capsules. The handshake over streams, and the choice of device, are in _sharing.py.
#pragma once

#include <string_view>
#include <vector>

#include "calls.hpp"

namespace ballast::python::dlpack {

inline constexpr int32_t kOpenCl = 4;

struct Device {
  int32_t type;
  int32_t id;
};

Reference export_capsule(ballast_array array, Device device, bool versioned, bool copied);

struct Import {
  Reference owner;  // calls the producer's deleter when it is freed
  uint64_t memory;
  uint64_t byte_offset;
  std::string_view dtype;
  std::vector<int64_t> shape;
  std::vector<int64_t> strides;  // empty where the producer means row-major
  bool read_only;
};

// A capsule that is refused stays the producer's.
Import import_capsule(PyObject* capsule);

}  // namespace ballast::python::dlpack
