// Each stored element of the m by n `target` becomes alpha times that element of `source`.
//
// A job is a tile of TILE elements: 2^row_bits rows by 2^col_bits columns in as many items as make up the rest. It is
// written down its columns, and read along its rows where `across` says that those are the source's contiguous lines.
// Only the `stack` tiles of each strip of columns that can reach the target's band are visited.

KERNEL(THREADS)
(i64 jobs, i64 run, i64 batch, i64 m, i64 n, COEFFICIENT(alpha), MATRIX(Input, source), MATRIX(Output, target),
 i32 row_bits, i32 col_bits, i64 stack, i32 across) {
  SHARED Value tile[TILE + TILE / 32];
  const Layout from = LAYOUT_OF(source), to = LAYOUT_OF(target);
  const Value alpha = VALUE_OF(alpha);
  const i32 rows = 1 << row_bits, cols = 1 << col_bits, item_bits = row_bits + col_bits;
  const i64 strips = pieces(n, cols);

  FOR_EACH_JOB(job, jobs, run) {
    const i64 j0 = job / stack % strips * cols, first = job / stack / strips * (TILE >> item_bits);
    const i64 i0 = most(0, j0 - target_above) + job % stack * rows;
    const i32 count = i0 < m && i0 - (j0 + cols - 1) <= target_below ? TILE : 0;

    UNROLL_SHARE for (i32 base = 0; base < TILE; base += THREADS) {
      if (base >= count) break;
      const i32 e = base + THREAD, slot = e >> item_bits;
      const i32 r = (across ? e >> col_bits : e) & (rows - 1), q = (across ? e : e >> row_bits) & (cols - 1);
      const bool wanted = first + slot < batch && i0 + r < m && j0 + q < n && is_stored(to, i0 + r, j0 + q);
      const i32 place = (slot << item_bits) + (q << row_bits) + r;
      tile[place + place / 32] =
          wanted && !equals(alpha, 0) ? element(START_OF(source, first + slot), from, i0 + r, j0 + q) : ZERO;
    }
    MEET();
    for (i32 e = THREAD; e < count; e += THREADS) {
      const i64 item = first + (e >> item_bits), i = i0 + (e & (rows - 1)), j = j0 + (e >> row_bits & (cols - 1));
      if (item >= batch || i >= m || j >= n || !is_stored(to, i, j)) continue;
      const Value v = equals(alpha, 1) ? tile[e + e / 32] : scaled(alpha, tile[e + e / 32]);
      write_output(START_OF(target, item) + position(to, i, j), i == j && has(to, HERMITIAN) ? real_only(v) : v);
    }
    MEET();
  }
}
