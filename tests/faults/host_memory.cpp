#include "faults/host_memory.hpp"

#include <dlfcn.h>
#include <gtest/gtest.h>
#include <malloc.h>
#include <unwind.h>

#include <atomic>
#include <cerrno>
#include <mutex>
#include <new>
#include <unordered_set>

namespace ballast::test {
namespace {

struct Ledger {
  std::mutex mutex;
  std::unordered_set<void*> alive;
  int64_t requests = 0;
  int64_t bytes = 0;
  int64_t first_to_fail = 0;
  bool for_good = false;
};

std::atomic<Ledger*> ledger{nullptr};
std::atomic<bool> armed{false};
thread_local bool in_ledger = false;

// Holds the ledger, whose own memory then goes unrecorded.
struct Entry {
  Entry() : lock(ledger.load()->mutex) { in_ledger = true; }
  ~Entry() { in_ledger = false; }
  Ledger* operator->() const { return ledger; }

  std::lock_guard<std::mutex> lock;
};

const void* module_of(const void* address) {
  dl_find_object found{};
  return _dl_find_object(const_cast<void*>(address), &found) == 0 ? found.dlfo_map_start : nullptr;
}

// Whether the first caller outside this program and the C++ runtime is the library. Mostly it is the very first.
bool asked_by_library(const void* return_address) {
  static const void* const library = module_of(dlsym(RTLD_NEXT, "ballast_version"));
  static const void* const runtime = module_of(dlsym(RTLD_NEXT, "_ZSt9terminatev"));
  static const void* const program = module_of(&armed);
  const void* caller = module_of(return_address);
  if (caller != program && caller != runtime) return caller == library;
  const auto step = [](_Unwind_Context* frame, void* found) {
    const void* module = module_of(reinterpret_cast<void*>(_Unwind_GetIP(frame)));
    if (module == program || module == runtime) return _URC_NO_REASON;
    *static_cast<const void**>(found) = module;
    return _URC_END_OF_STACK;
  };
  _Unwind_Backtrace(step, static_cast<void*>(&caller));
  return caller == library;
}

// What operator delete will free is `tracked`.
[[gnu::always_inline]] inline void* allocate(size_t bytes, size_t alignment, bool tracked) {
  if (!armed || in_ledger || !asked_by_library(__builtin_return_address(0))) return memalign(alignment, bytes);
  const Entry entry;
  const int64_t request = ++entry->requests;
  if (request == entry->first_to_fail || (entry->for_good && request > entry->first_to_fail)) return nullptr;
  entry->bytes += static_cast<int64_t>(bytes);
  void* const memory = memalign(alignment, bytes);
  if (tracked) entry->alive.insert(memory);
  return memory;
}

[[gnu::always_inline]] inline void* allocate_or_throw(size_t bytes, size_t alignment) {
  void* const memory = allocate(bytes, alignment, true);
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}

void release(void* memory) {
  if (ledger != nullptr && !in_ledger) Entry()->alive.erase(memory);
  std::free(memory);
}

}  // namespace

Fault host_allocation_fault() {
  if (ledger == nullptr) ledger = new Ledger;
  const auto arm = [](int64_t nth, bool for_good) {
    const Entry entry;
    entry->first_to_fail = entry->requests + nth;
    entry->for_good = for_good;
    armed = true;
  };
  const auto disarm = [] {
    armed = false;
    const Entry entry;
    return entry->requests >= entry->first_to_fail;
  };
  return {"host allocations", arm, disarm};
}

HostMemory host_memory() {
  const Entry entry;
  return {entry->requests, entry->bytes, std::ssize(entry->alive)};
}

HostMemory requested_by(const std::function<void()>& work) {
  const Fault fault = host_allocation_fault();
  const HostMemory before = host_memory();
  fault.arm(INT32_MAX, false);
  work();
  fault.disarm();
  const HostMemory after = host_memory();
  return {after.requests - before.requests, after.bytes - before.bytes, after.still_alive - before.still_alive};
}

void expect_repeated_calls_to_allocate_nothing(ballast_device device, int64_t order) {
  for (const Function& function : functions()) {
    const bool computes = !function.routine.empty() || function.name.starts_with("map") ||
                          function.name.starts_with("reduce") || function.name.starts_with("scan");
    if (!computes || function.name.ends_with("_new") || !takes_part(function, device)) continue;
    const Sample sample(function, device, {.order = order});
    // A worker prepares a program when it first joins in, which may be in any call.
    int64_t fewest = INT64_MAX;
    check(sample.call());
    const int64_t blocks = figure(device, BALLAST_DEVICE_ALLOCATIONS);
    for (int call = 0; call < 3; ++call)
      fewest = std::min(fewest, requested_by([&] { check(sample.call()); }).requests);
    EXPECT_EQ(fewest, 0) << function.name << " of order " << order;
    EXPECT_EQ(figure(device, BALLAST_DEVICE_ALLOCATIONS), blocks) << function.name << " of order " << order;
  }
}

}  // namespace ballast::test

using ballast::test::allocate_or_throw;
using ballast::test::release;

// The runtime's other forms call these, but a sanitizer's do not.
void* operator new(size_t bytes) { return allocate_or_throw(bytes, alignof(std::max_align_t)); }
void* operator new[](size_t bytes) { return operator new(bytes); }
void* operator new(size_t bytes, std::align_val_t to) { return allocate_or_throw(bytes, static_cast<size_t>(to)); }
void* operator new[](size_t bytes, std::align_val_t to) { return operator new(bytes, to); }
void* operator new(size_t bytes, const std::nothrow_t& /*tag*/) noexcept {
  return ballast::test::allocate(bytes, alignof(std::max_align_t), true);
}
void operator delete(void* memory) noexcept { release(memory); }
void operator delete[](void* memory) noexcept { release(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { release(memory); }
void operator delete[](void* memory, size_t /*bytes*/) noexcept { release(memory); }
void operator delete(void* memory, std::align_val_t /*to*/) noexcept { release(memory); }
void operator delete[](void* memory, std::align_val_t /*to*/) noexcept { release(memory); }
void operator delete(void* memory, size_t /*bytes*/, std::align_val_t /*to*/) noexcept { release(memory); }
void operator delete[](void* memory, size_t /*bytes*/, std::align_val_t /*to*/) noexcept { release(memory); }

extern "C" [[gnu::visibility("default")]] int posix_memalign(void** memory, size_t alignment, size_t bytes) noexcept {
  *memory = ballast::test::allocate(bytes, alignment, false);
  return *memory != nullptr ? 0 : ENOMEM;
}
