// The BLAS kernels of every kind of device agree with the CPU back end, past each tile's edge and on both sides of each
// rule. All that is not stored holds NaN, which must neither spread nor change.
#include <gtest/gtest.h>

#include <cmath>
#include <deque>
#include <map>
#include <random>

#include "backend/blocked.hpp"
#include "base/library.hpp"
#include "kernels/kernel_queue.hpp"
#include "reshaped_device.hpp"

namespace ballast::test {
namespace {

struct Shape {
  const char* name;
  kernels::Limits limits;
};

constexpr Shape kShapes[] = {{"cpu", {4096, 32 << 10, 2, false, true}},
                             {"gpu", {256, 32 << 10, 4, true, true}},
                             {"narrow_gpu", {32, 48 << 10, 4, true, true}}};
constexpr Coefficient kAlpha{0.5, -1.25};
constexpr Coefficient kBeta{-2, 0.75};

Matrix column_major(int64_t rows, int64_t cols) { return Matrix::general(nullptr, 0, rows, cols, 1, rows + 1, 0); }
Matrix row_major(int64_t rows, int64_t cols) { return column_major(cols, rows).transposed(); }
// Unpadded and aligned, which lets a kernel move it in wide accesses.
Matrix dense(Matrix a) {
  --(a.is_column_major() ? a.col_stride : a.row_stride);
  a.offset = 4;
  return a;
}
Matrix broadcast(Matrix a) {
  a.batch_stride = -1;
  return a;
}
Matrix strided_vector(int64_t size) { return row_major(size, 1); }
Vector vector_of(const Matrix& x) { return blocked::column_of(x, 0); }

Matrix lower(Matrix a, Structure structure, bool unit_diagonal = false) {
  a.structure = structure;
  a.uplo = Uplo::lower;
  a.above = 0;
  a.unit_diagonal = unit_diagonal;
  return a;
}

Matrix band(int64_t rows, int64_t cols, int64_t below, int64_t above) {
  return {nullptr, 0, rows, cols, 1, below + above + 1, 0, below, above, Structure::general, Packing::band};
}

Matrix packed(int64_t order, Structure structure) {
  Matrix a = lower(column_major(order, order), structure);
  a.packing = Packing::packed_columns;
  return a;
}

class HostWorkspace final : public Workspace {
  void* lend(int64_t bytes) override { return operator new(bytes); }
  void take_back(void* memory, int64_t /*bytes*/) noexcept override { operator delete(memory); }
};

// Gives matrices memory on one queue, and the same contents as on any other.
class Operands {
 public:
  Operands(BlasOp op, ReshapedDevice* device) : op_(op), device_(device) {}

  // An `unread` matrix is all NaN.
  Matrix operator()(Matrix a, bool unread = false) {
    const int64_t parts = size_of(op_.dtype) / size_of(DType::float32);
    const int64_t gap = a.offset == 0 ? 3 : 0;
    const int64_t items = a.batch_stride < 0 ? 1 : op_.batch;
    a.offset += gap;
    const int64_t end = a.position(a.rows - 1, a.cols - 1) + 1;
    a.batch_stride = a.batch_stride < 0 ? 0 : end - a.offset + gap;
    std::vector<float>& host = host_.emplace_back((end + (items - 1) * a.batch_stride + 2) * parts, NAN);
    for (int64_t line = 0; line < items * a.rows && !unread; ++line) {
      const int64_t i = line % a.rows;
      for (int64_t j = std::max<int64_t>(0, i - a.below); j <= std::min(a.cols - 1, i + a.above); ++j) {
        if (i == j && a.unit_diagonal) continue;
        float* element = &host[a.item(line / a.rows).position(i, j) * parts];
        for (int64_t part = 0; part < parts; ++part) element[part] = draw(a, i == j);
      }
    }
    if (device_ != nullptr) memory_.push_back(device_->upload(host));
    a.memory = device_ != nullptr ? memory_.back().get() : host.data();
    return a;
  }

  std::vector<float> contents() {
    std::vector<float> all;
    for (size_t index = 0; index < host_.size(); ++index) {
      if (device_ != nullptr) host_[index] = device_->download<float>(memory_[index], host_[index].size());
      all.insert(all.end(), host_[index].begin(), host_[index].end());
    }
    return all;
  }

 private:
  // Eighths make every product exact. A triangle's diagonal dominates, so that solving it is well conditioned.
  float draw(const Matrix& a, bool on_diagonal) {
    const float value = static_cast<float>(static_cast<int>(random_() % 17) - 8) / 8;
    if (a.structure != Structure::triangular) return value;
    return on_diagonal ? value + 2 : value / static_cast<float>(a.below + a.above + 1);
  }

  BlasOp op_;
  ReshapedDevice* device_;
  std::minstd_rand random_{1};  // NOLINT(cert-msc51-cpp)
  std::deque<std::vector<float>> host_;
  std::vector<Scratch> memory_;
};

class BlasShapes : public testing::TestWithParam<Shape> {
 protected:
  void SetUp() override {
    static auto& devices = *new std::map<std::string, std::unique_ptr<ReshapedDevice>>;
    auto& device = devices[GetParam().name];
    if (!device) device = ReshapedDevice::open(GetParam().limits);
    if (!device) GTEST_SKIP() << "there is no OpenCL device";
    device_ = device.get();
  }

  // make(op, place) returns the op, with each matrix passed through place().
  template <class Make>
  void expect_agreement(int64_t batch, Make make, DType dtype = DType::complex64) {
    const BlasOp op{dtype, batch};
    Operands on_host(op, nullptr);
    Operands on_device(op, device_);
    HostWorkspace workspace;
    cpu_backend().open(0)->make_queue(workspace)->run(make(op, on_host));
    device_->queue().run(make(op, on_device));
    expect_close(on_device.contents(), on_host.contents());
  }

  void expect_close(const std::vector<float>& got, const std::vector<float>& wanted) {
    ++cases_;
    for (size_t e = 0; e < got.size(); ++e) {
      if (std::isnan(wanted[e]) ? std::isnan(got[e]) : std::abs(got[e] - wanted[e]) <= 2e-5F) continue;
      FAIL() << "in case " << cases_ << ", float " << e << " is " << got[e] << ", not " << wanted[e];
    }
  }

  void gemm(int64_t batch, const Matrix& a, const Matrix& b, Coefficient beta, DType dtype = DType::complex64) {
    const Coefficient alpha = is_complex(dtype) ? kAlpha : kMinusOne;
    const auto make = [&](BlasOp op, Operands& place) {
      const Matrix c = a.offset == 0 ? column_major(a.rows, b.cols) : dense(column_major(a.rows, b.cols));
      return Gemm{op, alpha, place(a), place(b), beta, place(c, beta == kZero), dtype};
    };
    expect_agreement(batch, make, dtype);
  }

  void matvec(int64_t batch, const Matrix& a, Coefficient beta) {
    expect_agreement(batch, [&](BlasOp op, Operands& place) {
      const Vector x = vector_of(place(beta == kZero ? column_major(a.cols, 1) : strided_vector(a.cols)));
      return MatVec{op, kAlpha, place(a), x, beta, vector_of(place(strided_vector(a.rows), beta == kZero))};
    });
  }

  template <class Op>
  void on_vector(int64_t batch, const Matrix& a) {
    expect_agreement(
        batch, [&](BlasOp op, Operands& place) { return Op{op, place(a), vector_of(place(strided_vector(a.rows)))}; });
  }

  template <class Op>
  void on_matrix(int64_t batch, const Matrix& a, const Matrix& b, DType dtype = DType::complex64) {
    const Coefficient alpha = is_complex(dtype) ? kAlpha : kMinusOne;
    expect_agreement(batch, [&](BlasOp op, Operands& place) { return Op{op, alpha, place(a), place(b)}; }, dtype);
  }

  ReshapedDevice* device_ = nullptr;
  int cases_ = 0;
};

TEST_P(BlasShapes, TiledProducts) {
  gemm(1, column_major(67, 17), row_major(17, 5).conjugated(), kZero);
  gemm(2, row_major(3, 4).conjugated(), column_major(4, 6), kBeta);
  expect_agreement(1, [](BlasOp op, Operands& place) {
    const Matrix a = lower(row_major(19, 19), Structure::hermitian);
    return Symm{op, kAlpha, place(a), place(column_major(19, 3)), kBeta, place(row_major(19, 3))};
  });
  expect_agreement(1, [](BlasOp op, Operands& place) {
    const Matrix c = lower(column_major(9, 9), Structure::hermitian).transposed();
    return RankK{op, kAlpha, place(row_major(9, 2)), place(column_major(9, 2)), kMinusOne, place(c)};
  });
}

TEST_P(BlasShapes, LargeBatchesOfSmallItems) {
  gemm(1025, row_major(3, 2).conjugated(), column_major(2, 2), kBeta);
  on_matrix<Trsm>(1025, lower(row_major(3, 3), Structure::triangular).transposed(), column_major(3, 2));
  gemm(1025, dense(row_major(2, 4)), broadcast(dense(column_major(4, 3))), kZero, DType::float32);
  gemm(1025, dense(column_major(2, 1)), dense(row_major(1, 2)), kBeta);
  on_matrix<Trmm>(1025, lower(column_major(2, 2), Structure::triangular, true), dense(row_major(2, 4)), DType::float32);
  expect_agreement(1025, [](BlasOp op, Operands& place) {
    const Matrix a = lower(row_major(3, 3), Structure::hermitian);
    return Symm{op, kAlpha, place(a), place(column_major(3, 2)), kZero, place(row_major(3, 2), true)};
  });
  expect_agreement(1025, [](BlasOp op, Operands& place) {
    const Matrix c = lower(dense(column_major(2, 2)), Structure::hermitian);
    return RankK{op, kOne, place(row_major(2, 3)), std::nullopt, kMinusOne, place(c)};
  });
  on_vector<TriangularSolveVec>(1025, lower(band(3, 3, 1, 0), Structure::triangular));
}

TEST_P(BlasShapes, SumsOverManyTerms) {
  gemm(1, dense(row_major(2, 4100)), dense(row_major(4100, 4)), kOne, DType::float32);
}

TEST_P(BlasShapes, MatricesTimesVectors) {
  matvec(1, column_major(35, 270).conjugated(), kZero);
  matvec(2, row_major(3, 170), kZero);
  matvec(2, band(70, 66, 2, 1), kBeta);
  matvec(1, packed(70, Structure::hermitian), kBeta);
  on_vector<TriangularMatVec>(1, lower(row_major(40, 40), Structure::triangular, true));
}

TEST_P(BlasShapes, Triangles) {
  on_matrix<Trsm>(3, lower(column_major(7, 7), Structure::triangular).conjugated(), row_major(7, 66));
  on_matrix<Trmm>(2, lower(row_major(9, 9), Structure::triangular, true).transposed(), column_major(9, 3));
  on_matrix<Trmm>(1, lower(column_major(35, 35), Structure::triangular), row_major(35, 33), DType::float32);
  on_vector<TriangularSolveVec>(1, lower(row_major(129, 129), Structure::triangular));
  on_vector<TriangularSolveVec>(2, packed(37, Structure::triangular).transposed());
  on_vector<TriangularSolveVec>(1, lower(band(140, 140, 3, 0), Structure::triangular, true));
  on_vector<TriangularSolveVec>(3, lower(band(6, 6, 1, 0), Structure::triangular));
}

TEST_P(BlasShapes, UpdatesAndCopies) {
  for (const Matrix& a : {row_major(5, 37), packed(21, Structure::hermitian)}) {
    expect_agreement(2, [&](BlasOp op, Operands& place) {
      const Vector x = vector_of(place(strided_vector(a.rows)));
      return RankUpdate{op, kAlpha, x, vector_of(place(column_major(a.cols, 1))), true, place(a)};
    });
  }
  on_matrix<Repack>(1, row_major(35, 40).conjugated(), column_major(35, 40));
  on_matrix<Repack>(9, packed(5, Structure::hermitian), row_major(5, 5));
  on_matrix<Repack>(1, column_major(70, 66), band(70, 66, 2, 1));
}

// Those named Long are too slow for Oclgrind.
TEST_P(BlasShapes, LongProducts) {
  gemm(1, row_major(4099, 11), column_major(11, 3), kBeta);
  gemm(1, column_major(17, 9), row_major(9, 4099), kZero);
  gemm(2, row_major(5, 20001), column_major(20001, 7), kBeta);
  gemm(1, column_major(70, 2100), column_major(2100, 40), kZero);
  gemm(64, column_major(259, 11), row_major(11, 257), kOne, DType::float32);
  gemm(1024, column_major(29, 13), row_major(13, 18), kZero);
  gemm(1027, dense(column_major(32, 32)), dense(column_major(32, 32)), kOne, DType::float32);
  gemm(1, dense(row_major(32, 4104)), dense(column_major(4104, 28)), kZero, DType::float32);
  gemm(1, dense(column_major(32780, 4)), dense(row_major(4, 5)), kOne, DType::float32);
  gemm(1, row_major(3, 6).conjugated(), column_major(6, 32769), kBeta);
}

TEST_P(BlasShapes, LongTriangles) {
  on_matrix<Trsm>(1, lower(row_major(300, 300), Structure::triangular), column_major(300, 37), DType::float32);
  on_matrix<Trmm>(2, lower(column_major(129, 129), Structure::triangular).transposed(), row_major(129, 17));
  on_matrix<Trsm>(1026, lower(row_major(32, 32), Structure::triangular), dense(row_major(32, 36)), DType::float32);
  on_vector<TriangularMatVec>(1024, packed(17, Structure::triangular).transposed());
}

TEST_P(BlasShapes, LongVectors) {
  matvec(1, row_major(3, 20001), kBeta);
  matvec(1, column_major(3, 20001), kBeta);
  matvec(1, band(700, 650, 200, 150).transposed(), kZero);
  on_vector<TriangularSolveVec>(2, packed(600, Structure::triangular).transposed());
  on_vector<TriangularSolveVec>(1, lower(band(900, 900, 300, 0), Structure::triangular));
  on_vector<TriangularSolveVec>(1, lower(band(400, 400, 128, 0), Structure::triangular).transposed());
  on_vector<TriangularSolveVec>(1, lower(band(400, 400, 129, 0), Structure::triangular));
}

TEST_P(BlasShapes, LongProductsReachClblastOnGpusAlone) {
  try {
    const Library probe("CLBlast", {"libclblast.so.1"}, "");
  } catch (const Error& error) {
    if (platform::environment("BALLAST_REQUIRE").find("opencl") != std::string::npos) throw;
    GTEST_SKIP() << error.what();
  }
  auto& queue = static_cast<kernels::KernelQueue&>(device_->queue());
  const BlasOp op{DType::complex64, 1};
  const auto make = [&](Operands& place) {
    const Matrix a = place(row_major(1025, 1030).conjugated());
    return Gemm{op, kAlpha, a, place(column_major(1030, 1027)), kZero, place(column_major(1025, 1027), true), op.dtype};
  };
  Operands on_device(op, device_);
  const Gemm large = make(on_device);

  Gemm unable = large;
  unable.b.conjugate = true;
  EXPECT_FALSE(queue.vendor_run(unable)) << "it cannot conjugate without transposing";
  unable = large;
  unable.c.offset = (int64_t{1} << 31) - 1000;
  EXPECT_FALSE(queue.vendor_run(unable)) << "its positions would wrap";

  ASSERT_EQ(queue.vendor_run(large), GetParam().limits.is_gpu);
  if (!GetParam().limits.is_gpu) return;
  Operands on_host(op, nullptr);
  HostWorkspace workspace;
  cpu_backend().open(0)->make_queue(workspace)->run(make(on_host));
  expect_close(on_device.contents(), on_host.contents());
}

INSTANTIATE_TEST_SUITE_P(, BlasShapes, testing::ValuesIn(kShapes), [](const auto& info) { return info.param.name; });

}  // namespace
}  // namespace ballast::test
