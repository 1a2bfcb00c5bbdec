#include "boundary.hpp"

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <new>

#include "base/error.hpp"

namespace ballast::api {
namespace {

// Of a fixed size, so that a want of memory can be reported.
constexpr size_t kMessageBytes = 4096;
constexpr const char* kNoMemory = "the host is out of memory";

const platform::ThreadKey kMessage(std::free);
std::atomic<bool> any_thread_starved{false};

// With malloc, since even new (std::nothrow) throws inside.
[[gnu::noinline]] bool make_message() {
  void* const message = platform::prepare_to_throw() ? std::calloc(kMessageBytes, 1) : nullptr;
  if (message != nullptr && kMessage.set(message)) return true;
  std::free(message);
  any_thread_starved = true;
  return false;
}

ballast_status report(const char* routine, Status status, const char* text) {
  std::snprintf(static_cast<char*>(kMessage.get()), kMessageBytes, "%s: %s", routine, text);
  return static_cast<ballast_status>(status);
}

const char* last_error() {
  if (const void* message = kMessage.get()) return static_cast<const char*>(message);
  return any_thread_starved ? kNoMemory : "";
}

}  // namespace

bool prepare_thread() noexcept { return kMessage.get() != nullptr || make_message(); }

ballast_status report_failure(const char* routine) noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return report(routine, error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return report(routine, Status::out_of_memory, kNoMemory);
  } catch (const std::exception& error) {
    return report(routine, Status::internal, error.what());
  } catch (...) {
    return report(routine, Status::internal, "an unknown exception");
  }
}

}  // namespace ballast::api

const char* ballast_last_error() { return ballast::api::last_error(); }
