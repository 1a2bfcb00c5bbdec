#include "kernels/kernel_cache.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <filesystem>
#include <fstream>
#include <functional>
#include <latch>
#include <thread>

#include "base/error.hpp"

namespace ballast::kernels {
namespace {

namespace fs = std::filesystem;

struct FakeKernel final : Kernel {
  std::string binary;
};

// Its binary is the source's last word, in brackets.
struct FakeCompiler final : Compiler {
  const Limits& limits() const override { return its_limits; }
  std::string_view prelude() const override { return "prelude"; }
  std::string fingerprint() const override { return version; }

  std::string compile(const std::string& source) override {
    ++compilations;
    while_compiling();
    return concat('[', source.substr(source.rfind('\n') + 1), ']');
  }

  std::shared_ptr<Kernel> load(const std::string& binary) override {
    if (refusals-- > 0) fail(Status::backend_failure, "the binary is too old");
    auto kernel = std::make_shared<FakeKernel>();
    kernel->binary = binary;
    return kernel;
  }

  Limits its_limits{};
  std::string version = "1";
  std::atomic<int> compilations{0};
  std::atomic<int> refusals{0};
  std::function<void()> while_compiling = [] {};
};

KernelKey key(int64_t number) { return {"test", {number}}; }

std::string contents(const fs::path& file) {
  std::ifstream stream(file, std::ios::binary);
  return {std::istreambuf_iterator<char>(stream), {}};
}

class Cache : public testing::Test {
 protected:
  void TearDown() override { fs::remove_all(root_); }

  DiskCache disk(int64_t max_bytes = 1 << 20) const { return {folder_, max_bytes}; }
  std::vector<fs::path> files() const { return {fs::directory_iterator(folder_), fs::directory_iterator()}; }

  // The binary that a new process would run.
  std::string build_afresh(const std::string& source) {
    KernelCache cache(compiler_, disk());
    return static_cast<FakeKernel&>(*cache.build(key(0), source)).binary;
  }

  fs::path root_ = fs::path(testing::TempDir()) / concat("ballast cache ", getpid());
  fs::path folder_ = root_ / "made on demand";
  FakeCompiler compiler_;
};

TEST_F(Cache, FindsInMemoryWhatItBuilt) {
  KernelCache cache(compiler_, disk());
  EXPECT_EQ(cache.find(key(1)), nullptr);
  const auto kernel = cache.build(key(1), "one");
  EXPECT_EQ(cache.find(key(1)), kernel);
  EXPECT_EQ(cache.find(key(2)), nullptr);
  EXPECT_EQ(cache.find({"another family", {1}}), nullptr);
}

TEST_F(Cache, KeepsABoundedNumberInMemoryAndThoseInUse) {
  KernelCache cache(compiler_, DiskCache("", 0));
  std::vector<std::weak_ptr<Kernel>> built;
  for (int number = 0; number < 2 * KernelCache::kMaxInMemory; ++number) {
    built.push_back(cache.build(key(number), "any"));
    ASSERT_NE(cache.find(key(0)), nullptr);
  }
  const auto alive = std::ranges::count_if(built, [](const auto& kernel) { return !kernel.expired(); });
  EXPECT_LE(alive, KernelCache::kMaxInMemory);
  EXPECT_GT(alive, KernelCache::kMaxInMemory * 3 / 4);
}

TEST_F(Cache, ThreadsShareOneCompilationThatBlocksNoOtherKernel) {
  KernelCache cache(compiler_, DiskCache("", 0));
  constexpr int kOthers = 500;
  for (int number = 1; number <= kOthers; ++number) cache.build(key(number), "other");
  std::latch started(1);
  std::latch may_finish(1);
  compiler_.while_compiling = [&] {
    started.count_down();
    may_finish.wait();
  };

  std::array<std::shared_ptr<Kernel>, 4> kernels;
  std::vector<std::jthread> threads;
  threads.reserve(kernels.size());
  for (auto& kernel : kernels) threads.emplace_back([&] { kernel = cache.build(key(0), "slow"); });
  started.wait();
  EXPECT_EQ(cache.find(key(0)), nullptr);
  for (int number = 1; number <= kOthers; ++number) EXPECT_NE(cache.find(key(number)), nullptr);
  may_finish.count_down();
  threads.clear();

  EXPECT_EQ(compiler_.compilations, kOthers + 1);
  for (const auto& kernel : kernels) EXPECT_EQ(kernel, cache.find(key(0)));
}

TEST_F(Cache, TriesAgainAfterAFailure) {
  KernelCache cache(compiler_, disk());
  compiler_.while_compiling = [] { fail(Status::out_of_memory, "not now"); };
  EXPECT_THROW(cache.build(key(0), "one"), Error);
  EXPECT_EQ(cache.find(key(0)), nullptr);
  compiler_.while_compiling = [] {};
  EXPECT_NE(cache.build(key(0), "one"), nullptr);
}

TEST_F(Cache, KeysTheDiskBySourceAndFingerprint) {
  EXPECT_EQ(build_afresh("one"), "[one]");
  EXPECT_EQ(build_afresh("one"), "[one]");
  EXPECT_EQ(compiler_.compilations, 1);
  EXPECT_EQ(build_afresh("two"), "[two]");
  compiler_.version = "2";
  EXPECT_EQ(build_afresh("one"), "[one]");
  EXPECT_EQ(compiler_.compilations, 3);
  EXPECT_EQ(fs::status(folder_).permissions(), fs::perms::owner_all);
}

TEST_F(Cache, RecompilesABinaryThatTheDriverRefuses) {
  build_afresh("one");
  compiler_.refusals = 1;
  EXPECT_EQ(build_afresh("one"), "[one]");
  EXPECT_EQ(compiler_.compilations, 2);
}

TEST_F(Cache, MissesAnEntryWithAnyByteChangedLostOrAdded) {
  disk().store("key", "binary");
  const fs::path file = files().at(0);
  const std::string whole = contents(file);
  const auto found_in = [&](const std::string& entry) {
    std::ofstream(file, std::ios::binary) << entry;
    return disk().find("key");
  };
  for (size_t at = 0; at < whole.size(); ++at) {
    std::string changed = whole;
    changed[at] ^= 1;
    EXPECT_EQ(found_in(changed), std::nullopt) << at;
    EXPECT_EQ(found_in(whole.substr(0, at)), std::nullopt) << at;
  }
  EXPECT_EQ(found_in(whole + '\0'), std::nullopt);
  EXPECT_EQ(found_in(whole), "binary");
}

TEST_F(Cache, ReplacesADamagedEntry) {
  build_afresh("one");
  fs::resize_file(files().at(0), 100);
  EXPECT_EQ(build_afresh("one"), "[one]");
  EXPECT_EQ(build_afresh("one"), "[one]");
  EXPECT_EQ(compiler_.compilations, 2);
}

// Permissions do not stop root, but a file in the folder's place stops anyone.
TEST_F(Cache, WorksWithAFolderThatCannotBeWritten) {
  build_afresh("one");
  fs::permissions(folder_, fs::perms::owner_write, fs::perm_options::remove);
  EXPECT_EQ(build_afresh("one"), "[one]");
  EXPECT_EQ(compiler_.compilations, 1);
  EXPECT_EQ(build_afresh("two"), "[two]");
  fs::permissions(folder_, fs::perms::owner_all);

  fs::remove_all(folder_);
  std::ofstream(folder_) << "in the way";
  EXPECT_EQ(build_afresh("one"), "[one]");
  EXPECT_EQ(contents(folder_), "in the way");
}

TEST_F(Cache, RemovesOnlyItsOwnLeastRecentlyUsedFiles) {
  const std::string binary(1000, 'b');
  const DiskCache three = disk(3500);
  for (const char* name : {"a", "b", "c"}) three.store(name, binary);
  std::ofstream(folder_ / "notes.txt") << std::string(9000, 'n');
  ASSERT_TRUE(three.find("a"));
  three.store("d", binary);

  EXPECT_FALSE(three.find("b"));
  for (const char* name : {"a", "c", "d"}) EXPECT_EQ(three.find(name), binary) << name;
  EXPECT_TRUE(fs::exists(folder_ / "notes.txt"));
}

TEST_F(Cache, ProcessesWritingAtOnceSeeOnlyWholeEntries) {
  const std::string binary(200'000, 'b');
  const auto always_found = [&] {
    bool found = true;
    for (int round = 0; round < 40; ++round) {
      disk(1 << 24).store("key", binary);
      found = found && disk().find("key") == binary;
    }
    return found;
  };
  const pid_t child = fork();
  if (child == 0) _exit(always_found() ? 0 : 1);
  EXPECT_TRUE(always_found());
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(files().size(), 1);
}

TEST_F(Cache, GoesWhereTheEnvironmentSays) {
  setenv("BALLAST_CACHE_DIR", folder_.c_str(), 1);
  DiskCache::of_user().store("key", "binary");
  unsetenv("BALLAST_CACHE_DIR");
  EXPECT_EQ(disk().find("key"), "binary");
}

}  // namespace
}  // namespace ballast::kernels
