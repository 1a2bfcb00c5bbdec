#pragma once

#include <memory>
#include <vector>

#include "backend/driver.hpp"
#include "kernels/launcher.hpp"

namespace ballast::test {

// The first OpenCL device, claiming other limits, so that it runs the kernels that other devices would be given.
class ReshapedDevice final : Workspace {
 public:
  // Null where there is no OpenCL device.
  static std::unique_ptr<ReshapedDevice> open(const kernels::Limits& limits);
  ReshapedDevice(std::unique_ptr<Driver> driver, const kernels::Limits& limits);
  ~ReshapedDevice();

  [[nodiscard]] Queue& queue() const;

  template <class T>
  Scratch upload(const std::vector<T>& values) {
    Scratch memory = scratch(values.size() * sizeof(T));
    queue().upload(values.data(), values.size() * sizeof(T), memory.get(), 0);
    return memory;
  }

  template <class T>
  std::vector<T> download(const Scratch& memory, size_t count) {
    std::vector<T> values(count);
    queue().download(memory.get(), 0, count * sizeof(T), values.data());
    return values;
  }

 private:
  void* lend(int64_t bytes) override { return driver_->allocate(bytes); }
  void take_back(void* memory, int64_t bytes) noexcept override { driver_->free(memory, bytes); }

  struct Parts;
  std::unique_ptr<Driver> driver_;
  std::unique_ptr<Parts> parts_;
};

}  // namespace ballast::test
