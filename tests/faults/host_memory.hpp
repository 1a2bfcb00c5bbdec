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

}  // namespace ballast::test
