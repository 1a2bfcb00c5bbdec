// ballast._native: the generated functions, the two base types, and the few functions that the table cannot describe.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include "arguments.hpp"
#include "array_type.hpp"
#include "dlpack.hpp"
#include "results.hpp"

namespace py = pybind11;

namespace ballast::python {
namespace {

py::object to_object(Reference reference) { return py::reinterpret_steal<py::object>(reference.release()); }

// The ABI only grows, so any later library will do.
void check_library_version() {
  int64_t version = 0;
  if (ballast_version(&version) != BALLAST_OK || version < BALLAST_VERSION_NUMBER) {
    throw py::import_error("this package needs libballast " + std::to_string(BALLAST_VERSION_NUMBER) +
                           " or later, but the one that was loaded is " + std::to_string(version));
  }
}

void connect(py::type array, py::type device, py::type stream, py::type event, py::function dtype_of,
             py::function host_number) {
  const auto keep = [](py::type& type) { return reinterpret_cast<PyTypeObject*>(type.release().ptr()); };
  package.array.type = keep(array);
  package.device.type = keep(device);
  package.stream.type = keep(stream);
  package.event.type = keep(event);
  package.dtype_of = dtype_of.release().ptr();
  package.host_number = host_number.release().ptr();
}

py::object borrow(py::handle device, py::handle memory, py::handle bytes, py::handle dtype, bool read_only,
                  py::object owner) {
  const auto named = [](py::handle object, const char* name) { return Argument{object.ptr(), "borrow", name}; };
  ballast_array array = 0;
  call(ballast_array_borrow, to_device(named(device, "device")), to_pointer(named(memory, "memory")),
       to_int64(named(bytes, "the size")), to_dtype(named(dtype, "dtype")), read_only ? 1 : 0, drop_reference,
       owner.ptr(), &array);
  owner.release();
  return to_object(from_array(array));
}

py::object export_dlpack(py::handle array, std::pair<int32_t, int32_t> device, bool versioned, bool copied) {
  const ballast_array id = to_array({array.ptr(), "__dlpack__", "array"});
  return to_object(dlpack::export_capsule(id, {device.first, device.second}, versioned, copied));
}

py::tuple import_dlpack(py::handle capsule) {
  dlpack::Import tensor = dlpack::import_capsule(capsule.ptr());
  return py::make_tuple(to_object(std::move(tensor.owner)), tensor.memory, tensor.byte_offset, tensor.dtype,
                        tensor.shape, tensor.strides, tensor.read_only);
}

void pass_on_raised(std::exception_ptr error) {
  try {
    if (error) std::rethrow_exception(std::move(error));
  } catch (const Raised&) {  // NOLINT(bugprone-empty-catch): Python's error is set already
  }
}

}  // namespace
}  // namespace ballast::python

PYBIND11_MODULE(_native, module) {
  using namespace ballast::python;
  check_library_version();
  py::register_local_exception_translator(pass_on_raised);
  const py::object handle_type = to_object(make_handle_type());
  module.attr("Handle") = handle_type;
  module.attr("ArrayBase") = to_object(make_array_type(handle_type.ptr()));
  if (PyModule_AddFunctions(module.ptr(), module_functions) != 0) throw py::error_already_set();
  module.def("connect", connect);
  module.def("borrow", borrow);
  module.def("export_dlpack", export_dlpack);
  module.def("import_dlpack", import_dlpack);
}
