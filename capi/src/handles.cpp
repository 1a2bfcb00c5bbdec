#include "handles.hpp"

#include <array>
#include <mutex>
#include <new>

namespace ballast::api {
namespace {

constexpr std::array<std::string_view, 5> kKindNames{"a released handle", "a device", "a stream", "an event",
                                                     "an array"};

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

}  // namespace

uint64_t make_handle(Object object) {
  Slot& slot = take_slot();
  slot.object = std::move(object);
  const uint64_t generation = slot.state.load(std::memory_order_relaxed) + kGeneration;
  const Id id{generation | slot.object.index() << Id::kIndexBits | slot.index};
  slot.state.store(generation | kLive, std::memory_order_release);
  return id.handle();
}

void Pin::refuse(std::string_view argument, uint64_t handle, HandleKind expected, size_t actual) {
  const Id id = Id::of(handle);
  const Slot* const slot = slot_of(id);
  const bool was_one =
      slot != nullptr && id.kind() > 0 && id.kind() < kKindNames.size() && id.generation() <= slot->state;
  const std::string_view what = handle == 0 ? "a null handle"
                                : !was_one  ? "which was never a handle"
                                            : kKindNames[actual];
  fail(Status::invalid_handle, argument, " is ", handle, ", ", what, ", but must be the handle of ",
       kKindNames[static_cast<size_t>(expected)]);
}

void Pin::retire(uint64_t state) noexcept {
  // A forked child must not call its parent's driver, even to release.
  const bool abandoned = device_of(slot_->object).inherited();
  if (!abandoned) slot_->object = std::monostate();
  const std::lock_guard lock(mutex);
  --live;
  const bool generations_spent = state + kGeneration < kGeneration;
  if (!abandoned && !generations_spent) slot_->next_free = std::exchange(free_slots, slot_);
}

void release_handle(uint64_t handle, HandleKind kind, std::string_view argument) {
  const Pin pin(argument, handle, kind);
  if ((pin.slot_->state.fetch_and(~kLive) & kLive) == 0) Pin::refuse(argument, handle, kind);
}

int64_t count_live_handles() {
  const std::lock_guard lock(mutex);
  return live;
}

}  // namespace ballast::api
