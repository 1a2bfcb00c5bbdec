// What the library leaves as it found it in its host's process, and what does not change its results.
#include <sys/wait.h>
#include <unistd.h>
#include <xmmintrin.h>

#include <atomic>
#include <cfenv>
#include <clocale>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <thread>

#include "abi/operands.hpp"
#include "faults/child.hpp"
#include "support/devices.hpp"

namespace ballast::test {
namespace {

// Long enough for the pool of threads. It rounds, overflows, divides by zero, and makes NaN and subnormal numbers.
// Each number of `spaces` makes a new text, so that parsing and folding meet the host's mode as well.
Bytes awkward_results(ballast_device device, int spaces) {
  const Array x = create(device, BALLAST_FLOAT32, {1 << 17});
  const ballast_value start = integer_value(0);
  const ballast_value step = real_value(0.7);
  check(ballast_set_range(kDefaultStream, x, &start, &step));
  const std::string text = "x => (x / 0.3 + 0.1 * 0.7, x * 1e-42, 1e38 / x > x / x, x * $0)" + std::string(spaces, ' ');
  const ballast_value input = array_value(x);
  const ballast_value capture = integer_value((int64_t{1} << 60) + 1);
  std::array<ballast_array, BALLAST_MAX_OUTPUTS> results{};
  int64_t count = 0;
  check(ballast_map_new(kDefaultStream, text.c_str(), &input, 1, &capture, 1, results.data(), results.size(), &count));
  Bytes all;
  for (int64_t i = 0; i < count; ++i) {
    const Bytes bytes = download_bytes(Array(results[i]));
    all.insert(all.end(), bytes.begin(), bytes.end());
  }
  return all;
}

// With the pool of threads and with OpenBLAS.
bool computes(ballast_device cpu) {
  const Array a = full(cpu, BALLAST_FLOAT64, {400, 400}, 1);
  Array product;
  ballast_value sum{};
  check(ballast_matmul_new(kDefaultStream, a, a, product.receive()));
  check(ballast_sum_host(kDefaultStream, product, nullptr, BALLAST_ALL_AXES, 0, BALLAST_AUTO_DTYPE, &sum));
  return sum.real == 400 * 400 * 400;
}

class FloatMode : public OnDevice {
 protected:
  void TearDown() override { std::fesetenv(FE_DFL_ENV); }
};

TEST_P(FloatMode, IsLeftAsFoundAndChangesNoResult) {
  constexpr unsigned kFlushSubnormals = 0x8040;
  const std::array<void (*)(), 4> modes{[] { std::fesetround(FE_UPWARD), feenableexcept(FE_ALL_EXCEPT); },
                                        [] { _mm_setcsr(_mm_getcsr() | kFlushSubnormals); },
                                        [] { std::feraiseexcept(FE_DIVBYZERO); }, [] {}};
  const auto state = [] {
    return Shape{_mm_getcsr(), std::fegetround(), fegetexcept(), std::fetestexcept(FE_ALL_EXCEPT)};
  };
  std::vector<Bytes> results;
  for (const auto enter : modes) {
    std::fesetenv(FE_DFL_ENV);
    enter();
    const Shape before = state();
    results.push_back(awkward_results(device(), static_cast<int>(results.size())));
    const Shape after = state();
    std::fesetenv(FE_DFL_ENV);
    EXPECT_EQ(after, before) << "mode " << results.size();
  }
  for (const Bytes& result : results) EXPECT_TRUE(result == results.back());
}

BALLAST_ON_EVERY_DEVICE(FloatMode);

TEST(Guest, SignalHandlersAndMasksAreLeftAsFound) {
  in_a_new_process([] {
    const auto state = [] {
      Shape all;
      sigset_t mask;
      pthread_sigmask(SIG_SETMASK, nullptr, &mask);
      for (int number = 1; number <= SIGRTMAX; ++number) {
        struct sigaction action{};
        sigaction(number, nullptr, &action);
        all.insert(all.end(), {std::bit_cast<int64_t>(action.sa_handler), sigismember(&mask, number)});
      }
      return all;
    };
    for (const int number : {SIGSEGV, SIGFPE, SIGINT, SIGUSR1, SIGUSR2}) std::signal(number, _exit);
    const Shape before = state();
    EXPECT_TRUE(computes(open_device("cpu")));
    for (const Device& device : usable_devices()) awkward_results(device, 0);
    EXPECT_EQ(state(), before);
  });
}

// A host that waits for a signal blocks it in its own threads. Any other thread that took it would end the process.
TEST(Guest, ItsThreadsTakeNoSignalMeantForTheHost) {
  in_a_new_process([] {
    EXPECT_TRUE(computes(open_device("cpu")));
    for (const Device& device : usable_devices()) awkward_results(device, 0);
    sigset_t wanted;
    sigemptyset(&wanted);
    sigaddset(&wanted, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &wanted, nullptr);
    kill(getpid(), SIGUSR1);
    EXPECT_EQ(sigwaitinfo(&wanted, nullptr), SIGUSR1);
  });
}

TEST(Guest, ALocaleWithDecimalCommasChangesNothing) {
  const std::string folder = testing::TempDir() + "ballast-locale-" + std::to_string(getpid());
  const auto outcome = [](int spaces) {
    const Device cpu = open_device("cpu");
    std::array<char, 100> text{};
    int64_t length = 0;
    check(ballast_array_format(upload<double>(cpu, {1234.5}), text.data(), text.size(), &length));
    ballast_array_release(1234567);
    return std::tuple(awkward_results(cpu, spaces), std::string(text.data()), std::string(ballast_last_error()));
  };
  const auto usual = outcome(10);
  // A locale of one category needs no sources to be installed, and localedef only warns of the others.
  std::ofstream(folder + ".txt")
      << "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n";
  const std::string command = "localedef -c -i '" + folder + ".txt' '" + folder + "/commas'";
  std::filesystem::create_directory(folder);
  EXPECT_NE(std::system((command + " >/dev/null 2>&1").c_str()), -1);  // NOLINT(bugprone-command-processor)
  setenv("LOCPATH", folder.c_str(), 1);
  const bool made = std::setlocale(LC_NUMERIC, "commas") != nullptr;
  unsetenv("LOCPATH");
  std::filesystem::remove_all(folder);
  std::filesystem::remove(folder + ".txt");
  if (!made) GTEST_SKIP() << "localedef could not make a locale";

  struct Commas : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    std::string do_grouping() const override { return "\3"; }
  };
  const std::locale before = std::locale::global(std::locale(std::locale::classic(), new Commas));
  EXPECT_TRUE(outcome(11) == usual);
  EXPECT_STREQ(std::localeconv()->decimal_point, ",");
  std::locale::global(before);
}

TEST(Guest, TheCpuWorksInAChildForkedWhileOtherThreadsUseIt) {
  in_a_new_process([] {
    const Device cpu = open_device("cpu");
    const Array inherited = upload<float>(cpu, {1, 2, 3});
    EXPECT_TRUE(computes(cpu));
    std::vector<std::jthread> busy;
    for (int i = 0; i < 3; ++i) {
      busy.emplace_back([&](const std::stop_token& stop) {
        for (int spaces = 0; !stop.stop_requested(); ++spaces) awkward_results(cpu, spaces % 1000);
      });
    }
    for (int i = 0; i < 10; ++i) {
      const pid_t child = fork();
      if (child == 0) {
        alarm(120);
        awkward_results(cpu, 2000);
        _exit(computes(cpu) && download<float>(inherited)[2] == 3 ? 0 : 1);
      }
      int status = -1;
      waitpid(child, &status, 0);
      EXPECT_EQ(status, 0);
    }
  });
}

class Forking : public OnDevice {};

TEST_P(Forking, AChildIsToldOfAGpuThatItCannotUseAndReleasesItsHandles) {
  const Array x = upload<float>(device(), {1, 2, 3});
  const Stream stream = create_stream(device());
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    std::array<float, 3> host{};
    const ballast_status expected = backend() == "cpu" ? BALLAST_OK : BALLAST_UNAVAILABLE;
    const bool told = ballast_array_read(stream, x, host.data(), sizeof host) == expected &&
                      ballast_device_open(GetParam().c_str(), Device().receive()) == expected;
    _exit(told && ballast_array_release(x) == BALLAST_OK && ballast_stream_release(stream) == BALLAST_OK ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(download<float>(x)[2], 3);
}

BALLAST_ON_EVERY_DEVICE(Forking);

TEST(Guest, ExitsQuietlyWithWorkQueuedAThreadBusyAndCallsFromExitHandlers) {
  in_a_new_process([] {
    std::atexit([] {
      if (awkward_results(open_device("cpu"), 1).empty()) _exit(1);
    });
    const Device cpu = open_device("cpu");
    awkward_results(cpu, 0);
    std::thread([device = open_device("cpu")] {
      while (true) awkward_results(device, 0);
    }).detach();
    for (const Device& device : usable_devices()) {
      const Array x = upload(device, std::vector<float>(1 << 16, 1));
      for (int i = 0; i < 100; ++i) check(ballast_axpy(create_stream(device), x, x, -1, 0));
    }
  });
}

class BrokenVendors : public testing::Test {
 protected:
  // In this folder each vendor's library is broken_library.c, and Ballast has no OpenBLAS beside it.
  void SetUp() override { setenv("LD_LIBRARY_PATH", BROKEN_VENDORS, 1); }
  void TearDown() override {
    unsetenv("BROKEN_LIBRARY_EXITS");
    search_path_.empty() ? unsetenv("LD_LIBRARY_PATH") : setenv("LD_LIBRARY_PATH", search_path_.c_str(), 1);
  }

 private:
  std::string search_path_ = std::getenv("LD_LIBRARY_PATH") != nullptr ? std::getenv("LD_LIBRARY_PATH") : "";
};

TEST_F(BrokenVendors, AreNotOpenedWhenTheCpuIsAskedFor) {
  setenv("BROKEN_LIBRARY_EXITS", "1", 1);
  in_a_new_process([] {
    setenv("BALLAST_DEVICE", "cpu", 1);
    EXPECT_TRUE(awkward_results(open_device("cpu"), 0) == awkward_results(open_device(""), 0));
  });
#ifdef HAS_OPENCL
  in_a_new_process([] { ballast_device_open("opencl", Device().receive()); }, 99);
#endif
}

TEST_F(BrokenVendors, GiveAStatusThatSaysWhatToDo) {
  in_a_new_process([] {
    const auto says_what_to_do = [](std::string_view message) {
      return message.find("Install") != std::string::npos || message.find("build it again") != std::string::npos;
    };
    for (const char* backend : {"opencl", "cuda", "opencl"}) {
      EXPECT_EQ(ballast_device_open(backend, Device().receive()), BALLAST_UNAVAILABLE);
      EXPECT_TRUE(says_what_to_do(ballast_last_error())) << ballast_last_error();
    }
    const Device device = open_device("");
    EXPECT_EQ(label(device, BALLAST_DEVICE_NAME), "cpu");
    const Array a = full(device, BALLAST_FLOAT64, {600, 600}, 1);
    EXPECT_EQ(ballast_matmul_new(kDefaultStream, a, a, Array().receive()), BALLAST_UNAVAILABLE);
    EXPECT_TRUE(says_what_to_do(ballast_last_error())) << ballast_last_error();
  });
}

}  // namespace
}  // namespace ballast::test
