#include <array>

#include "backend/driver.hpp"
#include "backends/cuda/queue.hpp"
#include "backends/cuda/workarounds.hpp"

namespace ballast::cuda {
namespace {

Properties properties_of(const Context& context) {
  size_t bytes = 0;
  api().cuDeviceTotalMem_v2(&bytes, context.device());

  Properties properties;
  properties.model = context.model();
  properties.software = concat("driver for CUDA ", version_text(driver_version()), ", sm_", context.capability(),
                               workarounds::describe_environment());
  properties.ordinal = context.device();
  properties.memory_bytes = properties.max_allocation_bytes = static_cast<int64_t>(bytes);
  properties.is_gpu = true;
  properties.has_pointers = true;
  return properties;
}

// What the driver knows of an address. All stays 0 for one that is not CUDA's.
struct Allocation {
  explicit Allocation(CUdeviceptr address) {
    std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE,      CU_POINTER_ATTRIBUTE_IS_MANAGED,
                          CU_POINTER_ATTRIBUTE_CONTEXT,          CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                          CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, CU_POINTER_ATTRIBUTE_RANGE_SIZE};
    std::array<void*, attributes.size()> values{&type, &managed, &context, &ordinal, &start, &bytes};
    api().cuPointerGetAttributes(attributes.size(), attributes.data(), values.data(), address);
  }

  unsigned type = 0;
  unsigned managed = 0;
  CUcontext context = nullptr;  // null also for memory from a pool or a mapping, which belongs to the device
  int ordinal = 0;
  CUdeviceptr start = 0;
  size_t bytes = 0;
};

class CudaDriver final : public Driver {
 public:
  explicit CudaDriver(const Context& context) : shared_(context), properties_(properties_of(context)) {}

  [[nodiscard]] const Properties& properties() const override { return properties_; }
  [[nodiscard]] void* native_context() const override { return shared_.context.native(); }

  void* allocate(int64_t bytes) override {
    const Current current = shared_.context.enter();
    CUdeviceptr address = 0;
    api().cuMemAlloc_v2(&address, bytes);
    return reinterpret_cast<void*>(address);
  }

  void free(void* memory, int64_t /*bytes*/) noexcept override {
    shared_.context.dispose_when_idle([&] { api().cuMemFree_v2.unchecked(address_of(memory)); });
  }

  std::shared_ptr<void> borrow_memory(void* memory, int64_t bytes) override {
    const Current current = shared_.context.enter();
    const Allocation found(address_of(memory));
    if (found.managed == 0) check_owner(found);
    const auto room = static_cast<int64_t>(found.start + found.bytes - address_of(memory));
    if (found.bytes > 0 && bytes > room) {
      fail(Status::out_of_range, "memory is said to have ", bytes, " bytes, but its allocation ends after ", room);
    }
    return {std::shared_ptr<void>(), memory};
  }

  std::unique_ptr<Queue> make_queue(Workspace& workspace) override {
    return std::make_unique<CudaQueue>(shared_, workspace, std::nullopt);
  }

  std::unique_ptr<Queue> borrow_queue(void* native, Workspace& workspace) override {
    return std::make_unique<CudaQueue>(shared_, workspace, static_cast<CUstream>(native));
  }

 private:
  void check_owner(const Allocation& found) const {
    if (found.type != CU_MEMORYTYPE_DEVICE) fail(Status::invalid_argument, "memory is not CUDA device memory");
    if (found.ordinal != properties_.ordinal) {
      fail(Status::device_mismatch, "memory is on cuda:", found.ordinal, ", expected cuda:", properties_.ordinal);
    }
    if (found.context != nullptr && found.context != shared_.context.native()) {
      fail(Status::device_mismatch, "memory belongs to another CUDA context; borrow that context as a device");
    }
  }

  Shared shared_;
  Properties properties_;
};

std::unique_ptr<Driver> open(int ordinal) {
  start_driver();
  return std::make_unique<CudaDriver>(Context::primary(ordinal));
}

std::unique_ptr<Driver> borrow(void* context, void* /*queue*/) {
  start_driver();
  return std::make_unique<CudaDriver>(Context::borrowed(static_cast<CUcontext>(context)));
}

}  // namespace
}  // namespace ballast::cuda

ballast::Backend ballast::cuda_backend() { return {"cuda", cuda::start_driver, cuda::open, cuda::borrow}; }
