#include "backends/cpu/expressions/line_loop.hpp"

// Loops that turn two lines into two, reading and writing each element once.
namespace ballast::cpu::BALLAST_ISA {
namespace {

// f(x, y) gives both results, for numbers and vectors alike. An element has kParts numbers.
template <class T, int kParts, class F>
[[gnu::always_inline]] inline void run_twins(Line x, Line y, Line first, Line second, int64_t count, F f) {
  constexpr int64_t kBytes = kParts * sizeof(T);
  const auto apply = [&]<class Number>(Number /*type*/, int64_t elements) __attribute__((always_inline)) {
    const auto [u, v] = f(load_element<Number>(x.first), load_element<Number>(y.first));
    __builtin_memcpy(first.first, &u, sizeof u);
    __builtin_memcpy(second.first, &v, sizeof v);
    for (Line* line : {&x, &y, &first, &second}) *line = line->from(elements);
  };
  if (x.step == kBytes && y.step == kBytes && first.step == kBytes && second.step == kBytes) {
    constexpr int64_t kAtOnce = kVectorBytes / kBytes;
#pragma GCC unroll 2
    for (; count >= kAtOnce; count -= kAtOnce) apply(typename Simd<T>::Vector{}, kAtOnce);
  }
  using Element = std::conditional_t<kParts == 1, T, typename Simd<T, kBytes>::Vector>;
  constexpr int kRun = 32 / kBytes;
  for (; count >= kRun; count -= kRun) {
    prefetch_along<kBytes>(x);
    prefetch_along<kBytes>(y);
#pragma GCC unroll 8
    for (int i = 0; i < kRun; ++i) apply(Element{}, 1);
  }
  for (; count > 0; --count) apply(Element{}, 1);
}

template <class T, int kParts>
void exchange(const Line* lines, int64_t count) {
  run_twins<T, kParts>(lines[0], lines[1], lines[2], lines[3], count, [](auto x, auto y) { return std::pair{y, x}; });
}

template <class T>
void rotate(const Line* lines, int64_t count) {
  const auto c = load_element<T>(lines[0].first);
  const auto s = load_element<T>(lines[2].first);
  run_twins<T, 1>(lines[1], lines[3], lines[4], lines[5], count,
                  [c, s](auto x, auto y) { return std::pair{c * x + s * y, c * y - s * x}; });
}

}  // namespace

LineLoop exchange_loop(int64_t bytes) {
  switch (bytes) {
    case 4: return exchange<uint32_t, 1>;
    case 8: return exchange<uint64_t, 1>;
    case 16: return exchange<uint64_t, 2>;
    default: return nullptr;
  }
}

LineLoop rotation_loop(DType type) { return type == DType::float32 ? rotate<float> : rotate<double>; }

}  // namespace ballast::cpu::BALLAST_ISA
