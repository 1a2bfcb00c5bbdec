// Calls any C function in a loop, so that no interpreter stands between two calls.

#include <cstddef>
#include <cstdint>
#include <utility>

namespace {

// On x86-64 and AArch64, integers and pointers fill their registers and then the stack whatever floats lie between
// them, and a function ignores arguments past its own. So one signature serves all that take up to eight floats.
template <size_t... I, size_t... R>
void repeat(void (*function)(), const int64_t* integers, const double* reals, int64_t count,
            std::index_sequence<I...> /*integers*/, std::index_sequence<R...> /*reals*/) {
  const auto call = reinterpret_cast<void (*)(decltype(+integers[I])..., decltype(+reals[R])...)>(function);
  for (int64_t i = 0; i < count; ++i) call(integers[I]..., reals[R]...);
}

}  // namespace

extern "C" void bench_repeat(void (*function)(), const int64_t* integers, const double* reals, int64_t count) {
  repeat(function, integers, reals, count, std::make_index_sequence<16>(), std::make_index_sequence<8>());
}
