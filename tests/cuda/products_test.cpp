// Every way in which a product is turned into cuBLAS's column-major terms, against the CPU. The values are small
// integers, so both are exact.

#include <array>
#include <functional>
#include <random>

#include "cuda/shorthand.hpp"
#include "support/devices.hpp"

namespace ballast::test {
namespace {

// Makes operands on one device, each in the layout that the next bit of `layouts` picks: padded columns or rows.
class Operands {
 public:
  Operands(ballast_device device, ballast_dtype dtype, unsigned layouts)
      : device_(device), dtype_(dtype), layouts_(layouts) {}

  // `batch_step` is 1, 0 for a broadcast batch, or -1 for a reversed one.
  ballast_array matrices(int64_t batch, int64_t batch_step, int64_t rows, int64_t cols, int64_t gap = 8) {
    const bool by_columns = next_layout();
    const int64_t leading = (by_columns ? rows : cols) + 3;
    const int64_t item = (leading * (by_columns ? cols : rows) + 7) / 8 * 8 + gap;
    const Shape strides{batch_step * item, by_columns ? 1 : leading, by_columns ? leading : 1};
    return keep(
        view_as(random(batch * item), dtype_, {batch, rows, cols}, strides, batch_step < 0 ? (batch - 1) * item : 0));
  }
  ballast_array matrix(int64_t rows, int64_t cols) { return matrices(1, 1, rows, cols); }

  ballast_array vectors(int64_t batch, int64_t size) {
    const int64_t step = next_layout() ? 1 : 3;
    return keep(view_as(random(batch * size * step), dtype_, {batch, size}, {size * step, step}, 0));
  }

  // The last operand, which is the output, with its padding.
  [[nodiscard]] Floats output() const {
    return read(made<Array>(ballast_array_copy, kDefaultStream, parts_.back(), BALLAST_FLOAT32));
  }

 private:
  bool next_layout() { return (std::exchange(layouts_, layouts_ / 2) & 1U) != 0; }
  ballast_array keep(Array array) { return views_.emplace_back(std::move(array)); }

  ballast_array random(int64_t count) {
    const bool complex = dtype_ == BALLAST_COMPLEX64 || dtype_ == BALLAST_COMPLEX128;
    Floats values(complex ? 2 * count : count);
    for (float& value : values) value = static_cast<float>(generator_() % 5) - 2;
    // Each complex dtype comes two after its real one.
    return parts_.emplace_back(
        made<Array>(ballast_array_copy, kDefaultStream, upload(device_, values), complex ? dtype_ - 2 : dtype_));
  }

  ballast_device device_;
  ballast_dtype dtype_;
  unsigned layouts_;
  std::minstd_rand generator_;
  std::vector<Array> parts_;
  std::vector<Array> views_;
};

class Products : public OnDevice {
 protected:
  static constexpr std::array kOps{BALLAST_OP_NONE, BALLAST_OP_TRANSPOSE, BALLAST_OP_CONJUGATE_TRANSPOSE};

  // `call` makes three operands or fewer, the output last, and is given the imaginary part of its coefficients.
  static void agree(ballast_dtype dtype, const std::function<ballast_status(Operands&, double)>& call) {
    const Device cpu = open_device("cpu");
    const Device gpu = cuda();
    const double imag = dtype == BALLAST_COMPLEX64 || dtype == BALLAST_COMPLEX128 ? 1 : 0;
    for (unsigned layouts = 0; layouts < 8; ++layouts) {
      Operands expected(cpu, dtype, layouts);
      Operands actual(gpu, dtype, layouts);
      const int64_t copies = figure(gpu, BALLAST_DEVICE_STAGING_COPIES);
      check(call(expected, imag));
      check(call(actual, imag));
      EXPECT_TRUE(actual.output() == expected.output()) << "dtype " << dtype << ", layouts " << layouts;
      EXPECT_EQ(figure(gpu, BALLAST_DEVICE_STAGING_COPIES), copies);
    }
  }
};

TEST_P(Products, Gemm) {
  for (const ballast_dtype dtype :
       {BALLAST_FLOAT16, BALLAST_BFLOAT16, BALLAST_FLOAT32, BALLAST_FLOAT64, BALLAST_COMPLEX64, BALLAST_COMPLEX128}) {
    for (const ballast_op op : kOps) {
      agree(dtype, [&](Operands& make, double imag) {
        const ballast_array a = op == BALLAST_OP_NONE ? make.matrix(33, 37) : make.matrix(37, 33);
        const ballast_array b = make.matrix(37, 35);
        return ballast_gemm(kDefaultStream, a, b, make.matrix(33, 35), 2, imag, -1, imag, op, BALLAST_OP_NONE,
                            BALLAST_PRECISION_FULL);
      });
    }
  }
}

// By strides, by arrays of pointers, and with items too loosely aligned for those.
TEST_P(Products, BatchedGemm) {
  for (const ballast_dtype dtype : {BALLAST_FLOAT16, BALLAST_FLOAT32}) {
    for (const Shape& step_and_gap : {Shape{1, 1}, {0, 8}, {-1, 8}, {-1, 1}}) {
      agree(dtype, [&](Operands& make, double) {
        const ballast_array a = make.matrices(3, step_and_gap[0], 33, 37, step_and_gap[1]);
        const ballast_array b = make.matrices(3, 1, 37, 35);
        return multiply(a, b, make.matrices(3, 1, 33, 35));
      });
    }
  }
}

TEST_P(Products, Gemv) {
  for (const ballast_dtype dtype : {BALLAST_FLOAT16, BALLAST_FLOAT32, BALLAST_COMPLEX64}) {
    for (const ballast_op op : {BALLAST_OP_NONE, BALLAST_OP_CONJUGATE_TRANSPOSE}) {
      for (const int64_t batch : {1, 2}) {
        agree(dtype, [&](Operands& make, double imag) {
          const ballast_array a = make.matrices(batch, 1, 256, 259);
          const ballast_array x = make.vectors(batch, op == BALLAST_OP_NONE ? 259 : 256);
          const ballast_array y = make.vectors(batch, op == BALLAST_OP_NONE ? 256 : 259);
          return ballast_gemv(kDefaultStream, a, x, y, 2, imag, -1, imag, op);
        });
      }
    }
  }
}

TEST_P(Products, SymmetricAndHermitianTimesVector) {
  for (const ballast_dtype dtype : {BALLAST_FLOAT32, BALLAST_COMPLEX64}) {
    for (const auto routine : {ballast_symv, ballast_hemv}) {
      agree(dtype, [&](Operands& make, double imag) {
        const ballast_array a = make.matrix(257, 257);
        const ballast_array x = make.vectors(1, 257);
        return routine(kDefaultStream, a, x, make.vectors(1, 257), BALLAST_UPPER, 2, imag, -1, imag);
      });
    }
  }
}

TEST_P(Products, SymmetricAndHermitianTimesMatrix) {
  for (const ballast_dtype dtype : {BALLAST_FLOAT32, BALLAST_COMPLEX64}) {
    for (const auto routine : {ballast_symm, ballast_hemm}) {
      for (const ballast_side side : {BALLAST_LEFT, BALLAST_RIGHT}) {
        agree(dtype, [&](Operands& make, double imag) {
          const ballast_array a = side == BALLAST_LEFT ? make.matrix(33, 33) : make.matrix(35, 35);
          const ballast_array b = make.matrix(33, 35);
          return routine(kDefaultStream, a, b, make.matrix(33, 35), BALLAST_LOWER, side, 2, imag, -1, imag);
        });
      }
    }
  }
}

TEST_P(Products, RankKUpdates) {
  for (const ballast_dtype dtype : {BALLAST_FLOAT32, BALLAST_COMPLEX64}) {
    for (int variant = 0; variant < 8; ++variant) {
      const bool hermitian = (variant & 1) != 0;
      const bool rank_2k = (variant & 2) != 0;
      const ballast_op op = kOps.at(variant < 4 ? 0 : hermitian ? 2 : 1);
      SCOPED_TRACE(variant);
      agree(dtype, [&](Operands& make, double imag) {
        const auto factor = [&] { return op == BALLAST_OP_NONE ? make.matrix(35, 9) : make.matrix(9, 35); };
        const ballast_array a = factor();
        const ballast_array b = factor();
        const ballast_array c = make.matrix(35, 35);
        if (rank_2k && hermitian) return ballast_her2k(kDefaultStream, a, b, c, BALLAST_UPPER, op, 2, imag, -1);
        if (rank_2k) return ballast_syr2k(kDefaultStream, a, b, c, BALLAST_LOWER, op, 2, imag, -1, imag);
        if (hermitian) return ballast_herk(kDefaultStream, a, c, BALLAST_LOWER, op, 2, -1);
        return ballast_syrk(kDefaultStream, a, c, BALLAST_UPPER, op, 2, imag, -1, imag);
      });
    }
  }
}

TEST_P(Products, Tf32LastsForOneCall) {
  const Device device = cuda();
  EXPECT_NEAR(sum_by_gemm(device, kFinerThanTf32, BALLAST_PRECISION_TF32), kOrder, 0.01);
  EXPECT_EQ(sum_by_gemm(device, kFinerThanTf32), kOrder * kFinerThanTf32);
}

TEST_P(Products, BorrowedComplexMemoryMayBeAlignedOnlyAsItsParts) {
  constexpr int64_t kParts = 2 * kOrder * kOrder;
  const Device device = cuda();
  const Array parts = upload(device, Floats(kParts + 1, 1));
  const Array borrowed = made<Array>(ballast_array_borrow, device, describe(parts).memory + 4, 4 * kParts,
                                     BALLAST_COMPLEX64, 1, nullptr, nullptr);
  const Array a = view_as(borrowed, BALLAST_COMPLEX64, {kOrder, kOrder}, {kOrder, 1}, 0);
  const Array c = create(device, BALLAST_COMPLEX64, {kOrder, kOrder});
  check(multiply(a, a, c));
  EXPECT_EQ(read(view_as(c, BALLAST_FLOAT32, {2}, {1}, 0)), (Floats{0, 2 * kOrder}));
}

BALLAST_ON_CUDA(Products);

}  // namespace
}  // namespace ballast::test
