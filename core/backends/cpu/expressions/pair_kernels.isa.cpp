#include "backends/cpu/expressions/arithmetic.hpp"
#include "backends/cpu/expressions/chunk_loop.hpp"

// Complex numbers as they lie in memory, with real and imaginary parts in alternate lanes.
namespace ballast::cpu::BALLAST_ISA {
namespace {

template <class T, int kBytes = kVectorBytes>
struct Pairs {
  using S = Simd<T, kBytes>;
  using Vector = typename S::Vector;
  using Integers = typename Simd<Bits<T>, kBytes>::Vector;
  using Complex = std::array<T, 2>;
  static constexpr int kPairs = S::kLanes / 2;
  static constexpr auto kSign = std::bit_cast<Bits<T>>(T{-0.0});

  // Each pair becomes (its part kFirst, its part kSecond).
  template <int kFirst, int kSecond>
  static Vector pick(Vector z) {
    return S::shuffle(z, z, [](int i) { return i - i % 2 + (i % 2 == 0 ? kFirst : kSecond); });
  }

  template <int kPart>
  static Vector negate_part(Vector z) {
    Integers signs{};
    for (int i = kPart; i < S::kLanes; i += 2) signs[i] = kSign;
    return std::bit_cast<Vector>(std::bit_cast<Integers>(z) ^ signs);
  }

  // (a + bi)(c + di) = (ac, ad) + (-bd, bc), and a conjugate only moves that minus.
  template <bool kConjugate>
  static Vector product(Vector z, Vector w) {
    return pick<0, 0>(z) * w + negate_part<kConjugate ? 1 : 0>(pick<1, 1>(z) * pick<1, 0>(w));
  }

  // The kernel that applies a lambda of up to three vectors.
  template <class F>
  static Kernel on_vectors(F /*lambda*/) {
    return [](const Instruction& instruction, std::byte* const* slots, int64_t chunks) {
      for_each_run<kPairs, Complex, Complex>(instruction, slots, chunks, [](Complex* result, auto... operands) {
        S::store(result, F{}(S::load(operands)...));
      });
    };
  }

  template <int kPart>
  static void split(const Instruction& instruction, std::byte* const* slots, int64_t chunks) {
    for_each_run<S::kLanes, T, Complex>(instruction, slots, chunks, [](T* part, const Complex* z, auto...) {
      S::store(part, S::template alternate<kPart>(S::load(z), S::load(z + kPairs)));
    });
  }

  static void join(const Instruction& instruction, std::byte* const* slots, int64_t chunks) {
    for_each_run<S::kLanes, Complex, T>(instruction, slots, chunks, [](Complex* z, const T* re, const T* im, auto) {
      const Vector real = S::load(re);
      const Vector imag = S::load(im);
      S::store(z, S::template zip<0>(real, imag));
      S::store(z + kPairs, S::template zip<1>(real, imag));
    });
  }

  static void taxicab(const Instruction& instruction, std::byte* const* slots, int64_t chunks) {
    for_each_run<S::kLanes, T, Complex>(instruction, slots, chunks, [](T* sum, const Complex* z, auto...) {
      const auto low = std::bit_cast<Vector>(std::bit_cast<Integers>(S::load(z)) & ~kSign);
      const auto high = std::bit_cast<Vector>(std::bit_cast<Integers>(S::load(z + kPairs)) & ~kSign);
      S::store(sum, S::sums_of_pairs(low, high));
    });
  }

  // Columns from `first` on, of which the last few go to the narrowest vectors.
  template <bool kConjugate, int kRows>
  static void add_products(Complex* lanes, const Complex* z, const Complex* w, int64_t first, int64_t width,
                           bool fresh) {
    int64_t i = first;
    for (; i + kPairs <= width; i += kPairs) {
      const auto term = [&](int row) {
        return product<kConjugate>(S::load(z + row * width + i), S::load(w + row * width + i));
      };
      Vector sum = fresh ? term(0) : S::load(lanes + i) + term(0);
      for (int row = 1; row < kRows; ++row) sum += term(row);
      S::store(lanes + i, sum);
    }
    if constexpr (kPairs > 1) {
      Pairs<T, sizeof(Complex)>::template add_products<kConjugate, kRows>(lanes, z, w, i, width, fresh);
    }
  }

  template <bool kConjugate>
  static void fold_products(void* lanes, const void* a, const void* b, int64_t width, int64_t rows, bool fresh) {
    for (int64_t row = 0, taken = 0; row < rows; row += taken, fresh = false) {
      taken = rows - row < 4 ? 1 : 4;
      const auto add = taken == 1 ? add_products<kConjugate, 1> : add_products<kConjugate, 4>;
      add(static_cast<Complex*>(lanes), static_cast<const Complex*>(a) + row * width,
          static_cast<const Complex*>(b) + row * width, 0, width, fresh);
    }
  }

  static FoldKernel fold_kernel(PairOperation term) {
    if (term == PairOperation::multiply) return fold_products<false>;
    return term == PairOperation::conjugate_multiply ? fold_products<true> : nullptr;
  }

  static Kernel kernel(PairOperation operation) {
    using V = Vector;
    switch (operation) {
      case PairOperation::real_part: return split<0>;
      case PairOperation::imag_part: return split<1>;
      case PairOperation::join: return join;
      case PairOperation::taxicab: return taxicab;
      case PairOperation::conjugate: return on_vectors([](V z, V, V) { return negate_part<1>(z); });
      case PairOperation::add: return on_vectors([](V z, V w, V) { return z + w; });
      case PairOperation::subtract: return on_vectors([](V z, V w, V) { return z - w; });
      case PairOperation::multiply_parts: return on_vectors([](V z, V w, V) { return z * w; });
      case PairOperation::multiply: return on_vectors([](V z, V w, V) { return product<false>(z, w); });
      case PairOperation::conjugate_multiply: return on_vectors([](V z, V w, V) { return product<true>(z, w); });
      case PairOperation::multiply_parts_add: return on_vectors([](V z, V w, V u) { return z * w + u; });
      default: return on_vectors([](V z, V w, V u) { return product<false>(z, w) + u; });
    }
  }
};

}  // namespace

FoldKernel pair_fold_kernel(PairOperation term, DType part) {
  return part == DType::float32 ? Pairs<float>::fold_kernel(term) : Pairs<double>::fold_kernel(term);
}

Kernel pair_kernel(PairOperation operation, DType part) {
  return part == DType::float32 ? Pairs<float>::kernel(operation) : Pairs<double>::kernel(operation);
}

}  // namespace ballast::cpu::BALLAST_ISA
