#include "backends/cpu/expressions/chunk_loop.hpp"
#include "backends/cpu/expressions/pairs.hpp"

namespace ballast::cpu::BALLAST_ISA {
namespace {

template <class T>
struct PairKernels {
  using S = Simd<T>;
  using Vector = typename S::Vector;
  using Integers = typename Simd<Bits<T>>::Vector;
  using Z = Complex<T>;
  static constexpr int kPairs = S::kLanes / 2;

  // The kernel that applies a lambda of kArity vectors.
  template <int kArity, class F>
  static Kernel on_vectors(F /*lambda*/) {
    return []<size_t... I>(std::index_sequence<I...>) -> Kernel {
      return {[](const Instruction& instruction, std::byte* const* slots, int64_t chunks) {
                for_each_run<kPairs, Z, Z>(instruction, slots, chunks, [](Z* result, auto... operands) {
                  const Z* const at[] = {operands...};
                  S::store(result, F{}(S::load(at[I])...));
                });
              },
              line_loop<F, OnePair<T>, kArity>};
    }(std::make_index_sequence<kArity>{});
  }

  template <int kPart>
  static void split(const Instruction& instruction, std::byte* const* slots, int64_t chunks) {
    for_each_run<S::kLanes, T, Z>(instruction, slots, chunks, [](T* part, const Z* z, auto...) {
      S::store(part, S::template alternate<kPart>(S::load(z), S::load(z + kPairs)));
    });
  }

  static void join(const Instruction& instruction, std::byte* const* slots, int64_t chunks) {
    for_each_run<S::kLanes, Z, T>(instruction, slots, chunks, [](Z* z, const T* re, const T* im, auto) {
      const Vector real = S::load(re);
      const Vector imag = S::load(im);
      S::store(z, S::template zip<0>(real, imag));
      S::store(z + kPairs, S::template zip<1>(real, imag));
    });
  }

  static void taxicab(const Instruction& instruction, std::byte* const* slots, int64_t chunks) {
    for_each_run<S::kLanes, T, Z>(instruction, slots, chunks, [](T* sum, const Z* z, auto...) {
      constexpr auto kSign = std::bit_cast<Bits<T>>(T{-0.0});
      const auto low = std::bit_cast<Vector>(std::bit_cast<Integers>(S::load(z)) & ~kSign);
      const auto high = std::bit_cast<Vector>(std::bit_cast<Integers>(S::load(z + kPairs)) & ~kSign);
      S::store(sum, S::sums_of_pairs(low, high));
    });
  }

  static Kernel kernel(PairOperation operation) {
    switch (operation) {
      case PairOperation::real_part: return {split<0>};
      case PairOperation::imag_part: return {split<1>};
      case PairOperation::join: return {join};
      case PairOperation::taxicab: return {taxicab};
      case PairOperation::conjugate: return on_vectors<1>([](auto z) { return negate_part<1>(z); });
      case PairOperation::add: return on_vectors<2>([](auto z, auto w) { return z + w; });
      case PairOperation::subtract: return on_vectors<2>([](auto z, auto w) { return z - w; });
      case PairOperation::multiply_parts: return on_vectors<2>([](auto z, auto w) { return z * w; });
      case PairOperation::multiply: return on_vectors<2>(Product<false>{});
      case PairOperation::conjugate_multiply: return on_vectors<2>(Product<true>{});
      case PairOperation::multiply_parts_add: return on_vectors<3>([](auto z, auto w, auto u) { return z * w + u; });
      default: return on_vectors<3>([](auto z, auto w, auto u) { return Product<false>{}(z, w) + u; });
    }
  }
};

}  // namespace

Kernel pair_kernel(PairOperation operation, DType part) {
  return part == DType::float32 ? PairKernels<float>::kernel(operation) : PairKernels<double>::kernel(operation);
}

}  // namespace ballast::cpu::BALLAST_ISA
