#include "expressions/calls.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <cstdlib>
#include <sstream>

namespace expressions {
namespace {

std::vector<ballast_value> values_of(const Arguments& arguments) {
  std::vector<ballast_value> values;
  for (const Argument& argument : arguments) values.push_back(argument.value);
  return values;
}

// Calls `into` with the call's outputs or, where it has none, `fresh`. `leading` are the arguments that both take.
template <class Into, class Fresh, class... Leading>
Arrays dispatch(const Call& call, Into into, Fresh fresh, Leading... leading) {
  std::vector<ballast_array> handles;
  for (const Array& output : call.outputs) handles.push_back(output.handle());
  if (!handles.empty()) {
    check(into(BALLAST_DEFAULT_STREAM, leading..., handles.data(), std::ssize(handles)));
    return call.outputs;
  }
  handles.resize(BALLAST_MAX_OUTPUTS);
  int64_t count = 0;
  check(fresh(BALLAST_DEFAULT_STREAM, leading..., handles.data(), std::ssize(handles), &count));
  Arrays results;
  for (int64_t i = 0; i < count; ++i) results.emplace_back(support::Array(handles[i]));
  return results;
}

template <class Into, class Fresh, class... Rest>
Arrays fold(const Call& call, Into into, Fresh fresh, Rest... rest) {
  const auto identity = values_of(call.identity);
  const auto captures = values_of(call.captures);
  const auto inputs = values_of(call.inputs);
  return dispatch(call, into, fresh, call.map.c_str(), call.combine.c_str(), call.finish.c_str(), identity.data(),
                  std::ssize(identity), captures.data(), std::ssize(captures), call.dtype, inputs.data(),
                  std::ssize(inputs), rest...);
}

Array parse(const char* text) {
  std::istringstream words(text);
  std::string word;
  words >> word;
  ballast_dtype dtype = BALLAST_FLOAT16;
  while (dtype_name(dtype) != word) ++dtype;
  const auto number = [&] { return std::strtold(word.c_str(), nullptr); };
  std::vector<Number> values;
  while (words >> word) {
    const long double first = number();
    if (is_complex(dtype)) words >> word;
    values.push_back(is_whole(dtype) ? whole_number(dtype, static_cast<Wide>(first))
                                     : cast(float_number(BALLAST_COMPLEX128, first, number()), dtype));
  }
  return {cpu(), dtype, values};
}

template <class T>
std::string shortest(T value) {
  std::array<char, 32> digits{};
  return std::isnan(value) ? " nan"
                           : " " + std::string(digits.data(), std::to_chars(digits.begin(), digits.end(), value).ptr);
}

}  // namespace

ballast_device cpu() {
  static const support::Device device = support::open_device("cpu");
  return device;
}

Array::Array(ballast_device device, ballast_dtype dtype, const std::vector<Number>& values) {
  const int64_t size = dtype_bytes(dtype);
  support::Bytes bytes(values.size() * size);
  for (size_t i = 0; i < values.size(); ++i) encode(values[i], &bytes[i * size]);
  *this = Array(support::upload_bytes(device, dtype, bytes.data(), std::ssize(bytes), {std::ssize(values)}));
}

Array::Array(const char* text) : Array(parse(text)) {}

std::vector<Number> Array::read() const {
  const auto dtype = static_cast<ballast_dtype>(info().dtype);
  const support::Bytes bytes = support::download_bytes(handle());
  std::vector<Number> values;
  for (size_t at = 0; at < bytes.size(); at += dtype_bytes(dtype)) values.push_back(decode(dtype, &bytes[at]));
  return values;
}

std::string Array::text() const {
  std::string text(dtype_name(static_cast<ballast_dtype>(info().dtype)));
  for (const Number& x : read()) {
    const auto part = [&](double value) { return is_double(x.dtype) ? shortest(value) : shortest<float>(value); };
    if (is_whole(x.dtype)) {
      text += x.whole < 0 ? shortest<int64_t>(x.whole) : shortest<uint64_t>(x.whole);
    } else {
      text += part(x.re) + (is_complex(x.dtype) ? part(x.im) : "");
    }
  }
  return text;
}

Arrays map(const Call& call) {
  const auto inputs = values_of(call.inputs);
  const auto captures = values_of(call.captures);
  return dispatch(call, ballast_map, ballast_map_new, call.map.c_str(), inputs.data(), std::ssize(inputs),
                  captures.data(), std::ssize(captures));
}

Arrays reduce(const Call& call) {
  return fold(call, ballast_reduce, ballast_reduce_new, call.axes ? call.axes->data() : nullptr,
              call.axes ? std::ssize(*call.axes) : BALLAST_ALL_AXES, call.keepdims);
}

Arrays scan(const Call& call) {
  return fold(call, ballast_scan, ballast_scan_new, call.axes ? call.axes->front() : 0, call.exclusive);
}

std::string text_of(const Arrays& arrays) {
  std::string text;
  for (const Array& array : arrays) text += (text.empty() ? "" : "; ") + array.text();
  return text;
}

}  // namespace expressions
