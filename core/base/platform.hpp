#pragma once

#include <atomic>
#include <cfenv>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

// All that is particular to the operating system or the processor's control registers. A port rewrites platform.cpp.
namespace ballast::platform {

// Null on failure, with the loader's reason in `why`. Libraries are never closed.
void* open_library(const std::string& name_or_path, std::string& why);
bool is_loaded(const std::string& soname);
void* find_symbol(void* library, const char* name);
// In the loaded library that holds `address`, or in one that it needs. Null if there is none.
void* find_symbol_beside(const void* address, const char* name);
// The folder of the loaded library that holds `address`.
std::string folder_of(const void* address);
std::string own_folder();

// The paths of what a folder holds; none if it cannot be read. std::filesystem's iterator would end the process if
// memory ran out.
std::vector<std::string> list_folder(const std::string& folder);

// Empty where it is unset.
std::string environment(const char* name);
// Runs `work` with a literal NAME=VALUE behind the user's own variables. Unlike setenv, it is safe while other threads
// read the environment. Only one thread may call it at a time.
void with_environment_default(const char* entry, void (*work)());
// The user's cache folder for Ballast, which may not exist yet; empty where the user has none.
std::string cache_folder();

std::string processor_model();
int usable_cores();
// The machine's, or the limit of this process's container where that is less.
int64_t physical_memory();
// Aligned to 64 bytes, on huge pages where it is large. Null where the memory cannot be had.
void* allocate_host(size_t bytes);
void free_host(void* memory, size_t bytes);

void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)());
// Starts a thread that takes no asynchronous signal and is never joined. False where the system refuses.
bool start_thread(void* (*body)(void*), void* argument);
// Has the C++ runtime make now what this thread needs to throw, since it would abort if it could not get the memory
// later. False if there is none.
bool prepare_to_throw() noexcept;
// For each turn of a loop that waits on another thread.
inline void pause() { __builtin_ia32_pause(); }
// May return early.
void sleep_while_equal(std::atomic<uint32_t>& word, uint32_t value);
void wake(std::atomic<uint32_t>& word, int sleepers);

// Whether the process's limits leave room for that much more memory just now.
bool can_map(size_t bytes);

// During its life, this thread and whatever it loads see a machine of one core.
class OneCoreGuard {
 public:
  OneCoreGuard();
  ~OneCoreGuard();
  OneCoreGuard(const OneCoreGuard&) = delete;
  OneCoreGuard& operator=(const OneCoreGuard&) = delete;

 private:
  std::vector<unsigned long> cores_;  // the thread's own, as a mask; empty if it was left alone
};

// Puts this thread in the "C" locale during its life.
class PlainLocale {
 public:
  PlainLocale();
  ~PlainLocale();
  PlainLocale(const PlainLocale&) = delete;
  PlainLocale& operator=(const PlainLocale&) = delete;

 private:
  void* saved_;
};

// A pointer for each thread, null at first. If it is set when the thread ends, it is given to `destroy`.
class ThreadKey {
 public:
  explicit ThreadKey(void (*destroy)(void*));

  [[nodiscard]] void* get() const;
  [[nodiscard]] bool set(void* value) const;

 private:
  unsigned key_ = 0;
  bool made_;
};

// Puts back every signal handler that was replaced during its life. Drivers install their own, which breaks the JVM.
// Threads that they start meanwhile take no asynchronous signal.
class SignalHandlersGuard {
 public:
  SignalHandlersGuard();
  ~SignalHandlersGuard();
  SignalHandlersGuard(const SignalHandlersGuard&) = delete;
  SignalHandlersGuard& operator=(const SignalHandlersGuard&) = delete;

 private:
  struct Saved;
  std::unique_ptr<Saved> saved_;
};

// Rounds to nearest, keeps subnormals and masks traps on this thread during its life, then puts the host's mode and
// flags back.
class FloatModeGuard {
 public:
  FloatModeGuard() {
    if (x87_mode() != kStandardX87) [[unlikely]] {
      enter_slowly();
    } else if ((sse_ & ~kStickyFlags) != kStandardSse) {
      __builtin_ia32_ldmxcsr(kStandardSse);
    }
  }
  ~FloatModeGuard() {
    if (saved_everything_) [[unlikely]] {
      std::fesetenv(&everything_);
    } else if (__builtin_ia32_stmxcsr() != sse_) {
      __builtin_ia32_ldmxcsr(sse_);
    }
  }
  FloatModeGuard(const FloatModeGuard&) = delete;
  FloatModeGuard& operator=(const FloatModeGuard&) = delete;

 private:
  static constexpr unsigned kStandardSse = 0x1f80;
  static constexpr unsigned kStickyFlags = 0x3f;
  static constexpr uint16_t kStandardX87 = 0x37f;

  // It governs long double, and the C library takes the rounding of its text conversions from it.
  static uint16_t x87_mode() {
    uint16_t word = 0;
    __asm__ volatile("fnstcw %0" : "=m"(word));
    return word;
  }
  void enter_slowly();

  unsigned sse_ = __builtin_ia32_stmxcsr();
  bool saved_everything_ = false;
  std::fenv_t everything_;
};

}  // namespace ballast::platform
