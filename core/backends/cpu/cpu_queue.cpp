#include "backends/cpu/cpu_queue.hpp"

#include <cstddef>
#include <cstring>

namespace ballast::cpu {
namespace {

class ReachedMarker final : public Marker {
 public:
  void wait() const override {}
  [[nodiscard]] bool reached() const override { return true; }
};

}  // namespace

std::shared_ptr<Marker> CpuQueue::mark() { return std::make_shared<ReachedMarker>(); }

// The caller's buffer may be the very memory that an array borrows, hence memmove.
void CpuQueue::upload(const void* host, int64_t bytes, void* memory, int64_t offset) {
  std::memmove(static_cast<std::byte*>(memory) + offset, host, bytes);
}

void CpuQueue::download(void* memory, int64_t offset, int64_t bytes, void* host) {
  std::memmove(host, static_cast<const std::byte*>(memory) + offset, bytes);
}

}  // namespace ballast::cpu
