#pragma once

namespace ballast::opencl {

// Starts the drivers, once, so that the host's signal handlers stay in place meanwhile. Putting them back afterwards is
// not enough for a host whose other threads take signals all the time, as a JVM's do: while PoCL's handler is in place
// 7/0 gives 7, and one signal in LLVM's makes the next build install it again, and the one after that fail.
void start_drivers_quietly();

}  // namespace ballast::opencl
