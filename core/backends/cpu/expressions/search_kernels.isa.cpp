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

template <SearchKey kKey, class T, class Number>
Number key_of(Number value) {
  if constexpr (kKey == SearchKey::value) {
    return value;
  } else {
    using Integer = std::conditional_t<std::is_same_v<Number, T>, Bits<T>, typename Simd<Bits<T>>::Vector>;
    constexpr auto kSign = std::bit_cast<Bits<T>>(T{-0.0});
    const auto bits = std::bit_cast<Integer>(value);
    return std::bit_cast<Number>(kKey == SearchKey::magnitude ? bits & ~kSign : bits | kSign);
  }
}

// NaN if any key is.
template <class T, SearchKey kKey, bool kGreatest>
T extreme_of(const T* values, int64_t count) {
  using S = Simd<T>;
  constexpr int64_t kRun = 4 * S::kLanes;
  T best = key_of<kKey, T>(values[0]);
  bool nan = false;
  if (count < kRun) {
    for (int64_t i = 0; i < count; ++i) {
      best = extreme<kGreatest>(key_of<kKey, T>(values[i]), best);
      nan |= values[i] != values[i];
    }
  } else {
    const auto first = key_of<kKey, T>(S::load(values));
    std::array lanes{first, first, first, first};
    auto nans = first != first;
    for (int64_t next = 0; next < count; next += kRun) {
      const T* run = values + (next < count - kRun ? next : count - kRun);  // the last overlaps the one before
      decltype(nans) run_nans{};
      for (int k = 0; k < 4; ++k) {
        const auto vector = key_of<kKey, T>(S::load(run + k * S::kLanes));
        lanes[k] = extreme<kGreatest>(vector, lanes[k]);
        run_nans |= vector != vector;
      }
      nans |= run_nans;
    }
    const auto all = extreme<kGreatest>(extreme<kGreatest>(lanes[0], lanes[1]), extreme<kGreatest>(lanes[2], lanes[3]));
    for (int lane = 0; lane < S::kLanes; ++lane) {
      best = extreme<kGreatest>(T{all[lane]}, best);
      nan |= nans[lane] != 0;
    }
  }
  return nan ? std::numeric_limits<T>::quiet_NaN() : best;
}

template <class T, class Matches>
int64_t first_match(const T* values, int64_t count, Matches matches) {
  int64_t at = 0;
  for (const int64_t run : {8 * kChunk, kChunk}) {
    for (; at + run < count; at += run) {
      Bits<T> found = 0;
#pragma omp simd reduction(| : found)
      for (int64_t i = 0; i < run; ++i) found |= matches(values[at + i]) ? ~Bits<T>{0} : 0;
      if (found != 0) break;
    }
  }
  while (at < count - 1 && !matches(values[at])) ++at;
  return at;
}

template <class T, SearchKey kKey, bool kGreatest>
int64_t search(const void* memory, int64_t count, void* best_memory, bool fresh) {
  const auto* values = static_cast<const T*>(memory);
  T& best = *static_cast<T*>(best_memory);
  if (!fresh && best != best) return -1;
  const T found = extreme_of<T, kKey, kGreatest>(values, count);
  if (!fresh && (kGreatest ? found <= best : found >= best)) return -1;
  const int64_t at = found != found
                         ? first_match(values, count, [](T value) { return value != value; })
                         : first_match(values, count, [found](T value) { return key_of<kKey, T>(value) == found; });
  best = key_of<kKey, T>(values[at]);
  return at;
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
  return with_type(type, [&]<class T>(T) {
    if constexpr (std::is_floating_point_v<T>) {
      if (key == SearchKey::magnitude) return either_way<T, SearchKey::magnitude>(greatest);
      if (key == SearchKey::negated_magnitude) return either_way<T, SearchKey::negated_magnitude>(greatest);
    }
    return either_way<T, SearchKey::value>(greatest);
  });
}

}  // namespace ballast::cpu::BALLAST_ISA
