#include "conformance/examples.hpp"

#include <cmath>

namespace ballast::test {
namespace {

bool agrees(double got, double expected, double relative_error) {
  if (!std::isfinite(expected)) return got == expected || (std::isnan(got) && std::isnan(expected));
  return std::abs(got - expected) <= relative_error * std::abs(expected);
}

template <class Result>
Result on_host(ballast_status (*routine)(ballast_stream, ballast_array, Result*), ballast_array x) {
  Result result{};
  check(routine(kDefaultStream, x, &result));
  return result;
}

}  // namespace

Numbers counting(int64_t count) {
  Numbers values(count);
  for (int64_t i = 0; i < count; ++i) values[i] = static_cast<double>(i);
  return values;
}

testing::AssertionResult holds(ballast_array array, const Numbers& expected, double relative_error) {
  const Numbers got = download_numbers(array);
  if (got.size() != expected.size()) {
    return testing::AssertionFailure() << "there are " << got.size() << " elements, not " << expected.size();
  }
  for (size_t i = 0; i < got.size(); ++i) {
    if (!agrees(got[i].real(), expected[i].real(), relative_error) ||
        !agrees(got[i].imag(), expected[i].imag(), relative_error)) {
      return testing::AssertionFailure() << dtype_name(describe(array).dtype) << " element " << i << " of "
                                         << got.size() << " is " << got[i] << ", not " << expected[i];
    }
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult holds_only(ballast_array array, Number expected) {
  return holds(array, Numbers(describe(array).size, expected));
}

void gemm(ballast_array a, ballast_array b, ballast_array c, double alpha, double beta, ballast_stream stream) {
  check(ballast_gemm(stream, a, b, c, alpha, 0, beta, 0, kPlain, kPlain, BALLAST_PRECISION_FULL));
}

void gemv(ballast_array a, ballast_array x, ballast_array y, double alpha, double beta) {
  check(ballast_gemv(kDefaultStream, a, x, y, alpha, 0, beta, 0, kPlain));
}

void lower_trsm(ballast_array a, ballast_array b) {
  check(ballast_trsm(kDefaultStream, a, b, BALLAST_LOWER, BALLAST_LEFT, kPlain, 0, 1, 0));
}

void lower_trsv(ballast_array a, ballast_array x) {
  check(ballast_trsv(kDefaultStream, a, x, BALLAST_LOWER, kPlain, 0));
}

int64_t iamax(ballast_array x) { return on_host(ballast_iamax_host, x); }
int64_t iamin(ballast_array x) { return on_host(ballast_iamin_host, x); }
double nrm2(ballast_array x) { return on_host(ballast_nrm2_host, x); }
double asum(ballast_array x) { return on_host(ballast_asum_host, x); }

}  // namespace ballast::test
