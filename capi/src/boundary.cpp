#include "boundary.hpp"

#include <array>
#include <cstdio>
#include <new>

#include "base/error.hpp"

namespace ballast::api {
namespace {

// Of a fixed size, so that a want of memory can be reported.
thread_local std::array<char, 4096> message;

ballast_status report(const char* routine, Status status, const char* text) {
  std::snprintf(message.data(), message.size(), "%s: %s", routine, text);
  return static_cast<ballast_status>(status);
}

}  // namespace

ballast_status report_failure(const char* routine) noexcept {
  try {
    throw;
  } catch (const Error& error) {
    return report(routine, error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return report(routine, Status::out_of_memory, "the host is out of memory");
  } catch (const std::exception& error) {
    return report(routine, Status::internal, error.what());
  } catch (...) {
    return report(routine, Status::internal, "an unknown exception");
  }
}

}  // namespace ballast::api

const char* ballast_last_error() { return ballast::api::message.data(); }
