#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string_view>

#include "kernels/blas/operand.hpp"
#include "kernels/blas/tile.hpp"
#include "kernels/kernel_queue.hpp"

// Launches the BLAS kernels, with the parameters that sources/blas_operands.cl declares.
namespace ballast::kernels {

// The threads of a group: many on a GPU, and on a processor one, which does all of a job in loops that vectorise.
int blas_threads(const KernelQueue& queue);

struct Constant {
  std::string_view name;
  int64_t value;
};

// Names one specialisation of a file of kernels/sources.
struct Specialisation {
  std::string_view file;
  DType input;
  DType output;
  std::initializer_list<Constant> constants;
  std::string_view helpers = {};           // a file that precedes it
  std::initializer_list<Tile> tiles = {};  // with any, the group has tile_threads
};

// Where a product goes: c = alpha * sums + beta * c.
struct Result {
  DType input;
  DType output;
  int64_t batch;
  Coefficient alpha;
  Coefficient beta;
  Operand c;
};

// A Result, whose sums come in `parts` parts. More than one go to `partials` instead.
struct Delivery {
  const Result& result;
  void* partials;
  int64_t parts;
};

class Arguments {
 public:
  explicit Arguments(DType dtype) : is_double_(real_part(dtype) == DType::float64) {}

  // Every kernel's first three parameters: its jobs, and how many of them a group takes.
  void set_jobs(int64_t first, int64_t end, int64_t run) {
    list_[0] = first;
    list_[1] = end;
    list_[2] = run;
  }
  [[nodiscard]] std::span<const Argument> list() const { return {list_.data(), count_}; }

  template <class... Parts>
  void add_all(const Parts&... parts) {
    (add(parts), ...);
  }

 private:
  void add(Argument argument) { list_[count_++] = argument; }
  void add(Coefficient coefficient);
  void add(const Vector& x);
  void add(const Operand& a);
  void add(const Delivery& delivery);

  std::array<Argument, 56> list_;
  size_t count_ = 3;
  bool is_double_;
};

void launch_jobs(KernelQueue& queue, const Specialisation& variant, int64_t jobs, Arguments& arguments);

template <class... Parts>
void launch(KernelQueue& queue, const Specialisation& variant, int64_t jobs, const Parts&... parts) {
  Arguments arguments(variant.input);
  arguments.add_all(parts...);
  launch_jobs(queue, variant, jobs, arguments);
}

// The bytes of a sum of this dtype's products.
constexpr int64_t value_bytes(DType dtype) { return is_16_bit(dtype) ? 4 : size_of(dtype); }

// Room for the parts of a product's sums, and their addition in a fixed order.
class PartialSums {
 public:
  PartialSums(KernelQueue& queue, const Result& result, int64_t parts);

  [[nodiscard]] Delivery delivery() const { return {result_, memory_.get(), parts_}; }
  // Completes the result, once the kernel that was given delivery() is queued.
  void fold() const;

 private:
  [[nodiscard]] int64_t elements() const { return result_.batch * result_.c.rows * result_.c.cols; }

  KernelQueue& queue_;
  const Result& result_;
  int64_t parts_;
  Scratch memory_;
};

}  // namespace ballast::kernels
