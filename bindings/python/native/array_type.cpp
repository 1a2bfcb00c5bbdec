#include "array_type.hpp"

#include "arguments.hpp"
#include "results.hpp"

namespace ballast::python {
namespace {

using Info = ballast_array_info;

Reference tuple_of(const int64_t* values, int64_t count) {
  Reference tuple = own(PyTuple_New(count));
  for (int64_t i = 0; i < count; ++i) PyTuple_SET_ITEM(tuple.get(), i, from_int64(values[i]).release());
  return tuple;
}

Reference shape(const Info& info) { return tuple_of(info.shape, info.rank); }
Reference strides(const Info& info) { return tuple_of(info.strides, info.rank); }
Reference rank(const Info& info) { return from_int64(info.rank); }
Reference size(const Info& info) { return from_int64(info.size); }
Reference offset(const Info& info) { return from_int64(info.offset); }
Reference memory(const Info& info) { return from_pointer(info.memory); }
Reference is_contiguous(const Info& info) { return own(PyBool_FromLong(info.contiguous)); }
Reference is_read_only(const Info& info) { return own(PyBool_FromLong(info.read_only)); }

Reference dtype(const Info& info) {
  static std::array<PyObject*, BALLAST_BOOL> known{};
  const auto at = static_cast<size_t>(info.dtype - 1);
  if (known[at] == nullptr) {
    const std::string name(kDtypeChoices[at].spelling);
    known[at] = own(PyObject_CallFunction(package.dtype_of, "s", name.c_str())).release();
  }
  return share(known[at]);
}

template <Reference (*read)(const Info&)>
PyGetSetDef property(const char* name, const char* doc) {
  const getter get = [](PyObject* self, void* /*closure*/) {
    return guarded([&] { return read(describe(id_of(self))); });
  };
  return {name, get, nullptr, doc, nullptr};
}

}  // namespace

Reference make_array_type(PyObject* handle_type) {
  static PyGetSetDef properties[] = {
      property<shape>("shape", "The length of each axis."),
      property<strides>("strides", "The step along each axis, in elements."),
      property<rank>("ndim", "The number of axes."),
      property<size>("size", "The number of elements."),
      property<dtype>("dtype", "The type of the elements."),
      property<memory>("native_memory", "The storage's host pointer, CUdeviceptr or cl_mem."),
      property<offset>("offset", "How many elements lie between the start of native_memory and the first."),
      property<is_contiguous>("is_contiguous", "Whether it is row-major with no gaps."),
      property<is_read_only>("is_read_only", "Whether writing to it is refused."),
      {}};
  Slots slots{{Py_tp_getset, properties}, {Py_tp_methods, array_methods}};
  for (const Slots& more : {operator_slots(), indexing_slots(), buffer_slots()}) {
    slots.insert(slots.end(), more.begin(), more.end());
  }
  slots.push_back({});
  PyType_Spec spec{"ballast._native.ArrayBase", sizeof(Handle), 0,
                   Py_TPFLAGS_BASETYPE | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots.data()};
  return own(PyType_FromSpecWithBases(&spec, handle_type));
}

}  // namespace ballast::python
