// The suite has to be able to fail. Each fault here makes the library compute something nearly right, and the sampled
// cases of every routine that it applies to must notice, by values and not by a refusal.
#include "conformance/sampler.hpp"
#include "conformance/trial.hpp"
#include "support/devices.hpp"

namespace ballast::test {
namespace {

constexpr int64_t kCasesTried = 100;

template <class Applies>
void expect_caught(const Applies& applies, const Sabotage& sabotage) {
  const Device cpu = open_device("cpu");
  int tried = 0;
  for (const Routine& routine : routines()) {
    if (!applies(routine)) continue;
    bool caught = false;
    for (int64_t index = 0; index < kCasesTried && !caught; ++index) {
      const Case c = sample(routine, index);
      if (size_of(c.batch) * c.m * c.n > 5000) continue;
      const std::string fault = fault_in(c, cpu, sabotage);
      caught = !fault.empty() && !fault.starts_with("status") && fault_in(c, cpu).empty();
    }
    EXPECT_TRUE(caught) << routine.name;
    ++tried;
  }
  EXPECT_GT(tried, 0);
}

auto taking(uint32_t trait) {
  return [trait](const Routine& routine) { return routine.takes(trait); };
}

bool any_routine(const Routine&) { return true; }

Array& last_given(Call& call) {
  return call.arrays[operands_of(call).size() - (call.delivery == Delivery::into ? 1 : 2)];
}

TEST(PlantedFaults, FlippedTriangle) {
  expect_caught(taking(kUplo), [](Call& call) { call.uplo = BALLAST_LOWER + BALLAST_UPPER - call.uplo; });
}

TEST(PlantedFaults, UnitDiagonalIsRead) {
  expect_caught(taking(kUnitDiagonal), [](Call& call) { call.unit_diagonal = false; });
}

TEST(PlantedFaults, MissingConjugateInOp) {
  const auto applies = [](const Routine& routine) {
    return routine.takes(kOp) &&
           (routine.structure == Structure::general || routine.structure == Structure::triangular);
  };
  expect_caught(applies, [](Call& call) {
    if (call.op == BALLAST_OP_CONJUGATE_TRANSPOSE) call.op = BALLAST_OP_TRANSPOSE;
  });
}

// Runs symm for hemm, ger for gerc, and so on.
TEST(PlantedFaults, MissingConjugateInRoutine) {
  const auto conjugates = [](const Routine& r) { return r.takes(kConjugates) || r.structure == Structure::hermitian; };
  expect_caught(conjugates, [&](Call& call) {
    const Routine& own = *call.routine;
    for (const Routine& other : routines()) {
      if (&other.family == &own.family && other.packing == own.packing && !conjugates(other) &&
          other.takes(kUplo) == own.takes(kUplo) && other.takes(kTwoInputs) == own.takes(kTwoInputs)) {
        call.routine = &other;
      }
    }
  });
}

TEST(PlantedFaults, OperandStartsOneLate) {
  expect_caught(any_routine, [](Call& call) {
    call.arrays[0] = view(call.arrays[0], shape_of(call.arrays[0]), strides_of(call.arrays[0]), 1);
  });
}

TEST(PlantedFaults, InnerLoopStopsOneShort) {
  const auto applies = [](const Routine& routine) { return routine.name == "gemv" || routine.name == "dot"; };
  expect_caught(applies, [](Call& call) {
    call.arrays[0] = slice(call.arrays[0], -1, 0, -1);
    call.arrays[1] = slice(call.arrays[1], -1, 0, -1);
  });
}

TEST(PlantedFaults, StrayWriteBeforeAnOperand) {
  expect_caught(any_routine, [](Call& call) { assign(view(last_given(call), {}, {}, -1), integer_value(0)); });
}

TEST(PlantedFaults, OutputIsReadThoughBetaIsZero) {
  const auto applies = [](const Routine& routine) { return routine.takes(kBeta) && routine.name != "rot"; };
  expect_caught(applies, [](Call& call) { call.beta += 1e-30; });
}

TEST(PlantedFaults, AlphaIsRoundedToFloat32) {
  expect_caught(taking(kAlpha), [](Call& call) { call.alpha = rounded(BALLAST_COMPLEX64, call.alpha); });
}

}  // namespace
}  // namespace ballast::test
