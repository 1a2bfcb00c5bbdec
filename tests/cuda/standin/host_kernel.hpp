#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "kernel_interface.hpp"

namespace standin {

// Compiles CUDA source for the host, or finds it in the cache on disk, and loads it for good.
StandinKernel& load_for_host(const std::string& source, const std::string& entry);

// Runs one group after another, each thread of a group as a fiber that yields at barriers.
void run_grid(StandinKernel& kernel, unsigned groups, unsigned threads, std::span<const unsigned long> arguments,
              std::span<const StandinRange> memory);

}  // namespace standin
