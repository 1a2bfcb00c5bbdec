#pragma once

#include <immintrin.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <type_traits>
#include <utility>

#include "backend/matrix.hpp"
#include "backends/cpu/isa.hpp"
#include "base/half.hpp"
#include "base/scalar.hpp"

// Real and complex arithmetic on vectors of any width, for *.isa.cpp alone.
namespace ballast::cpu::BALLAST_ISA {

template <class Real>
struct Complex {
  Real real;
  Real imag;
};
enum class Float16 : uint16_t {};
enum class BFloat16 : uint16_t {};

template <class T>
constexpr bool kIsComplex = std::is_class_v<T>;
template <class T>
constexpr bool kIs16Bit = std::is_enum_v<T>;
template <class T>
using Computed = std::conditional_t<kIs16Bit<T>, float, T>;
template <class T>
using RealOf = std::conditional_t<sizeof(T) == (kIsComplex<T> ? 16 : 8), double, float>;
template <class T>
constexpr int kLanes = kVectorBytes / sizeof(T);

// Each calls f with a value of the dtype's element type.
template <class F>
void with_wide_type(DType dtype, F f) {
  if (dtype == DType::float32) return f(float{});
  if (dtype == DType::float64) return f(double{});
  return dtype == DType::complex64 ? f(Complex<float>{}) : f(Complex<double>{});
}

template <class F>
void with_float_type(DType dtype, F f) {
  if (!is_16_bit(dtype)) return with_wide_type(dtype, f);
  return dtype == DType::float16 ? f(Float16{}) : f(BFloat16{});
}

template <class T>
T element_of(Coefficient value) {
  if constexpr (kIsComplex<T>) {
    return {static_cast<RealOf<T>>(value.real), static_cast<RealOf<T>>(value.imag)};
  } else {
    return static_cast<T>(value.real);
  }
}

// The first element of batch item 0 of a Matrix or a Vector.
template <class T, class Operand>
T* start_of(const Operand& operand) {
  return static_cast<T*>(operand.memory) + operand.offset;
}

template <class Element, int kBytes>
struct VectorOf {
  using Type [[gnu::vector_size(kBytes)]] = Element;
};

// Calls f with each of 0 to kCount - 1 as a constant, so that arrays of vectors stay in registers.
template <int kCount, class F>
[[gnu::always_inline]] inline void unrolled(F f) {
  [&]<int... kIndex>(std::integer_sequence<int, kIndex...>) __attribute__((always_inline)) {
    (f(std::integral_constant<int, kIndex>{}), ...);
  }(std::make_integer_sequence<int, kCount>{});
}

// kCount elements in one register. Where they do not fill it, the other lanes load as 0 and are never stored.
template <class T, int kCount>
struct Pack {
  using Real = RealOf<T>;
  static constexpr int kSize = kCount;
  static constexpr int kParts = kIsComplex<T> ? 2 : 1;
  static constexpr int kBytes = kCount * sizeof(T);
  static constexpr int kRegisterBytes = std::max(kBytes, 16);
  static constexpr int kReals = kRegisterBytes / sizeof(Real);
  using Register = typename VectorOf<Real, kRegisterBytes>::Type;
  using Lane = std::conditional_t<sizeof(Real) == 4, int32_t, int64_t>;
  using Bits = typename VectorOf<Lane, kRegisterBytes>::Type;

  Register v;

  static Pack load(const T* from) { return {read<Register, kBytes>(from)}; }
  void store(T* to) const { write<kBytes>(to, v); }

  using Half = Pack<T, kCount / 2>;
  static Pack joined(Half low, Half high) {
    return [=]<int... kLane>(std::integer_sequence<int, kLane...>) {
      constexpr int kGap = Half::kReals - kReals / 2;
      return Pack{__builtin_shufflevector(low.v, high.v, (kLane < kReals / 2 ? kLane : kLane + kGap)...)};
    }(std::make_integer_sequence<int, kReals>{});
  }
  template <int kWhich>
  [[nodiscard]] Half half() const {
    return [this]<int... kLane>(std::integer_sequence<int, kLane...>) {
      return Half{__builtin_shufflevector(v, v, (kLane + kWhich * kReals / 2)...)};
    }(std::make_integer_sequence<int, Half::kReals>{});
  }

  static Pack load(const BFloat16* from) { return {Register(__builtin_convertvector(read_halves(from), Bits) << 16)}; }
  void store(BFloat16* to) const { narrow<to_bfloat16>(to); }

  static Pack load(const Float16* from) {
#ifdef __F16C__
    if constexpr (kRegisterBytes == 16) return {_mm_cvtph_ps(read<__m128i, 2 * kCount>(from))};
    if constexpr (kRegisterBytes == 32) return {_mm256_cvtph_ps(read<__m128i, 16>(from))};
    if constexpr (kRegisterBytes == 64) return {_mm512_cvtph_ps(read<__m256i, 32>(from))};
#else
    Pack result{};
    for (int i = 0; i < kCount; ++i) result.v[i] = from_float16(static_cast<uint16_t>(from[i]));
    return result;
#endif
  }
  void store(Float16* to) const {
#ifdef __F16C__
    if constexpr (kRegisterBytes == 16) write<2 * kCount>(to, _mm_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT));
    if constexpr (kRegisterBytes == 32) write<16>(to, _mm256_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT));
    if constexpr (kRegisterBytes == 64) write<32>(to, _mm512_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT));
#else
    narrow<to_float16>(to);
#endif
  }

  template <class Stored>
  static Pack gather(const Stored* from, int64_t stride) {
    if constexpr (kCount == 1) {
      return load(from);
    } else {
      return [=]<int... kLane>(std::integer_sequence<int, kLane...>) {
        return Pack{Register{Pack<T, 1>::load(from + kLane / kParts * stride).v[kLane % kParts]...}};
      }(std::make_integer_sequence<int, kBytes / sizeof(Real)>{});
    }
  }

  Pack operator-() const { return {-v}; }
  friend Pack operator+(Pack a, Pack b) { return {a.v + b.v}; }
  friend Pack operator-(Pack a, Pack b) { return {a.v - b.v}; }

  // What add_product needs to know: the sign bits that make i * x, or -i * x, of x with its parts swapped.
  static Bits turn(bool conjugate) { return signs(0) ^ ((signs(0) | signs(1)) & (Bits{} - Lane{conjugate})); }

  // Adds x * factor, with the factor conjugated if `turn` says so: x * (p + qi) = x * p + (i * x) * q.
  void add_product(Pack x, const T& factor, Bits turn) {
    if constexpr (kIsComplex<T>) {
      v = fused(x.turned(turn), splat(factor.imag), fused(x.v, splat(factor.real), v));
    } else {
      v = fused(x.v, splat(factor), v);
    }
  }
  void add_product(Pack x, Pack factors, Bits turn) {
    if constexpr (kIsComplex<T>) {
      v = fused(x.turned(turn), shuffled<-1, 1, 0>(factors.v), fused(x.v, shuffled<-2, 0, 0>(factors.v), v));
    } else {
      v = fused(x.v, factors.v, v);
    }
  }

  // Adds x * factor, with x conjugated if asked. For a factor that many x share: it takes all the changes of sign.
  void add_multiple(Pack x, const T& factor, bool conjugate) {
    if constexpr (kIsComplex<T>) {
      x = x.held();
      const Bits flip = Bits{} - Lane{conjugate};
      const auto straight = Register(Bits(splat(factor.real)) ^ (signs(1) & flip));
      const auto crossed = Register(Bits(splat(factor.imag)) ^ (signs(0) & ~flip));
      v = fused(shuffled<-1, 0, 1>(x.v), crossed, fused(x.v, straight, v));
    } else {
      v = fused(x.v, splat(factor), v);
    }
  }

  // A long sum of products, whose changes of sign wait until the end.
  class Dot {
   public:
    void add(Pack x, Pack factors) {
      straight_ = fused(x.v, factors.v, straight_);
      if constexpr (kIsComplex<T>) crossed_ = fused(shuffled<-1, 0, 1>(x.v), factors.v, crossed_);
    }

    // With x = a + bi and factors p + qi, the sums are of (ap, bq) and (bp, aq).
    [[nodiscard]] Pack total(bool conjugate) const {
      if constexpr (kIsComplex<T>) {
        return {from_both<0>() + Register(Bits(from_both<1>()) ^ turn(conjugate))};
      } else {
        return {straight_};
      }
    }

   private:
    template <int kPart>
    [[nodiscard]] Register from_both() const {
      return [this]<int... kLane>(std::integer_sequence<int, kLane...>) {
        return __builtin_shufflevector(straight_, crossed_, (kLane / 2 * 2 + kPart + kLane % 2 * kReals)...);
      }(std::make_integer_sequence<int, kReals>{});
    }

    Register straight_{};
    Register crossed_{};
  };

  // A factor with no imaginary part scales each part alone, so that 1 leaves an infinity as it is.
  [[nodiscard]] Pack scaled(const T& factor) const {
    if constexpr (kIsComplex<T>) {
      const Register straight = v * factor.real;
      return {factor.imag == 0 ? straight : fused(turned(turn(false)), splat(factor.imag), straight)};
    } else {
      return {v * factor};
    }
  }

  // The same for complex elements with a factor each, whose parts fill both lanes of their element.
  [[nodiscard]] Pack scaled(const Complex<Register>& factors) const {
    const Register straight = v * factors.real;
    return {factors.imag == 0 ? straight : fused(turned(turn(false)), factors.imag, straight)};
  }
  [[nodiscard]] Complex<Register> parts() const { return {shuffled<-2, 0, 0>(v), shuffled<-1, 1, 0>(v)}; }

  [[nodiscard]] Pack conjugated(bool apply) const {
    if constexpr (kIsComplex<T>) return {Register(Bits(v) ^ (signs(1) & (Bits{} - Lane{apply})))};
    return *this;
  }

  // A mask for `only`, which makes the other elements 0, or those of `others`.
  static Bits lanes_from(int64_t first) {
    return [first]<int... kLane>(std::integer_sequence<int, kLane...>) {
      return Bits{kLane / kParts...} >= static_cast<Lane>(first);
    }(std::make_integer_sequence<int, kReals>{});
  }
  [[nodiscard]] Pack only(Bits lanes) const { return {Register(Bits(held().v) & lanes)}; }
  [[nodiscard]] Pack only(Bits lanes, Pack others) const { return {lanes ? v : others.v}; }

  // Does not touch the memory of the other elements.
  static Pack load_only(Bits lanes, const T* from)
    requires(kBytes == kVectorBytes)
  {
#if defined(__AVX512F__)
    return {Register(_mm512_maskz_loadu_epi32(_mm512_movepi32_mask(__m512i(lanes)), from))};
#elif defined(__AVX2__)
    return {Register(_mm256_maskload_epi32(reinterpret_cast<const int*>(from), __m256i(lanes)))};
#else
    Pack result{};
    for (int i = 0; i < kReals; ++i) result.v[i] = lanes[i] != 0 ? reinterpret_cast<const Real*>(from)[i] : 0;
    return result;
#endif
  }

  // The first kSums of a0 + a1, a2 + a3, ..., b0 + b1, ...
  template <int kSums>
  static Pack<T, kSums> pair_sums(Pack a, Pack b) {
    return [=]<int... kLane>(std::integer_sequence<int, kLane...>) {
      return Pack<T, kSums>{__builtin_shufflevector(a.v, b.v, (kLane + kLane / kParts * kParts)...) +
                            __builtin_shufflevector(a.v, b.v, (kLane + (kLane / kParts + 1) * kParts)...)};
    }(std::make_integer_sequence<int, Pack<T, kSums>::kReals>{});
  }

  // Makes a load one plain instruction. The compiler would repeat it for each use, perhaps across two cache lines, or
  // merge a mask into it, which hides it from the processor's prefetcher.
  [[nodiscard]] Pack held() const {
    Register value = v;
    asm("" : "+v"(value));
    return {value};
  }

  [[nodiscard]] T sum() const {
    if constexpr (kCount == 1) {
      T total;
      store(&total);
      return total;
    } else if constexpr (kBytes <= 16) {
      return Pack<T, kCount / 2>{v + shuffled<-1, 0, kBytes / sizeof(Real) / 2>(v)}.sum();
    } else {
      return (half<0>() + half<1>()).sum();
    }
  }

 private:
  static Register splat(Real value) { return value - Register{}; }

  static Register fused(Register a, Register b, Register c) {
#ifdef __FMA__
    constexpr bool kSingle = sizeof(Real) == 4;
    if constexpr (kRegisterBytes == 16 && kSingle) return _mm_fmadd_ps(a, b, c);
    if constexpr (kRegisterBytes == 16 && !kSingle) return _mm_fmadd_pd(a, b, c);
    if constexpr (kRegisterBytes == 32 && kSingle) return _mm256_fmadd_ps(a, b, c);
    if constexpr (kRegisterBytes == 32 && !kSingle) return _mm256_fmadd_pd(a, b, c);
    if constexpr (kRegisterBytes == 64 && kSingle) return _mm512_fmadd_ps(a, b, c);
    if constexpr (kRegisterBytes == 64 && !kSingle) return _mm512_fmadd_pd(a, b, c);
#else
    return a * b + c;
#endif
  }

  // Lane i of the result is lane ((i & kAnd) | kOr) ^ kXor.
  template <int kAnd, int kOr, int kXor>
  static Register shuffled(Register from) {
    return [from]<int... kLane>(std::integer_sequence<int, kLane...>) {
      return __builtin_shufflevector(from, from, (((kLane & kAnd) | kOr) ^ kXor)...);
    }(std::make_integer_sequence<int, kReals>{});
  }

  // The sign bit of each real (0) or imaginary (1) part.
  static Bits signs(int part) {
    return [part]<int... kLane>(std::integer_sequence<int, kLane...>) {
      return Bits(Register{(kLane % 2 == part ? -Real{} : Real{})...});
    }(std::make_integer_sequence<int, kReals>{});
  }

  [[nodiscard]] Register turned(Bits turn) const { return Register(Bits(shuffled<-1, 0, 1>(v)) ^ turn); }

  template <class Whole, int kUsed>
  static Whole read(const void* from) {
    if constexpr (kUsed == 2) return Whole(_mm_loadu_si16(from));
    if constexpr (kUsed == 4) return Whole(_mm_cvtsi32_si128(read_whole<int32_t>(from)));
    if constexpr (kUsed == 8) return Whole(_mm_loadu_si64(from));
    if constexpr (kUsed >= 16) return read_whole<Whole>(from);
  }

  template <class Whole>
  static Whole read_whole(const void* from) {
    Whole whole;
    std::memcpy(&whole, from, sizeof whole);
    return whole;
  }

  template <int kUsed, class Whole>
  static void write(void* to, Whole whole) {
    std::memcpy(to, &whole, kUsed);
  }

  static auto read_halves(const void* from) {
    typename VectorOf<uint16_t, 2 * kReals>::Type halves{};
    std::memcpy(&halves, from, 2 * kCount);
    return halves;
  }

  template <uint16_t (*kRound)(float), class Stored>
  void narrow(Stored* to) const {
    float wide[kCount];
    store(wide);
#pragma GCC unroll 1
    for (int i = 0; i < kCount; ++i) to[i] = Stored{kRound(wide[i])};
  }
};

// Lane r of the result is the sum of the lanes of sums[r].
template <int kRows, class P, size_t kVectors>
[[gnu::always_inline]] inline auto totals_of(const std::array<P, kVectors>& sums) {
  if constexpr (kVectors > 1) {
    std::array<P, kVectors / 2> fewer;
    unrolled<kVectors / 2>([&](int i) { fewer[i] = P::template pair_sums<P::kSize>(sums[2 * i], sums[2 * i + 1]); });
    return totals_of<kRows>(fewer);
  } else if constexpr (P::kSize > kRows) {
    return totals_of<kRows>(std::array{P::template pair_sums<P::kSize / 2>(sums[0], sums[0])});
  } else {
    return sums[0];
  }
}

// Covers [first, end) with the widest packs and then ever narrower ones, calling f(an empty pack, its position).
template <class T, int kCount = kLanes<T>, class F>
[[gnu::always_inline]] inline void for_each_pack(int64_t first, int64_t end, F f) {
  if constexpr (kCount == kLanes<T>) {
    for (; first + kCount <= end; first += kCount) f(Pack<T, kCount>{}, first);
    if (first >= end) return;
  } else if (first + kCount <= end) {
    f(Pack<T, kCount>{}, first);
    first += kCount;
  }
  if constexpr (kCount > 1) for_each_pack<T, kCount / 2>(first, end, f);
}

}  // namespace ballast::cpu::BALLAST_ISA
