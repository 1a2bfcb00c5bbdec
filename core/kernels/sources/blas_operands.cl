// How the BLAS kernels share out work and address their operands. The host defines THREADS and the flags, and
// kernels/blas/launch.hpp passes the parameters that the macros here declare.

// A group of one thread has nobody to meet, and its loops over a whole tile are for the compiler to vectorise.
#if THREADS > 1
#define THREAD THREAD_ID
#define MEET() BARRIER()
#define UNROLL_SHARE UNROLL
#else
#define THREAD 0
#define MEET()
#define UNROLL_SHARE
#endif

DEVICE i64 least(i64 a, i64 b) { return a < b ? a : b; }
DEVICE i32 lesser(i32 a, i32 b) { return a < b ? a : b; }
DEVICE i64 most(i64 a, i64 b) { return a > b ? a : b; }
DEVICE i64 pieces(i64 count, i64 size) { return (count + size - 1) / size; }

// A lone thread takes a run of neighbouring jobs. A larger group takes one: a loop would tempt its compiler to keep
// every index that the jobs share in a register.
#define JOBS i64 first_job, i64 end_job, i64 run
#if THREADS > 1
#define FOR_EACH_JOB(job) for (i64 job = first_job + GROUP_ID, once = 1; once; once = 0)
#else
#define FOR_EACH_JOB(job) \
  for (i64 job = first_job + GROUP_ID * run, end_run = least(job + run, end_job); job < end_run; ++job)
#endif

// A matrix is stored where -below <= j - i <= above. The lines of packed storage grow or shrink by a curve of 1 or -1.
typedef struct {
  i64 offset, row_stride, col_stride, batch_stride, below, above;
  i32 row_curve, col_curve, flags;
} Layout;

DEVICE Layout layout_of(i64 offset, i64 row_stride, i64 col_stride, i64 batch_stride, i64 below, i64 above,
                        i32 row_curve, i32 col_curve, i32 flags) {
  const Layout layout = {offset, row_stride, col_stride, batch_stride, below, above, row_curve, col_curve, flags};
  return layout;
}

#define COEFFICIENT(c) Real c##_re, Real c##_im
#define VALUE_OF(c) value_of(c##_re, c##_im)
#define VECTOR(Element, x) GLOBAL Element *x, i64 x##_offset, i64 x##_stride, i64 x##_batch_stride
#define START_OF(x, item) (x + x##_offset + (item) * x##_batch_stride)
#define MATRIX(Element, a)                                                                                        \
  GLOBAL Element *a, i64 a##_offset, i64 a##_row_stride, i64 a##_col_stride, i64 a##_batch_stride, i64 a##_below, \
      i64 a##_above, i32 a##_row_curve, i32 a##_col_curve, i32 a##_flags
#define LAYOUT_OF(a)                                                                                           \
  layout_of(a##_offset, a##_row_stride, a##_col_stride, a##_batch_stride, a##_below, a##_above, a##_row_curve, \
            a##_col_curve, a##_flags)

DEVICE bool has(Layout a, i32 flag) { return (a.flags & flag) != 0; }
DEVICE bool is_stored(Layout a, i64 i, i64 j) { return i - j <= a.below && j - i <= a.above; }
DEVICE bool has_contiguous_columns(Layout a) { return a.row_stride == 1 && a.row_curve == 0; }
DEVICE i64 row_start(Layout a, i64 i) { return i * a.row_stride + a.row_curve * (i * (i + 1) >> 1); }
DEVICE i64 col_start(Layout a, i64 j) { return j * a.col_stride + a.col_curve * (j * (j + 1) >> 1); }
DEVICE i64 position(Layout a, i64 i, i64 j) { return row_start(a, i) + col_start(a, j); }

DEVICE Value read_stored(GLOBAL Input* p, Layout a) { return conjugate_if(has(a, CONJUGATE), read_input(p)); }

// Element (i, j) of the batch item at `start`, stored or implied.
DEVICE Value element(GLOBAL Input* start, Layout a, i64 i, i64 j) {
  if (is_stored(a, i, j)) {
    const Value v = read_stored(start + position(a, i, j), a);
    return real_if(i == j && has(a, HERMITIAN), v);
  }
  if (has(a, MIRRORED) && is_stored(a, j, i)) {
    return conjugate_if(has(a, HERMITIAN), read_stored(start + position(a, j, i), a));
  }
  return i == j && has(a, UNIT_DIAGONAL) ? ONE : ZERO;
}

// alpha * sum + beta * old. A macro, so that beta 0 skips the read of `old` by a branch: as a masked load it is slow.
#define BLENDED(alpha, sum, beta, old, is_real) \
  stored_as(is_real,                            \
            equals(beta, 0) ? scaled(alpha, sum) : plus(scaled(alpha, sum), scaled(beta, real_if(is_real, old))))
DEVICE Output stored_as(bool is_real, Value v) { return to_output(real_if(is_real, v)); }

DEVICE void blend(GLOBAL Output* p, Value alpha, Value sum, Value beta, bool is_real) {
  *p = BLENDED(alpha, sum, beta, read_output(p), is_real);
}

// Where a product's sums go: into c, or where the sums are cut into parts, into `partials` for fold_partials.cl.
#define RESULT \
  i64 batch, i64 m, i64 n, COEFFICIENT(alpha), COEFFICIENT(beta), MATRIX(Output, c), GLOBAL Value *partials, i64 parts
#define DELIVER(item, i, j, part, sum)                                                                         \
  if (is_stored(LAYOUT_OF(c), i, j)) {                                                                         \
    if (parts > 1) {                                                                                           \
      partials[(((part) * batch + (item)) * n + (j)) * m + (i)] = sum;                                         \
    } else {                                                                                                   \
      blend(START_OF(c, item) + (i) * c_row_stride + (j) * c_col_stride, VALUE_OF(alpha), sum, VALUE_OF(beta), \
            (i) == (j) && (c_flags & HERMITIAN) != 0);                                                         \
    }                                                                                                          \
  }
