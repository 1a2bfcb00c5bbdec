#pragma once

#include <ballast/ballast.h>

#include <stdexcept>
#include <string>
#include <utility>

// Owners of the C ABI's handles, and its statuses as exceptions.
namespace ballast::test {

class Failure : public std::runtime_error {
 public:
  Failure(ballast_status status, const std::string& message) : std::runtime_error(message), status_(status) {}
  ballast_status status() const { return status_; }

 private:
  ballast_status status_;
};

// Throws a Failure with the library's message, unless the status is OK.
void check(ballast_status status);

// Converts to the handle that it owns, so it can be passed straight to the C ABI.
template <ballast_status (*release)(uint64_t)>
class Handle {
 public:
  Handle() = default;
  explicit Handle(uint64_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, 0)) {}
  Handle& operator=(Handle&& other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() { reset(); }

  operator uint64_t() const { return id_; }

  void reset() {
    if (id_ != 0) release(std::exchange(id_, 0));
  }

  // For a call's `result` parameter.
  uint64_t* receive() {
    reset();
    return &id_;
  }

 private:
  uint64_t id_ = 0;
};

using Device = Handle<ballast_device_release>;
using Stream = Handle<ballast_stream_release>;
using Event = Handle<ballast_event_release>;
using Array = Handle<ballast_array_release>;

constexpr ballast_stream kDefaultStream = BALLAST_DEFAULT_STREAM;

Device open_device(const std::string& name);
Stream create_stream(ballast_device device);
std::string label(ballast_device device, ballast_device_label which);
int64_t figure(ballast_device device, ballast_device_figure which);

inline ballast_value array_value(ballast_array array) {
  return {BALLAST_VALUE_ARRAY, static_cast<int64_t>(array), 0, 0};
}
inline ballast_value integer_value(int64_t value) { return {BALLAST_VALUE_SIGNED, value, 0, 0}; }
inline ballast_value real_value(double value) { return {BALLAST_VALUE_REAL, 0, value, 0}; }
inline ballast_value complex_value(double real, double imag) { return {BALLAST_VALUE_COMPLEX, 0, real, imag}; }

}  // namespace ballast::test
