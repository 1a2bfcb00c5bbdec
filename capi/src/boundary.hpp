#pragma once

#include <chrono>

#include "ballast/ballast.h"
#include "base/platform.hpp"
#include "base/trace.hpp"

namespace ballast::api {

// Makes what this thread needs to report a failure, on its first call. False if there is no memory even for that.
bool prepare_thread() noexcept;

// Turns the exception being handled into a status and this thread's message.
ballast_status report_failure(const char* routine) noexcept;

// The one place where exceptions end. Every exported function is its body inside this.
template <class Body>
ballast_status boundary(const char* routine, Body&& body) noexcept {
  if (!prepare_thread()) return BALLAST_OUT_OF_MEMORY;
  const platform::FloatModeGuard float_mode;
  const auto start = trace::kEnabled ? std::chrono::steady_clock::now() : std::chrono::steady_clock::time_point();
  ballast_status status = BALLAST_OK;
  try {
    body();
  } catch (...) {
    status = report_failure(routine);
  }
  if (trace::kEnabled) trace::finish(routine, start, status == BALLAST_OK ? "ok" : "failed");
  return status;
}

}  // namespace ballast::api
