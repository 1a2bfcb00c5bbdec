#include "results.hpp"

namespace ballast::python {
namespace {

template <class Make>
Reference one_or_tuple(int64_t count, Make make) {
  if (count == 1) return make(0);
  Reference tuple = own(PyTuple_New(count));
  for (int64_t i = 0; i < count; ++i) PyTuple_SET_ITEM(tuple.get(), i, make(i).release());
  return tuple;
}

}  // namespace

Reference from_value(const ballast_value& value) {
  switch (value.kind) {
    case BALLAST_VALUE_BOOL: return own(PyBool_FromLong(value.integer));
    case BALLAST_VALUE_SIGNED: return from_int64(value.integer);
    case BALLAST_VALUE_UNSIGNED: return own(PyLong_FromUnsignedLongLong(value.integer));
    case BALLAST_VALUE_REAL: return own(PyFloat_FromDouble(value.real));
    default: return own(PyComplex_FromDoubles(value.real, value.imag));
  }
}

Reference from_arrays(const Several<ballast_array>& arrays) {
  std::array<OwnedArray, BALLAST_MAX_OUTPUTS> owned;
  for (int64_t i = 0; i < arrays.count; ++i) owned[i] = OwnedArray(arrays.items[i]);
  return one_or_tuple(arrays.count, [&](int64_t i) { return from_array(owned[i].release()); });
}

Reference from_values(const Several<ballast_value>& values) {
  return one_or_tuple(values.count, [&](int64_t i) { return from_value(values.items[i]); });
}

bool leaves_no_axis(ballast_array x, int64_t axes, bool keepdims) {
  if (axes == BALLAST_ALL_AXES && !keepdims) return true;
  const int64_t rank = describe(x).rank;
  return rank == 0 || (axes == rank && !keepdims);
}

}  // namespace ballast::python
