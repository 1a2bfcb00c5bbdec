// Every routine against the oracle, on sampled cases. BALLAST_TEST_CASE=gemm runs one routine, and gemm:17 one case.
#include <cstdlib>

#include "conformance/sampler.hpp"
#include "conformance/trial.hpp"
#include "support/devices.hpp"

namespace ballast::test {
namespace {

constexpr int kFaultsShown = 3;

class Routines : public OnDevice {
 protected:
  // The counts are of cases a routine and dtype. Other devices than the CPU compile a kernel for many a case.
  void conform(Level level, int64_t on_cpu, int64_t elsewhere) const {
    const char* variable = std::getenv("BALLAST_TEST_CASE");
    const std::string chosen = variable != nullptr ? variable : "";
    const size_t colon = chosen.find(':');
    for (const Routine& routine : routines()) {
      if (routine.family.level != level || (!chosen.empty() && chosen.substr(0, colon) != routine.name)) continue;
      const int64_t first = colon == std::string::npos ? 0 : std::stoll(chosen.substr(colon + 1));
      const int64_t usual = (backend() == "cpu" ? on_cpu : elsewhere) * std::ssize(routine.dtypes());
      run_cases(routine, first, colon == std::string::npos ? scaled_by_effort(usual) : first + 1);
    }
  }

 private:
  void run_cases(const Routine& routine, int64_t first, int64_t end) const {
    int faults = 0;
    for (int64_t index = first; index < end && faults < kFaultsShown; ++index) {
      const Case c = sample(routine, index);
      const std::string fault = computes_in(c.dtype) ? fault_in(c, device()) : "";
      if (fault.empty()) continue;
      ++faults;
      ADD_FAILURE() << fault << "\nTo run it alone: BALLAST_TEST_DEVICES=" << GetParam()
                    << " BALLAST_TEST_CASE=" << routine.name << ':' << index
                    << " conformance --gtest_filter='Routines.*'";
    }
  }
};

TEST_P(Routines, Elementwise) { conform(Level::elementwise, 20, 1); }
TEST_P(Routines, Reductions) { conform(Level::reduction, 20, 1); }
TEST_P(Routines, MatrixVector) { conform(Level::matrix_vector, 25, 12); }
TEST_P(Routines, MatrixMatrix) { conform(Level::matrix_matrix, 32, 16); }

BALLAST_ON_EVERY_DEVICE(Routines);

}  // namespace
}  // namespace ballast::test
