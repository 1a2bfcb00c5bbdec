// NumPy's basic indexing, as a chain of core's views.
#include <algorithm>

#include "arguments.hpp"
#include "array_type.hpp"
#include "results.hpp"

namespace ballast::python {
namespace {

[[noreturn]] void refuse_index(PyObject* index) {
  const std::string what = std::string("an index of type ") + Py_TYPE(index)->tp_name;
  PyErr_Clear();
  if (PyBool_Check(index) || is_foreign_data(index)) {
    raise("IndexingError", what +
                               " asks for fancy indexing (by integer arrays or boolean masks), which is not "
                               "supported: every index gives a view. ballast.where selects by a mask");
  }
  raise("IndexingError", what + " is not valid: use integers, slices, ... and None");
}

ballast_array select(ballast_array array, int64_t axis, PyObject* index) {
  const Py_ssize_t position = PyNumber_AsSsize_t(index, PyExc_OverflowError);
  const bool failed = position == -1 && PyErr_Occurred() != nullptr;
  if (failed && PyErr_ExceptionMatches(PyExc_OverflowError) != 0) {
    PyErr_Clear();
    raise("IndexingError", "the index for axis " + std::to_string(axis) + " does not fit in 64 bits");
  }
  if (PyBool_Check(index) || failed) refuse_index(index);
  ballast_array view = 0;
  check(ballast_array_select(array, axis, position, &view));
  return view;
}

ballast_array slice(ballast_array array, int64_t axis, PyObject* index) {
  Py_ssize_t start = 0;
  Py_ssize_t stop = 0;
  Py_ssize_t step = 0;
  if (PySlice_Unpack(index, &start, &stop, &step) != 0) {
    if (PyErr_ExceptionMatches(PyExc_ValueError) != 0) raise("ArgumentError", "a slice's step may not be 0");
    raise("IndexingError", "a slice's start, stop and step must be integers or None");
  }
  ballast_array view = 0;
  check(ballast_array_slice(array, axis, start, stop, step, &view));
  return view;
}

ballast_array insert_axis(ballast_array array, int64_t axis) {
  ballast_array view = 0;
  check(ballast_array_insert_axis(array, axis, &view));
  return view;
}

OwnedArray view_of(ballast_array array, PyObject* key) {
  const std::span<PyObject* const> indices =
      PyTuple_Check(key) ? std::span(PySequence_Fast_ITEMS(key), PyTuple_GET_SIZE(key)) : std::span(&key, 1);
  const ballast_array_info info = describe(array);
  const int64_t ellipses = std::ranges::count(indices, Py_Ellipsis);
  const int64_t indexed = std::ssize(indices) - ellipses - std::ranges::count(indices, Py_None);
  if (ellipses > 1) raise("IndexingError", "an index may hold only one ellipsis");
  if (indexed > info.rank) {
    raise("IndexingError",
          "too many indices: " + std::to_string(indexed) + " for an array of rank " + std::to_string(info.rank));
  }

  OwnedArray view;
  const auto current = [&] { return view.get() != 0 ? view.get() : array; };
  // From the last axis, so that a message names the axis as the caller counts it.
  int64_t axis = ellipses == 1 ? info.rank : indexed;
  for (auto index = indices.rbegin(); index != indices.rend(); ++index) {
    if (*index == Py_Ellipsis) {
      axis -= info.rank - indexed;
    } else if (*index != Py_None) {
      view = OwnedArray((PySlice_Check(*index) ? slice : select)(current(), --axis, *index));
    }
  }
  // New axes come last, so that the rank never passes that of the result.
  for (PyObject* const index : indices) {
    if (index == Py_None) view = OwnedArray(insert_axis(current(), axis));
    if (index == Py_None || PySlice_Check(index)) ++axis;
    if (index == Py_Ellipsis) axis += info.rank - indexed;
  }
  return view.get() != 0 ? std::move(view) : duplicate(array, info);
}

PyObject* get_item(PyObject* self, PyObject* key) {
  return guarded([&] { return from_array(view_of(id_of(self), key).release()); });
}

int set_item(PyObject* self, PyObject* key, PyObject* source) {
  return guarded_as(-1, [&] {
    if (source == nullptr) raise("ArgumentError", "an array's elements cannot be deleted");
    OwnedArray view = view_of(id_of(self), key);
    const std::optional<ballast_value> value = try_value({source, "assignment", "the value"});
    if (value && (value->kind != BALLAST_VALUE_ARRAY || describe(id_of(source)).rank <= describe(view.get()).rank)) {
      call(ballast_array_assign, BALLAST_DEFAULT_STREAM, view.get(), &*value);
    } else {
      own(PyObject_CallMethod(from_array(view.release()).get(), "assign", "(O)", source));
    }
    return 0;
  });
}

Py_ssize_t length(PyObject* self) {
  return guarded_as<Py_ssize_t>(-1, [&] {
    const ballast_array_info info = describe(id_of(self));
    if (info.rank == 0) raise("ArgumentTypeError", "an array of rank 0 has no length");
    return info.shape[0];
  });
}

}  // namespace

Slots indexing_slots() {
  return {slot(Py_mp_subscript, get_item), slot(Py_mp_ass_subscript, set_item), slot(Py_mp_length, length)};
}

}  // namespace ballast::python
