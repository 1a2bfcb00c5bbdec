#include "expr/cache.hpp"

#include <gtest/gtest.h>

#include <string>

namespace ballast::expr {
namespace {

Held program_adding(int number) {
  const std::string map = "x => x + " + std::to_string(number);
  Request request{map, {}, {}, {}};
  request.signature.input_count = 1;
  request.signature.arguments[0] = {DType::float32, false};
  return compiled_for(request);
}

TEST(ProgramCache, KeepsAHeldProgramThatItHasDropped) {
  const Held held = program_adding(0);
  const auto id = held->program.id;
  EXPECT_EQ(program_adding(0)->program.id, id);
  for (int number = 1; number < 20000; ++number) program_adding(number);
  EXPECT_NE(program_adding(0)->program.id, id) << "it was not dropped, so this shows nothing";
  EXPECT_EQ(held->program.id, id);
  EXPECT_EQ(held->program.outputs, std::vector{DType::float32});
}

}  // namespace
}  // namespace ballast::expr
