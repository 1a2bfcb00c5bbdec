#pragma once

#include <cuda.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "cuda_standin.h"

// The state of the stand-in. Work is queued, and runs only when something waits for it, so that a missing dependency
// between streams gives a wrong result. Whatever NVIDIA's documents forbid or leave undefined ends the process.
namespace standin {

[[noreturn]] void violation(const std::string& what);

template <class... Parts>
void require(bool holds, const Parts&... what) {
  if (!holds) violation(ballast::concat(what...));
}

struct Stream {
  CUcontext context = nullptr;
  bool blocking = false;  // whether it is ordered with the legacy stream
  std::deque<std::function<void()>> work;
  int64_t done = 0;
  int polls = 0;
  bool destroyed = false;
};

// The place in a stream after its first `count` pieces of work.
struct Point {
  std::shared_ptr<Stream> stream;
  int64_t count = 0;

  [[nodiscard]] bool reached() const { return !stream || stream->done >= count; }
  void run_up_to() const;
  // Whether it is reached. Work also runs for a caller who keeps asking.
  [[nodiscard]] bool poll() const;
};

struct Block {
  CUcontext context;
  size_t bytes;
};

// Handles are never reused, so that a stale one is always recognised.
void* new_handle();

template <class Handle, class Object>
class Table {
 public:
  explicit Table(const char* kind) : kind_(kind) {}

  Handle add(Object object) {
    const auto handle = static_cast<Handle>(new_handle());
    objects_.emplace(handle, std::move(object));
    return handle;
  }
  Object& operator[](Handle handle) {
    require(objects_.contains(handle), "use of a ", kind_, " that does not exist");
    return objects_.at(handle);
  }
  void remove(Handle handle) {
    require(objects_.erase(handle) == 1, "destruction of a ", kind_, " that does not exist");
  }
  std::map<Handle, Object>& all() { return objects_; }

 private:
  const char* kind_;
  std::map<Handle, Object> objects_;
};

struct Context {
  CUdevice device = 0;
  std::shared_ptr<Stream> legacy;
  std::vector<std::shared_ptr<Stream>> streams;  // destroyed ones too, while they have work
};

struct Fault {
  int64_t calls = 0;
  int64_t failures = 0;
  int64_t failing_call = 0;
  bool for_good = false;
};

struct Machine {
  std::recursive_mutex mutex;
  cuda_standin_machine settings{CUDA_SUCCESS, 13000, 90, 1, int64_t{2} << 30};
  bool started = false;
  bool forked = false;
  bool lost = false;
  std::array<Fault, CUDA_STANDIN_CALL_KINDS> faults{};
  std::array<int64_t, CUDA_STANDIN_OBJECT_KINDS> live{};
  const char* last_product = "";

  Table<CUcontext, Context> contexts{"context"};
  Table<CUstream, std::shared_ptr<Stream>> streams{"stream"};
  std::map<CUdeviceptr, Block> device_blocks;
  std::map<std::byte*, Block> pinned_blocks;
};

Machine& machine();

// Counts a call, and says whether a test asked for it to fail.
bool fails(cuda_standin_call kind);

// One for each thread. It has no destructor, since a thread's other destructors may still call the driver.
struct ContextStack {
  std::array<CUcontext, 16> contexts{};
  size_t depth = 0;

  [[nodiscard]] CUcontext top() const { return depth > 0 ? contexts.at(depth - 1) : nullptr; }
};

ContextStack& context_stack();

// Holds the machine for one call that needs a current context.
class Call {
 public:
  explicit Call(const char* function);

  [[nodiscard]] CUcontext context() const { return context_; }
  // Success, or the error of a lost device.
  [[nodiscard]] static CUresult status() { return machine().lost ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS; }
  // The same, or `injected` where a test asked for a failure.
  [[nodiscard]] static CUresult status(cuda_standin_call kind, CUresult injected);
  // A stream of the current context.
  [[nodiscard]] std::shared_ptr<Stream> stream(CUstream handle) const;
  void require_own(CUcontext owner, const char* kind) const;

 private:
  std::lock_guard<std::recursive_mutex> lock_;
  const char* function_;
  CUcontext context_;
};

// The end of a stream's work, with all that it implicitly waits for.
Point end_of(const std::shared_ptr<Stream>& stream);
void follow(const std::shared_ptr<Stream>& stream, const Point& point);
void enqueue(const std::shared_ptr<Stream>& stream, std::function<void()> work);

// A device address is its host address plus this, so host code that follows one crashes.
inline constexpr CUdeviceptr kDeviceBase = CUdeviceptr{1} << 52;

// The host memory of the whole block that holds `address`, or nothing.
std::span<std::byte> block_around(CUdeviceptr address, CUcontext context);
std::span<std::byte> pinned_block_around(uintptr_t address);
// The host memory of a range that must lie within one live block of `context`.
std::byte* device_range(CUdeviceptr address, int64_t bytes, CUcontext context, const char* what);

}  // namespace standin
