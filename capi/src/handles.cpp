#include "handles.hpp"

#include <array>
#include <mutex>
#include <new>

namespace ballast::api {
namespace {

// An id is (generation: 32, kind: 4, index: 28). A handle is its id times an odd number, which is reversible, and makes
// a neighbouring or a made-up number decode to nothing.
constexpr uint64_t kScramble = 0x9e3779b97f4a7c15;
constexpr uint64_t kUnscramble = 0xf1de83e19937733d;
static_assert(kScramble * kUnscramble == 1);
constexpr int kIndexBits = 28;

constexpr uint64_t kGeneration = uint64_t{1} << 32;
constexpr uint64_t kLive = uint64_t{1} << 31;
constexpr uint64_t kPins = kLive - 1;

constexpr uint32_t kChunkSize = 1024;
constexpr std::array<std::string_view, 5> kKindNames{"", "a device", "a stream", "an event", "an array"};

// Chunks of slots are never moved or freed, so a lookup needs no lock.
std::array<std::atomic<Slot*>, (size_t{1} << kIndexBits) / kChunkSize> chunks;
ForkSafeMutex mutex;
Slot* free_slots = nullptr;
uint32_t slots_made = 0;
int64_t live = 0;

Slot& take_slot() {
  const std::lock_guard lock(mutex);
  Slot* slot = free_slots;
  if (slot != nullptr) {
    free_slots = slot->next_free;
  } else {
    if (slots_made == chunks.size() * kChunkSize) fail(Status::unsupported, "there are 2^28 live handles, the limit");
    std::atomic<Slot*>& chunk = chunks[slots_made / kChunkSize];
    if (slots_made % kChunkSize == 0) chunk.store(new Slot[kChunkSize], std::memory_order_release);
    slot = chunk.load(std::memory_order_relaxed) + slots_made % kChunkSize;
    slot->index = slots_made++;
  }
  ++live;
  return *slot;
}

const Device& device_of(const Object& object) {
  if (const auto* array = std::get_if<Array>(&object)) return array->device();
  if (const auto* event = std::get_if<Event>(&object)) return event->device();
  if (const auto* stream = std::get_if<StreamRef>(&object)) return (*stream)->device();
  return **std::get_if<DeviceRef>(&object);
}

void retire(Slot& slot, uint64_t state) noexcept {
  // A forked child must not call its parent's driver, even to release.
  const bool abandoned = device_of(slot.object).inherited();
  if (!abandoned) slot.object = std::monostate();
  const std::lock_guard lock(mutex);
  --live;
  const bool generations_spent = state + kGeneration < kGeneration;
  if (!abandoned && !generations_spent) slot.next_free = std::exchange(free_slots, &slot);
}

[[noreturn]] void refuse(std::string_view argument, uint64_t handle, std::string_view what, HandleKind expected) {
  fail(Status::invalid_handle, argument, " is ", handle, ", ", what, ", but must be the handle of ",
       kKindNames[static_cast<size_t>(expected)]);
}

}  // namespace

uint64_t make_handle(Object object) {
  Slot& slot = take_slot();
  slot.object = std::move(object);
  const uint64_t generation = slot.state.load(std::memory_order_relaxed) + kGeneration;
  const uint64_t id = generation | slot.object.index() << kIndexBits | slot.index;
  slot.state.store(generation | kLive, std::memory_order_release);
  return id * kScramble;
}

Pin::Pin(std::string_view argument, uint64_t handle, HandleKind kind) {
  const uint64_t id = handle * kUnscramble;
  const uint64_t generation = id & ~(kGeneration - 1);
  const uint64_t index = id & ((uint64_t{1} << kIndexBits) - 1);
  const uint64_t claimed_kind = (id - generation) >> kIndexBits;
  Slot* const chunk = chunks[index / kChunkSize].load(std::memory_order_acquire);
  if (handle == 0) refuse(argument, handle, "a null handle", kind);
  if (chunk == nullptr || claimed_kind == 0 || claimed_kind >= kKindNames.size()) {
    refuse(argument, handle, "which was never a handle", kind);
  }

  Slot& slot = chunk[index % kChunkSize];
  uint64_t state = slot.state.load(std::memory_order_relaxed);
  do {
    if ((state & ~kPins) != (generation | kLive)) {
      refuse(argument, handle, generation <= state ? "a released handle" : "which was never a handle", kind);
    }
  } while (!slot.state.compare_exchange_weak(state, state + 1, std::memory_order_acquire));
  slot_ = &slot;

  if (const size_t actual = slot.object.index(); actual != static_cast<size_t>(kind) || actual != claimed_kind) {
    unpin();
    refuse(argument, handle, kKindNames[actual], kind);
  }
}

void Pin::unpin() noexcept {
  const uint64_t state = slot_->state.fetch_sub(1, std::memory_order_acq_rel) - 1;
  if ((state & (kLive | kPins)) == 0) retire(*slot_, state);
}

void release_handle(uint64_t handle, HandleKind kind, std::string_view argument) {
  const Pin pin(argument, handle, kind);
  if ((pin.slot_->state.fetch_and(~kLive) & kLive) == 0) refuse(argument, handle, "a released handle", kind);
}

int64_t count_live_handles() {
  const std::lock_guard lock(mutex);
  return live;
}

}  // namespace ballast::api
