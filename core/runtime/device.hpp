#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "backend/driver.hpp"
#include "base/error.hpp"
#include "base/mutex.hpp"

namespace ballast {

class Pool;
class Stream;
class Timeline;

class Device : public std::enable_shared_from_this<Device> {
 public:
  // A borrowed device's default stream is the caller's `queue`, so that our work and theirs run in order.
  Device(std::string name, std::string_view backend, std::unique_ptr<Driver> driver, std::optional<void*> queue);
  ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  // Never reused in a process.
  [[nodiscard]] int64_t id() const { return id_; }
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] std::string_view backend() const { return backend_; }
  [[nodiscard]] const Properties& properties() const { return properties_; }
  [[nodiscard]] Driver& driver() const { return *driver_; }
  [[nodiscard]] Pool& pool() const { return *pool_; }
  [[nodiscard]] Stream& default_stream() const { return *default_stream_; }

  // A stream keeps its device alive.
  std::shared_ptr<Stream> make_stream(std::optional<void*> native);
  std::shared_ptr<Stream> shared_default_stream() { return {shared_from_this(), default_stream_.get()}; }
  // Waits for every stream, released ones too.
  void synchronize();

  // Every call that reaches the driver goes through here, so that a lost device stays lost.
  template <class Work>
  decltype(auto) guarded(Work&& work) {
    if (lost_.load(std::memory_order_acquire) || inherited()) refuse();
    try {
      return work();
    } catch (const Error& error) {
      if (error.status() == Status::device_lost) lose(error);
      throw;
    }
  }

  // Whether it was opened before a fork that its driver does not survive. Its resources are then left untouched.
  [[nodiscard]] bool inherited() const { return !properties_.is_host && fork_depth() != fork_depth_; }

  void count_staging_copy() { staging_copies_.fetch_add(1, std::memory_order_relaxed); }
  [[nodiscard]] int64_t staging_copies() const { return staging_copies_.load(std::memory_order_relaxed); }

 private:
  friend class Stream;
  void enrol(std::shared_ptr<Timeline> timeline);
  [[noreturn]] void refuse() const;
  void lose(const Error& cause);

  int64_t id_;
  std::string name_;
  std::string_view backend_;
  std::unique_ptr<Driver> driver_;
  const Properties& properties_;
  uint32_t fork_depth_ = fork_depth();
  Mutex loss_mutex_;
  std::optional<Error> cause_of_loss_;
  std::atomic<bool> lost_{false};
  std::atomic<int64_t> staging_copies_{0};
  Mutex timelines_mutex_;
  std::vector<std::shared_ptr<Timeline>> timelines_;
  std::unique_ptr<Pool> pool_;
  std::unique_ptr<Stream> default_stream_;
};

}  // namespace ballast
