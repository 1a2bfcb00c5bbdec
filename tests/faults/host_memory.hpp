#pragma once

#include "faults/sweep.hpp"

// Replaces operator new and posix_memalign in the program that links it. Only the library's own requests count or fail:
// not the test's, and not a driver's, which might not survive it.
namespace ballast::test {

Fault host_allocation_fault();

// Of the requests made while the fault was armed.
struct HostMemory {
  int64_t requests;
  int64_t bytes;
  int64_t still_alive;
};
HostMemory host_memory();
HostMemory requested_by(const std::function<void()>& work);

// Of the host or the device, for each function that computes into given outputs or to the host.
void expect_repeated_calls_to_allocate_nothing(ballast_device device, int64_t order);

}  // namespace ballast::test
