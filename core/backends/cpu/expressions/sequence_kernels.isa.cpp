#include <algorithm>
#include <functional>

#include "backends/cpu/expressions/arithmetic.hpp"
#include "backends/cpu/expressions/kernels.hpp"
#include "backends/cpu/expressions/simd.hpp"

// Reductions of short rows, each with its lanes in registers.
namespace ballast::cpu::BALLAST_ISA {
namespace {

constexpr int kMostVectors = 32;

template <class T, class Combine, int kBytes>
T halve_within(typename Simd<T, kBytes>::Vector lanes) {
  if constexpr (kBytes == 2 * sizeof(T)) {
    return Combine{}(T{lanes[0]}, T{lanes[1]});
  } else {
    using Half = Simd<T, kBytes / 2>;
    return halve_within<T, Combine, kBytes / 2>(
        Combine{}(Half::shuffle(lanes, lanes, [](int i) { return i; }),
                  Half::shuffle(lanes, lanes, [](int i) { return i + Half::kLanes; })));
  }
}

// The last `count` lanes, and then zeros.
template <class S>
typename S::Vector last_lanes(typename S::Vector lanes, int64_t count) {
  const typename S::Vector padded[2]{lanes};
  return S::load(reinterpret_cast<const char*>(&padded[1]) - count * sizeof lanes[0]);
}

// No sequence is shorter than kLanes.
template <class T, class Combine, class Term, int kLanes>
void fold_sequences(void* totals, const void* first, const void* second, const Rows& rows) {
  const int64_t length = rows.width;
  const int64_t lead = rows.lead;
  constexpr int kBytes = std::min<int>(kLanes * sizeof(T), kVectorBytes);
  using S = Simd<T, kBytes>;
  constexpr int kVectors = kLanes / S::kLanes;
  const int64_t whole = length / kLanes * kLanes;
  const int64_t rest = length - whole;
  const int64_t odd = length % S::kLanes;
  typename S::Vector positions;
  for (int i = 0; i < S::kLanes; ++i) positions[i] = i;
  const auto is_odd = positions < static_cast<T>(odd);

  const auto* a = static_cast<const T*>(first);
  const auto* b = static_cast<const T*>(second);
  const auto term = [&](int64_t at) { return Term{}(S::load(a + at), S::load(b + at)); };
  // `odd_terms` stands in for `term` where the sequence ends within a vector.
  const auto total_of = [&](auto odd_terms) __attribute__((always_inline)) {
    typename S::Vector lanes[kVectors];
    prefetch<kLanes * sizeof(T)>(a, lead);
#pragma GCC unroll 32
    for (int v = 0; v < kVectors; ++v) lanes[v] = term(v * S::kLanes);
    for (int64_t at = kLanes; at < whole; at += kLanes) {
      prefetch<kLanes * sizeof(T)>(a + at, lead);
#pragma GCC unroll 32
      for (int v = 0; v < kVectors; ++v) lanes[v] = Combine{}(lanes[v], term(at + v * S::kLanes));
    }
#pragma GCC unroll 32
    for (int v = 0; v < kVectors; ++v) {
      if (v * S::kLanes >= rest) break;
      const bool is_whole = (v + 1) * S::kLanes <= rest;
      const int64_t at = whole + v * S::kLanes;
      const auto further = Combine{}(lanes[v], is_whole ? term(at) : odd_terms(at));
      lanes[v] = is_whole ? further : is_odd ? further : lanes[v];
    }
#pragma GCC unroll 5
    for (int half = kVectors / 2; half > 0; half /= 2) {
#pragma GCC unroll 16
      for (int v = 0; v < half; ++v) lanes[v] = Combine{}(lanes[v], lanes[v + half]);
    }
    return halve_within<T, Combine, kBytes>(lanes[0]);
  };
  auto* total = static_cast<T*>(totals);
  for (int64_t count = rows.count; count > 1; --count, a += length, b += length) *total++ = total_of(term);
  // Nothing may follow the last sequence, so its odd terms are moved down from a vector that ends with them.
  const auto moved = last_lanes<S>(term(length - S::kLanes), odd);
  *total = total_of([moved](int64_t /*at*/) { return moved; });
}

template <class T, int kLanes = 4, class Combine, class Term>
SequenceKernel with_lanes(Combine combine, Term term, int lanes) {
  if constexpr (kLanes * sizeof(T) > kMostVectors * kVectorBytes) {
    return nullptr;
  } else {
    return lanes == kLanes ? fold_sequences<T, Combine, Term, kLanes> : with_lanes<T, 2 * kLanes>(combine, term, lanes);
  }
}

template <class T>
SequenceKernel kernel(Opcode combine, std::optional<Opcode> term, int lanes) {
  constexpr auto kItself = [](auto a, auto /*b*/) { return a; };
  if (term == Opcode::multiply) return with_lanes<T>(std::plus{}, std::multiplies{}, lanes);
  if (term == Opcode::abs) return with_lanes<T>(std::plus{}, [](auto a, auto /*b*/) { return magnitude(a); }, lanes);
  if (term) return nullptr;
  switch (combine) {
    case Opcode::add: return with_lanes<T>(std::plus{}, kItself, lanes);
    case Opcode::min: return with_lanes<T>([](auto a, auto b) { return minimum(a, b); }, kItself, lanes);
    case Opcode::max: return with_lanes<T>([](auto a, auto b) { return maximum(a, b); }, kItself, lanes);
    default: return nullptr;
  }
}

}  // namespace

SequenceKernel sequence_kernel(Opcode combine, DType type, std::optional<Opcode> term, int lanes) {
  if (type == DType::float32) return kernel<float>(combine, term, lanes);
  return type == DType::float64 ? kernel<double>(combine, term, lanes) : nullptr;
}

}  // namespace ballast::cpu::BALLAST_ISA
