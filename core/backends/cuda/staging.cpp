#include "backends/cuda/staging.hpp"

#include <algorithm>
#include <cstring>

namespace ballast::cuda {

Staging::Staging(const Context& context) : context_(context) {
  api().cuMemAllocHost_v2(&pinned_, 2 * kHalf + kMailboxBytes);
}

Staging::~Staging() {
  context_.dispose_when_idle([&] { api().cuMemFreeHost.unchecked(pinned_); });
}

std::span<std::byte> Staging::reserve(CUstream stream, size_t bytes) {
  constexpr size_t kAlignment = 64;
  bytes = std::min(bytes, kHalf);
  if (used_ + bytes > kHalf) {
    auto this_half_done = std::make_unique<Event>(context_, stream);
    if (other_half_done_) other_half_done_->wait();
    other_half_done_ = std::move(this_half_done);
    half_ = 1 - half_;
    used_ = 0;
  }
  const std::span piece(static_cast<std::byte*>(pinned_) + half_ * kHalf + used_, bytes);
  used_ += (bytes + kAlignment - 1) / kAlignment * kAlignment;
  return piece;
}

void Staging::upload(CUstream stream, std::span<const std::byte> host, CUdeviceptr device) {
  for (size_t done = 0; done < host.size();) {
    const std::span piece = reserve(stream, host.size() - done);
    std::memcpy(piece.data(), &host[done], piece.size());
    api().cuMemcpyHtoDAsync_v2(device + done, piece.data(), piece.size(), stream);
    done += piece.size();
  }
}

void Staging::download(CUstream stream, CUdeviceptr device, std::span<std::byte> host) {
  std::span<std::byte> piece;
  size_t done = 0;
  while (done + piece.size() < host.size()) {
    const size_t queued = done + piece.size();
    const std::span next = reserve(stream, host.size() - queued);
    api().cuMemcpyDtoHAsync_v2(next.data(), device + queued, next.size(), stream);
    if (!piece.empty()) {
      other_half_done_->wait();
      std::ranges::copy(piece, &host[done]);
    }
    done = queued;
    piece = next;
  }
  api().cuStreamSynchronize(stream);
  std::ranges::copy(piece, host.data() + done);
  other_half_done_.reset();
  used_ = 0;
}

}  // namespace ballast::cuda
