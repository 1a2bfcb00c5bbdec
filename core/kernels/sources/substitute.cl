// x = inverse(a) * x for a triangle of any order and packing. A job is a whole item, solved BLOCK rows at a time: first
// what the solved part of x contributes, in LANES lanes a row, and then substitution in local memory. An upper triangle
// is numbered backwards, which makes it a lower one.

#define BLOCK 32
#define LANES 8
#define TRUE_INDEX(i) (upper ? n - 1 - (i) : (i))

KERNEL(THREADS)(JOBS, MATRIX(Input, a), VECTOR(Value, x), i64 n, i32 upper) {
  SHARED Value block[BLOCK][BLOCK + 1];
  SHARED Value known[LANES][BLOCK + 1];
  SHARED Value rest[BLOCK];
  SHARED Value solved[BLOCK];
  const Layout layout = LAYOUT_OF(a);
  const i64 band = upper ? a_above : a_below;
  const bool down_columns = has_contiguous_columns(layout), unit = has(layout, UNIT_DIAGONAL);

  FOR_EACH_JOB(item) {
    GLOBAL Input* start = START_OF(a, item);
    GLOBAL Value* x_start = START_OF(x, item);
    for (i64 i0 = 0; i0 < n; i0 += BLOCK) {
      const i32 size = (i32)least(BLOCK, n - i0);
      for (i32 e = THREAD; e < BLOCK * LANES; e += THREADS) {
        const i32 r = down_columns ? e % BLOCK : e / LANES, lane = down_columns ? e / BLOCK : e % LANES;
        if (r >= size) continue;
        GLOBAL Input* row = start + row_start(layout, TRUE_INDEX(i0 + r));
        Value sum = ZERO;
        for (i64 j = i0 - 1 - lane; j >= most(0, i0 + r - band); j -= LANES) {
          const i64 col = TRUE_INDEX(j);
          sum = times_plus(read_stored(row + col_start(layout, col), layout), x_start[col * x_stride], sum);
        }
        known[lane][r] = sum;
        for (i32 q = r - lane; q >= most(0, r - band); q -= LANES) {
          if (q < r || !unit) block[r][q] = read_stored(row + col_start(layout, TRUE_INDEX(i0 + q)), layout);
        }
      }
      MEET();
      for (i32 r = THREAD; r < size; r += THREADS) {
        Value sum = ZERO;
        UNROLL for (i32 lane = 0; lane < LANES; ++lane) sum = plus(sum, known[lane][r]);
        rest[r] = plus(x_start[TRUE_INDEX(i0 + r) * x_stride], negated(sum));
      }
      // Round q takes unknown q - 1 out of the rows that hold it, and so finishes row q. A row stays with one thread.
      for (i32 q = 0; q < size; ++q) {
        const i32 end = (i32)least(size, q + most(band, 1));
        for (i32 r = THREADS > 1 ? THREAD : q; r < end; r += THREADS) {
          if (r >= q && q > 0 && band > 0) rest[r] = times_plus(negated(block[r][q - 1]), solved[q - 1], rest[r]);
          if (r == q) solved[q] = unit ? rest[q] : divided(rest[q], block[q][q]);
        }
        MEET();
      }
      for (i32 r = THREAD; r < size; r += THREADS) x_start[TRUE_INDEX(i0 + r) * x_stride] = solved[r];
      MEET();
    }
  }
}
