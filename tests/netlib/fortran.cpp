#include "netlib/fortran.hpp"

#include <cstdio>
#include <map>
#include <string_view>

namespace ballast::test::fortran {
namespace {

struct Counts : std::map<std::string_view, long> {
  ~Counts() {
    for (const auto& [routine, calls] : *this) std::printf("adapter: %s %ld\n", std::string(routine).c_str(), calls);
  }
};

// The default device, which BALLAST_DEVICE names.
ballast_device device() {
  static const Device opened = open_device("");
  return opened;
}

}  // namespace

ballast_op op(Letter letter) {
  return letter == 'N' ? BALLAST_OP_NONE : letter == 'T' ? BALLAST_OP_TRANSPOSE : BALLAST_OP_CONJUGATE_TRANSPOSE;
}

// `memory` is the lowest address, also under a negative stride, which starts from the far end.
Operand::Operand(ballast_dtype dtype, const void* memory, bool output, const Shape& shape, const Shape& strides)
    : output_(output ? const_cast<void*>(memory) : nullptr) {
  int64_t length = size_of(shape) > 0 ? 1 : 0;
  int64_t first = 0;
  for (size_t axis = 0; length > 0 && axis < shape.size(); ++axis) {
    const int64_t reach = (shape[axis] - 1) * std::abs(strides[axis]);
    length += reach;
    if (strides[axis] < 0) first += reach;
  }
  bytes_ = length * dtype_bytes(dtype);
  span_ = upload_bytes(device(), dtype, memory, bytes_, {length});
  view_ = view(span_, shape, strides, first);
}

Operand::~Operand() {
  if (output_ != nullptr) check(ballast_array_read(kDefaultStream, span_, output_, bytes_));
}

void count_call(const char* routine) {
  static Counts counts;
  ++counts[routine];
}

}  // namespace ballast::test::fortran
