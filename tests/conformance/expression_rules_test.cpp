// Views on both sides of each rule by which a back end picks a kernel for a map, a reduction or a scan. Small whole
// numbers make every result exact.
#include <cstdlib>
#include <string_view>

#include "conformance/examples.hpp"
#include "conformance/kernel_log.hpp"

namespace ballast::test {
namespace {

enum class Work { copy, sum, cumsum };

// Along the last axis of a matrix, which is row-major, column-major, or row-major in steps of two.
struct ExpressionRule {
  Work work;
  int64_t rows;
  int64_t cols;
  Shape strides;
  const char* on_cpu;
  const char* on_opencl_cpu;
  const char* on_gpu = on_opencl_cpu;
};

// clang-format off
const ExpressionRule kRules[] = {
    {Work::copy,   3,   201, {201, 1}, "single_loop",   "map_serial", "map"},
    {Work::copy,   3,   255, {300, 1}, "blocks",        "map_serial", "map"},
    {Work::copy,   3,   256, {300, 1}, "single_loop",   "map_serial", "map"},
    {Work::copy,   3,   201, {402, 2}, "blocks",        "map_serial", "map"},
    {Work::copy,   70,  127, {1, 70},  "blocks",        "map_strips", "map_tiled"},
    {Work::copy,   70,  128, {1, 70},  "map_tiled",     "map_strips", "map_tiled"},
    {Work::copy,   7,   128, {1, 7},   "map_tiled",     "map_serial", "map"},
    {Work::sum,    1,   300, {300, 1}, "reduce_rows",   "reduce_along"},
    {Work::sum,    1,  4097, {4097, 1}, "reduce_along", "reduce_along"},
    {Work::sum,    40,  300, {300, 1}, "reduce_rows",   "reduce_along"},
    {Work::sum,    3,  5000, {5000, 1}, "reduce_along", "reduce_along"},
    {Work::sum,    40,  300, {1, 40},  "reduce_across", "reduce_across"},
    {Work::sum,    300, 9,   {9, 1},   "reduce_across", "reduce_across", "reduce_short_rows"},
    {Work::cumsum, 3,   300, {300, 1}, "scan_along",    "scan_along"},
    {Work::cumsum, 40,  300, {300, 1}, "scan_along",    "scan_along"},
    {Work::cumsum, 300, 3,   {1, 300}, "scan_across",   "scan_across"},
};
// clang-format on

Numbers expected_of(const ExpressionRule& rule, const Numbers& stored) {
  Numbers expected;
  for (int64_t i = 0; i < rule.rows; ++i) {
    Number total = 0;
    for (int64_t j = 0; j < rule.cols; ++j) {
      const Number element = stored[i * rule.strides[0] + j * rule.strides[1]];
      total += element;
      if (rule.work != Work::sum) expected.push_back(rule.work == Work::copy ? element : total);
    }
    if (rule.work == Work::sum) expected.push_back(total);
  }
  return expected;
}

Array result_of(Work work, ballast_array x) {
  constexpr int64_t kLast = 1;
  Array result;
  if (work == Work::copy) check(ballast_copy_new(kDefaultStream, x, result.receive()));
  if (work == Work::sum) check(ballast_sum_new(kDefaultStream, x, &kLast, 1, 0, BALLAST_AUTO_DTYPE, result.receive()));
  if (work == Work::cumsum) check(ballast_cumsum_new(kDefaultStream, x, kLast, BALLAST_AUTO_DTYPE, result.receive()));
  return result;
}

class ExpressionRules : public Examples {
 protected:
  bool is_tuned_for_gpu() const {
    const char* tuning = std::getenv("BALLAST_OPENCL_TUNING");
    if (backend() == "opencl" && tuning != nullptr) return std::string_view(tuning) == "gpu";
    return figure(device(), BALLAST_DEVICE_IS_GPU) != 0;
  }
};

TEST_P(ExpressionRules, EachKernelIsReachedAndRight) {
  if (!kernel_log::exists()) GTEST_SKIP() << "BALLAST_LOG has to name a file";
  for (const ExpressionRule& rule : kRules) {
    SCOPED_TRACE(testing::Message() << "rule " << &rule - kRules);
    Numbers stored = counting(2 * rule.rows * rule.cols);
    for (Number& value : stored) value = static_cast<int>(value.real()) * 7 % 31 - 15;
    const Array x = view(vector(stored), {rule.rows, rule.cols}, rule.strides);
    kernel_log::clear();
    const Array result = result_of(rule.work, x);
    EXPECT_TRUE(kernel_log::shows(backend() == "cpu"   ? rule.on_cpu
                                  : is_tuned_for_gpu() ? rule.on_gpu
                                                       : rule.on_opencl_cpu));
    EXPECT_TRUE(holds(result, expected_of(rule, stored)));
  }
}

BALLAST_ON_EVERY_DEVICE(ExpressionRules);

}  // namespace
}  // namespace ballast::test
