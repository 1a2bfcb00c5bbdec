// Python's arguments as the C ABI's. There is one `to_<type>` for each type of the routine table.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "handle.hpp"

namespace ballast::python {

struct Argument {
  PyObject* object;  // null where it was left out
  const char* routine;
  const char* name;

  [[nodiscard]] bool given() const { return object != nullptr; }
  [[nodiscard]] bool is_none() const { return object == nullptr || object == Py_None; }
  [[nodiscard]] Argument part(PyObject* item) const { return {item, routine, name}; }
  [[noreturn]] void refuse_type(const std::string& expected) const;
  [[noreturn]] void refuse_value(const std::string& expected) const;
};

struct Signature {
  const char* routine;
  std::span<const char* const> names;
  size_t positional;  // how many may be given by position
  uint32_t required;  // a bit for each name
};

// A METH_FASTCALL call, matched to a signature. In a method, `self` is the first argument.
class Arguments {
 public:
  Arguments(const Signature& signature, PyObject* self, PyObject* const* values, Py_ssize_t count, PyObject* keywords);
  Argument operator[](size_t i) const { return {objects_[i], signature_.routine, signature_.names[i]}; }

 private:
  [[noreturn]] void refuse(const std::string& reason) const;

  const Signature& signature_;
  std::array<PyObject*, 16> objects_{};
};

// Short lists, which nearly all are, cost no allocation.
template <class Item>
class List {
 public:
  explicit List(int64_t count) : count_(count), spilled_(count > kInline ? count : 0) {}
  [[nodiscard]] Item* data() { return count_ > kInline ? spilled_.data() : inline_.data(); }
  [[nodiscard]] int64_t count() const { return count_; }

 private:
  static constexpr int64_t kInline = 8;
  int64_t count_;
  std::array<Item, kInline> inline_{};
  std::vector<Item> spilled_;
};

struct Choice {
  std::string_view spelling;
  int32_t value;
};
extern const std::span<const Choice> kDtypeChoices;

struct Fold {
  const char* map;
  const char* combine;
  const char* finish;
  List<ballast_value> identity;
  List<ballast_value> captures;
  ballast_dtype dtype;
};

// Contiguous host memory, held in place for the length of a call.
class HostMemory {
 public:
  HostMemory(Argument argument, int flags);
  HostMemory(const HostMemory&) = delete;
  HostMemory& operator=(const HostMemory&) = delete;
  ~HostMemory() { PyBuffer_Release(&view_); }
  [[nodiscard]] void* data() const { return view_.buf; }
  [[nodiscard]] int64_t count() const { return view_.len; }

 private:
  Py_buffer view_{};
};

inline uint64_t to_handle(const Kind& kind, Argument argument) {
  if (!is_a(kind, argument.object)) argument.refuse_type(std::string("a ballast.") + kind.name);
  return id_of(argument.object);
}
inline ballast_array to_array(Argument argument) { return to_handle(package.array, argument); }
inline ballast_device to_device(Argument argument) { return to_handle(package.device, argument); }
inline ballast_stream to_stream(Argument argument) { return to_handle(package.stream, argument); }
inline ballast_event to_event(Argument argument) { return to_handle(package.event, argument); }
inline ballast_stream to_any_stream(Argument argument) {
  return argument.is_none() ? BALLAST_DEFAULT_STREAM : to_stream(argument);
}
inline HostMemory to_host_input(Argument argument) { return {argument, PyBUF_SIMPLE}; }
inline HostMemory to_host_output(Argument argument) { return {argument, PyBUF_WRITABLE}; }

int64_t to_int64(Argument argument);
uint64_t to_pointer(Argument argument);
int32_t to_bool(Argument argument);
double to_real(Argument argument);
Py_complex to_coefficient(Argument argument);
const char* to_text(Argument argument);
int32_t to_choice(Argument argument, std::span<const Choice> choices);
ballast_dtype to_dtype(Argument argument);
ballast_dtype to_optional_dtype(Argument argument);
List<int64_t> to_dims(Argument argument);
List<int64_t> to_axes(Argument argument);
List<ballast_array> to_arrays(Argument argument);
List<ballast_value> to_values(Argument argument);
Fold to_fold(Argument argument);
ballast_value to_value(Argument argument);
// Nothing where it is neither an array nor a number.
std::optional<ballast_value> try_value(Argument argument);

// Data that asarray would take, such as a list or a NumPy array.
bool is_foreign_data(PyObject* object);

}  // namespace ballast::python
