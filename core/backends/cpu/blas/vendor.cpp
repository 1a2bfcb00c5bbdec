#include "backends/cpu/blas/vendor.hpp"

#include <algorithm>
#include <array>
#include <atomic>
#include <limits>
#include <mutex>
#include <span>

#include "backend/blocked.hpp"
#include "backends/cpu/blas/diagonals.hpp"
#include "backends/cpu/blas/openblas.hpp"
#include "backends/cpu/blas/own.hpp"
#include "backends/cpu/thread_pool.hpp"
#include "base/mutex.hpp"
#include "base/platform.hpp"

namespace ballast::cpu::vendor {
namespace {

constexpr int64_t kLargestOffset = std::numeric_limits<int32_t>::max();

// What OpenBLAS maps for each caller: the wheel's is smaller than the default.
#ifdef BALLAST_OPENBLAS_PREFIXED
constexpr size_t kBufferBytes = size_t{33} << 20;
#else
constexpr size_t kBufferBytes = size_t{129} << 20;
#endif

// A caller holds one. OpenBLAS has a fixed pool of buffers, at least 50, and a build without threads may have no locks.
struct alignas(64) Seat : Mutex {};
constinit std::array<Seat, 48> seats;
constinit std::atomic<const OpenBlas*> opened{nullptr};
constinit size_t usable_seats = 1;

void take_all_seats() {
  for (Seat& seat : seats) seat.lock();
}

void leave_all_seats() {
  for (Seat& seat : seats) seat.unlock();
}

const OpenBlas& open_once() {
  if (const OpenBlas* blas = opened.load(std::memory_order_acquire)) return *blas;
  static constinit Mutex mutex;
  const std::lock_guard lock(mutex);
  if (const OpenBlas* blas = opened.load(std::memory_order_acquire)) return *blas;
  const platform::SignalHandlersGuard handlers;
  // It starts a thread for each core that it sees, and ends the process if one will not start.
  const platform::OneCoreGuard no_threads;
  const auto* blas = new OpenBlas;
  if (blas->openblas_get_parallel() != OPENBLAS_SEQUENTIAL) usable_seats = seats.size();
  // A fork during a call would leave its locks held. The newest handler runs first, so this one must be registered
  // after the library's own.
  platform::on_fork(take_all_seats, leave_all_seats, leave_all_seats);
  opened.store(blas, std::memory_order_release);
  return *blas;
}

std::unique_lock<Seat> take_seat() {
  for (Seat& seat : std::span(seats).first(usable_seats)) {
    if (seat.try_lock()) return {seat, std::adopt_lock};
  }
  static constinit std::atomic<size_t> waiters{0};
  return std::unique_lock(seats[waiters++ % usable_seats]);
}

// Calls f(the routine for the op's dtype, item) for each item. The members name it in the order of the dtypes.
template <auto... kRoutines, class F>
void for_each_item(const BlasOp& op, DType first_dtype, F f) {
  const OpenBlas& blas = open_once();
  const std::unique_lock seat = take_seat();
  const auto run_batch = [&](auto routine) {
    for (int64_t item = 0; item < op.batch; ++item) f(routine, item);
  };
  int candidate = static_cast<int>(first_dtype);
  ((candidate++ == static_cast<int>(op.dtype) ? run_batch(blas.*kRoutines) : void()), ...);
}

// A coefficient in whichever form a routine asks for: real by value, or complex by address.
class Factor {
 public:
  Factor(const BlasOp& op, Coefficient value)
      : wide_{value.real, value.imag},
        narrow_{static_cast<float>(value.real), static_cast<float>(value.imag)},
        is_wide_(real_part(op.dtype) == DType::float64) {}

  operator float() const { return narrow_[0]; }
  operator double() const { return wide_[0]; }
  operator const void*() const { return is_wide_ ? static_cast<const void*>(wide_.data()) : narrow_.data(); }

 private:
  std::array<double, 2> wide_;
  std::array<float, 2> narrow_;
  bool is_wide_;
};

// An item's first element, as whichever pointer a routine asks for.
class Address {
 public:
  template <class Operand>
  Address(const BlasOp& op, const Operand& operand, int64_t item)
      : bytes_(static_cast<char*>(operand.memory) + operand.item(item).offset * size_of(op.dtype)) {}

  template <class T>
  operator T*() const {
    return static_cast<T*>(bytes_);
  }

 private:
  void* bytes_;
};

// A matrix of one line may have any stride between lines, but OpenBLAS checks it.
int64_t leading(const Matrix& a) {
  if (a.is_column_major()) return a.cols == 1 ? a.rows : a.col_stride;
  return a.rows == 1 ? a.cols : a.row_stride;
}

int64_t increment(const Vector& x) { return x.size == 1 ? 1 : x.stride; }

bool can_address(const Vector& x) { return increment(x) <= kLargestOffset / x.size; }

// What turns the column-major array that a call is given into `a`.
CBLAS_TRANSPOSE transposition(const Matrix& a) {
  if (a.is_column_major()) return a.conjugate ? CblasConjNoTrans : CblasNoTrans;
  return a.conjugate ? CblasConjTrans : CblasTrans;
}

CBLAS_ORDER order(const Matrix& a) { return a.is_column_major() ? CblasColMajor : CblasRowMajor; }
CBLAS_UPLO triangle(const Matrix& a) { return a.uplo == Uplo::lower ? CblasLower : CblasUpper; }

bool can_address(const Matrix& a) { return leading(a) <= kLargestOffset / (a.is_column_major() ? a.cols : a.rows); }

// How far each dimension reaches in an operand that is too large, and 0 in another.
std::array<int64_t, 2> oversized_reach(const Matrix& a) {
  if (can_address(a)) return {0, 0};
  return {(a.rows - 1) * a.row_stride, (a.cols - 1) * a.col_stride};
}

}  // namespace

int64_t useful_callers() {
  // A copy that the program had loaded before may have threads of its own.
  if (open_once().openblas_get_num_threads() > 1) return 1;
  return std::min<int64_t>(thread_count(), static_cast<int64_t>(usable_seats));
}

// It ends the process when it cannot map a buffer. Before it does, a new thread takes a stack and a heap of its own,
// and loading it takes less than one more share.
bool has_room() {
  constexpr size_t kThreadBytes = size_t{72} << 20;
  return platform::can_map((std::min<size_t>(thread_count(), seats.size()) + 1) * (kBufferBytes + kThreadBytes));
}

bool accepts(const MatVec& op) {
  if (is_16_bit(op.dtype) || op.a.packing != Packing::full || op.a.structure != Structure::general) return false;
  return can_address(op.a) && can_address(op.x) && can_address(op.y);
}

void run_here(const MatVec& op) {
  // Level 2 clears y by scaling it, and whether scaling by 0 erases NaN has changed between releases.
  if (op.beta == kZero) own::copy({{op, kZero, blocked::as_column(op.y), blocked::as_column(op.y)}, op.dtype});
  const Matrix stored = op.a.is_column_major() ? op.a : op.a.transposed();
  for_each_item<&OpenBlas::cblas_sgemv, &OpenBlas::cblas_dgemv, &OpenBlas::cblas_cgemv, &OpenBlas::cblas_zgemv>(
      op, DType::float32, [&](auto gemv, int64_t item) {
        gemv(CblasColMajor, transposition(op.a), stored.rows, stored.cols, Factor(op, op.alpha),
             Address(op, op.a, item), leading(op.a), Address(op, op.x, item), increment(op.x), Factor(op, op.beta),
             Address(op, op.y, item), increment(op.y));
      });
}

bool accepts(const Gemm& op) {
  return !is_16_bit(op.dtype) && can_address(op.a) && can_address(op.b) && can_address(op.c);
}

std::array<Gemm, 2> halves_of_oversized(const Gemm& op) {
  const auto a = oversized_reach(op.a);
  const auto b = oversized_reach(op.b);
  const auto c = oversized_reach(op.c);
  const auto part = [&](Range rows, Range cols, Range depth) {
    return Gemm{op,
                op.alpha,
                op.a.block(rows.first, depth.first, rows.size(), depth.size()),
                op.b.block(depth.first, cols.first, depth.size(), cols.size()),
                depth.first == 0 ? op.beta : kOne,
                op.c.block(rows.first, cols.first, rows.size(), cols.size()),
                op.c_dtype};
  };
  const std::array reach{std::max(a[0], c[0]), std::max(b[1], c[1]), std::max(a[1], b[0])};
  const auto farthest = std::ranges::max_element(reach) - reach.begin();
  std::array<Range, 3> first{{{0, op.c.rows}, {0, op.c.cols}, {0, op.a.cols}}};
  std::array<Range, 3> second = first;
  first[farthest].end = second[farthest].first = first[farthest].end / 2;
  return {part(first[0], first[1], first[2]), part(second[0], second[1], second[2])};
}

void run_here(const Gemm& op) {
  const Gemm g = op.with_column_major_c();
  for_each_item<&OpenBlas::cblas_sgemm, &OpenBlas::cblas_dgemm, &OpenBlas::cblas_cgemm, &OpenBlas::cblas_zgemm>(
      g, DType::float32, [&](auto gemm, int64_t item) {
        gemm(CblasColMajor, transposition(g.a), transposition(g.b), g.c.rows, g.c.cols, g.a.cols, Factor(g, g.alpha),
             Address(g, g.a, item), leading(g.a), Address(g, g.b, item), leading(g.b), Factor(g, g.beta),
             Address(g, g.c, item), leading(g.c));
      });
}

// One order holds for all three, and only a symmetric a is the same in both.
bool accepts(const Symm& op) {
  if (order(op.b) != order(op.c) || (op.a.structure == Structure::hermitian && order(op.a) != order(op.c)))
    return false;
  return can_address(op.a) && can_address(op.b) && can_address(op.c);
}

void run_here(const Symm& op) {
  const Matrix a = order(op.a) == order(op.c) ? op.a : mirror_of(op.a);
  const auto call = [&](auto symm, int64_t item) {
    symm(order(op.c), CblasLeft, triangle(a), op.c.rows, op.c.cols, Factor(op, op.alpha), Address(op, a, item),
         leading(a), Address(op, op.b, item), leading(op.b), Factor(op, op.beta), Address(op, op.c, item),
         leading(op.c));
  };
  if (a.structure == Structure::hermitian) {
    return for_each_item<&OpenBlas::cblas_chemm, &OpenBlas::cblas_zhemm>(op, DType::complex64, call);
  }
  for_each_item<&OpenBlas::cblas_ssymm, &OpenBlas::cblas_dsymm, &OpenBlas::cblas_csymm, &OpenBlas::cblas_zsymm>(
      op, DType::float32, call);
}

// herk conjugates exactly where it transposes, and syrk never does.
bool accepts(const RankK& op) {
  const bool transposes = order(op.a) != order(op.c);
  if (op.a.conjugate != (transposes && op.c.structure == Structure::hermitian)) return false;
  return can_address(op.a) && can_address(op.c) && (!op.b || (order(*op.b) == order(op.a) && can_address(*op.b)));
}

void run_here(const RankK& op) {
  const Matrix& a = op.a;
  const Matrix& c = op.c;
  const bool hermitian = c.structure == Structure::hermitian;
  const CBLAS_TRANSPOSE across = hermitian ? CblasConjTrans : CblasTrans;
  const CBLAS_TRANSPOSE transpose = order(a) == order(c) ? CblasNoTrans : across;
  const Factor alpha(op, op.alpha);
  const Factor beta(op, op.beta);
  const auto once = [&](auto syrk, int64_t item) {
    syrk(order(c), triangle(c), transpose, c.rows, a.cols, alpha, Address(op, a, item), leading(a), beta,
         Address(op, c, item), leading(c));
  };
  const auto twice = [&](auto syr2k, int64_t item) {
    syr2k(order(c), triangle(c), transpose, c.rows, a.cols, alpha, Address(op, a, item), leading(a),
          Address(op, *op.b, item), leading(*op.b), beta, Address(op, c, item), leading(c));
  };
  if (hermitian && op.b) {
    for_each_item<&OpenBlas::cblas_cher2k, &OpenBlas::cblas_zher2k>(op, DType::complex64, twice);
  } else if (hermitian) {
    for_each_item<&OpenBlas::cblas_cherk, &OpenBlas::cblas_zherk>(op, DType::complex64, once);
  } else if (op.b) {
    for_each_item<&OpenBlas::cblas_ssyr2k, &OpenBlas::cblas_dsyr2k, &OpenBlas::cblas_csyr2k, &OpenBlas::cblas_zsyr2k>(
        op, DType::float32, twice);
  } else {
    for_each_item<&OpenBlas::cblas_ssyrk, &OpenBlas::cblas_dsyrk, &OpenBlas::cblas_csyrk, &OpenBlas::cblas_zsyrk>(
        op, DType::float32, once);
  }
}

}  // namespace ballast::cpu::vendor
