#pragma once

#include <cstdint>
#include <string_view>

#include "backend/expression_ops.hpp"
#include "kernels/expr/parameters.hpp"
#include "kernels/expr/walk.hpp"
#include "kernels/kernel_queue.hpp"

namespace ballast::kernels {

// What a program's kernel is compiled for. None of it changes a result's bits.
struct Variant {
  // The shape that suits the device and the program. `item_bytes` is what a thread holds for each element of a run.
  Variant(std::string_view source_file, const Limits& limits, const Program& program, int item_bytes, int most_runs);

  std::string_view file;
  int threads;
  int width;           // the most elements in a run
  int batch;           // the runs that a thread loads at once
  int own_tracks = 0;  // after the position

  // Transposing maps.
  uint32_t turned_inputs = 0;  // a bit for each
  int side = 0;

  // Reductions and scans.
  int slots = 0;        // the items that a task works on
  int board_slots = 0;  // with room for what the kernel keeps beside them
  bool board_is_local = true;
  bool reads_partials = false;
  bool one_lane = false;  // a run is consecutive items of a pass's only lane
  bool nested = false;    // several axes are reduced
};

// One launch of a program's kernel. The caller adds the parameters that only its kernel has.
class Launch : public Parameters {
 public:
  // `steps` are between the elements of a run.
  Launch(KernelQueue& queue, const ExpressionOp& op, const Variant& variant, const Space& space, const Walk& walk,
         const Tracks& steps);

  void add_tracks(std::string_view name, const Tracks& values) { pass_tracks(*this, name, values, tracks_); }
  // Shares the tasks out among groups, in consecutive ranges.
  void run(int64_t tasks);

 private:
  [[nodiscard]] std::string source() const;

  KernelQueue& queue_;
  const ExpressionOp& op_;
  const Variant& variant_;
  int reads_;
  int tracks_;
  int rank_capacity_;
};

// The bytes of one element of every input, and of one accumulator.
int input_bytes(const Program& program);
int accumulator_bytes(const Program& program);

}  // namespace ballast::kernels
