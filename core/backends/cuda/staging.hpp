#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "backends/cuda/context.hpp"

namespace ballast::cuda {

// Pinned memory through which one stream's transfers pass. The driver may block on a copy of pageable memory, and
// reads a caller's pinned memory after the call has returned; through this, neither can happen.
//
// It has two halves, so that the host fills or empties one while the GPU works on the other. Pieces of a half are
// handed out in order, so small uploads queue up without waiting. Calls need the context to be current.
class Staging {
 public:
  explicit Staging(const Context& context);
  ~Staging();
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  void upload(CUstream stream, std::span<const std::byte> host, CUdeviceptr device);
  void download(CUstream stream, CUdeviceptr device, std::span<std::byte> host);
  // kMailboxBytes, which a kernel may write at this same address, since addressing is unified in a 64-bit process.
  [[nodiscard]] void* mailbox() const { return static_cast<std::byte*>(pinned_) + 2 * kHalf; }

 private:
  static constexpr size_t kHalf = size_t{1} << 20;

  // Up to `bytes` that no queued copy uses. It is short only by being a whole half.
  std::span<std::byte> reserve(CUstream stream, size_t bytes);

  Context context_;
  void* pinned_ = nullptr;
  size_t half_ = 0;
  size_t used_ = 0;
  std::unique_ptr<Event> other_half_done_;
};

}  // namespace ballast::cuda
