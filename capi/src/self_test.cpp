// Does this driver compute correctly? Small integers make every sum exact, so each result has one right value.
#include <functional>

#include "array/element.hpp"
#include "blas/blas.hpp"
#include "expr/statistics.hpp"
#include "functions.hpp"

namespace ballast::api {
namespace {

using blas::Op;
using Entry = std::function<int64_t(int64_t, int64_t)>;

int64_t scattered(int64_t i, int64_t j) { return (i * 7 + j * 13 + i * j) % 5 - 2; }

class SelfTest {
 public:
  SelfTest(Device& device, DType dtype) : stream_(device.make_stream(std::nullopt)), dtype_(dtype) {}

  void products(int64_t batch, int64_t m, int64_t n, int64_t k) const {
    const Array a = reshape(matrix(batch * m, k, scattered), {batch, m, k});
    const Array b = transpose(matrix(n, k, scattered));
    expect("gemm", blas::matmul(stream_.get(), a, b, nullptr), n,
           [&](int64_t i, int64_t j) { return sum(k, [&](int64_t l) { return scattered(i, l) * scattered(j, l); }); });
    expect("gemv", blas::matmul(stream_.get(), a, select(b, 1, 0), nullptr), 1, [&](int64_t i, int64_t /*j*/) {
      return sum(k, [&](int64_t l) { return scattered(i, l) * scattered(0, l); });
    });
  }

  // What lies above the diagonal would spoil the result if it were read.
  void solve(int64_t n) const {
    const Entry lower = [](int64_t i, int64_t j) { return i == j ? 2 : i < j ? 1000 : scattered(i, j); };
    const Array b = matrix(n, n, [&](int64_t i, int64_t j) {
      return sum(i + 1, [&](int64_t l) { return lower(i, l) * scattered(l, j); });
    });
    blas::trsm(stream_.get(), matrix(n, n, lower), b, Uplo::lower, blas::Side::left, Op::none, false, kOne);
    expect("trsm", b, n, scattered);
  }

  void vectors(int64_t n) const {
    const Entry entry = [&](int64_t /*i*/, int64_t j) { return j == n / 3 || j == n - 1 ? -9 : scattered(1, j); };
    const Array x = select(matrix(1, n, entry), 0, 0);
    const auto constant = [](int64_t value) { return [value](int64_t /*i*/, int64_t /*j*/) { return value; }; };
    expect("iamax", *blas::iamax(stream_.get(), x, nullptr), 1, constant(n / 3));
    expect("dot", *blas::dot(stream_.get(), x, x, nullptr), 1,
           constant(sum(n, [&](int64_t j) { return entry(0, j) * entry(0, j); })));
    int64_t running = 0;
    expect("cumsum", expr::cumsum(stream_.get(), x, nullptr, 0, std::nullopt), n,
           [&](int64_t /*i*/, int64_t j) { return running += entry(0, j); });
    blas::axpy(stream_.get(), slice(x, 0, INT64_MAX, INT64_MIN, -1), x, {2, 0});
    expect("axpy", x, n, [&](int64_t /*i*/, int64_t j) { return entry(0, j) + 2 * entry(0, n - 1 - j); });
  }

 private:
  template <class Term>
  static int64_t sum(int64_t count, Term&& term) {
    int64_t total = 0;
    for (int64_t i = 0; i < count; ++i) total += term(i);
    return total;
  }

  [[nodiscard]] Array matrix(int64_t rows, int64_t cols, const Entry& entry) const {
    return dtype_ == DType::float32 ? upload<float>(rows, cols, entry) : upload<double>(rows, cols, entry);
  }

  template <class Real>
  [[nodiscard]] Array upload(int64_t rows, int64_t cols, const Entry& entry) const {
    std::vector<Real> values(rows * cols);
    for (int64_t at = 0; at < rows * cols; ++at) values[at] = static_cast<Real>(entry(at / cols, at % cols));
    Array array = Array::allocate(stream_->device(), dtype_, {rows, cols});
    expr::write(stream_.get(), array, std::as_bytes(std::span(values)));
    return array;
  }

  // Reads `result` as rows of `cols`, in order.
  void expect(std::string_view routine, const Array& result, int64_t cols, const Entry& entry) const {
    const int64_t width = size_of(result.dtype());
    std::vector<std::byte> bytes(result.size() * width);
    expr::read(stream_.get(), result, bytes);
    for (int64_t at = 0; at < result.size(); ++at) {
      const Scalar element = decode(result.dtype(), &bytes[at * width]);
      const double found = element.kind == Kind::real ? element.real : static_cast<double>(element.integer);
      if (const int64_t right = entry(at / cols, at % cols); found != static_cast<double>(right)) {
        fail(Status::backend_failure, stream_->device().name(), " computes wrongly: element ", at, " of ", routine,
             "'s result, ", result, ", is ", found, ", not ", right);
      }
    }
  }

  StreamRef stream_;
  DType dtype_;
};

}  // namespace

std::string device_self_test(const DeviceRef& device) {
  std::string report;
  for (const DType dtype : {DType::float32, DType::float64}) {
    if (dtype == DType::float64 && !device->properties().has_float64) continue;
    const SelfTest test(*device, dtype);
    test.products(1, 131, 67, 150);
    test.products(50, 5, 3, 4);
    test.solve(3);
    test.solve(70);
    test.vectors(100003);
    report += concat(report.empty() ? "" : "\n", dtype, ": gemm, gemv, trsm, iamax, dot, cumsum and axpy are right");
  }
  return report;
}

}  // namespace ballast::api
