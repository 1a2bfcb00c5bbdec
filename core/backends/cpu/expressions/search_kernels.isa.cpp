#include <immintrin.h>

#include <algorithm>

#include "backends/cpu/expressions/arithmetic.hpp"
#include "backends/cpu/expressions/chunk_loop.hpp"

namespace ballast::cpu::BALLAST_ISA {
namespace {

// For numbers and vectors alike.
template <bool kGreatest, class T>
T extreme(T a, T b) {
  if constexpr (kGreatest) {
    return a > b ? a : b;
  } else {
    return a < b ? a : b;
  }
}

template <SearchKey kKey, class Vector>
Vector key_of(Vector values) {
  if constexpr (kKey == SearchKey::value) {
    return values;
  } else {
    const Vector magnitudes = magnitude(values);
    return kKey == SearchKey::magnitude ? magnitudes : -magnitudes;
  }
}

template <class Vector>
auto is_nan(Vector values) {
  return values != values;
}

// A bit for each byte of a comparison's result.
template <class Truths>
uint64_t true_bytes(Truths truths) {
  if constexpr (sizeof truths == 64) {
    return _mm512_movepi8_mask(std::bit_cast<__m512i>(truths));
  } else if constexpr (sizeof truths == 32) {
    return static_cast<uint32_t>(_mm256_movemask_epi8(std::bit_cast<__m256i>(truths)));
  } else if constexpr (sizeof truths == 16) {
    return _mm_movemask_epi8(std::bit_cast<__m128i>(truths));
  } else {
    return truths[0] != 0 ? 1 : 0;
  }
}

// Calls f with the widest Simd that `count` elements fill, so that a last vector can overlap the one before.
template <class T, int kBytes = kVectorBytes, class F>
[[gnu::always_inline]] inline auto with_vectors_within(int64_t count, F f) {
  if constexpr (kBytes < 16) {
    return f(Simd<T, sizeof(T)>{});
  } else {
    return count >= Simd<T, kBytes>::kLanes ? f(Simd<T, kBytes>{}) : with_vectors_within<T, kBytes / 2>(count, f);
  }
}

// Where the second vector starts. It overlaps the first, so that no later one straddles two cache lines.
template <class S, class T>
int64_t first_aligned(const T* values) {
  return S::kLanes - reinterpret_cast<uintptr_t>(values) / sizeof(T) % S::kLanes;
}

template <class S, bool kGreatest, int kHalf = S::kLanes / 2>
auto extreme_lane(typename S::Vector lanes) {
  if constexpr (kHalf == 0) {
    return lanes[0];
  } else {
    const auto partners = S::shuffle(lanes, lanes, [](int i) { return i ^ kHalf; });
    return extreme_lane<S, kGreatest, kHalf / 2>(extreme<kGreatest>(lanes, partners));
  }
}

// NaN if any key is.
template <class S, SearchKey kKey, bool kGreatest, class T>
T extreme_of(const T* values, int64_t count, int64_t lead) {
  const auto first = key_of<kKey>(S::load(values));
  std::array lanes{first, first, first, first};
  const auto take = [&](int k, int64_t at) {
    const auto keys = key_of<kKey>(S::load(values + at));
    lanes[k] = extreme<kGreatest>(keys, lanes[k]);
    return is_nan(keys);
  };
  auto nans = is_nan(first) | take(1, count - S::kLanes);
  int64_t at = first_aligned<S>(values);
  for (; at + 4 * S::kLanes <= count; at += 4 * S::kLanes) {
    prefetch<4 * sizeof first>(values + at, lead);
    nans |= take(0, at) | take(1, at + S::kLanes) | take(2, at + 2 * S::kLanes) | take(3, at + 3 * S::kLanes);
  }
  for (; at + S::kLanes < count; at += S::kLanes) nans |= take(0, at);
  if (true_bytes(nans) != 0) return std::numeric_limits<T>::quiet_NaN();
  return extreme_lane<S, kGreatest>(
      extreme<kGreatest>(extreme<kGreatest>(lanes[0], lanes[1]), extreme<kGreatest>(lanes[2], lanes[3])));
}

// -1 if there is none.
template <class S, class T, class Matches>
int64_t first_match(const T* values, int64_t count, int64_t lead, Matches matches) {
  const auto test = [&](int64_t at) { return matches(S::load(values + at)); };
  int64_t at = 0;
  if (true_bytes(test(0)) == 0) {
    for (at = first_aligned<S>(values); at + 4 * S::kLanes <= count; at += 4 * S::kLanes) {
      prefetch<4 * S::kLanes * sizeof(T)>(values + at, lead);
      if (true_bytes(test(at) | test(at + S::kLanes) | test(at + 2 * S::kLanes) | test(at + 3 * S::kLanes)) != 0) break;
    }
  }
  for (; at < count; at += S::kLanes) {
    const int64_t from = std::min(at, count - S::kLanes);
    if (const uint64_t found = true_bytes(test(from))) return from + std::countr_zero(found) / int{sizeof(T)};
  }
  return -1;
}

template <class T, SearchKey kKey, bool kGreatest>
void search(const void* memory, int64_t position, int64_t count, Leader& leader) {
  using Limits = std::numeric_limits<T>;
  const auto* values = static_cast<const T*>(memory);
  with_vectors_within<T>(count, [&]<class S>(S /*width*/) {
    T key = extreme_of<S, kKey, kGreatest>(values, count, leader.lead);
    const T best = load_element<T>(&leader.key);
    if (leader.position >= 0 && (kGreatest ? key <= best : key >= best)) return;
    leader.is_final = Limits::is_integer ? key == (kGreatest ? Limits::max() : Limits::min()) : std::isnan(key);
    leader.position = position;
    if (leader.is_located) {
      const auto equals_key = [key](auto some) { return key_of<kKey>(some) == key; };
      const int64_t at = std::isnan(key) ? first_match<S>(values, count, 0, is_nan<typename S::Vector>)
                                         : first_match<S>(values, count, 0, equals_key);
      leader.position += at;
      key = key_of<kKey>(values[at]);  // a zero or a NaN matches others with different bits
    }
    leader.key = std::bit_cast<std::conditional_t<sizeof(T) == 1, uint8_t, Bits<T>>>(key);
  });
}

// With only two keys, the first that is wanted ends the search.
template <bool kWanted>
void search_truths(const void* memory, int64_t position, int64_t count, Leader& leader) {
  const int64_t at = with_vectors_within<uint8_t>(count, [&]<class S>(S /*width*/) {
    return first_match<S>(static_cast<const uint8_t*>(memory), count, leader.lead,
                          [](auto bytes) { return kWanted ? bytes != 0 : bytes == 0; });
  });
  leader.is_final = at >= 0;
  if (!leader.is_final && leader.position >= 0) return;
  leader.position = position + std::max<int64_t>(at, 0);
  leader.key = leader.is_final == kWanted ? 1 : 0;
}

template <class T, bool kGreatest>
void pick(Candidates result, Candidates earlier, Candidates later, int64_t count) {
#pragma omp simd
  for (int64_t k = 0; k < count; ++k) {
    const T v = static_cast<const T*>(earlier.values)[k];
    const T w = static_cast<const T*>(later.values)[k];
    const int64_t i = static_cast<const int64_t*>(earlier.indices)[k];
    const int64_t j = static_cast<const int64_t*>(later.indices)[k];
    const auto beats = [](T a, T b) { return !(kGreatest ? a <= b : a >= b) & (b == b); };
    const bool second = beats(w, v) | (!beats(v, w) & (j < i));
    static_cast<T*>(result.values)[k] = second ? w : v;
    static_cast<int64_t*>(result.indices)[k] = second ? j : i;
  }
}

template <class T, SearchKey kKey>
SearchKernel either_way(bool greatest) {
  return greatest ? search<T, kKey, true> : search<T, kKey, false>;
}

}  // namespace

PickKernel pick_kernel(DType type, bool greatest) {
  return with_type(type, [&]<class T>(T) { return greatest ? pick<T, true> : pick<T, false>; });
}

SearchKernel search_kernel(DType type, SearchKey key, bool greatest) {
  if (key == SearchKey::truth) return greatest ? search_truths<true> : search_truths<false>;
  if (type == DType::uint8) return either_way<uint8_t, SearchKey::value>(greatest);
  return with_type(type, [&]<class T>(T) {
    if constexpr (std::is_floating_point_v<T>) {
      if (key == SearchKey::magnitude) return either_way<T, SearchKey::magnitude>(greatest);
      if (key == SearchKey::negated_magnitude) return either_way<T, SearchKey::negated_magnitude>(greatest);
    }
    return either_way<T, SearchKey::value>(greatest);
  });
}

}  // namespace ballast::cpu::BALLAST_ISA
