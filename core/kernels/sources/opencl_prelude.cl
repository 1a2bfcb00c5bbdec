// The names of prelude.md in OpenCL C 1.2.

#pragma OPENCL FP_CONTRACT OFF
// Drivers print a count of warnings, and not all of them heed -w.
#pragma clang diagnostic ignored "-Weverything"

typedef uchar u8;
typedef ushort u16;
typedef int i32;
typedef uint u32;
typedef long i64;
typedef ulong u64;

#define KERNEL(threads) __kernel __attribute__((reqd_work_group_size(threads, 1, 1))) void ballast_kernel
#define DEVICE static inline __attribute__((always_inline))
#define GLOBAL __global
#define LOCAL __local
#define SHARED __local
#define THREAD_ID ((i32)get_local_id(0))
#define GROUP_ID ((i64)get_group_id(0))
#define GROUP_COUNT ((i64)get_num_groups(0))
#define BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define ALIGNED(bytes) __attribute__((aligned(bytes)))
#define UNROLL _Pragma("unroll")
#define ROLLED _Pragma("unroll 1")

#define multiply_high(a, b) mul_hi((u64)(a), (u64)(b))
#define float_bits(value) as_uint((float)(value))
#define bits_float(bits) as_float((u32)(bits))

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define HAS_FLOAT64 1
#define double_bits(value) as_ulong((double)(value))
#define bits_double(bits) as_double((u64)(bits))
#else
#define HAS_FLOAT64 0
#endif

#define load4(values, p) vstore4(vload4(0, (p)), 0, (values))
#define store4(p, values) vstore4(vload4(0, (values)), 0, (p))
