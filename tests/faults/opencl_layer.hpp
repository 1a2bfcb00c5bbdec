#pragma once

#include "faults/sweep.hpp"

// The program that links this has OpenCL functions of its own, which the library finds first. Each passes the call on
// to the real loader, unless it is told to fail.
namespace ballast::test::opencl_layer {

enum class Kind { allocate, create, compile, launch, copy, order, wait, query };

// Fails with CL_OUT_OF_HOST_MEMORY, which any call may give, and which says nothing against the device.
Fault fault_of(Kind kind);

// References to buffers, queues, events, programs and kernels.
Shape live_objects();

enum class Kernels { run, do_nothing, fail };
void let_kernels(Kernels behaviour);

}  // namespace ballast::test::opencl_layer
