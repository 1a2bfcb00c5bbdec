#include "runtime/registry.hpp"

#include <array>
#include <charconv>
#include <mutex>

#include "base/platform.hpp"

namespace ballast {
namespace {

struct Borrowed {
  void* context;
  void* queue;
  std::weak_ptr<Device> device;
};

// One back end's devices.
class Entry {
 public:
  Entry(std::string_view name, Backend (*backend)()) : name_(name), backend_(backend) {}

  [[nodiscard]] std::string_view name() const { return name_; }

  int count() {
    const std::lock_guard lock(mutex_);
    start();
    return static_cast<int>(devices_.size());
  }

  Device& open(int ordinal) {
    const std::lock_guard lock(mutex_);
    start();
    if (static_cast<size_t>(ordinal) >= devices_.size()) {
      fail(Status::unavailable, "there is no ", label(ordinal), ": the last device of that back end is ",
           label(static_cast<int>(devices_.size()) - 1));
    }
    std::shared_ptr<Device>& device = devices_[ordinal];
    if (!device) device = std::make_shared<Device>(label(ordinal), name_, backend_().open(ordinal), std::nullopt);
    return *device;
  }

  std::shared_ptr<Device> borrow(void* context, void* queue) {
    if (name_ == "cpu") fail(Status::invalid_argument, "backend is \"cpu\", which has no context or queue to borrow");
    const std::lock_guard lock(mutex_);
    start();
    std::erase_if(borrowed_, [](const Borrowed& each) { return each.device.expired(); });
    for (const Borrowed& each : borrowed_) {
      if (each.context != context || each.queue != queue) continue;
      if (auto device = each.device.lock()) return device;
    }
    std::unique_ptr<Driver> driver = backend_().borrow(context, queue);
    std::string title = label(driver->properties().ordinal) + " (borrowed)";
    auto device = std::make_shared<Device>(std::move(title), name_, std::move(driver), queue);
    borrowed_.push_back({context, queue, device});
    return device;
  }

 private:
  [[nodiscard]] std::string label(int ordinal) const {
    return name_ == "cpu" && ordinal == 0 ? "cpu" : concat(name_, ':', ordinal);
  }

  void start() {
    if (backend_ == nullptr) {
      fail(Status::unavailable, "this build has no ", name_, " back end: build it again with that vendor's headers");
    }
    if (absence_) throw Error(*absence_);
    if (started_at_ && *started_at_ != fork_depth() && name_ != "cpu") {
      fail(Status::unavailable, name_, " was opened before this process was forked, which its driver does not ",
           "survive. Use the CPU here, or start a new process");
    }
    started_at_ = fork_depth();
    try {
      if (devices_.empty()) devices_.resize(backend_().count_devices());
    } catch (const Error& error) {
      if (error.status() == Status::unavailable) absence_ = error;
      throw;
    }
  }

  std::string_view name_;
  Backend (*backend_)();
  Mutex mutex_;
  std::optional<uint32_t> started_at_;  // a fork depth
  std::optional<Error> absence_;
  std::vector<std::shared_ptr<Device>> devices_;
  std::vector<Borrowed> borrowed_;
};

#ifdef BALLAST_HAS_CUDA
constexpr Backend (*kCuda)() = cuda_backend;
#else
constexpr Backend (*kCuda)() = nullptr;
#endif
#ifdef BALLAST_HAS_OPENCL
constexpr Backend (*kOpenCl)() = opencl_backend;
#else
constexpr Backend (*kOpenCl)() = nullptr;
#endif

// Never destroyed: drivers may not be called while the process exits.
std::array<Entry, 3>& entries = *new std::array<Entry, 3>{{{"cpu", cpu_backend}, {"cuda", kCuda}, {"opencl", kOpenCl}}};

constexpr size_t kLongestQuoted = 100;

Entry& entry(std::string_view backend, std::string_view argument) {
  for (Entry& each : entries) {
    if (each.name() == backend) return each;
  }
  fail(Status::invalid_argument, argument, " is \"", backend.substr(0, kLongestQuoted),
       "\", but the back ends are cpu, cuda and opencl");
}

Device& parse_device(std::string_view name, std::string_view argument) {
  const size_t colon = name.find(':');
  int ordinal = 0;
  if (colon != std::string_view::npos) {
    const char* end = name.data() + name.size();
    const auto [stop, problem] = std::from_chars(name.data() + colon + 1, end, ordinal);
    if (problem != std::errc() || stop != end || ordinal < 0) {
      fail(Status::invalid_argument, argument, " is \"", name.substr(0, kLongestQuoted),
           "\", but a device is named like cpu, cuda:0 or opencl:1");
    }
  }
  return entry(name.substr(0, colon), argument).open(ordinal);
}

// Calls visit(device) on each of a back end's devices that opens, until it returns true.
template <class Visit>
Device* search(Entry& backend, Visit&& visit) {
  const auto attempt = [](auto&& step) -> decltype(step()) {
    try {
      return step();
    } catch (const Error& error) {
      // A passing want of memory says nothing of which devices there are.
      if (error.status() == Status::out_of_memory) throw;
      return {};
    }
  };
  const int count = attempt([&] { return backend.count(); });
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    Device* device = attempt([&] { return &backend.open(ordinal); });
    if (device != nullptr && visit(*device)) return device;
  }
  return nullptr;
}

}  // namespace

Device& find_device(std::string_view name) {
  if (!name.empty()) return parse_device(name, "name");
  if (const std::string chosen = platform::environment("BALLAST_DEVICE"); !chosen.empty()) {
    return parse_device(chosen, "BALLAST_DEVICE");
  }
  for (Entry& backend : entries) {
    if (Device* gpu = search(backend, [](const Device& device) { return device.properties().is_gpu; })) return *gpu;
  }
  return entries.front().open(0);
}

int count_devices(std::string_view backend) { return entry(backend, "backend").count(); }

std::vector<std::string> usable_device_names() {
  std::vector<std::string> names;
  for (Entry& backend : entries) {
    search(backend, [&](const Device& device) {
      names.push_back(device.name());
      return false;
    });
  }
  return names;
}

std::shared_ptr<Device> borrow_device(std::string_view backend, void* context, void* queue) {
  return entry(backend, "backend").borrow(context, queue);
}

}  // namespace ballast
