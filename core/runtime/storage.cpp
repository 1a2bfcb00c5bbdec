#include "runtime/storage.hpp"

#include "runtime/device.hpp"
#include "runtime/pool.hpp"

namespace ballast {

Storage::Storage(Device& device, int64_t bytes)
    : device_(device.shared_from_this()),
      block_(device.guarded([&] { return bytes == 0 ? Blocks(1) : device.pool().acquire(bytes); })),
      memory_(block_.front().memory),
      bytes_(bytes) {}

Storage::Storage(Device& device, void* memory, int64_t bytes, bool read_only)
    : device_(device.shared_from_this()), block_(1), memory_(memory), bytes_(bytes), read_only_(read_only) {
  block_.front().loan = std::make_unique<Loan>();
  if (bytes == 0) return;
  loan().reference = device.guarded([&] { return device.driver().borrow_memory(memory, bytes); });
  read_only_ = read_only || device.driver().is_read_only(memory);
}

Storage::~Storage() {
  if (block_.front().loan) {
    device_->pool().give_back(block_);
  } else if (bytes_ > 0) {
    device_->pool().release(block_);
  }
}

}  // namespace ballast
