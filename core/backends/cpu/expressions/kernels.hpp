#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>

#include "backend/program.hpp"
#include "backends/cpu/isa.hpp"
#include "backends/cpu/prefetch.hpp"

// The loops from which expressions are run, in each instruction set.
namespace ballast::cpu {

// Node kernels work on whole chunks, and so have no code for a remainder. No value that pads a chunk can trap.
inline constexpr int64_t kChunk = 16;

constexpr int64_t padded(int64_t count) { return (count + kChunk - 1) & -kChunk; }

// Between nodes a bool is a 32-bit mask, as a vector comparison gives it.
constexpr int64_t register_bytes(DType type) { return type == DType::boolean ? 4 : size_of(type); }
constexpr uint64_t register_bits(DType type, uint64_t bits) {
  return type == DType::boolean && bits != 0 ? 0xffffffffU : bits;
}

// Elements that lie `step` bytes apart.
struct Line {
  std::byte* first;
  int64_t step;

  [[nodiscard]] Line from(int64_t element) const { return {first + element * step, step}; }
};

struct Instruction;
// `slots` holds the address of each value. The result may lie exactly on an operand of its size.
using ChunkLoop = void (*)(const Instruction& instruction, std::byte* const* slots, int64_t chunks);
// Takes any count of elements, wherever they lie. The operands' lines come first, and then the results'.
using LineLoop = void (*)(const Line* lines, int64_t count);

struct Kernel {
  ChunkLoop on_chunks = nullptr;
  LineLoop on_lines = nullptr;     // for copies, and for arithmetic within one float type or bytes
  ChunkLoop on_first = on_chunks;  // for one chunk, of which only the first element matters

  explicit operator bool() const { return on_chunks != nullptr; }
  bool operator==(const Kernel&) const = default;
};

struct Instruction {
  Kernel kernel;
  void* function = nullptr;  // for a call
  int32_t result = 0;
  int32_t arity = 0;
  std::array<int32_t, 4> operands{};
  // Bytes from one chunk to the next: 0 for a value that is the same for all elements, and so has only one chunk.
  std::array<int32_t, 4> steps{};
};

// A node, perhaps with the nodes that give its first two operands. Its kernel takes their operands in their place.
struct Pattern {
  Opcode opcode;
  DType type;
  DType operand_type;  // of the kernel's first operand
  std::optional<Opcode> left{};
  std::optional<Opcode> right{};
};

// On complex numbers whose parts lie side by side. Each rounds as the same nodes on separate parts would.
enum class PairOperation : uint8_t {
  real_part,
  imag_part,
  join,
  taxicab,  // |re| + |im|
  conjugate,
  add,
  subtract,
  multiply_parts,
  multiply,
  conjugate_multiply,
  multiply_add,
  multiply_parts_add,
};

// Terms that follow each other, in rows as wide as the lanes.
struct Rows {
  int64_t width;
  int64_t count;
  bool fresh;        // the first row replaces the lanes
  int32_t lead = 0;  // kLead, or 0 for terms that are in the cache
};

// Folds each row into `lanes`.
using FoldKernel = void (*)(void* lanes, const void* a, const void* b, const Rows& rows);

// The same for one row of terms, whose operands may lie in steps.
using LineFold = void (*)(void* lanes, Line a, Line b, int64_t width, bool fresh);

// A whole Pass of one tile for each row of terms, which is a sequence of its own.
using SequenceKernel = void (*)(void* totals, const void* a, const void* b, const Rows& rows);

// Kernels for one accumulator component that a single operation combines. They take any count.
struct FoldKernels {
  // result[i] = earlier[i] + later[i], where the result may be either operand.
  void (*combine)(void* result, const void* earlier, const void* later, int64_t count) = nullptr;
  FoldKernel fold = nullptr;
  // The second step of a Pass, where each of `filled` lanes is `width` wide. Without it, `combine` serves.
  void (*halve)(void* lanes, int64_t filled, int64_t width) = nullptr;
  LineFold fold_lines = nullptr;
};

// What a search compares: its values, for floats their magnitudes, which may be negated, or whether bytes are nonzero.
enum class SearchKey : uint8_t { value, magnitude, negated_magnitude, truth };

// The first NaN so far, or else the first extreme key.
struct Leader {
  int32_t lead;           // as in Rows
  bool is_located;        // or else only the key is wanted
  bool is_final = false;  // no later key could beat it
  int64_t position = -1;  // negative until there is one
  uint64_t key = 0;       // its bits, zero-extended
};

// Goes on through `count` more values, of which the first is at `position`.
using SearchKernel = void (*)(const void* values, int64_t position, int64_t count, Leader& leader);

// The combiner of a search, on runs of values and of their indices. The result may be either operand. Where
// values and indices both tie, it is the earlier.
struct Candidates {
  void* values;
  void* indices;
};
using PickKernel = void (*)(Candidates result, Candidates earlier, Candidates later, int64_t count);

// As a FoldKernel on squared moduli, unless some part's magnitude is neither 0 nor in range, which gives false.
using NormKernel = bool (*)(void* lanes, const void* elements, const Rows& rows, double lowest, double highest);

// For whole groups of a scan's tree, where the combiner is addition.
struct RunningSumKernels {
  void (*sum_groups)(void* prefixes, void* totals, const void* items, int64_t groups, int64_t lead) = nullptr;
  void (*add_carries)(void* result, const void* carries, const void* prefixes, int64_t groups) = nullptr;
};

// Strides count elements.
struct Steps {
  int64_t row;
  int64_t col;
};

using RectangleCopy = void (*)(void* target, Steps to, const void* source, Steps from, int64_t rows, int64_t cols);

BALLAST_IN_EACH_ISA(
    // Empty for nodes that are not fused.
    Kernel node_kernel(const Pattern& pattern); Kernel call_kernel(DType type, int arity, bool takes_vectors);
    Kernel byte_kernel(const Pattern& pattern); Kernel pair_kernel(PairOperation operation, DType part);

    // Between elements as stored and their compute_type; empty where those are the same.
    Kernel load_kernel(DType stored, bool imaginary); Kernel store_kernel(DType stored);
    Kernel copy_kernel(int64_t bytes);

    // Loops with two results. The first gives (y, x) of the lines x and y, and is null for fewer than 4 bytes. The
    // second rotates x and y, of the lines c, x, s and y, where c and s have step 0.
    LineLoop exchange_loop(int64_t bytes); LineLoop rotation_loop(DType type);

    // A term is a[i], or else what `term` makes of a[i] and b[i]. All null where there are none.
    FoldKernels fold_kernels(Opcode combine, DType type, std::optional<Opcode> term);
    // A sum of |re| + |im|.
    FoldKernels taxicab_fold_kernels(DType part);
    // The same for complex numbers, which are added or multiplied. Only a sum takes a term, which is a product.
    FoldKernels pair_fold_kernels(Opcode combine, DType part, std::optional<PairOperation> term);
    // Null unless the type is a float, and the lanes fit in registers.
    SequenceKernel sequence_kernel(Opcode combine, DType type, std::optional<Opcode> term, int lanes);
    PickKernel pick_kernel(DType type, bool greatest);
    SearchKernel search_kernel(DType type, SearchKey key, bool greatest); NormKernel norm_kernel(DType stored);
    RunningSumKernels running_sum_kernels(DType type);

    RectangleCopy rectangle_copy(int64_t bytes);
    // Writes past the cache. No other thread may read the target until this one has called `finish_streaming`.
    void stream_bytes(std::byte* target, const std::byte* source, int64_t bytes); void finish_streaming();
    void write_positions(int64_t* target, int64_t first, Steps steps, int64_t rows, int64_t cols);)

}  // namespace ballast::cpu
