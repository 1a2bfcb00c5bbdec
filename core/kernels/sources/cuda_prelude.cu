// The names of prelude.md in CUDA C++, without any header.

typedef unsigned char u8;
typedef unsigned short u16;
typedef int i32;
typedef unsigned int u32;
typedef long long i64;
typedef unsigned long long u64;

#define KERNEL(threads) extern "C" __global__ void __launch_bounds__(threads) ballast_kernel
#define DEVICE static __device__ __forceinline__
#define GLOBAL
#define LOCAL
#define SHARED __shared__
#define THREAD_ID ((i32)threadIdx.x)
#define GROUP_ID ((i64)blockIdx.x)
#define GROUP_COUNT ((i64)gridDim.x)
#define BARRIER() __syncthreads()
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define HAS_FLOAT64 1

#ifdef __CUDA_ARCH__
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")
#define HAS_FLOAT16_CONVERSIONS
DEVICE float from_float16(u16 bits) {
  float value;
  asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
  return value;
}
DEVICE u16 to_float16(float value) {
  u16 bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
  return bits;
}
DEVICE u64 multiply_high(u64 a, u64 b) { return __umul64hi(a, b); }
#else
#define UNROLL
#define ROLLED
DEVICE u64 multiply_high(u64 a, u64 b) { return (u64)(((unsigned __int128)a * b) >> 64); }
#endif

template <class To, class From>
DEVICE To same_bits(From from) {
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}
DEVICE u32 float_bits(float value) { return same_bits<u32>(value); }
DEVICE float bits_float(u32 bits) { return same_bits<float>(bits); }
DEVICE u64 double_bits(double value) { return same_bits<u64>(value); }
DEVICE double bits_double(u64 bits) { return same_bits<double>(bits); }

struct ALIGNED(16) Four {
  float at[4];
};
DEVICE void load4(float* values, const float* p) {
  const Four four = *(const Four*)p;
  UNROLL for (i32 k = 0; k < 4; ++k) values[k] = four.at[k];
}
DEVICE void store4(float* p, const float* values) {
#ifdef __CUDA_ARCH__
  // NVRTC may split the store of a struct, or of a float4, into four.
  asm volatile("st.global.v4.f32 [%0], {%1, %2, %3, %4};" ::"l"(__cvta_generic_to_global(p)), "f"(values[0]),
               "f"(values[1]), "f"(values[2]), "f"(values[3])
               : "memory");
#else
  *(Four*)p = {{values[0], values[1], values[2], values[3]}};
#endif
}
