#pragma once

#include <functional>
#include <string>

#include "abi/sample.hpp"

// Fails the nth step of some kind within a call, for every n, once and for good.
namespace ballast::test {

struct Fault {
  std::string name;
  // Fails the nth step from now, and all later ones too if `for_good`.
  std::function<void(int64_t nth, bool for_good)> arm;
  // Returns whether any step was made to fail.
  std::function<bool()> disarm;
};

// Counts of what is alive, which more failures must not raise.
using Census = std::function<Shape()>;
// A few events of released streams are kept until more streams are made. A leak passes this within a few functions.
constexpr int64_t kEventsKept = 16;

// Each failure is reported or overcome, writes no result, leaves the inputs intact and leaks nothing, and the next call
// is right. Returns how many failures were injected.
int64_t sweep(Sample& sample, const Fault& fault, const Census& census);

// The same for work that makes all that it uses, and throws a Failure or checks its own result.
int64_t sweep(const std::function<void()>& work, const Fault& fault, const Census& census);

// Every distinct kernel takes a second to compile, so on a GPU back end only a few routines of each kind take part,
// unless BALLAST_TEST_EVERY_ROUTINE is set.
bool takes_part(const Function& function, ballast_device device);

// Sweeps a device's functions, with and without staging, and prints the count.
void sweep_functions(ballast_device device, const Fault& fault, const Census& census);

// A product, a reduction and a transfer, on two streams of a new device over the context and the queue of `host`.
void work_on_a_new_device(ballast_device host);

}  // namespace ballast::test
