// The C ABI's results as Python's. There is one `from_<type>` for each type of result in the routine table.
#pragma once

#include <array>

#include "handle.hpp"

namespace ballast::python {

inline Reference from_array(ballast_array id) { return wrap(package.array, id); }
inline Reference from_device(ballast_device id) { return wrap(package.device, id); }
inline Reference from_stream(ballast_stream id) { return wrap(package.stream, id); }
inline Reference from_event(ballast_event id) { return wrap(package.event, id); }
inline Reference from_int64(int64_t value) { return own(PyLong_FromLongLong(value)); }
inline Reference from_real(double value) { return own(PyFloat_FromDouble(value)); }
inline Reference from_bool(int32_t value) { return own(PyBool_FromLong(value)); }
inline Reference from_pointer(uint64_t value) { return own(PyLong_FromUnsignedLongLong(value)); }
Reference from_value(const ballast_value& value);

template <class Item>
struct Several {
  std::array<Item, BALLAST_MAX_OUTPUTS> items;
  int64_t count;
};

// One result alone, or a tuple of more.
Reference from_arrays(const Several<ballast_array>& arrays);
Reference from_values(const Several<ballast_value>& values);

// Whether a reduction of `x` over so many axes gives a number.
bool leaves_no_axis(ballast_array x, int64_t axes, bool keepdims);

// Calls a function whose last three parameters receive a text.
template <class Function, class... Values>
Reference call_for_text(Function function, Values... values) {
  std::string text(4096, '\0');
  int64_t length = 0;
  do {
    text.resize(std::max<size_t>(text.size(), length + 1));
    call(function, values..., text.data(), std::ssize(text), &length);
  } while (length >= std::ssize(text));
  return own(PyUnicode_DecodeUTF8(text.data(), length, "replace"));
}

}  // namespace ballast::python
