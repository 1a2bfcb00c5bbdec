#pragma once

#include <functional>

#include "support/handles.hpp"

namespace ballast::test {

// Queues work that `lose` then makes fail. No result of it is returned, every later call that needs the device says so,
// releases work, and the CPU goes on.
void expect_loss_is_reported(ballast_device device, const std::function<void()>& lose);

}  // namespace ballast::test
