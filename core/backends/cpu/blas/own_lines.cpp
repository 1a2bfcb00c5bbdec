#include <cmath>

#include "backend/blocked.hpp"
#include "backends/cpu/blas/diagonals.hpp"
#include "backends/cpu/blas/own.hpp"
#include "backends/cpu/blas/partial_sums.hpp"
#include "backends/cpu/blas/work.hpp"

// Level 2 and copies.
namespace ballast::cpu::own {
namespace {

// What starting on a line costs, however short it is.
constexpr double kLineCost = 32;
// From here on, one triangle is work enough for several threads.
constexpr int64_t kLargeOrder = 512;

// A vector that is contiguous and of the type computed in: the caller's own if it can be, or else a copy.
class Contiguous {
 public:
  Contiguous(Workspace& workspace, BlasOp op, const Vector& x, bool always_copy = false) : vector_(x) {
    if (!always_copy && !is_16_bit(op.dtype) && (x.stride == 1 || x.size == 1)) return;
    if (x.batch_stride == 0) op.batch = 1;
    const DType dtype = computed_as(op.dtype);
    memory_ = workspace.scratch(checked_multiply(op.batch, x.size * size_of(dtype), "the size of a vector's copy"));
    vector_ = {memory_.get(), 0, x.size, 1, x.batch_stride == 0 ? 0 : x.size};
    copy({{op, kOne, blocked::as_column(x), blocked::as_column(vector_)}, dtype});
  }

  [[nodiscard]] const Vector& get() const { return vector_; }
  [[nodiscard]] bool is_copy() const { return memory_ != nullptr; }

 private:
  Scratch memory_;
  Vector vector_;
};

// Of an average row.
double row_cost(DType dtype, const Matrix& a, bool with_implied) {
  const auto stored = static_cast<double>(std::min(a.cols, Diagonals::of(a, true).count()));
  const double share = a.structure != Structure::general && a.packing != Packing::band ? 0.5 : 1;
  return kLineCost + traffic_cost(dtype, stored * share * (with_implied && is_mirrored(a) ? 2 : 1));
}

// The bytes from an element to the one that is read about kLead bytes later, when four rows are read at once.
int64_t lead_of(const MatVec& op) {
  if (op.a.cols * size_of(op.dtype) > kLead / 4) return kLead / 4;
  const int64_t rows = ceil_div(kLead / size_of(op.dtype), op.a.cols);
  const bool within_item = rows < op.a.rows || op.batch == 1;
  return size_of(op.dtype) * (within_item ? rows * op.a.row_stride : ceil_div(rows, op.a.rows) * op.a.batch_stride);
}

void multiply_rows(const MatVec& op) {
  const double cost = row_cost(op.dtype, op.a, true);
  const int64_t most = kMatVecBlockBytes / size_of(computed_as(op.dtype));
  // A block of rows cuts each column short, and memory streams well only in long runs.
  const bool cuts_columns = op.a.packing != Packing::band && (is_mirrored(op.a) || !has_contiguous_rows(op.a));
  const int64_t blocks = thread_count() * (op.a.structure == Structure::triangular ? 2 : 1);
  const int64_t least = cuts_columns ? round_up(ceil_div(op.a.rows, blocks), 64) : 4;
  const int64_t rows = std::min(most, std::max(least, lines_a_task(cost, op.a.packing == Packing::band ? 16 : 4)));
  share_out_lines(op.batch, op.a.rows, rows, cost, [&](Range items, Range some, int /*worker*/) {
    const int64_t item = items.first;
    BALLAST_CHOSEN_ISA(matvec_kernel)
    ({{op.dtype, items.size()}, op.alpha, op.a.item(item), op.x.item(item), op.beta, op.y.item(item)},
     {some, {0, op.a.cols}});
  });
}

// Reads a large triangle once, in whole columns. A column adds to all of y, so each task has a y of its own.
void multiply_columns(Workspace& workspace, const MatVec& op) {
  const Matrix a = has_contiguous_columns(op.a) ? op.a : mirror_of(op.a);
  const int64_t n = a.rows;
  // One thread adds up the parts, so they are few.
  const auto worthwhile = static_cast<int64_t>(n * row_cost(op.dtype, a, false) / kTaskCost);
  const auto parts = std::clamp<int64_t>(worthwhile, 1, std::min(4 * thread_count(), 64));
  const PartialSums partial(workspace, op.dtype, n, 1, parts);
  // Parts of equal area.
  const auto first_column = [&](int64_t part) {
    const double share = static_cast<double>(part) / static_cast<double>(parts);
    const double at = a.uplo == Uplo::upper ? std::sqrt(share) : 1 - std::sqrt(1 - share);
    return part == parts ? n : static_cast<int64_t>(at * static_cast<double>(n)) / 4 * 4;
  };
  for (int64_t item = 0; item < op.batch; ++item) {
    parallel_for(parts, [&](int64_t part, int /*worker*/) {
      const Vector sums = blocked::column_of(partial.parts().item(part), 0);
      const MatVec some{{op.dtype, 1}, op.alpha, a.item(item), op.x.item(item), kZero, sums};
      const Range cols{first_column(part), first_column(part + 1)};
      if (is_mirrored(a)) return BALLAST_CHOSEN_ISA(symmetric_kernel)(some, cols);
      const Cut rows(n, kMatVecBlockBytes / size_of(op.dtype));
      for (int64_t i = 0; i < rows.count; ++i) BALLAST_CHOSEN_ISA(matvec_kernel)(some, {rows[i], cols});
    });
    partial.finish(op.beta, op.dtype, blocked::as_column(op.y.item(item)));
  }
}

}  // namespace

void copy(const Conversion& op) {
  const bool by_rows = op.target.rows > op.target.cols || (op.target.rows > 1 && !has_contiguous_columns(op.target));
  const Matrix along = by_rows ? op.target : op.target.transposed();
  const double cost = 2 * (row_cost(op.dtype, along, false) - kLineCost);
  share_out_lines(op.batch, along.rows, lines_a_task(cost, 64), cost, [&](Range items, Range lines, int /*worker*/) {
    const Range all{0, along.cols};
    const Repack some{{op.dtype, items.size()}, op.alpha, op.source.item(items.first), op.target.item(items.first)};
    BALLAST_CHOSEN_ISA(copy_kernel)({some, op.target_dtype}, by_rows ? Patch{lines, all} : Patch{all, lines});
  });
}

void multiply_by_dots(Workspace& workspace, const MatVec& op) {
  const Contiguous x(workspace, op, op.x);
  const double cost = traffic_cost(op.dtype, static_cast<double>(op.a.cols + 2));
  const int64_t lead = cost * static_cast<double>(op.batch * op.a.rows) > kTaskCost ? lead_of(op) : 0;
  share_out_lines(op.batch, op.a.rows, lines_a_task(cost, 4), cost, [&](Range items, Range rows, int /*worker*/) {
    const int64_t item = items.first;
    BALLAST_CHOSEN_ISA(dots_kernel)
    ({{op.dtype, items.size()}, op.alpha, op.a.item(item), x.get().item(item), op.beta, op.y.item(item)}, rows, lead);
  });
}

void run(Workspace& workspace, const MatVec& op) {
  const Contiguous x(workspace, op, op.x);
  const MatVec gathered{op, op.alpha, op.a, x.get(), op.beta, op.y};
  const bool reads_twice = is_mirrored(op.a) && op.a.packing != Packing::band;
  const bool large = op.a.rows >= (op.batch == 1 ? kLeastSymmetricOrder : kLargeOrder);
  reads_twice&& large ? multiply_columns(workspace, gathered) : multiply_rows(gathered);
}

void run(Workspace& workspace, const TriangularMatVec& op) {
  const Contiguous old(workspace, op, op.x, true);
  const MatVec product{op, kOne, op.a, old.get(), kZero, op.x};
  const bool long_columns = op.a.packing != Packing::band && has_contiguous_columns(op.a) && op.a.rows >= kLargeOrder;
  long_columns ? multiply_columns(workspace, product) : multiply_rows(product);
}

void run(Workspace& workspace, const TriangularSolveVec& op) {
  const Contiguous x(workspace, op, op.x);
  share_out(op.batch, row_cost(op.dtype, op.a, false) * op.a.rows, [&](Range items, int /*worker*/) {
    BALLAST_CHOSEN_ISA(substitution_kernel)(
        {{op.dtype, items.size()}, op.a.item(items.first), x.get().item(items.first)});
  });
  if (x.is_copy()) copy({{op, kOne, blocked::as_column(x.get()), blocked::as_column(op.x)}, op.dtype});
}

void run(Workspace& workspace, const RankUpdate& op) {
  const Contiguous x(workspace, op, op.x);
  const auto y = op.y ? std::optional(Contiguous(workspace, op, *op.y)) : std::nullopt;
  const Matrix along = has_contiguous_columns(op.a) ? op.a.transposed() : op.a;
  const double cost = 2 * row_cost(op.dtype, along, false);
  const auto update = [&](Range items, Range lines, int /*worker*/) {
    const int64_t item = items.first;
    const auto y_item = y ? std::optional(y->get().item(item)) : std::nullopt;
    BALLAST_CHOSEN_ISA(rank_update_kernel)
    ({{op.dtype, items.size()}, op.alpha, x.get().item(item), y_item, op.conjugate, op.a.item(item)}, lines);
  };
  const int64_t n = along.rows;
  if (op.a.structure == Structure::general || n < kLargeOrder) {
    return share_out_lines(op.batch, n, lines_a_task(cost, 1), cost, update);
  }
  // A long line goes with a short one, so that tasks are equal and each thread keeps the lines that it has in its
  // cache.
  share_out_lines(op.batch, ceil_div(n, 2), lines_a_task(2 * cost, 1), 2 * cost,
                  [&](Range items, Range lines, int worker) {
                    update(items, lines, worker);
                    update(items, {std::max(n - lines.end, lines.end), n - lines.first}, worker);
                  });
}

}  // namespace ballast::cpu::own
