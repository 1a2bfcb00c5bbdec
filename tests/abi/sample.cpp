#include "abi/sample.hpp"

#include <algorithm>
#include <cstring>
#include <span>

namespace ballast::test {
namespace {

constexpr uint64_t kUnwritten = 0xa5a5a5a5a5a5a5a5;

void append(Bytes& all, std::span<const std::byte> more) { all.insert(all.end(), more.begin(), more.end()); }

bool releases(const Function& function) { return function.name.ends_with("_release"); }

}  // namespace

bool writes(const Function& function, const Argument& argument) {
  return argument.role == "output" ||
         (argument.role == "array" && (function.name == "array_write" || function.name == "array_assign"));
}

bool Sample::exists(const Function& function, ballast_device device) {
  return label(device, BALLAST_DEVICE_BACKEND) != "cpu" ||
         (function.name != "device_borrow" && function.name != "stream_borrow");
}

Sample::Sample(const Function& function, ballast_device device, Setting setting)
    : function_(function),
      device_(device),
      setting_(setting),
      device_name_(label(device, BALLAST_DEVICE_NAME)),
      backend_(label(device, BALLAST_DEVICE_BACKEND)),
      stream_(create_stream(device)) {
  check(ballast_stream_record(stream_, event_.receive()));
  for (const Argument& argument : function.arguments) words_.push_back(choose(argument));
  first_host_ = host_;
  reset();
}

Sample::~Sample() {
  if (releases(function_)) call();
}

Word Sample::choose(const Argument& argument) {
  const std::string_view role = argument.role;
  if (argument.is_array()) {
    return make_array(operand_type(function_, argument, setting_.order, BALLAST_FLOAT32), writes(function_, argument));
  }
  if (role == "device") return device_;
  if (role == "stream" || role == "any_stream") return stream_;
  if (role == "event") return event_;
  if (role == "handle") return make_handle(argument.name);
  if (role == "enum") return argument.definition == "dtype" ? BALLAST_FLOAT32 : argument.first;
  if (role == "int64") return number(argument);
  if (role == "real" || role == "coefficient_real") return to_word(2.0);
  if (role == "bool" || role == "coefficient_imag" || role.ends_with("dtype") || role.starts_with("callback")) return 0;
  if (role == "pointer") return pointer(argument);
  if (role == "result") return to_word(result_.data());
  if (role == "result_capacity") return function_.result == "text" ? sizeof result_ : BALLAST_MAX_OUTPUTS;
  if (role == "result_count") return to_word(&result_count_);
  if (role.ends_with("_count") || role.ends_with("_bytes")) return count_;
  if (argument.name == "backend") return to_word(backend_.c_str());
  if (argument.name == "name") return to_word(device_name_.c_str());
  if (argument.name == "expression" || role == "fold_map") return to_word(+"x => x * $0");
  if (role == "fold_combine") return to_word(+"a, b => a + b");
  if (role == "fold_finish") return to_word(+"");
  return list(argument);
}

Word Sample::number(const Argument& argument) const {
  if (function_.name == "device_set_cache_limit") return figure(device_, BALLAST_DEVICE_CACHE_LIMIT_BYTES);
  if (argument.name == "bytes") return setting_.order * sizeof(float);
  if (argument.name == "m") return -1;
  return argument.name == "kl" || argument.name == "ku" || argument.name == "step" || argument.name == "stop" ? 1 : 0;
}

Word Sample::pointer(const Argument& argument) {
  if (argument.name == "memory") return describe(make_array({BALLAST_FLOAT32, {setting_.order}}, false)).memory;
  if (argument.name == "context") return figure(device_, BALLAST_DEVICE_NATIVE_CONTEXT);
  uint64_t queue = 0;
  check(ballast_stream_native(stream_, &queue));
  return queue;
}

Word Sample::list(const Argument& argument) {
  const int64_t n = setting_.order;
  const std::string_view role = argument.role;
  if (role.starts_with("host_")) {
    count_ = n * n * sizeof(float);
    host_.assign(count_, std::byte{0x40});
    return to_word(host_.data());
  }
  if (role == "dims" || role == "axes") {
    Shape entries = argument.name == "shape" ? Shape{n, n} : argument.name == "strides" ? Shape{n, 1} : Shape{1, 0};
    if (role == "axes") entries = {0};
    count_ = std::ssize(entries);
    return to_word(dims_.emplace_back(entries).data());
  }
  count_ = 1;
  if (role == "arrays") {
    output_ = make_array({BALLAST_FLOAT32, function_.name == "reduce" ? Shape{} : Shape{n}}, true);
    return to_word(&output_);
  }
  if (role != "value" && role != "values" && role != "fold_identity" && role != "fold_captures") {
    throw std::logic_error("there is no valid argument for the role " + std::string(role));
  }
  const ballast_value value = argument.name == "inputs" ? array_value(make_array({BALLAST_FLOAT32, {n}}, false))
                                                        : real_value(role == "fold_identity" ? 0 : 0.5);
  return to_word(&values_.emplace_back(value));
}

uint64_t Sample::make_handle(std::string_view kind) {
  uint64_t handle = 0;
  if (kind == "device") check(ballast_stream_device(stream_, &handle));
  if (kind == "event") check(ballast_stream_record(stream_, &handle));
  if (kind == "array") check(ballast_array_create(device_, BALLAST_FLOAT32, &setting_.order, 1, &handle));
  if (kind == "stream") {
    // With work queued, which its release must hand on to whoever waits for the array.
    check(ballast_stream_create(device_, &handle));
    if (operands_.empty()) make_array({BALLAST_FLOAT32, {setting_.order}}, false);
    const Operand& operand = operands_.front();
    check(ballast_array_write(handle, operand.storage, operand.contents.data(), std::ssize(operand.contents)));
  }
  return handle;
}

ballast_array Sample::make_array(const OperandType& type, bool written) {
  Shape shape = type.shape;
  const int64_t step = setting_.strided && !shape.empty() ? 2 : 1;
  if (step > 1) shape.back() *= step;
  Numbers numbers;
  for (int64_t i = 0; i < size_of(shape); ++i) numbers.emplace_back(type.dtype == BALLAST_BOOL ? 1 : 1 + i % 3);
  Array storage = upload_numbers(device_, type.dtype, numbers, shape);
  Array view = step > 1 ? slice(storage, -1, 0, INT64_MAX, step) : reshape(storage, shape);
  Bytes contents = download_bytes(storage);
  return operands_.emplace_back(Operand{std::move(storage), std::move(view), std::move(contents), written}).view;
}

void Sample::reset() {
  for (const Operand& operand : operands_) {
    check(ballast_array_write(kDefaultStream, operand.storage, operand.contents.data(), std::ssize(operand.contents)));
  }
  check(ballast_device_synchronize(device_));
  std::ranges::copy(first_host_, host_.begin());
  result_.fill(kUnwritten);
  result_count_ = static_cast<int64_t>(kUnwritten);
}

bool Sample::unchanged(bool written) const {
  return std::ranges::all_of(operands_, [&](const Operand& operand) {
    return operand.written != written || download_bytes(operand.storage) == operand.contents;
  });
}

bool Sample::result_unwritten() const {
  return std::ranges::count(result_, kUnwritten) == std::ssize(result_) &&
         result_count_ == static_cast<int64_t>(kUnwritten);
}

Bytes Sample::take_outcome() {
  Bytes outcome = host_;
  for (const Operand& operand : operands_) append(outcome, download_bytes(operand.storage));
  const std::string_view kind = function_.result == "arrays" ? "array" : function_.result;
  if (const Release release = release_of(kind)) {
    if (kind == "array" && function_.name != "array_create") append(outcome, download_bytes(result_[0]));
    check(release(result_[0]));
  } else if (function_.name != "live_handles") {
    append(outcome, std::as_bytes(std::span(result_)));
  }
  if (releases(function_)) words_[0] = make_handle(function_.arguments[0].name);
  return outcome;
}

}  // namespace ballast::test
