#pragma once

#include <gtest/gtest.h>

#include <string>

// The call log, where BALLAST_LOG names a file, as a witness of which kernels ran.
namespace ballast::test::kernel_log {

bool exists();
void clear();
// Whether each of the kernels, whose names are separated by spaces, has run since. True if there is no log.
testing::AssertionResult shows(const std::string& kernels);

}  // namespace ballast::test::kernel_log
