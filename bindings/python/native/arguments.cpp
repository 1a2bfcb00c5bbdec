#include "arguments.hpp"

#include <algorithm>

namespace ballast::python {
namespace {

std::string_view utf8(PyObject* text) {
  Py_ssize_t length = 0;
  const char* const bytes = PyUnicode_AsUTF8AndSize(text, &length);
  if (bytes == nullptr) raise("ArgumentError", "a text holds a lone surrogate, which is not Unicode");
  return {bytes, static_cast<size_t>(length)};
}

std::optional<int32_t> find_choice(PyObject* object, std::span<const Choice> choices) {
  if (!PyUnicode_Check(object)) return std::nullopt;
  const auto found = std::ranges::find(choices, utf8(object), &Choice::spelling);
  return found == choices.end() ? std::nullopt : std::optional(found->value);
}

ballast_value integer_value(Argument argument) {
  int overflow = 0;
  const int64_t value = PyLong_AsLongLongAndOverflow(argument.object, &overflow);
  if (overflow == 0) return {BALLAST_VALUE_SIGNED, value, 0, 0};
  const uint64_t bits = PyLong_AsUnsignedLongLong(argument.object);
  if (PyErr_Occurred() != nullptr) argument.refuse_value("an integer of 64 bits, or a float");
  return {BALLAST_VALUE_UNSIGNED, static_cast<int64_t>(bits), 0, 0};
}

std::optional<ballast_value> builtin_number(Argument argument) {
  PyObject* const object = argument.object;
  if (PyBool_Check(object)) return ballast_value{BALLAST_VALUE_BOOL, object == Py_True ? 1 : 0, 0, 0};
  if (PyLong_Check(object)) return integer_value(argument);
  if (PyFloat_Check(object)) return ballast_value{BALLAST_VALUE_REAL, 0, PyFloat_AS_DOUBLE(object), 0};
  if (!PyComplex_Check(object)) return std::nullopt;
  return ballast_value{BALLAST_VALUE_COMPLEX, 0, PyComplex_RealAsDouble(object), PyComplex_ImagAsDouble(object)};
}

template <class Convert>
auto to_list(Argument argument, Convert convert) {
  if (!PySequence_Check(argument.object)) argument.refuse_type("a sequence");
  const Reference items = own(PySequence_Tuple(argument.object));
  List<decltype(convert(argument))> list(PyTuple_GET_SIZE(items.get()));
  for (int64_t i = 0; i < list.count(); ++i) list.data()[i] = convert(argument.part(PyTuple_GET_ITEM(items.get(), i)));
  return list;
}

}  // namespace

bool is_foreign_data(PyObject* object) {
  return PyList_Check(object) || PyTuple_Check(object) || PyObject_HasAttrString(object, "__dlpack__") != 0;
}

void Argument::refuse_type(const std::string& expected) const {
  PyErr_Clear();
  std::string message =
      std::string(routine) + ": " + name + " is of type " + Py_TYPE(object)->tp_name + ", but must be " + expected;
  if (expected.find("Array") != std::string::npos && is_foreign_data(object)) {
    message += "; ballast.asarray copies data to a device, and ballast.from_dlpack shares it";
  }
  raise("ArgumentTypeError", message);
}

void Argument::refuse_value(const std::string& expected) const {
  PyErr_Clear();
  const std::string value(utf8(own(PyObject_Repr(object)).get()));
  raise("ArgumentError", std::string(routine) + ": " + name + " is " + value + ", but must be " + expected);
}

Arguments::Arguments(const Signature& signature, PyObject* self, PyObject* const* values, Py_ssize_t count,
                     PyObject* keywords)
    : signature_(signature) {
  const size_t first = is_a(package.array, self) ? 1 : 0;
  if (first + count > signature.positional) {
    refuse("takes at most " + std::to_string(signature.positional - first) + " arguments by position, but " +
           std::to_string(count) + " were given; the others go by keyword");
  }
  if (first == 1) objects_[0] = self;
  std::copy_n(values, count, objects_.begin() + first);
  for (Py_ssize_t i = 0; keywords != nullptr && i < PyTuple_GET_SIZE(keywords); ++i) {
    const std::string_view name = utf8(PyTuple_GET_ITEM(keywords, i));
    const size_t at = std::ranges::find(signature.names, name) - signature.names.begin();
    if (at == signature.names.size()) refuse("has no parameter named '" + std::string(name) + "'");
    if (objects_[at] != nullptr) refuse("'" + std::string(name) + "' is given twice");
    objects_[at] = values[count + i];
  }
  for (size_t at = 0; signature.required >> at != 0; ++at) {
    if ((signature.required >> at & 1U) != 0 && objects_[at] == nullptr) {
      refuse(std::string("'") + signature.names[at] + "' is missing");
    }
  }
}

void Arguments::refuse(const std::string& reason) const {
  raise("ArgumentTypeError", signature_.routine + (": " + reason));
}

HostMemory::HostMemory(Argument argument, int flags) {
  if (PyObject_GetBuffer(argument.object, &view_, flags) != 0) argument.refuse_type("a contiguous buffer");
}

int64_t to_int64(Argument argument) {
  int overflow = 0;
  const int64_t value = PyLong_AsLongLongAndOverflow(argument.object, &overflow);
  if (overflow != 0) argument.refuse_value("an integer of 64 bits");
  if (value == -1 && PyErr_Occurred() != nullptr) argument.refuse_type("an integer");
  return value;
}

uint64_t to_pointer(Argument argument) {
  if (!PyLong_Check(argument.object)) argument.refuse_type("an address, as an int");
  return integer_value(argument).integer;
}

// Truth would take "N" and "false" for yes.
int32_t to_bool(Argument argument) {
  const std::optional<ballast_value> value = try_value(argument);
  if (!value || (value->kind != BALLAST_VALUE_BOOL && value->kind != BALLAST_VALUE_SIGNED)) {
    argument.refuse_type("a bool");
  }
  return value->integer != 0 ? 1 : 0;
}

Py_complex to_coefficient(Argument argument) {
  if (PyLong_Check(argument.object)) {
    const double whole = PyLong_AsDouble(argument.object);
    if (PyErr_Occurred() != nullptr) argument.refuse_value("within the range of a float");
    return {whole, 0};
  }
  const std::optional<ballast_value> value = try_value(argument);
  if (!value) argument.refuse_type("a number");
  switch (value->kind) {
    case BALLAST_VALUE_ARRAY: argument.refuse_type("a host number; ballast.map takes coefficients on the device");
    case BALLAST_VALUE_REAL:
    case BALLAST_VALUE_COMPLEX: return {value->real, value->imag};
    case BALLAST_VALUE_UNSIGNED: return {static_cast<double>(static_cast<uint64_t>(value->integer)), 0};
    default: return {static_cast<double>(value->integer), 0};
  }
}

double to_real(Argument argument) {
  const Py_complex value = to_coefficient(argument);
  if (value.imag != 0) argument.refuse_type("a real number");
  return value.real;
}

const char* to_text(Argument argument) {
  if (!PyUnicode_Check(argument.object)) argument.refuse_type("a str");
  const std::string_view text = utf8(argument.object);
  if (text.find('\0') != std::string_view::npos) argument.refuse_value("free of zero characters");
  return text.data();  // NOLINT(bugprone-suspicious-stringview-data-usage): Python terminates it
}

int32_t to_choice(Argument argument, std::span<const Choice> choices) {
  if (const std::optional<int32_t> found = find_choice(argument.object, choices)) return *found;
  std::string expected = "one of";
  for (const Choice& choice : choices) {
    expected.append(&choice == choices.data() ? " '" : ", '").append(choice.spelling).append("'");
  }
  argument.refuse_value(expected);
}

ballast_dtype to_dtype(Argument argument) {
  if (const std::optional<int32_t> found = find_choice(argument.object, kDtypeChoices)) return *found;
  return to_choice(argument.part(own(PyObject_CallOneArg(package.dtype_of, argument.object)).get()), kDtypeChoices);
}

ballast_dtype to_optional_dtype(Argument argument) {
  return argument.is_none() ? BALLAST_AUTO_DTYPE : to_dtype(argument);
}

List<int64_t> to_dims(Argument argument) {
  if (PySequence_Check(argument.object) && PySequence_Size(argument.object) >= 0) return to_list(argument, to_int64);
  PyErr_Clear();
  List<int64_t> one(1);
  *one.data() = to_int64(argument);
  return one;
}

List<int64_t> to_axes(Argument argument) {
  return argument.is_none() ? List<int64_t>(BALLAST_ALL_AXES) : to_dims(argument);
}

List<ballast_array> to_arrays(Argument argument) { return to_list(argument, to_array); }

List<ballast_value> to_values(Argument argument) { return to_list(argument, to_value); }

Fold to_fold(Argument argument) {
  const auto field = [&](Py_ssize_t position, const char* name) {
    PyObject* const item = PyTuple_GetItem(argument.object, position);
    if (item == nullptr) throw Raised{};
    return Argument{item, argument.routine, name};
  };
  return {to_text(field(0, "map")),        to_text(field(1, "combine")),    to_text(field(2, "finish")),
          to_values(field(3, "identity")), to_values(field(4, "captures")), to_optional_dtype(field(5, "dtype"))};
}

std::optional<ballast_value> try_value(Argument argument) {
  if (is_a(package.array, argument.object)) {
    return ballast_value{BALLAST_VALUE_ARRAY, static_cast<int64_t>(id_of(argument.object)), 0, 0};
  }
  if (const std::optional<ballast_value> number = builtin_number(argument)) return number;
  return builtin_number(argument.part(own(PyObject_CallOneArg(package.host_number, argument.object)).get()));
}

ballast_value to_value(Argument argument) {
  if (const std::optional<ballast_value> value = try_value(argument)) return *value;
  argument.refuse_type("a ballast.Array or a number");
}

}  // namespace ballast::python
