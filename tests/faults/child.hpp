#pragma once

#include <gtest/gtest.h>

#include <cstdio>
#include <cstdlib>

#include "support/devices.hpp"

namespace ballast::test {

// Runs `work` in a new process, which must print nothing and exit with `code`. It may use EXPECT.
template <class Work>
void in_a_new_process(Work work, int code = 0) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  // The child would otherwise open every back end to list its tests.
  std::string devices;
  for (const std::string& name : device_names()) devices += (devices.empty() ? "" : ",") + name;
  setenv("BALLAST_TEST_DEVICES", devices.c_str(), 1);
  const auto child = [&] {
    work();
    const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
    for (int i = 0; i < result.total_part_count(); ++i) std::fputs(result.GetTestPartResult(i).message(), stderr);
    std::exit(0);
  };
  EXPECT_EXIT(child(), testing::ExitedWithCode(code), "^$");
}

}  // namespace ballast::test
