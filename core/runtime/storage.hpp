#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "runtime/timeline.hpp"

namespace ballast {

class Device;

// A run of device memory, and the work that has used it.
struct Block {
  void* memory = nullptr;  // null when it has no bytes
  int64_t bytes = 0;
  Uses uses;
  std::shared_ptr<void> lender;  // set for borrowed memory: dropping it gives the memory back
};

// The memory under arrays: the device's own, from its pool, or borrowed.
class Storage {
 public:
  Storage(Device& device, int64_t bytes);
  // `lender` is dropped once the storage is gone and the work queued on it is complete.
  Storage(Device& device, void* memory, int64_t bytes, bool read_only, std::shared_ptr<void> lender);
  ~Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] void* memory() const { return block_->memory; }
  [[nodiscard]] int64_t bytes() const { return bytes_; }
  [[nodiscard]] bool read_only() const { return read_only_; }
  [[nodiscard]] Uses& uses() const { return block_->uses; }

 private:
  std::shared_ptr<Device> device_;
  std::unique_ptr<Block> block_;
  int64_t bytes_;
  bool read_only_ = false;
};

}  // namespace ballast
