// a += alpha * x * y', and with `both` also a += alpha2 * y * x', on the stored elements of an m by n `a` whose columns
// are contiguous. The flags conjugate the vector that runs down a column, and the one that runs across the columns.
// Each `span` rows of a column go to 2^lane_bits threads.

KERNEL(THREADS)
(JOBS, i64 batch, i64 m, i64 n, MATRIX(Value, a), COEFFICIENT(alpha), COEFFICIENT(alpha2), VECTOR(Input, x),
 VECTOR(Input, y), i32 both, i32 conjugate_down, i32 conjugate_across, i32 lane_bits, i64 span) {
  const Layout layout = LAYOUT_OF(a);
  const i32 lanes = THREADS > 1 ? 1 << lane_bits : 1;
  const i64 stretches = pieces(m, span);

  FOR_EACH_JOB(job) {
    const i64 index = (job * THREADS + THREAD) >> lane_bits;
    const i64 stretch = index % stretches, j = index / stretches % n, item = index / stretches / n;
    const i64 begin = most(0, j - a_above) + stretch * span, end = least(least(m, j + a_below + 1), begin + span);
    if (item >= batch || begin >= end) continue;
    GLOBAL Value* column = START_OF(a, item) + col_start(layout, j);
    GLOBAL Input* x_start = START_OF(x, item);
    GLOBAL Input* y_start = START_OF(y, item);
    const Value x_factor = scaled(VALUE_OF(alpha), conjugate_if(conjugate_across, y_start[j * y_stride]));
    const Value y_factor =
        both ? scaled(VALUE_OF(alpha2), conjugate_if(conjugate_across, x_start[j * x_stride])) : ZERO;
    const i64 real_row = has(layout, HERMITIAN) ? j : -1;

    // A thread's loads all come before its stores, since the compiler cannot tell that they do not overlap.
    for (i64 i0 = begin + (THREAD & (lanes - 1)); i0 < end; i0 += OWN * lanes) {
      Value updated[OWN];
      UNROLL for (i32 o = 0; o < OWN; ++o) {
        const i64 i = i0 + o * lanes;
        if (i >= end) continue;
        updated[o] = times_plus(conjugate_if(conjugate_down, x_start[i * x_stride]), x_factor, column[i]);
        if (both) updated[o] = times_plus(conjugate_if(conjugate_down, y_start[i * y_stride]), y_factor, updated[o]);
      }
      UNROLL for (i32 o = 0; o < OWN; ++o) {
        const i64 i = i0 + o * lanes;
        if (i < end) column[i] = real_if(i == real_row, updated[o]);
      }
    }
  }
}
