#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include "backend/queue.hpp"

// How the kernels that CUDA and OpenCL share reach either of them. A kernel is one source in the languages' common
// subset (see prelude.md), specialised by text, with one entry point, `ballast_kernel`, run on a one-dimensional grid.
namespace ballast::kernels {

// A compiled kernel, which any thread may launch on any queue of its device.
class Kernel {
 public:
  virtual ~Kernel() = default;
};

// What a kernel may be tuned to. None of it may change the bits of a map, a reduction or a scan.
struct Limits {
  int max_group_size;      // threads
  int local_memory_bytes;  // a group
  int compute_units;
  bool is_gpu;
  bool has_float64;
  bool handles_are_addresses = false;  // so that their low bits limit a wide access
};

// One device's compiler and loader. Any thread may call it.
class Compiler {
 public:
  virtual ~Compiler() = default;

  [[nodiscard]] virtual const Limits& limits() const = 0;
  // The text that precedes every kernel.
  [[nodiscard]] virtual std::string_view prelude() const = 0;
  // All but the source that a binary depends on: the device, the driver, the compiler and its options.
  [[nodiscard]] virtual std::string fingerprint() const = 0;

  // Compiles whole source, prelude included, with contraction off.
  virtual std::string compile(const std::string& source) = 0;
  virtual std::shared_ptr<Kernel> load(const std::string& binary) = 0;
};

// A memory handle (passed as a global pointer, and perhaps null) or a number.
struct Argument {
  uint64_t bits = 0;
  uint8_t bytes = 0;
  bool is_memory = false;

  Argument() = default;
  Argument(void* memory)  // NOLINT(google-explicit-constructor)
      : bits(reinterpret_cast<uintptr_t>(memory)), bytes(sizeof memory), is_memory(true) {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  Argument(Number value) : bytes(sizeof value) {  // NOLINT(google-explicit-constructor)
    std::memcpy(&bits, &value, sizeof value);
  }
};

struct Grid {
  int64_t groups;  // below 2^31; kernels loop over work beyond the grid
  int group_size;
};

// Names a specialisation without allocating: a source file's or a program's identity, and the numbers it is built for.
struct KernelKey {
  std::string_view family;               // with static storage
  std::array<int64_t, 41> parameters{};  // as many as small_gemm.cl has, with its three tiles

  friend bool operator==(const KernelKey&, const KernelKey&) = default;
};

}  // namespace ballast::kernels
