// The part of CUDA C++ that our kernels use, for the host's compiler. A kernel that uses more fails to compile here.

typedef unsigned long size_t;

static StandinKernel standin;

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static __attribute__((section("standin_shared")))
#define __syncthreads() standin.barrier()
#define threadIdx standin.thread
#define blockIdx standin.group
#define gridDim standin.groups
#define memcpy __builtin_memcpy

#define STANDIN_MATH(name, PARAMETERS, ...)                                       \
  static inline float name(PARAMETERS(float)) { return __builtin_##name##f(__VA_ARGS__); } \
  static inline double name(PARAMETERS(double)) { return __builtin_##name(__VA_ARGS__); }
#define STANDIN_ONE(type) type x
#define STANDIN_TWO(type) type x, type y
#define STANDIN_THREE(type) type x, type y, type z
#define STANDIN_UNARY(name) STANDIN_MATH(name, STANDIN_ONE, x)
#define STANDIN_BINARY(name) STANDIN_MATH(name, STANDIN_TWO, x, y)

STANDIN_UNARY(exp) STANDIN_UNARY(exp2) STANDIN_UNARY(expm1) STANDIN_UNARY(log) STANDIN_UNARY(log2)
STANDIN_UNARY(log10) STANDIN_UNARY(log1p) STANDIN_UNARY(sin) STANDIN_UNARY(cos) STANDIN_UNARY(tan)
STANDIN_UNARY(asin) STANDIN_UNARY(acos) STANDIN_UNARY(atan) STANDIN_UNARY(sinh) STANDIN_UNARY(cosh)
STANDIN_UNARY(tanh) STANDIN_UNARY(cbrt) STANDIN_UNARY(erf) STANDIN_UNARY(sqrt) STANDIN_UNARY(fabs)
STANDIN_UNARY(floor) STANDIN_UNARY(ceil) STANDIN_UNARY(trunc) STANDIN_UNARY(rint)
STANDIN_BINARY(atan2) STANDIN_BINARY(pow) STANDIN_BINARY(hypot) STANDIN_BINARY(fmod) STANDIN_BINARY(fmin)
STANDIN_BINARY(fmax) STANDIN_BINARY(copysign)
STANDIN_MATH(fma, STANDIN_THREE, x, y, z)

#define isnan __builtin_isnan
#define isinf __builtin_isinf
#define isfinite __builtin_isfinite
template <class Integer> static inline Integer min(Integer x, Integer y) { return y < x ? y : x; }
template <class Integer> static inline Integer max(Integer x, Integer y) { return x < y ? y : x; }

// The compiler's sanitizers report each access to these, in place of their own run-time libraries.
#define STANDIN_UNCHECKED __attribute__((no_sanitize("kernel-address", "undefined")))

#pragma GCC visibility push(hidden)
extern "C" char __ehdr_start[], _end[], __start_standin_shared[], __stop_standin_shared[];
#pragma GCC visibility pop

STANDIN_UNCHECKED __attribute__((noinline)) static void standin_check(unsigned long address, unsigned long bytes) {
  for (int i = 0; i < standin.range_count; ++i) {
    const unsigned long offset = address - standin.ranges[i].start;
    if (offset < standin.ranges[i].bytes && bytes <= standin.ranges[i].bytes - offset) return;
  }
  if (address >= (unsigned long)__ehdr_start && address + bytes <= (unsigned long)_end) return;
  standin.violation("a kernel touched memory outside the allocations that it was given");
}

#define STANDIN_ACCESS(name, bytes, ...)                                                                        \
  extern "C" STANDIN_UNCHECKED void __asan_load##name##_noabort(void* at __VA_ARGS__) {                         \
    standin_check((unsigned long)at, bytes);                                                                    \
  }                                                                                                             \
  extern "C" STANDIN_UNCHECKED void __asan_store##name##_noabort(void* at __VA_ARGS__) {                        \
    standin_check((unsigned long)at, bytes);                                                                    \
  }
STANDIN_ACCESS(1, 1) STANDIN_ACCESS(2, 2) STANDIN_ACCESS(4, 4) STANDIN_ACCESS(8, 8) STANDIN_ACCESS(16, 16)
STANDIN_ACCESS(N, count, , long count)

extern "C" STANDIN_UNCHECKED void __ubsan_handle_type_mismatch_v1(void*, void*) {
  standin.violation("a kernel made a misaligned access");
}
extern "C" STANDIN_UNCHECKED void __ubsan_handle_out_of_bounds(void*, void*) {
  standin.violation("a kernel indexed past the end of an array");
}

template <class Type> constexpr bool standin_is_pointer = false;
template <class Type> constexpr bool standin_is_pointer<Type*> = true;

__shared__ char standin_never_empty __attribute__((used));

template <auto kernel> struct StandinEntry;
template <class... Types, void (*kernel)(Types...)>
struct StandinEntry<kernel> {
  template <class Type>
  STANDIN_UNCHECKED static Type read(const unsigned long* bits) {
    Type value;
    memcpy(&value, bits, sizeof value);
    return value;
  }
  // Braces fix the order in which the arguments are read.
  struct Caller {
    STANDIN_UNCHECKED Caller(Types... values) { kernel(values...); }
  };
  STANDIN_UNCHECKED static void run(const unsigned long* arguments) { Caller{read<Types>(arguments++)...}; }

  STANDIN_UNCHECKED static StandinKernel* describe() {
    static const StandinParameter parameters[] = {{sizeof(Types), standin_is_pointer<Types>}...};
    standin = {sizeof...(Types), parameters, run, __start_standin_shared, __stop_standin_shared};
    return &standin;
  }
};

#define STANDIN_EXPORT(kernel)                                                                      \
  extern "C" __attribute__((visibility("default"))) StandinKernel* standin_describe_##kernel() { \
    return StandinEntry<kernel>::describe();                                                        \
  }
