// What opening and using OpenCL does to the process around it. Each case runs in a new one.
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <filesystem>

#include "support/arrays.hpp"
#include "support/devices.hpp"

namespace ballast::test {
namespace {

class Process : public testing::Test {
 protected:
  void SetUp() override {
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const char* required = std::getenv("BALLAST_REQUIRE");
    if (required != nullptr && std::string(required).find("opencl") != std::string::npos) return;
    if (!has_device()) GTEST_SKIP() << "there is no OpenCL device";
  }

  // Asks a child, since this process must not have opened OpenCL before a case begins.
  static bool has_device() {
    const pid_t child = fork();
    if (child == 0) _exit(ballast_device_open("opencl:0", Device().receive()));
    int status = -1;
    waitpid(child, &status, 0);
    return status == 0;
  }

  void TearDown() override { std::filesystem::remove_all(cache_of(getpid())); }

  static std::string cache_of(pid_t test) { return testing::TempDir() + "ballast-opencl-" + std::to_string(test); }

  // Queues a kernel that has to be compiled, and does not wait for it.
  static Array start_work() {
    std::fflush(stdout);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    for (const char* name : {"BALLAST_CACHE_DIR", "POCL_CACHE_DIR"}) setenv(name, cache_of(getppid()).c_str(), 1);
    Array x = upload<float>(open_device("opencl:0"), {1, 2, 3});
    check(ballast_scal(kDefaultStream, x, 2, 0));
    return x;
  }

  static std::vector<void (*)(int)> signal_handlers() {
    std::vector<void (*)(int)> handlers;
    for (int number = 1; number < 32; ++number) {
      struct sigaction action{};
      sigaction(number, nullptr, &action);
      handlers.push_back(action.sa_handler);
    }
    return handlers;
  }
};

TEST_F(Process, KeepsItsSignalHandlers) {
  const auto unchanged = [] {
    const auto before = signal_handlers();
    download<float>(start_work());
    return signal_handlers() == before;
  };
  EXPECT_EXIT(std::exit(unchanged() ? 0 : 1), testing::ExitedWithCode(0), "^$");
}

TEST_F(Process, ExitsQuietlyWhileAKernelIsBeingCompiled) {
  const auto exit_at_once = [] {
    const Array x = start_work();
    std::exit(0);
  };
  EXPECT_EXIT(exit_at_once(), testing::ExitedWithCode(0), "^$");
}

TEST_F(Process, IsToldHowToGetADriver) {
  const auto explained = [] {
    setenv("OCL_ICD_VENDORS", "/nonexistent", 1);
    Device device;
    return ballast_device_open("opencl:0", device.receive()) == BALLAST_UNAVAILABLE &&
           std::string(ballast_last_error()).find("Install a driver") != std::string::npos;
  };
  EXPECT_EXIT(std::exit(explained() ? 0 : 1), testing::ExitedWithCode(0), "^$");
}

}  // namespace
}  // namespace ballast::test
