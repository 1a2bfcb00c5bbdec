#include "base/platform.hpp"

#include <cpuid.h>
#include <dirent.h>
#include <dlfcn.h>
#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <clocale>
#include <csignal>
#include <cstdlib>
#include <exception>
#include <filesystem>
#include <fstream>
#include <list>

#include "base/control_groups.hpp"

namespace ballast::platform {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;

// Resolved on loading, since the loader may hold a path relative to a working directory that later changes.
const std::string& kOwnFolder = *new std::string(folder_of(&kHugePage));

// A new thread inherits the mask, and so takes no signal meant for the host. Faults stay unblocked, so that they reach
// the host's crash reporter. Returns the old mask.
sigset_t block_signals() {
  sigset_t blocked;
  sigset_t before;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &before);
  return before;
}

}  // namespace

void* open_library(const std::string& name_or_path, std::string& why) {
  void* library = dlopen(name_or_path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) why = dlerror();
  return library;
}

bool is_loaded(const std::string& soname) { return dlopen(soname.c_str(), RTLD_LAZY | RTLD_NOLOAD) != nullptr; }

void* find_symbol(void* library, const char* name) { return dlsym(library, name); }

void* find_symbol_beside(const void* address, const char* name) {
  Dl_info info{};
  void* library = dladdr(address, &info) != 0 ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  return library == nullptr ? nullptr : find_symbol(library, name);
}

std::string folder_of(const void* address) {
  Dl_info info{};
  if (dladdr(address, &info) == 0) return {};
  std::error_code ignored;
  return std::filesystem::absolute(info.dli_fname, ignored).parent_path();
}

std::string own_folder() { return kOwnFolder; }

std::vector<std::string> list_folder(const std::string& folder) {
  std::vector<std::string> paths;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(opendir(folder.c_str()), closedir);
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    const std::string name = entry->d_name;
    if (name != "." && name != "..") paths.push_back(folder + '/' + name);
  }
  return paths;
}

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

// The list is swapped whole, and ours is never freed, since a reader may still be in it.
void with_environment_default(const char* entry, void (*work)()) {
  static auto& lists = *new std::list<std::vector<char*>>;
  std::vector<char*>& entries = lists.emplace_back();
  char** const original = environ;
  for (char** each = original; each != nullptr && *each != nullptr; ++each) entries.push_back(*each);
  entries.insert(entries.end(), {const_cast<char*>(entry), nullptr});
  std::atomic_ref(environ).store(entries.data());
  work();
  const bool host_changed_it = environ != entries.data() || !std::equal(entries.begin(), entries.end() - 2, original);
  if (!host_changed_it) std::atomic_ref(environ).store(original);
}

std::string cache_folder() {
  if (const std::string base = environment("XDG_CACHE_HOME"); !base.empty()) return base + "/ballast";
  const std::string home = environment("HOME");
  return home.empty() ? "" : home + "/.cache/ballast";
}

std::string processor_model() {
  std::array<unsigned, 13> words{};  // 48 characters and a terminator
  for (unsigned leaf = 0; leaf < 3; ++leaf) {
    unsigned* part = &words[4 * leaf];
    __get_cpuid(0x80000002U + leaf, part, part + 1, part + 2, part + 3);
  }
  std::string model = reinterpret_cast<const char*>(words.data());
  model.erase(model.find_last_not_of(' ') + 1);
  return model.erase(0, model.find_first_not_of(' '));
}

int usable_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores)
                                                         : static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
}

int64_t physical_memory() {
  return std::min(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE), memory_limit("/proc/self/cgroup", "/sys/fs/cgroup"));
}

void* allocate_host(size_t bytes) {
  void* memory = nullptr;
  if (bytes < kHugePage) return posix_memalign(&memory, 64, bytes) == 0 ? memory : nullptr;
  // A mapping of its own goes back to the system as soon as it is freed.
  memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, bytes, MADV_HUGEPAGE);
  return memory;
}

void free_host(void* memory, size_t bytes) {
  if (bytes < kHugePage) {
    std::free(memory);
  } else {
    munmap(memory, bytes);
  }
}

void on_fork(void (*before)(), void (*in_parent)(), void (*in_child)()) { pthread_atfork(before, in_parent, in_child); }

bool start_thread(void* (*body)(void*), void* argument) {
  const sigset_t before = block_signals();
  pthread_t thread{};
  const bool started = pthread_create(&thread, nullptr, body, argument) == 0;
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (!started) return false;
  pthread_setname_np(thread, "ballast");
  pthread_detach(thread);
  return true;
}

bool prepare_to_throw() noexcept {
  // Far more than the runtime's record needs, and too large to be set aside for requests of its own size.
  void* volatile const room = std::malloc(4096);
  if (room == nullptr) return false;
  std::free(room);
  [[maybe_unused]] const volatile int in_flight = std::uncaught_exceptions();
  return true;
}

void sleep_while_equal(std::atomic<uint32_t>& word, uint32_t value) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, nullptr, nullptr, 0);
}

void wake(std::atomic<uint32_t>& word, int sleepers) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, sleepers, nullptr, nullptr, 0);
}

bool can_map(size_t bytes) {
  static const bool commits_strictly = std::ifstream("/proc/sys/vm/overcommit_memory").get() == '2';
  const auto is_limited = [](int resource) {
    rlimit limit{};
    return getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY;
  };
  if (!commits_strictly && !is_limited(RLIMIT_AS) && !is_limited(RLIMIT_DATA)) return true;
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return memory != MAP_FAILED && munmap(memory, bytes) == 0;
}

OneCoreGuard::OneCoreGuard() : cores_(128) {
  const size_t bytes = cores_.size() * sizeof cores_[0];
  std::vector<unsigned long> one(cores_.size());
  CPU_SET_S(sched_getcpu(), bytes, reinterpret_cast<cpu_set_t*>(one.data()));
  if (sched_getaffinity(0, bytes, reinterpret_cast<cpu_set_t*>(cores_.data())) != 0 ||
      sched_setaffinity(0, bytes, reinterpret_cast<cpu_set_t*>(one.data())) != 0) {
    cores_.clear();
  }
}

OneCoreGuard::~OneCoreGuard() {
  if (cores_.empty()) return;
  sched_setaffinity(0, cores_.size() * sizeof cores_[0], reinterpret_cast<cpu_set_t*>(cores_.data()));
}

ThreadKey::ThreadKey(void (*destroy)(void*)) : made_(pthread_key_create(&key_, destroy) == 0) {}

void* ThreadKey::get() const { return made_ ? pthread_getspecific(key_) : nullptr; }

bool ThreadKey::set(void* value) const { return made_ && pthread_setspecific(key_, value) == 0; }

PlainLocale::PlainLocale() {
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  saved_ = uselocale(plain);
}

PlainLocale::~PlainLocale() { uselocale(static_cast<locale_t>(saved_)); }

void FloatModeGuard::enter_slowly() {
  saved_everything_ = true;
  std::fegetenv(&everything_);
  std::fesetenv(FE_DFL_ENV);
}

struct SignalHandlersGuard::Saved {
  std::array<struct sigaction, 32> actions{};  // the standard signals; no driver takes a real-time one
  sigset_t mask = block_signals();
};

SignalHandlersGuard::SignalHandlersGuard() : saved_(std::make_unique<Saved>()) {
  for (size_t signal = 1; signal < saved_->actions.size(); ++signal) {
    sigaction(static_cast<int>(signal), nullptr, &saved_->actions[signal]);
  }
}

SignalHandlersGuard::~SignalHandlersGuard() {
  for (size_t signal = 1; signal < saved_->actions.size(); ++signal) {
    struct sigaction now{};
    sigaction(static_cast<int>(signal), nullptr, &now);
    const struct sigaction& before = saved_->actions[signal];
    if (now.sa_handler != before.sa_handler) sigaction(static_cast<int>(signal), &before, nullptr);
  }
  pthread_sigmask(SIG_SETMASK, &saved_->mask, nullptr);
}

}  // namespace ballast::platform
