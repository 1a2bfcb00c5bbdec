// The driver's memory and copies. Freeing waits for nothing, so queued work that still needs a block is caught.

#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "machine.hpp"

using namespace standin;

namespace {

// Full of NaN, as far as that is cheap.
std::byte* allocate(size_t bytes) {
  void* memory = nullptr;
  require(bytes > 0, "an allocation of no bytes");
  if (posix_memalign(&memory, 256, bytes) != 0) return nullptr;
  std::memset(memory, 0xff, std::min(bytes, size_t{8} << 20));
  return static_cast<std::byte*>(memory);
}

int64_t device_bytes_in_use = 0;

bool is_pinned(const void* host, size_t bytes) {
  const std::span block = pinned_block_around(reinterpret_cast<uintptr_t>(host));
  return !block.empty() && static_cast<const std::byte*>(host) + bytes <= block.data() + block.size();
}

// A copy of pinned memory happens when the stream gets to it. Any other blocks, as it may on a GPU.
template <class Copy>
CUresult transfer(const Call& call, CUstream handle, CUdeviceptr device, const void* host, size_t bytes, Copy copy) {
  if (const CUresult failure = Call::status(CUDA_STANDIN_COPY, CUDA_ERROR_OUT_OF_MEMORY)) return failure;
  const bool pinned = is_pinned(host, bytes);
  enqueue(call.stream(handle), [=, context = call.context()] {
    require(is_pinned(host, bytes) == pinned, "pinned memory was freed before its copy ran");
    copy(device_range(device, static_cast<int64_t>(bytes), context, "a copy's device range"));
  });
  return pinned ? CUDA_SUCCESS : cuStreamSynchronize(handle);
}

}  // namespace

CUresult cuMemAlloc_v2(CUdeviceptr* address, size_t bytes) {
  const Call call(__func__);
  if (const CUresult failure = Call::status(CUDA_STANDIN_ALLOCATE, CUDA_ERROR_OUT_OF_MEMORY)) return failure;
  if (bytes > static_cast<size_t>(machine().settings.memory_bytes - device_bytes_in_use))
    return CUDA_ERROR_OUT_OF_MEMORY;
  std::byte* memory = allocate(bytes);
  if (memory == nullptr) return CUDA_ERROR_OUT_OF_MEMORY;
  *address = reinterpret_cast<CUdeviceptr>(memory) + kDeviceBase;
  machine().device_blocks.emplace(*address, Block{call.context(), bytes});
  device_bytes_in_use += static_cast<int64_t>(bytes);
  ++machine().live[CUDA_STANDIN_DEVICE_BLOCKS];
  return CUDA_SUCCESS;
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  const Call call(__func__);
  const auto block = machine().device_blocks.extract(address);
  require(!block.empty(), "cuMemFree of what is not an allocation");
  call.require_own(block.mapped().context, "block");
  std::free(reinterpret_cast<void*>(address - kDeviceBase));
  device_bytes_in_use -= static_cast<int64_t>(block.mapped().bytes);
  --machine().live[CUDA_STANDIN_DEVICE_BLOCKS];
  return Call::status();
}

CUresult cuMemAllocHost_v2(void** host, size_t bytes) {
  const Call call(__func__);
  if (const CUresult failure = Call::status(CUDA_STANDIN_ALLOCATE, CUDA_ERROR_OUT_OF_MEMORY)) return failure;
  std::byte* memory = allocate(bytes);
  if (memory == nullptr) return CUDA_ERROR_OUT_OF_MEMORY;
  machine().pinned_blocks.emplace(memory, Block{call.context(), bytes});
  ++machine().live[CUDA_STANDIN_PINNED_BLOCKS];
  *host = memory;
  return CUDA_SUCCESS;
}

CUresult cuMemFreeHost(void* host) {
  const Call call(__func__);
  require(machine().pinned_blocks.erase(static_cast<std::byte*>(host)) == 1, "cuMemFreeHost of what is not pinned");
  std::free(host);
  --machine().live[CUDA_STANDIN_PINNED_BLOCKS];
  return Call::status();
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr device, const void* host, size_t bytes, CUstream stream) {
  const Call call(__func__);
  return transfer(call, stream, device, host, bytes, [=](std::byte* memory) { std::memcpy(memory, host, bytes); });
}

CUresult cuMemcpyDtoHAsync_v2(void* host, CUdeviceptr device, size_t bytes, CUstream stream) {
  const Call call(__func__);
  return transfer(call, stream, device, host, bytes, [=](std::byte* memory) { std::memcpy(host, memory, bytes); });
}

CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values, CUdeviceptr address) {
  const Call call(__func__);
  auto found = machine().device_blocks.upper_bound(address);
  if (found != machine().device_blocks.begin()) --found;
  const bool on_device = found != machine().device_blocks.end() && address - found->first < found->second.bytes;
  const bool pinned = is_pinned(reinterpret_cast<void*>(address), 1);
  const Block block = on_device ? found->second : Block{nullptr, 0};
  for (unsigned i = 0; i < count; ++i) {
    const auto answer = [&](auto value) { std::memcpy(values[i], &value, sizeof value); };
    switch (attributes[i]) {
      case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        answer(on_device ? unsigned{CU_MEMORYTYPE_DEVICE} : pinned ? unsigned{CU_MEMORYTYPE_HOST} : 0U);
        break;
      case CU_POINTER_ATTRIBUTE_IS_MANAGED: answer(0U); break;
      case CU_POINTER_ATTRIBUTE_CONTEXT: answer(static_cast<void*>(block.context)); break;
      case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        answer(on_device ? machine().contexts[block.context].device : CU_DEVICE_INVALID);
        break;
      case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: answer(on_device ? found->first : CUdeviceptr{0}); break;
      case CU_POINTER_ATTRIBUTE_RANGE_SIZE: answer(block.bytes); break;
      default: violation("a pointer attribute that is not modelled");
    }
  }
  return Call::status();
}
