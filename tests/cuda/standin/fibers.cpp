#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "host_kernel.hpp"
#include "machine.hpp"

// Saves the registers that a call must keep, stores the stack pointer in *from, and resumes the stack `to`. The C
// library's swapcontext would add a system call to each of millions of switches.
extern "C" void standin_switch(void** from, void* to);
asm(R"(
  .pushsection .text
  .hidden standin_switch
  .globl standin_switch
standin_switch:
  .irp register, rbp, rbx, r12, r13, r14, r15
  push %\register
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp register, r15, r14, r13, r12, rbx, rbp
  pop %\register
  .endr
  pop %rax
  jmp *%rax
  .popsection
)");

namespace standin {
namespace {

constexpr size_t kMaxThreads = 1024;
// Not a power of two, so that the tops of the stacks do not all compete for the same cache lines.
constexpr size_t kStackBytes = (size_t{128} << 10) + 320;

struct Fiber {
  unsigned thread;
  void* stack_pointer;
};

// The machine's lock is held throughout a launch.
struct Launch {
  StandinKernel* kernel;
  const unsigned long* arguments;
  void* scheduler;
  void* yielded;  // the stack pointer of the fiber that last ran, or null if it finished
} launch;

std::byte* stacks() {
  static void* memory = mmap(nullptr, kMaxThreads * kStackBytes, PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  require(memory != MAP_FAILED, "no memory for the threads' stacks");
  return static_cast<std::byte*>(memory);
}

[[noreturn]] void thread_main() {
  launch.kernel->run_thread(launch.arguments);
  void* never_resumed = nullptr;
  launch.yielded = nullptr;
  standin_switch(&never_resumed, launch.scheduler);
  __builtin_unreachable();
}

// A stack that resumes as a call to thread_main does: six registers, its address, and a return address.
void* new_stack(size_t index) {
  void** top = reinterpret_cast<void**>(stacks() + (index + 1) * kStackBytes);
  top[-1] = nullptr;
  top[-2] = reinterpret_cast<void*>(thread_main);
  return top - 8;
}

// Runs a thread up to its next barrier, and adds it to `waiting` unless it has finished.
void resume(Fiber fiber, std::vector<Fiber>& waiting) {
  launch.kernel->thread.x = fiber.thread;
  standin_switch(&launch.scheduler, fiber.stack_pointer);
  if (launch.yielded != nullptr) waiting.push_back({fiber.thread, launch.yielded});
}

// Threads take turns upwards and downwards by turns, so that a missing barrier shows whichever way data flows.
void run_group(unsigned threads, bool downwards) {
  static auto& waiting = *new std::vector<Fiber>;
  static auto& running = *new std::vector<Fiber>;
  for (unsigned i = 0; i < threads; ++i) resume({downwards ? threads - 1 - i : i, new_stack(waiting.size())}, waiting);
  while (!waiting.empty()) {
    require(waiting.size() == threads, "only some of a group's threads reached a barrier");
    running.assign(waiting.rbegin(), waiting.rend());
    waiting.clear();
    for (const Fiber& fiber : running) resume(fiber, waiting);
  }
}

}  // namespace

void run_grid(StandinKernel& kernel, unsigned groups, unsigned threads, std::span<const unsigned long> arguments,
              std::span<const StandinRange> memory) {
  std::vector<StandinRange> ranges{{reinterpret_cast<unsigned long>(stacks()), kMaxThreads * kStackBytes}};
  ranges.insert(ranges.end(), memory.begin(), memory.end());
  kernel.ranges = ranges.data();
  kernel.range_count = static_cast<int>(ranges.size());
  kernel.barrier = [] { standin_switch(&launch.yielded, launch.scheduler); };
  kernel.violation = [](const char* what) { violation(what); };
  kernel.groups.x = groups;
  launch = {&kernel, arguments.data(), nullptr, nullptr};
  // Backwards, since a GPU promises no order.
  for (unsigned group = groups; group-- > 0;) {
    kernel.group.x = group;
    std::fill(kernel.shared_start, kernel.shared_end, '\xff');
    run_group(threads, group % 2 == 1);
  }
}

}  // namespace standin
