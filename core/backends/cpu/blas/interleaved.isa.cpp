#include "backends/cpu/blas/diagonals.hpp"
#include "backends/cpu/blas/divisor.hpp"
#include "backends/cpu/blas/squares.hpp"
#include "base/checked.hpp"

// Batches of small triangles, with an item in each lane. Vectors are then full however few columns b has, and the
// wait for a row's division is shared by all the lanes.
namespace ballast::cpu::BALLAST_ISA {
namespace {

// An element of each of the items that are taken together.
template <class T>
using Lanes = Pack<T, kLanes<T>>;

// One operand's items in a group. Where a batch ends within the group, its last item fills the other lanes too.
template <class T>
class Group {
 public:
  Group(int64_t batch_stride, int64_t items) {
    for (int lane = 0; lane < kLanes<T>; ++lane) offsets_[lane] = std::min<int64_t>(lane, items - 1) * batch_stride;
  }

  // Each moves a run of elements of every item, between the first item's address and a buffer.
  void gather(const T* from, int64_t step, int64_t size, Lanes<T>* to) const {
    const auto square = [&](int64_t at) __attribute__((always_inline)) {
      std::array<Lanes<T>, kSide> rows;
      unrolled<kSide>([&](int i) { rows[i] = load<kLanes<T>>(from + at, i); });
      transpose_squares(rows);
      unrolled<kSide>([&](int i) { to[at + i] = rows[i]; });
    };
    cover(step, size, square, [&](int64_t at, int lane) {
      std::memcpy(reinterpret_cast<T*>(to + at) + lane, from + at * step + offsets_[lane], sizeof(T));
    });
  }

  void scatter(const Lanes<T>* from, int64_t step, int64_t size, T* to) const {
    const auto square = [&](int64_t at) __attribute__((always_inline)) {
      std::array<Lanes<T>, kSide> rows;
      unrolled<kSide>([&](int i) { rows[i] = from[at + i]; });
      transpose_squares(rows);
      unrolled<kSide>([&](int i) { store(rows[i], to + at, i); });
    };
    cover(step, size, square, [&](int64_t at, int lane) {
      std::memcpy(to + at * step + offsets_[lane], reinterpret_cast<const T*>(from + at) + lane, sizeof(T));
    });
  }

 private:
  static constexpr int kSide = kSquareSide<T>;

  // The last square overlaps the one before, so that nothing outside the run is touched.
  template <class Square, class Single>
  [[gnu::always_inline]] static void cover(int64_t step, int64_t size, Square square, Single single) {
    if (step == 1 && size >= kSide) {
      for (int64_t at = 0; at < size; at += kSide) square(std::min(at, size - kSide));
    } else {
      for (int64_t at = 0; at < size; ++at) unrolled<kLanes<T>>([&](int lane) { single(at, lane); });
    }
  }

  // A square's row from every kSide-th item.
  template <int kCount>
  [[gnu::always_inline]] Pack<T, kCount> load(const T* from, int lane) const {
    if constexpr (kCount == kSide) {
      return Pack<T, kCount>::load(from + offsets_[lane]);
    } else {
      return Pack<T, kCount>::joined(load<kCount / 2>(from, lane), load<kCount / 2>(from, lane + kCount / 2));
    }
  }

  template <int kCount>
  [[gnu::always_inline]] void store(Pack<T, kCount> rows, T* to, int lane) const {
    if constexpr (kCount == kSide) {
      rows.store(to + offsets_[lane]);
    } else {
      unrolled<2>([&](auto which) { store(rows.template half<which>(), to, lane + which * kCount / 2); });
    }
  }

  std::array<int64_t, kLanes<T>> offsets_;
};

// A group's matrices in a buffer, in lines that run the way that the operand's do.
template <class T>
struct Interleaved {
  Lanes<T>* start;
  int64_t down;
  int64_t across;

  // Starting from the last row makes an upper triangle a lower one, if its columns are reversed as well.
  [[nodiscard]] Interleaved upside_down(int64_t rows) const { return {start + (rows - 1) * down, -down, across}; }
  [[nodiscard]] Interleaved transposed() const { return {start, across, down}; }
};

// A solve goes down, since it needs the new rows above. A product goes up, since it needs the old ones.
template <class T, int kColumns>
void sweep_lower(const Sweep& op, Interleaved<T> a, Interleaved<T> b, Lookahead& ahead) {
  using P = Lanes<T>;
  const T alpha = element_of<T>(op.alpha);
  const bool solves = op.solves;
  const bool unit = op.a.unit_diagonal;
  const bool conjugate = op.a.conjugate;
  const auto turn = P::turn(conjugate);
  const int64_t n = op.a.rows;
  for (int64_t step = 0; step < n; ++step) {
    if (ahead.is_active()) ahead.step();
    const int64_t i = solves ? step : n - 1 - step;
    const P* factor = a.start + i * a.down;
    P* x = b.start;
    std::array<P, kColumns> sums{};
    for (int64_t left = i; left > 0; --left, factor += a.across, x += b.down) {
      unrolled<kColumns>([&](int j) { sums[j].add_product(x[j * b.across], *factor, turn); });
    }
    if (solves) {
      unrolled<kColumns>([&](int j) { sums[j] = x[j * b.across].scaled(alpha) - sums[j]; });
      if (!unit) {
        const Divisor<T, typename P::Register> divisor(*factor, conjugate);
        unrolled<kColumns>([&](int j) { sums[j] = divisor.divide(sums[j]); });
      }
    } else {
      if (!unit) unrolled<kColumns>([&](int j) { sums[j].add_product(x[j * b.across], *factor, turn); });
      unrolled<kColumns>([&](int j) { sums[j] = (unit ? sums[j] + x[j * b.across] : sums[j]).scaled(alpha); });
    }
    unrolled<kColumns>([&](int j) { x[j * b.across] = sums[j]; });
  }
}

template <class T>
Interleaved<T> gather_triangle(const Matrix& given, const Group<T>& group, Lanes<T>* buffer, Lookahead& ahead) {
  const bool by_rows = has_contiguous_rows(given);
  const Matrix a = by_rows ? given.transposed() : given;
  const Diagonals stored = Diagonals::of(a, !a.unit_diagonal);
  const int64_t pitch = interleaved_pitch(a.rows);
  for (int64_t j = 0; j < a.cols; ++j) {
    if (ahead.is_active()) ahead.step();
    const Range rows = stored.rows_of({j, j + 1}, {0, a.rows});
    if (rows.size() <= 0) continue;
    group.gather(static_cast<const T*>(a.memory) + a.position(rows.first, j), a.is_packed() ? 1 : a.row_stride,
                 rows.size(), buffer + j * pitch + rows.first);
  }
  const Interleaved<T> gathered = by_rows ? Interleaved<T>{buffer, pitch, 1} : Interleaved<T>{buffer, 1, pitch};
  if (given.uplo == Uplo::lower) return gathered;
  return gathered.upside_down(a.rows).transposed().upside_down(a.rows).transposed();
}

template <class T>
void sweep(const Sweep& op, Lanes<T>* buffer, Lookahead& ahead) {
  static constexpr auto kByColumns = []<int... kIndex>(std::integer_sequence<int, kIndex...>) {
    return std::array{&sweep_lower<T, kIndex + 1>...};
  }(std::make_integer_sequence<int, kInterleavedColumns>{});
  const int64_t n = op.a.rows;
  const int64_t panels = ceil_div(op.b.cols, kInterleavedColumns);
  const int64_t width = ceil_div(op.b.cols, panels);
  const bool by_rows = op.b.cols > 1 && has_contiguous_rows(op.b);
  Lanes<T>* const panel = buffer + n * interleaved_pitch(n);
  ahead.set_steps(n * (1 + panels), kLanes<T>);
  for (int64_t item = 0; item < op.batch; item += kLanes<T>) {
    const Interleaved<T> a =
        gather_triangle(op.a.item(item), Group<T>(op.a.batch_stride, op.batch - item), buffer, ahead);
    const Group<T> group(op.b.batch_stride, op.batch - item);
    for (int64_t first = 0; first < op.b.cols; first += width) {
      const int64_t cols = std::min(width, op.b.cols - first);
      T* const start = start_of<T>(op.b) + item * op.b.batch_stride + first * op.b.col_stride;
      const int64_t length = by_rows ? cols : n;
      const int64_t step = by_rows ? op.b.col_stride : op.b.row_stride;
      const int64_t pitch = by_rows ? op.b.row_stride : op.b.col_stride;
      const int64_t run = pitch == length * step ? n * cols : length;
      const auto for_each_run = [&](auto f) {
        T* line = start;
        for (Lanes<T>* buffered = panel; buffered < panel + n * cols; buffered += run, line += pitch) f(line, buffered);
      };
      const Interleaved<T> b = by_rows ? Interleaved<T>{panel, cols, 1} : Interleaved<T>{panel, 1, n};
      for_each_run([&](const T* line, Lanes<T>* buffered) { group.gather(line, step, run, buffered); });
      kByColumns[cols - 1](op, a, op.a.uplo == Uplo::lower ? b : b.upside_down(n), ahead);
      for_each_run([&](T* line, const Lanes<T>* buffered) { group.scatter(buffered, step, run, line); });
    }
  }
}

}  // namespace

void interleaved_sweep_kernel(const Sweep& op, void* buffer, Lookahead& ahead) {
  with_wide_type(op.dtype, [&]<class T>(T /*type*/) { sweep<T>(op, static_cast<Lanes<T>*>(buffer), ahead); });
}

}  // namespace ballast::cpu::BALLAST_ISA
