#include <array>

#include "backends/cpu/blas/kernels.hpp"
#include "backends/cpu/blas/simd.hpp"
#include "backends/cpu/prefetch.hpp"

// A matrix with contiguous rows times a vector. Adding up a vector's lanes would take longer than a short row's
// products, so a few rows do that together.
namespace ballast::cpu::BALLAST_ISA {
namespace {

// No row is shorter than kCount.
template <class T, int kCount>
void multiply(const MatVec& op, Range rows, int64_t lead) {
  using P = Pack<T, kCount>;
  using Whole = Pack<T, P::kRegisterBytes / sizeof(T)>;
  constexpr int kRows = std::min(4, Whole::kSize);
  const T alpha = element_of<T>(op.alpha);
  const T beta = element_of<T>(op.beta);
  const bool reads_y = op.beta != kZero;
  const auto turn = P::turn(op.a.conjugate);
  const int64_t down = op.a.row_stride;
  const int64_t y_step = op.y.stride;
  // The last vector ends where a row does, and leaves out what the one before it took.
  const int64_t last = op.a.cols - kCount;
  const auto untaken = P::lanes_from(-op.a.cols & (kCount - 1));
  const auto finish = [=]<class Result>(Result sum, T* y) {
    sum = sum.scaled(alpha);
    (reads_y ? sum + Result::load(y).scaled(beta) : sum).store(y);
  };
  const auto load = [lead](const T* from, int r) {
    if (r == 0 || P::kBytes > 16) prefetch<1>(from, lead);
    return P::load(from);
  };

  const T* a = start_of<T>(op.a);
  const T* x = start_of<T>(op.x);
  T* y = start_of<T>(op.y);
  for (int64_t item = op.batch; item > 0;
       --item, a += op.a.batch_stride, x += op.x.batch_stride, y += op.y.batch_stride) {
    for (int64_t first = rows.first; first < rows.end; first += kRows) {
      const int64_t count = std::min<int64_t>(kRows, rows.end - first);
      std::array<const T*, kRows> lines;
      unrolled<kRows>([&](int r) { lines[r] = a + (first + (r < count ? r : 0)) * down; });
      std::array<P, kRows> sums{};
      for (int64_t j = 0; j < last; j += kCount) {
        const P along = P::load(x + j);
        unrolled<kRows>([&](int r) { sums[r].add_product(along, load(lines[r] + j, r), turn); });
      }
      const P along = P::load(x + last).only(untaken);
      std::array<Whole, kRows> wholes;
      unrolled<kRows>([&](int r) {
        sums[r].add_product(along, load(lines[r] + last, r).only(untaken), turn);
        wholes[r].v = sums[r].v;
      });
      const Pack<T, kRows> totals = totals_of<kRows>(wholes);
      if (count == kRows && y_step == 1) {
        finish(totals, y + first);
        continue;
      }
      std::array<T, kRows> each;
      totals.store(each.data());
      for (int r = 0; r < count; ++r) finish(Pack<T, 1>::load(&each[r]), y + (first + r) * y_step);
    }
  }
}

template <class T, int kCount = kLanes<T>>
void multiply_with_widest(const MatVec& op, Range rows, int64_t lead) {
  if constexpr (kCount > 1) {
    if (op.a.cols < kCount) return multiply_with_widest<T, kCount / 2>(op, rows, lead);
  }
  multiply<T, kCount>(op, rows, lead);
}

}  // namespace

void dots_kernel(const MatVec& op, Range rows, int64_t lead) {
  with_wide_type(op.dtype, [&]<class T>(T /*type*/) { multiply_with_widest<T>(op, rows, lead); });
}

}  // namespace ballast::cpu::BALLAST_ISA
