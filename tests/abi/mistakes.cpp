#include "abi/mistakes.hpp"

#include <algorithm>

namespace ballast::test {
namespace {

uint64_t released(std::string_view kind, ballast_device device) {
  const Stream stream = create_stream(device);
  uint64_t handle = 0;
  if (kind == "device") check(ballast_stream_device(stream, &handle));
  if (kind == "stream") check(ballast_device_default_stream(device, &handle));
  if (kind == "event") check(ballast_stream_record(stream, &handle));
  if (kind == "array") check(ballast_array_create(device, BALLAST_FLOAT32, nullptr, 0, &handle));
  check(release_of(kind)(handle));
  return handle;
}

bool has_stream(const Function& function) { return function.arguments.front().role == "any_stream"; }

}  // namespace

Mistakes::Mistakes(const Sample& sample, ballast_device other)
    : sample_(sample), function_(sample.function()), other_(other) {
  if (other != 0) other_stream_ = create_stream(other);
  for (; position_ < function_.arguments.size(); ++position_) add_for(function_.arguments[position_]);
}

void Mistakes::add(std::string what, Word word, ballast_status status) {
  all_.push_back({std::move(what), position_, word, status});
}

void Mistakes::add_for(const Argument& argument) {
  const std::string_view role = argument.role;
  if (argument.is_array()) {
    add_handles("array", &Mistakes::bare);
    add_arrays(argument);
  } else if (role == "any_stream") {
    add_handles("stream", &Mistakes::bare);
    if (other_ != 0) add("of another device", other_stream_, BALLAST_DEVICE_MISMATCH);
  } else if (role == "device" || role == "stream" || role == "event" || role == "handle") {
    add_handles(argument.name, &Mistakes::bare);
  } else if (role == "enum") {
    for (const int value : {argument.first - 1, argument.last + 1, INT32_MIN}) add(std::to_string(value), value);
  } else if (role == "optional_dtype" || role == "fold_dtype") {
    for (const int value : {-1, BALLAST_BOOL + 1}) add(std::to_string(value), value);
  } else if (role == "coefficient_imag") {
    add("not 0, for real operands", to_word(1.0), BALLAST_DTYPE_MISMATCH);
  } else if (role == "int64") {
    add_numbers(argument);
  } else if (role == "text" || role == "fold_map" || role == "fold_combine" || role == "fold_finish") {
    add_texts(argument);
  } else if (role == "result" || role == "result_count" || argument.name == "memory") {
    add("null", 0);
  } else if (role == "result_capacity") {
    add("negative", -1);
    if (function_.result != "text") add("too small", 0);
  } else if (role.ends_with("_bytes")) {
    add("negative", -1);
    add("a byte short", sample_.words()[position_] - 1);
  } else if (role.ends_with("_count")) {
    for (const int64_t count : {int64_t{-2}, INT64_MIN}) add("negative", count);
    for (const int64_t count : {int64_t{1000}, INT64_MAX}) add("past the limit", count, BALLAST_UNSUPPORTED);
  } else if (role != "bool" && role != "real" && role != "coefficient_real" && role != "pointer" &&
             !role.starts_with("callback")) {
    add_lists(argument);
  }
}

void Mistakes::add_handles(std::string_view kind, Wrap wrap) {
  const uint64_t stale = released(kind, sample_.device());
  const uint64_t newer = keep(create(sample_.device(), BALLAST_FLOAT32, {}));  // takes the released one's slot
  const std::initializer_list<std::pair<const char*, uint64_t>> handles{
      {"null", 0},
      {"released", stale},
      {"a neighbour of a live handle", newer + 1},
      {"an address", to_word(this)},
      {"all ones", UINT64_MAX},
      {"of another kind", kind == "array" ? sample_.device() : newer}};
  for (const auto& [what, handle] : handles) add(what, (this->*wrap)(handle), BALLAST_INVALID_HANDLE);
}

int Mistakes::count_arrays_with_axes() const {
  int count = 0;
  for (size_t i = 0; i < function_.arguments.size(); ++i) {
    if (function_.arguments[i].is_array() && describe(sample_.words()[i]).rank > 0) ++count;
  }
  return count;
}

void Mistakes::add_arrays(const Argument& argument) {
  const ballast_device device = sample_.device();
  const ballast_array valid = sample_.words()[position_];
  const auto dtype = static_cast<ballast_dtype>(describe(valid).dtype);
  const Shape shape = shape_of(valid);
  const auto takes = [&](ballast_dtype which) { return (function_.dtypes >> which & 1) != 0; };

  if (other_ != 0 && has_stream(function_) && function_.name != "array_to_device") {
    add("on another device", keep(create(other_, dtype, shape)), BALLAST_DEVICE_MISMATCH);
  }
  if (takes(BALLAST_FLOAT32) && !takes(BALLAST_INT32)) {
    add("of int32", keep(create(device, BALLAST_INT32, shape)), BALLAST_DTYPE_MISMATCH);
    if (std::ranges::count_if(function_.arguments, &Argument::is_array) > 1 && !function_.name.starts_with("iam")) {
      add("of float64", keep(create(device, BALLAST_FLOAT64, shape)), BALLAST_DTYPE_MISMATCH);
    }
  }
  if (takes(BALLAST_FLOAT32) && !takes(BALLAST_COMPLEX64) && argument.role == "array") {
    add("complex", keep(create(device, BALLAST_COMPLEX64, shape)), BALLAST_DTYPE_MISMATCH);
  }
  if (shape.empty()) return;

  const bool any_lengths_fit =
      function_.name == "ger_new" || function_.name == "gerc_new" || (function_.name == "gbmv" && argument.name == "y");
  if (count_arrays_with_axes() > 1 && !any_lengths_fit) {
    Shape longer = shape;
    for (int64_t& extent : longer) extent += 2;
    add("too long", keep(create(device, dtype, longer)), BALLAST_SHAPE_MISMATCH);
  }
  if (!function_.routine.empty() && !argument.definition.starts_with("operand")) {
    add("of rank 0", keep(create(device, dtype, {})), BALLAST_SHAPE_MISMATCH);
  }
  if (writes(function_, argument)) {
    add("a broadcast", keep(view(valid, shape, Shape(shape.size(), 0))), BALLAST_OVERLAP);
    Array frozen;
    const ballast_array_info info = describe(valid);
    check(ballast_array_borrow(device, info.memory, info.memory_bytes, dtype, 1, nullptr, nullptr, frozen.receive()));
    add("read-only", keep(view(frozen, shape, strides_of(valid))));
  }
}

void Mistakes::add_numbers(const Argument& argument) {
  const std::string_view name = argument.name;
  if (name == "axis" || name == "index" || name == "offset") {
    for (const int64_t value : {int64_t{1000}, int64_t{-1000}, INT64_MAX, INT64_MIN}) {
      add(std::to_string(value), value, BALLAST_OUT_OF_RANGE);
    }
  }
  if (name == "kl" || name == "ku" || name == "m" || name == "bytes" || name == "part") {
    for (const int64_t value : {int64_t{-2}, INT64_MIN}) add("negative", value);
  }
  if (name == "kl" || name == "ku") add("overflowing", INT64_MAX, BALLAST_OUT_OF_RANGE);
  if (name == "step") add("0", 0);
}

void Mistakes::add_texts(const Argument& argument) {
  add("null", 0);
  if (argument.name == "name" || argument.name == "backend") {
    for (const char* text : {"gpu", "cpu:x", "cpu:-1", "cpu:99999999999999999999", "%s%n"}) add(text, to_word(text));
  } else {
    for (const char* text : {"x =>", "x => (x", "x => y", "\xff\xfe"}) {
      add("no lambda", to_word(text), BALLAST_INVALID_EXPRESSION);
    }
  }
}

void Mistakes::add_lists(const Argument& argument) {
  const std::string_view role = argument.role;
  add("null", 0);
  if (argument.name == "shape") {
    add("negative", dims({-2, 4}));
    add("overflowing", dims({INT64_MAX, 4}), BALLAST_UNSUPPORTED);
    add("wrapping to 0", dims({int64_t{1} << 32, int64_t{1} << 32}), BALLAST_UNSUPPORTED);
  } else if (argument.name == "strides") {
    for (const int64_t stride : {int64_t{-1}, int64_t{1000}, INT64_MAX, INT64_MIN}) {
      add(std::to_string(stride), dims({stride, 1}), BALLAST_OUT_OF_RANGE);
    }
  } else if (argument.name == "axes") {
    for (const int64_t axis : {int64_t{2}, INT64_MIN}) add("out of range", dims({axis, 0}), BALLAST_OUT_OF_RANGE);
    if (role == "dims") add("repeated", dims({0, 0}));
  } else if (role == "arrays") {
    add_handles("array", &Mistakes::in_list);
    add("of another shape", in_list(keep(create(sample_.device(), BALLAST_FLOAT32, {3}))), BALLAST_SHAPE_MISMATCH);
    if (other_ != 0)
      add("on another device", in_list(keep(create(other_, BALLAST_FLOAT32, {4}))), BALLAST_DEVICE_MISMATCH);
  } else if (!role.starts_with("host_")) {
    add_handles("array", &Mistakes::in_value);
    for (const int64_t kind : {int64_t{0}, (int64_t{1} << 32) + BALLAST_VALUE_REAL}) {
      add("of no kind", to_word(&values_.emplace_back(ballast_value{kind, 0, 0, 0})));
    }
    if (other_ != 0 && role != "fold_identity") {
      add("on another device", in_value(keep(create(other_, BALLAST_FLOAT32, {}))), BALLAST_DEVICE_MISMATCH);
    }
  }
}

}  // namespace ballast::test
