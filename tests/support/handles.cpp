#include "support/handles.hpp"

namespace ballast::test {

void check(ballast_status status) {
  if (status != BALLAST_OK) throw Failure(status, "status " + std::to_string(status) + ": " + ballast_last_error());
}

Device open_device(const std::string& name) {
  Device device;
  check(ballast_device_open(name.c_str(), device.receive()));
  return device;
}

Stream create_stream(ballast_device device) {
  Stream stream;
  check(ballast_stream_create(device, stream.receive()));
  return stream;
}

std::string label(ballast_device device, ballast_device_label which) {
  int64_t length = 0;
  check(ballast_device_get_label(device, which, nullptr, 0, &length));
  std::string text(length, '\0');
  check(ballast_device_get_label(device, which, text.data(), length + 1, &length));
  return text;
}

int64_t figure(ballast_device device, ballast_device_figure which) {
  int64_t value = 0;
  check(ballast_device_get_figure(device, which, &value));
  return value;
}

}  // namespace ballast::test
