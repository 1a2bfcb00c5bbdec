#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/device.hpp"

// The one place that names the back ends. Each is opened on first use, and its devices then live as long as the
// process.
namespace ballast {

// "cpu", "cuda:0", "opencl" for its first device, or "" for BALLAST_DEVICE, else the first GPU, else the CPU.
Device& find_device(std::string_view name);

// Fails with the reason and the remedy where the back end has no device.
int count_devices(std::string_view backend);
std::vector<std::string> usable_device_names();

// The same context and queue give the same device while it lives.
std::shared_ptr<Device> borrow_device(std::string_view backend, void* context, void* queue);

}  // namespace ballast
