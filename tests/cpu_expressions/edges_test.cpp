// Loops read whole vectors where they can. Here an operand touches a page that cannot be read, so one byte too many is
// a crash.
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <cmath>

#include "expressions/calls.hpp"

namespace expressions {
namespace {

constexpr int64_t kPage = 4096;
constexpr int64_t kBytes = 256 * kPage;

// All ones, between two such pages.
Array fenced(ballast_dtype dtype) {
  auto* const start =
      static_cast<char*>(mmap(nullptr, kBytes + 2 * kPage, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  if (start == MAP_FAILED || mprotect(start + kPage, kBytes, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  const ballast_callback unmap = [](void* memory) { munmap(memory, kBytes + 2 * kPage); };
  support::Array array;
  check(ballast_array_borrow(cpu(), reinterpret_cast<uint64_t>(start + kPage), kBytes, dtype, 0, unmap, start,
                             array.receive()));
  support::assign(array, support::integer_value(1));
  return Array(std::move(array));
}

// Calls f(x) with matrices of ones, in several layouts, that start or end where the memory does.
template <class F>
void for_each_edge(ballast_dtype dtype, F f) {
  const Array buffer = fenced(dtype);
  const int64_t last = buffer.shape()[0] - 1;
  for (const int64_t n : {1, 3, 16, 17, 37, 97, 257, 1001, 4099}) {
    for (const int64_t rows : {1, 5}) {
      for (const Shape& strides : {Shape{n, 1}, {n + 1, 1}, {2 * n, 2}, {1, rows}}) {
        SCOPED_TRACE(testing::Message() << support::dtype_name(dtype) << ' ' << rows << 'x' << n
                                        << testing::PrintToString(strides));
        const int64_t reach = (rows - 1) * strides[0] + (n - 1) * strides[1];
        f(buffer.view({rows, n}, strides, last - reach));
        f(buffer.view({rows, n}, {-strides[0], -strides[1]}, reach));
      }
    }
  }
}

void expect_only(const Array& array, double value) {
  for (const Number& number : map({.map = "x => float64(real(x))", .inputs = {array}})[0].read())
    ASSERT_EQ(number.re, value);
}

TEST(Edges, ExpressionsStayWithinTheirOperands) {
  for (const ballast_dtype dtype :
       {BALLAST_FLOAT16, BALLAST_FLOAT32, BALLAST_FLOAT64, BALLAST_COMPLEX64, BALLAST_UINT8}) {
    for_each_edge(dtype, [dtype](const Array& x) {
      for (const char* text : {"x => x", "x => x * x", "x => x * x * x + x - x"})
        map({.map = text, .inputs = {x}, .outputs = {x}});
      expect_only(x, 1);
      for (const int64_t axis : {0, 1}) {
        const auto length = static_cast<double>(x.shape()[axis]);
        for (const char* term : {"", "x => x * x", "x => abs(x)", "x => 2 * x - 1"}) {
          expect_only(reduce({.map = term, .combine = "a, b => a + b", .inputs = {x}, .axes = Shape{axis}})[0], length);
        }
        if (!support::is_complex(dtype)) {
          const Call largest{.combine = "a, b => max(a, b)", .inputs = {x}, .dtype = dtype, .axes = Shape{axis}};
          expect_only(reduce(largest)[0], 1);
          expect_only(
              reduce({.combine = "a, b => a && b", .inputs = {x}, .dtype = BALLAST_BOOL, .axes = Shape{axis}})[0], 1);
        }
        expect_only(scan({.combine = "a, b => a * b", .inputs = {x}, .axes = Shape{axis}})[0], 1);
      }
    });
  }
}

TEST(Edges, SymmetricProductsStayWithinTheirMatrix) {
  for (const ballast_dtype dtype : {BALLAST_FLOAT32, BALLAST_FLOAT64}) {
    const Array buffer = fenced(dtype);
    const int64_t end = buffer.shape()[0];
    for (const int64_t n : {16, 17, 37}) {
      const Array x = buffer.view({n}, {1}, end - n);
      const Array y(support::create(cpu(), dtype, {n}));
      const int64_t packed = n * (n + 1) / 2;
      for (const ballast_uplo uplo : {BALLAST_LOWER, BALLAST_UPPER}) {
        for (const bool at_end : {false, true}) {
          const Array a = buffer.view({n, n}, {n, 1}, at_end ? end - n * n : 0);
          check(ballast_symv(BALLAST_DEFAULT_STREAM, a.handle(), x.handle(), y.handle(), uplo, 1, 0, 0, 0));
          expect_only(y, static_cast<double>(n));
          const Array p = buffer.view({packed}, {1}, at_end ? end - packed : 0);
          check(ballast_spmv(BALLAST_DEFAULT_STREAM, p.handle(), x.handle(), y.handle(), uplo, 1, 0, 0, 0,
                             BALLAST_COLUMN_MAJOR));
          expect_only(y, static_cast<double>(n));
        }
      }
    }
  }
}

TEST(Edges, BlasStaysWithinItsOperands) {
  for (const ballast_dtype dtype : support::kWideFloatDtypes) {
    for_each_edge(dtype, [](const Array& x) {
      const auto result_of = [](auto function, auto... arguments) {
        support::Array result;
        check(function(BALLAST_DEFAULT_STREAM, arguments..., result.receive()));
        return Array(std::move(result));
      };
      const auto n = static_cast<double>(x.shape()[1]);
      expect_only(result_of(ballast_iamax_new, x.handle()), 0);
      EXPECT_NEAR(result_of(ballast_nrm2_new, x.handle()).read()[0].re, std::sqrt(n), 1e-5);
      const support::Array transposed = support::transpose(x.handle());
      const support::Array row = support::select(x.handle(), 0, -1);
      expect_only(result_of(ballast_matmul_new, x.handle(), ballast_array{transposed}), n);
      expect_only(result_of(ballast_matmul_new, x.handle(), ballast_array{row}), n);
    });
  }
}

}  // namespace
}  // namespace expressions
