#pragma once

#include <array>
#include <cstdint>

#include "backend/expression_ops.hpp"
#include "kernels/expr/parameters.hpp"

// A track is a number that changes linearly with the indices. There is one for each input (at least one, for partials
// to use), one for each output, one for the index along the axis that is cut into runs, and a kernel's own last.
namespace ballast::kernels {

using Tracks = std::array<int64_t, kMaxInputs + kMaxOutputs + 2>;

// The axes of an op, with every operand's strides.
struct Space {
  explicit Space(const ExpressionOp& op);

  // Gives a track to memory that starts at 0. It has no stride along any further axes.
  void set_track(int track, const Dims& its_strides);
  [[nodiscard]] int last_axis() const { return shape.rank() - 1; }
  [[nodiscard]] int first_output() const { return reads; }
  [[nodiscard]] int position() const { return reads + writes; }

  Dims shape;
  int reads;
  int writes;
  Tracks origin{};
  std::array<Tracks, kMaxRank + 1> strides{};  // by axis
};

// The axes that a kernel counts through, slowest first.
class Walk {
 public:
  void add_axis(int64_t size, const Tracks& strides);
  // An axis counted in pieces of `width` elements, with the index at which a piece starts on track `position`.
  void add_pieces(int64_t size, const Tracks& strides, int64_t width, int position);

  [[nodiscard]] int rank() const { return sizes_.rank(); }
  [[nodiscard]] int64_t count() const { return sizes_.product(); }

  // As `rank`, `sizes` and `strides`, with room for `capacity` axes.
  void pass(Parameters& parameters, int capacity, int tracks) const;

 private:
  Dims sizes_;
  std::array<Tracks, kMaxRank + 1> strides_;
};

void pass_tracks(Parameters& parameters, std::string_view name, const Tracks& values, int tracks);
// In the form that a kernel's `quotient` takes.
void pass_divisor(Parameters& parameters, std::string_view name, int64_t divisor);

}  // namespace ballast::kernels
