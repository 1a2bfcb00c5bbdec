#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>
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

inline constexpr uint64_t kGeneration = uint64_t{1} << 32;
inline constexpr uint64_t kLive = uint64_t{1} << 31;
inline constexpr uint64_t kPins = kLive - 1;

struct Slot {
  std::atomic<uint64_t> state{0};  // the generation, whether it is live, and the number of pins
  Object object;
  uint32_t index = 0;
  Slot* next_free = nullptr;
};

// An id is (generation: 32, kind: 4, index: 28). A handle is its id times an odd number, which is reversible, and makes
// a neighbouring or a made-up number decode to nothing.
struct Id {
  static constexpr uint64_t kScramble = 0x9e3779b97f4a7c15;
  static constexpr uint64_t kUnscramble = 0xf1de83e19937733d;
  static_assert(kScramble * kUnscramble == 1);
  static constexpr int kIndexBits = 28;

  static Id of(uint64_t handle) { return {handle * kUnscramble}; }
  [[nodiscard]] uint64_t handle() const { return bits * kScramble; }
  [[nodiscard]] uint64_t generation() const { return bits & ~(kGeneration - 1); }
  [[nodiscard]] size_t kind() const { return static_cast<uint32_t>(bits) >> kIndexBits; }
  [[nodiscard]] size_t index() const { return bits & ((uint64_t{1} << kIndexBits) - 1); }

  uint64_t bits;
};

// Chunks of slots are never moved or freed, so a lookup needs no lock.
inline constexpr uint32_t kChunkSize = 1024;
inline std::array<std::atomic<Slot*>, (size_t{1} << Id::kIndexBits) / kChunkSize> chunks;

// Null if there has never been one.
inline Slot* slot_of(Id id) {
  Slot* const chunk = chunks[id.index() / kChunkSize].load(std::memory_order_acquire);
  return chunk != nullptr ? chunk + id.index() % kChunkSize : nullptr;
}

uint64_t make_handle(Object object);
void release_handle(uint64_t handle, HandleKind kind, std::string_view argument);
int64_t count_live_handles();

class Pin {
 public:
  Pin() = default;
  [[gnu::always_inline]] Pin(std::string_view argument, uint64_t handle, HandleKind kind)
      : slot_(slot_of(Id::of(handle))) {
    const Id id = Id::of(handle);
    if (slot_ == nullptr) refuse(argument, handle, kind);
    uint64_t state = slot_->state.load(std::memory_order_relaxed);
    do {
      if ((state & ~kPins) != (id.generation() | kLive)) refuse(argument, handle, kind);
    } while (!slot_->state.compare_exchange_weak(state, state + 1, std::memory_order_acquire));
    if (const size_t actual = slot_->object.index(); actual != static_cast<size_t>(kind) || actual != id.kind()) {
      unpin();
      refuse(argument, handle, kind, actual);
    }
  }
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
  // `actual` is the kind of the object that a live handle names.
  [[noreturn, gnu::cold]] static void refuse(std::string_view argument, uint64_t handle, HandleKind expected,
                                             size_t actual = 0);
  void unpin() noexcept {
    const uint64_t state = slot_->state.fetch_sub(1, std::memory_order_acq_rel) - 1;
    if ((state & (kLive | kPins)) == 0) retire(state);
  }
  void retire(uint64_t state) noexcept;

  Slot* slot_ = nullptr;
};

}  // namespace ballast::api
