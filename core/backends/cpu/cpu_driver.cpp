#include "backend/driver.hpp"
#include "backends/cpu/cpu_queue.hpp"
#include "backends/cpu/isa.hpp"
#include "backends/cpu/thread_pool.hpp"
#include "base/error.hpp"
#include "base/platform.hpp"

namespace ballast {
namespace cpu {
namespace {

[[noreturn]] void refuse_to_borrow() { fail(Status::unsupported, "the CPU has no native context or queue to borrow"); }

class CpuDriver final : public Driver {
 public:
  CpuDriver() {
    properties_.model = platform::processor_model();
    properties_.software =
        concat(isa_name(chosen_isa()), ", ", thread_count(), thread_count() == 1 ? " thread" : " threads");
    properties_.memory_bytes = properties_.max_allocation_bytes = platform::physical_memory();
    properties_.is_host = properties_.has_pointers = true;
  }

  [[nodiscard]] const Properties& properties() const override { return properties_; }
  [[nodiscard]] void* native_context() const override { return nullptr; }

  void* allocate(int64_t bytes) override {
    // The system may promise more than it has, and kill the process that uses it.
    void* memory = bytes <= properties_.max_allocation_bytes ? platform::allocate_host(bytes) : nullptr;
    if (memory == nullptr) {
      fail(Status::out_of_memory, "could not allocate ", bytes, " bytes on the CPU, which has ",
           properties_.memory_bytes, " in all");
    }
    return memory;
  }

  void free(void* memory, int64_t bytes) noexcept override { platform::free_host(memory, bytes); }

  std::shared_ptr<void> borrow_memory(void* memory, int64_t /*bytes*/) override {
    if (memory == nullptr) fail(Status::invalid_argument, "memory is null, but must be a host address");
    return {std::shared_ptr<void>(), memory};
  }

  std::unique_ptr<Queue> make_queue(Workspace& workspace) override { return std::make_unique<CpuQueue>(workspace); }
  std::unique_ptr<Queue> borrow_queue(void* /*native*/, Workspace& /*workspace*/) override { refuse_to_borrow(); }

 private:
  Properties properties_;
};

}  // namespace
}  // namespace cpu

Backend cpu_backend() {
  return {
      .name = "cpu",
      .count_devices = [] { return 1; },
      .open = [](int /*ordinal*/) -> std::unique_ptr<Driver> { return std::make_unique<cpu::CpuDriver>(); },
      .borrow = [](void* /*context*/, void* /*queue*/) -> std::unique_ptr<Driver> { cpu::refuse_to_borrow(); },
  };
}

}  // namespace ballast
