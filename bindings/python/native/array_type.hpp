// The base of ballast.Array: whatever Python reaches through a type's slots, and what must be quick.
#pragma once

#include <vector>

#include "calls.hpp"

namespace ballast::python {

using Slots = std::vector<PyType_Slot>;

template <class Function>
PyType_Slot slot(int id, Function* function) {
  return {id, reinterpret_cast<void*>(function)};
}

Slots operator_slots();
Slots indexing_slots();
Slots buffer_slots();

Reference make_array_type(PyObject* handle_type);

// Generated from the routine table. Each ends with an empty entry.
extern PyMethodDef module_functions[];
extern PyMethodDef array_methods[];

}  // namespace ballast::python
