// Work past what the machine can hold is refused at once. Caps on memory and processor time end a process that tries
// it.
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "abi/operands.hpp"
#include "base/control_groups.hpp"
#include "faults/child.hpp"

namespace ballast::test {
namespace {

constexpr int64_t kMebibyte = 1 << 20;

void allow_only(int64_t more_bytes) {
  int64_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  const auto bytes = static_cast<rlim_t>(pages * sysconf(_SC_PAGESIZE) + more_bytes);
  const rlimit memory{bytes, bytes};
  const rlimit seconds{20, 20};
  ASSERT_EQ(setrlimit(RLIMIT_AS, &memory), 0);
  ASSERT_EQ(setrlimit(RLIMIT_CPU, &seconds), 0);
}

TEST(Limits, VastBroadcastsAreRefusedWhereTheyNeedMemory) {
  in_a_new_process([] {
    const Device cpu = open_device("cpu");
    allow_only(256 * kMebibyte);
    const Array one = full(cpu, BALLAST_COMPLEX128, {}, 1);
    const Array square = broadcast(one, {int64_t{1} << 29, int64_t{1} << 29});
    const Array row = reshape(square, {-1});
    Array result;
    std::array<char, 1000> host{};
    int64_t length = 0;
    EXPECT_EQ(ballast_copy_new(kDefaultStream, square, result.receive()), BALLAST_OUT_OF_MEMORY);
    EXPECT_EQ(ballast_matmul_new(kDefaultStream, square, square, result.receive()), BALLAST_OUT_OF_MEMORY);
    EXPECT_EQ(ballast_to_packed_new(kDefaultStream, square, BALLAST_LOWER, BALLAST_ROW_MAJOR, result.receive()),
              BALLAST_OUT_OF_MEMORY);
    EXPECT_EQ(ballast_cumsum_new(kDefaultStream, row, 0, BALLAST_AUTO_DTYPE, result.receive()), BALLAST_OUT_OF_MEMORY);
    EXPECT_EQ(ballast_nrm2_new(kDefaultStream, row, result.receive()), BALLAST_OUT_OF_MEMORY);
    EXPECT_EQ(ballast_ger_new(kDefaultStream, row, row, 1, 0, result.receive()), BALLAST_UNSUPPORTED);
    EXPECT_EQ(ballast_array_read(kDefaultStream, square, host.data(), host.size()), BALLAST_INVALID_ARGUMENT);
    EXPECT_EQ(ballast_array_format(square, host.data(), host.size(), &length), BALLAST_OK);
    const Shape larger{2, int64_t{1} << 58};
    EXPECT_EQ(ballast_array_broadcast(row, larger.data(), 2, result.receive()), BALLAST_UNSUPPORTED);
  });
}

TEST(Limits, NothingLoopsOverTheVastAxesOfAnEmptyArray) {
  in_a_new_process([] {
    const Device cpu = open_device("cpu");
    allow_only(256 * kMebibyte);
    const Array batch = create(cpu, BALLAST_FLOAT32, {int64_t{1} << 50, 0, 0});
    Array result;
    EXPECT_EQ(ballast_matmul_new(kDefaultStream, batch, batch, result.receive()), BALLAST_OK);
    EXPECT_EQ(ballast_cumsum_new(kDefaultStream, batch, 0, BALLAST_AUTO_DTYPE, result.receive()), BALLAST_OK);
    EXPECT_EQ(ballast_nrm2_new(kDefaultStream, batch, result.receive()), BALLAST_OK);
    EXPECT_EQ(ballast_set_identity(kDefaultStream, batch, 0), BALLAST_OK);
  });
}

TEST(Limits, RankIsEight) {
  const Array most = create(open_device("cpu"), BALLAST_FLOAT32, Shape(BALLAST_MAX_RANK, 1));
  EXPECT_EQ(ballast_array_insert_axis(most, 0, Array().receive()), BALLAST_UNSUPPORTED);
  EXPECT_EQ(ballast_ger_new(kDefaultStream, most, most, 1, 0, Array().receive()), BALLAST_UNSUPPORTED);
}

TEST(Limits, AVastExpressionIsRefusedUnread) {
  in_a_new_process([] {
    const Array x = upload<float>(open_device("cpu"), {1});
    const std::string text = "x => " + std::string(64 * kMebibyte, '(');
    allow_only(16 * kMebibyte);
    const ballast_value input = array_value(x);
    const ballast_array output = x;
    EXPECT_EQ(ballast_map(kDefaultStream, text.c_str(), &input, 1, nullptr, 0, &output, 1), BALLAST_INVALID_EXPRESSION);
    EXPECT_EQ(ballast_device_open(text.c_str(), Device().receive()), BALLAST_INVALID_ARGUMENT);
    EXPECT_NE(std::string_view(ballast_last_error()).find("the back ends are"), std::string_view::npos);
  });
}

TEST(Limits, ThePoolIsEmptiedBeforeMemoryIsSaidToRunOut) {
  in_a_new_process([] {
    const Device cpu = open_device("cpu");
    check(ballast_device_set_cache_limit(cpu, 256 * kMebibyte));
    allow_only(100 * kMebibyte);
    create(cpu, BALLAST_UINT8, {64 * kMebibyte});
    EXPECT_EQ(figure(cpu, BALLAST_DEVICE_BYTES_CACHED), 64 * kMebibyte);
    const int64_t bytes = 80 * kMebibyte;
    const Array first = create(cpu, BALLAST_UINT8, {bytes});
    EXPECT_EQ(ballast_array_create(cpu, BALLAST_UINT8, &bytes, 1, Array().receive()), BALLAST_OUT_OF_MEMORY);
    EXPECT_EQ(download<float>(upload<float>(cpu, {7}))[0], 7);
  });
}

TEST(Limits, WorkGoesOnWhereNoThreadCanBeStarted) {
  in_a_new_process([] {
    const Array x = upload(open_device("cpu"), std::vector<float>(1 << 20, 1));
    allow_only(2 * kMebibyte);  // less than a thread's stack
    ballast_value sum{};
    check(ballast_dot_host(kDefaultStream, x, x, &sum));
    EXPECT_EQ(sum.real, 1 << 20);
  });
}

TEST(Limits, AContainersMemoryIsTheLeastLimitAboveIt) {
  const std::string root = testing::TempDir() + "ballast groups " + std::to_string(getpid());
  const auto write = [&](const std::filesystem::path& file, const char* text) {
    std::filesystem::create_directories(root / file.parent_path());
    std::ofstream(root / file) << text;
  };
  const auto limit_of = [&](const char* memberships) {
    write("memberships", memberships);
    return platform::memory_limit(root + "/memberships", root);
  };
  write("outer/inner/memory.max", "max\n");
  write("outer/memory.max", "5000\n");
  write("memory/memory.limit_in_bytes", "7000\n");
  EXPECT_EQ(limit_of("0::/outer/inner\n"), 5000);
  EXPECT_EQ(limit_of("0::/\n"), INT64_MAX);
  EXPECT_EQ(limit_of("5:cpu,cpuacct:/outer\n4:memory:/seen/from:outside\n0::/\n"), 7000);
  EXPECT_EQ(limit_of(""), INT64_MAX);
  std::filesystem::remove_all(root);
}

}  // namespace
}  // namespace ballast::test
