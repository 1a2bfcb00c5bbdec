#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <string_view>

#include "expressions/calls.hpp"

namespace expressions {

inline testing::AssertionResult refuses(const std::function<void()>& work, ballast_status status,
                                        std::string_view phrase) {
  try {
    work();
  } catch (const Failure& refusal) {
    if (refusal.status() == status && std::string_view(refusal.what()).find(phrase) != std::string_view::npos) {
      return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "status " << refusal.status() << ": " << refusal.what();
  }
  return testing::AssertionFailure() << "it was accepted";
}

}  // namespace expressions

// The call fails with this status, and its message holds the phrase.
#define EXPECT_REFUSED(status, phrase, ...) EXPECT_TRUE(::expressions::refuses([&] { __VA_ARGS__; }, status, phrase))
