#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>
#include <variant>

#include "array/array.hpp"
#include "runtime/stream.hpp"

// The table behind the ABI's handles. Looking one up takes no lock, and pins its object until the call ends, so that a
// release on another thread only takes effect afterwards.
namespace ballast::api {

using DeviceRef = std::shared_ptr<Device>;
using StreamRef = std::shared_ptr<Stream>;
using Object = std::variant<std::monostate, DeviceRef, StreamRef, Event, Array>;

// The index of an Object's alternative.
enum class HandleKind : uint8_t { device = 1, stream, event, array };

struct Slot {
  std::atomic<uint64_t> state{0};  // the generation, whether it is live, and the number of pins
  Object object;
  uint32_t index = 0;
  Slot* next_free = nullptr;
};

uint64_t make_handle(Object object);
void release_handle(uint64_t handle, HandleKind kind, std::string_view argument);
int64_t count_live_handles();

class Pin {
 public:
  Pin() = default;
  Pin(std::string_view argument, uint64_t handle, HandleKind kind);
  Pin(Pin&& other) noexcept : slot_(std::exchange(other.slot_, nullptr)) {}
  Pin& operator=(Pin&& other) noexcept {
    std::swap(slot_, other.slot_);
    return *this;
  }
  ~Pin() {
    if (slot_ != nullptr) unpin();
  }

  explicit operator bool() const { return slot_ != nullptr; }
  template <class Type>
  [[nodiscard]] const Type& as() const {
    return *std::get_if<Type>(&slot_->object);
  }

 private:
  friend void release_handle(uint64_t handle, HandleKind kind, std::string_view argument);
  void unpin() noexcept;

  Slot* slot_ = nullptr;
};

}  // namespace ballast::api
