#pragma once

#include <cstdint>
#include <list>
#include <memory>

#include "runtime/timeline.hpp"

namespace ballast {

class Device;

// Gives borrowed memory back when it is destroyed.
struct Loan {
  Loan() = default;
  Loan(const Loan&) = delete;
  Loan& operator=(const Loan&) = delete;
  ~Loan() {
    reference.reset();
    if (release != nullptr) release(context);
  }

  std::shared_ptr<void> reference;  // the driver's
  void (*release)(void*) = nullptr;
  void* context = nullptr;
};

// A run of device memory, and the work that has used it.
struct Block {
  void* memory = nullptr;  // null when it has no bytes
  int64_t bytes = 0;
  Uses uses;
  uint64_t released_at = 0;    // on the pool's clock
  std::unique_ptr<Loan> loan;  // set for borrowed memory
};

// Blocks move between owners as list nodes, so that releasing one never allocates.
using Blocks = std::list<Block>;

// The memory under arrays: the device's own, from its pool, or borrowed.
class Storage {
 public:
  Storage(Device& device, int64_t bytes);
  // The loan ends once the storage is gone and the work queued on it is complete.
  Storage(Device& device, void* memory, int64_t bytes, bool read_only);
  ~Storage();
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] void* memory() const { return memory_; }
  [[nodiscard]] int64_t bytes() const { return bytes_; }
  [[nodiscard]] bool read_only() const { return read_only_; }
  Uses& uses() { return block_.front().uses; }
  Loan& loan() { return *block_.front().loan; }

 private:
  std::shared_ptr<Device> device_;
  Blocks block_;  // of one
  void* memory_;
  int64_t bytes_;
  bool read_only_ = false;
};

}  // namespace ballast
