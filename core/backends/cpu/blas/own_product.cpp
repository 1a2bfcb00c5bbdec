#include "backend/blocked.hpp"
#include "backends/cpu/blas/own.hpp"
#include "backends/cpu/blas/partial_sums.hpp"
#include "backends/cpu/blas/work.hpp"

namespace ballast::cpu::own {
namespace {

constexpr int64_t kBlockSide = kMaxStructuredOrder;
constexpr int64_t kBlockDepth = 256;
constexpr int64_t kThinBlockBytes = 32768;  // a thin block grows long until it is this large
constexpr int64_t kPackedBytes = 8192;      // of one operand, for as many small items as fit
constexpr int64_t kTileMultiple = 48;       // rows that whole tiles cover, for every type and instruction set
constexpr int64_t kMaxDepthParts = 64;
constexpr int64_t kEnoughBlocks = 16;
constexpr int64_t kThin = 32;
constexpr int64_t kStreams = 12;  // runs of memory that the prefetcher follows at once
constexpr int64_t kRunBytes = 6144;
constexpr int64_t kInOrderBytes = 768;  // of an item, or a third more if its columns are whole vectors

bool is_plain(DType dtype, const Matrix& a) { return a.structure == Structure::general && !is_16_bit(dtype); }

// Vectors run down the columns of a and c. A c that is copied anyway leaves the choice to a.
bool is_better_transposed(const Gemm& op) {
  if (op.c.structure != Structure::general) return !has_contiguous_columns(op.a) && has_contiguous_rows(op.b);
  if (!has_contiguous_columns(op.c)) return true;
  if (op.c.rows == 1) return op.c.cols > 1 && has_contiguous_rows(op.c) && has_contiguous_rows(op.b);
  // As a row, a lone column needs no copy of a.
  return op.c.cols == 1 && !has_contiguous_columns(op.a);
}

// The product in blocks. Each operand that the kernel cannot take as it is passes through a worker's buffer. A
// second product, of the same shape, may be added while c is there.
class Blocks {
 public:
  Blocks(Workspace& workspace, const Gemm& op, const Gemm* added = nullptr)
      : op_(op),
        added_(added),
        dtype_(computed_as(op.dtype)),
        depth_(op.a.cols, streams_a(op) ? kStreams : kBlockDepth),
        rows_(op.c.rows, rows_a_block()),
        cols_(op.c.cols, cols_a_block()),
        items_(op.batch, items_a_block()),
        blocks_(items_.count * cols_.count * rows_.count),
        block_cost_(items_.size * cost(dtype_, rows_.size, cols_.size, depth_.length)),
        workers_(workers_for(blocks_, block_cost_)),
        a_(workspace, packs_a(op) || (added != nullptr && packs_a(*added)), dtype_,
           items_.size * rows_.size * depth_.size, workers_),
        b_(workspace, packs_b(op), dtype_, items_.size * depth_.size * cols_.size, workers_),
        c_(workspace, packs_c(op), dtype_, items_.size * rows_.size * cols_.size, workers_) {}

  static bool packs_a(const Gemm& op) { return !is_plain(op.dtype, op.a) || !has_contiguous_columns(op.a); }
  static bool packs_b(const Gemm& op) { return !is_plain(op.dtype, op.b); }
  static bool packs_c(const Gemm& op) { return !is_plain(op.c_dtype, op.c); }
  static bool packs(const Gemm& op) { return packs_a(op) || packs_b(op) || packs_c(op); }

  static double cost(DType dtype, double m, double n, double k) {
    return traffic_cost(dtype, m * k + k * n + m * n) + arithmetic_cost(dtype, m * n * k);
  }

  void run() const {
    share_out(blocks_, block_cost_, [this](Range blocks, int worker) {
      for (int64_t block = blocks.first; block < blocks.end; ++block) {
        const int64_t column = block / rows_.count;
        run_block(items_[column / cols_.count], rows_[block % rows_.count], cols_[column % cols_.count], worker);
      }
    });
  }

 private:
  [[nodiscard]] int64_t side_beside(int64_t other) const {
    return std::max(kBlockSide, kThinBlockBytes / size_of(dtype_) / other / kTileMultiple * kTileMultiple);
  }

  // A large a that few columns use, or a large c of little depth, passes through once. Memory is fast only in long
  // runs,
  // so a block then has few columns of that operand and many rows.
  static bool streams_a(const Gemm& op) {
    return op.c.rows > kBlockSide && op.c.cols <= kThin && op.a.cols > kThin && !packs_a(op);
  }
  static bool streams_c(const Gemm& op) {
    return std::min(op.c.rows, op.c.cols) > kBlockSide && op.a.cols <= kThin && !packs(op);
  }

  [[nodiscard]] int64_t rows_a_block() const {
    if (streams_a(op_) || streams_c(op_)) {
      return std::min(kRunBytes / size_of(dtype_), round_up(ceil_div(op_.c.rows, thread_count()), kTileMultiple));
    }
    return side_beside(std::max(depth_.size, std::min(op_.c.cols, kBlockSide)));
  }

  // Where there are few blocks, narrower ones give each thread work. Each would pack a again.
  [[nodiscard]] int64_t cols_a_block() const {
    if (streams_c(op_)) return kStreams;
    const int64_t widest = side_beside(std::max(depth_.size, rows_.size));
    const bool plain = op_.b.structure == Structure::general && op_.c.structure == Structure::general;
    if (!plain || op_.batch * rows_.count >= kEnoughBlocks) return widest;
    const double total = op_.batch * cost(dtype_, op_.c.rows, op_.c.cols, depth_.length);
    const int64_t threads = workers_for(op_.c.cols, total / op_.c.cols);
    if (threads == 1) return widest;
    const int64_t a_task = lines_a_task(arithmetic_cost(dtype_, static_cast<double>(rows_.size) * depth_.length), 12);
    const int64_t tasks = ceil_div(op_.c.cols, std::max(a_task, packs_a(op_) ? int64_t{48} : 0));
    return std::min(widest, ceil_div(op_.c.cols, tasks > threads ? tasks / threads * threads : tasks));
  }

  [[nodiscard]] int64_t items_a_block() const {
    if (!packs(op_)) return static_cast<int64_t>(kTaskCost / cost(dtype_, op_.c.rows, op_.c.cols, depth_.length));
    return kPackedBytes / largest_bytes();
  }

  // Of the three operands of one item's block.
  [[nodiscard]] int64_t largest_bytes() const {
    return std::max({rows_.size * depth_.size, depth_.size * cols_.size, rows_.size * cols_.size}) * size_of(dtype_);
  }

  [[nodiscard]] Matrix input(const Matrix& part, const WorkerBuffers& buffers, int64_t items, int worker) const {
    if (!buffers) return part;
    Matrix packed = buffers.matrices(worker, part.rows, part.cols);
    // Only b is ever packed for its type alone, and the kernel takes it in either layout.
    if (&buffers == &b_ && !has_contiguous_columns(part)) {
      packed = buffers.matrices(worker, part.cols, part.rows).transposed();
    }
    if (part.batch_stride == 0) packed.batch_stride = 0;
    copy_here(op_.dtype, part.conjugated(part.conjugate), dtype_, packed, part.batch_stride == 0 ? 1 : items);
    return packed.conjugated(part.conjugate);
  }

  // Nearly enough for the processor's own prefetcher, which costs no instructions.
  [[nodiscard]] bool moves_in_order() const {
    return largest_bytes() <= kInOrderBytes * (rows_.size % 8 == 0 ? 4 : 3) / 3;
  }

  void run_block(Range items, Range rows, Range cols, int worker) const {
    const Matrix c = part_of(op_.c, items.first, rows, cols);
    const Matrix sums = c_ ? c_.matrices(worker, c.rows, c.cols) : c;
    if (c_ && op_.beta != kZero) copy_here(op_.c_dtype, c, dtype_, sums, items.size());
    Lookahead ahead(op_.batch, packs(op_));
    if (op_.batch > 1 && rows_.count * cols_.count * depth_.count == 1 && (packs(op_) || !moves_in_order())) {
      // Packing reads many items at once. Without it, a long lead only crowds the first cache.
      const int64_t lead = packs(op_) ? kLead : kLead / 4;
      ahead.follow(op_.a.item(items.first), size_of(op_.dtype), lead);
      ahead.follow(op_.b.item(items.first), size_of(op_.dtype), lead);
      ahead.follow(c, size_of(op_.c_dtype), lead);
    }
    const auto add = [&](const Gemm& term, Lookahead& fetching) {
      for (int64_t k = 0; k < depth_.count; ++k) {
        const Matrix a = input(part_of(term.a, items.first, rows, depth_[k]), a_, items.size(), worker);
        const Matrix b = input(part_of(term.b, items.first, depth_[k], cols), b_, items.size(), worker);
        BALLAST_CHOSEN_ISA(product_kernel)(
            {{dtype_, items.size()}, term.alpha, a, b, k == 0 ? term.beta : kOne, sums, dtype_}, fetching);
      }
    };
    add(op_, ahead);
    if (Lookahead none; added_ != nullptr) add(*added_, none);
    if (c_) copy_here(dtype_, sums, op_.c_dtype, c, items.size());
  }

  const Gemm& op_;
  const Gemm* added_;
  DType dtype_;
  Cut depth_, rows_, cols_, items_;
  int64_t blocks_;
  double block_cost_;
  int workers_;
  WorkerBuffers a_, b_, c_;
};

void multiply_oriented(Workspace& workspace, const Gemm& op) {
  const double cost = Blocks::cost(op.dtype, op.c.rows, op.c.cols, op.a.cols);
  if (Lookahead none; cost * op.batch < kTaskCost && !Blocks::packs(op)) {
    return BALLAST_CHOSEN_ISA(product_kernel)(op, none);
  }
  // One small c has work for one thread only, unless the inner dimension is cut.
  if (op.batch == 1 && std::max(op.c.rows, op.c.cols) <= kBlockSide) {
    const auto parts = std::min({kMaxDepthParts, op.a.cols / kBlockDepth, static_cast<int64_t>(cost / kTaskCost)});
    if (parts > 1)
      return multiply_in_parts(workspace, op, parts, [&](const Gemm& cut) { Blocks(workspace, cut).run(); });
  }
  Blocks(workspace, op).run();
}

}  // namespace

void multiply(Workspace& workspace, const Gemm& op) {
  is_better_transposed(op) ? multiply_oriented(workspace, transposed(op)) : multiply_oriented(workspace, op);
}

void multiply_both(Workspace& workspace, const Gemm& op, const Gemm& added) {
  if (op.a.cols > kBlockDepth) {  // each may then be cut into parts
    multiply(workspace, op);
    multiply(workspace, added);
  } else if (is_better_transposed(op)) {
    const Gemm turned = transposed(added);
    Blocks(workspace, transposed(op), &turned).run();
  } else {
    Blocks(workspace, op, &added).run();
  }
}

void multiply_widened(Queue& queue, const Gemm& op) {
  constexpr BlasOp kWide{DType::float32, 1};
  const Cut rows(op.c.rows, 2048);
  const Cut cols(op.c.cols, 2048);
  const Cut depth(op.a.cols, 1024);
  const bool narrows = is_16_bit(op.c_dtype);
  const blocked::Staged a_panel = blocked::scratch_matrix(queue, kWide, rows.size, depth.size);
  const blocked::Staged b_panel = blocked::scratch_matrix(queue, kWide, depth.size, cols.size);
  const blocked::Staged c_panel =
      narrows ? blocked::scratch_matrix(queue, kWide, rows.size, cols.size) : blocked::Staged{};
  const auto widened = [&](const Matrix& part, const blocked::Staged& panel, bool reads) {
    const bool down = part.is_column_major();
    const Matrix wide =
        Matrix::general(panel.memory.get(), 0, part.rows, part.cols, down ? 1 : part.cols, down ? part.rows : 1, 0);
    if (reads) copy({{{op.dtype, 1}, kOne, part, wide}, kWide.dtype});
    return wide;
  };
  for (int64_t item = 0; item < op.batch; ++item) {
    for (int64_t block = 0; block < rows.count * cols.count; ++block) {
      const Range i = rows[block % rows.count];
      const Range j = cols[block / rows.count];
      const Matrix c = part_of(op.c, item, i, j);
      const Matrix sums = narrows ? widened(c, c_panel, op.beta != kZero) : c;
      for (int64_t k = 0; k < depth.count; ++k) {
        const Matrix a = widened(part_of(op.a, item, i, depth[k]), a_panel, true);
        const Matrix b = widened(part_of(op.b, item, depth[k], j), b_panel, true);
        queue.run(Gemm{kWide, op.alpha, a, b, k == 0 ? op.beta : kOne, sums, kWide.dtype});
      }
      if (narrows) copy({{kWide, kOne, sums, c}, op.c_dtype});
    }
  }
}

}  // namespace ballast::cpu::own
