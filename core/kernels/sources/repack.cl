// Each stored element of the m by n `target` becomes alpha times that element of `source`.
//
// A job is a tile of TILE elements: 2^row_bits rows by 2^col_bits columns in as many items as make up the rest. It is
// written down its columns, and read along its rows where `across` says that those are the source's contiguous lines.
// Only the `stack` tiles of each strip of columns that can reach the target's band are visited.

DEVICE Value times_unless_one(Value alpha, Value v) { return equals(alpha, 1) ? v : scaled(alpha, v); }

// Whether a block is all stored, at plain strides, with no diagonal element that needs care.
DEVICE bool is_plain(Layout a, i64 i0, i64 j0, i32 rows, i32 cols) {
  const bool meets_diagonal = i0 < j0 + cols && j0 < i0 + rows;
  return is_stored(a, i0 + rows - 1, j0) && is_stored(a, i0, j0 + cols - 1) && a.row_curve == 0 && a.col_curve == 0 &&
         !(meets_diagonal && has(a, HERMITIAN));
}

KERNEL(THREADS)
(JOBS, i64 batch, i64 m, i64 n, COEFFICIENT(alpha), MATRIX(Input, source), MATRIX(Output, target), i32 row_bits,
 i32 col_bits, i64 stack, i32 across) {
  SHARED Value tile[TILE + TILE / 32];
  const Layout from = LAYOUT_OF(source), to = LAYOUT_OF(target);
  const Value alpha = VALUE_OF(alpha);
  const i32 height = 1 << row_bits, width = 1 << col_bits, item_bits = row_bits + col_bits;
  const i64 strips = pieces(n, width);

  FOR_EACH_JOB(job) {
    const i64 j0 = job / stack % strips * width, first = job / stack / strips * (TILE >> item_bits);
    const i64 i0 = most(0, j0 - target_above) + job % stack * height;
    const i32 items = (i32)least(TILE >> item_bits, batch - first);
    const i32 rows = (i32)least(height, m - i0), cols = (i32)least(width, n - j0);
    if (rows <= 0 || i0 - (j0 + cols - 1) > target_below) continue;
    const bool plain = is_plain(from, i0, j0, rows, cols) && is_plain(to, i0, j0, rows, cols) && !equals(alpha, 0);
    GLOBAL Input* from_corner = START_OF(source, first) + i0 * from.row_stride + j0 * from.col_stride;
    GLOBAL Output* to_corner = START_OF(target, first) + i0 * to.row_stride + j0 * to.col_stride;

    // A lone thread goes line by line, in loops that vectorise.
    if (THREADS == 1 && plain) {
      const i32 pitch = width + width / 32;
      for (i32 slot = 0; slot < items; ++slot, from_corner += from.batch_stride, to_corner += to.batch_stride) {
        for (i32 r = 0; r < (across ? rows : 0); ++r) {
          GLOBAL Input* row = from_corner + r * from.row_stride;
          for (i32 q = 0; q < cols; ++q) tile[r * pitch + q] = read_stored(row + q * from.col_stride, from);
        }
        for (i32 q = 0; q < cols; ++q) {
          GLOBAL Input* column = from_corner + q * from.col_stride;
          for (i32 r = 0; r < rows; ++r) {
            const Value v = across ? tile[r * pitch + q] : read_stored(column + r * from.row_stride, from);
            write_output(to_corner + q * to.col_stride + r * to.row_stride, times_unless_one(alpha, v));
          }
        }
      }
      continue;
    }

    const i32 count = THREADS > 1 ? TILE : items << item_bits;
    UNROLL_SHARE for (i32 base = 0; base < count; base += THREADS) {
      const i32 e = base + THREAD, slot = e >> item_bits;
      const i32 r = (across ? e >> col_bits : e) & (height - 1), q = (across ? e : e >> row_bits) & (width - 1);
      const i32 place = (slot << item_bits) + (q << row_bits) + r;
      Value v = ZERO;
      if (slot < items && r < rows && q < cols) {
        if (plain) {
          v = read_stored(from_corner + slot * from.batch_stride + r * from.row_stride + q * from.col_stride, from);
        } else if (is_stored(to, i0 + r, j0 + q) && !equals(alpha, 0)) {
          v = element(START_OF(source, first + slot), from, i0 + r, j0 + q);
        }
      }
      tile[place + place / 32] = v;
    }
    MEET();
    for (i32 e = THREAD; e < count; e += THREADS) {
      const i32 slot = e >> item_bits, r = e & (height - 1), q = e >> row_bits & (width - 1);
      if (slot >= items || r >= rows || q >= cols) continue;
      const Value v = times_unless_one(alpha, tile[e + e / 32]);
      if (plain) {
        write_output(to_corner + slot * to.batch_stride + r * to.row_stride + q * to.col_stride, v);
      } else if (is_stored(to, i0 + r, j0 + q)) {
        const bool is_real = i0 + r == j0 + q && has(to, HERMITIAN);
        write_output(START_OF(target, first + slot) + position(to, i0 + r, j0 + q), real_if(is_real, v));
      }
    }
  }
}
