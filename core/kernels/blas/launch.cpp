#include "kernels/blas/launch.hpp"

#include <algorithm>
#include <bit>
#include <string>

#include "base/checked.hpp"
#include "base/text.hpp"
#include "kernels/sources.hpp"

namespace ballast::kernels {
namespace {

// Fewer than 2^31 threads a launch, which devices with 32-bit addresses need.
constexpr int64_t kMostGroups = int64_t{1} << 22;
// Enough for any processor's cores to share evenly, and few enough that starting a group costs nothing.
constexpr int64_t kMostLoneThreads = 4096;
// The parts that one thread adds.
constexpr int64_t kBundle = 64;

std::string source_of(const Specialisation& variant, int threads) {
  const bool is_double = real_part(variant.input) == DType::float64;
  std::string text =
      concat(define("Real", is_double ? "double" : "float"), define("REAL_HUGE", is_double ? "0x1p1022" : "0x1p126f"),
             define("REAL_TINY", is_double ? "0x1p-960" : "0x1p-100f"),
             define("IS_COMPLEX", is_complex(variant.input) ? 1 : 0), define("THREADS", threads),
             define("CONJUGATE", Operand::kConjugate), define("UNIT_DIAGONAL", Operand::kUnitDiagonal),
             define("MIRRORED", Operand::kMirrored), define("HERMITIAN", Operand::kHermitian));
  if (is_16_bit(variant.input)) text += define("FROM_NARROW", concat("from_", variant.input));
  if (is_16_bit(variant.output)) text += define("TO_NARROW", concat("to_", variant.output));
  for (const auto& [macro, value] : variant.constants) text += define(macro, value);
  for (const Tile& tile : variant.tiles) text += tile.definitions();
  return concat(text, source_text("blas_values.cl"), source_text("blas_operands.cl"),
                variant.helpers.empty() ? "" : source_text(variant.helpers), source_text(variant.file));
}

}  // namespace

int blas_threads(const KernelQueue& queue) {
  const Limits& limits = queue.limits();
  if (!limits.is_gpu || limits.max_group_size < 32) return 1;
  return static_cast<int>(std::bit_floor(static_cast<unsigned>(std::min(limits.max_group_size, 256))));
}

void Arguments::add(Coefficient coefficient) {
  for (const double part : {coefficient.real, coefficient.imag}) {
    add(is_double_ ? Argument(part) : Argument(static_cast<float>(part)));
  }
}

void Arguments::add(const Vector& x) { add_all(x.memory, x.offset, x.stride, x.batch_stride); }

void Arguments::add(const Operand& a) {
  add_all(a.memory, a.offset, a.row_stride, a.col_stride, a.batch_stride, a.below, a.above, a.row_curve, a.col_curve,
          a.flags);
}

void Arguments::add(const Delivery& delivery) {
  const Result& result = delivery.result;
  add_all(result.batch, result.c.rows, result.c.cols, result.alpha, result.beta, result.c, delivery.partials,
          delivery.parts);
}

void launch_jobs(KernelQueue& queue, const Specialisation& variant, int64_t jobs, Arguments& arguments) {
  KernelKey key{variant.file, {static_cast<int64_t>(variant.input), static_cast<int64_t>(variant.output)}};
  if (2 + variant.constants.size() + Tile::kNumbers * variant.tiles.size() > key.parameters.size()) {
    fail(Status::internal, variant.file, " has more constants than a kernel's key holds");
  }
  auto* next = std::ranges::transform(variant.constants, key.parameters.begin() + 2, &Constant::value).out;
  for (const Tile& tile : variant.tiles) next = std::ranges::copy(tile.numbers(), next).out;
  const int threads = variant.tiles.size() > 0 ? tile_threads(queue) : blas_threads(queue);
  const int64_t run = threads == 1 ? ceil_div(jobs, kMostLoneThreads) : 1;
  for (int64_t first = 0; first < jobs; first += kMostGroups * run) {
    const int64_t count = std::min(jobs - first, kMostGroups * run);
    arguments.set_jobs(first, first + count, run);
    queue.launch(key, [&] { return source_of(variant, threads); }, {ceil_div(count, run), threads}, arguments.list());
  }
}

PartialSums::PartialSums(KernelQueue& queue, const Result& result, int64_t parts)
    : queue_(queue), result_(result), parts_(parts) {
  if (parts > 1) memory_ = queue.workspace().scratch(parts * elements() * value_bytes(result.input));
}

void PartialSums::fold() const {
  if (parts_ == 1) return;
  const PartialSums next(queue_, result_, ceil_div(parts_, kBundle));
  launch(queue_, {"fold_partials.cl", result_.input, result_.output, {{"BUNDLE", kBundle}}},
         ceil_div(next.parts_ * elements(), blas_threads(queue_)), next.delivery(), memory_.get(), parts_);
  next.fold();
}

}  // namespace ballast::kernels
