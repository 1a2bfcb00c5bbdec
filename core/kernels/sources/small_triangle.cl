// b = alpha * inverse(a) * b, or b = alpha * a * b, for a triangle of order n up to 32 in any packing.
//
// A job is `width` columns of b in each of `items` items. They and their triangles are read into local memory, where a
// thread works on one column. An upper triangle is numbered backwards, which makes it a lower one. With ORDER defined
// above 0 this is a solve of that order with a whole triangle, unrolled so that the column stays in registers.

#if ORDER
#define UNROLL_FIXED UNROLL
#else
#define UNROLL_FIXED
#endif

// Visits at least `count` elements, with four of a thread's loads in flight together.
#define FOR_EACH_ELEMENT(e, count)                               \
  ROLLED for (i32 base = 0; base < (count); base += 4 * THREADS) \
      UNROLL_SHARE for (u32 u = 0, e = base + THREAD; u < 4; ++u, e += THREADS)

DEVICE i32 packed(i32 i, i32 j) { return (i * (i + 1) >> 1) + j; }

DEVICE void substitute(LOCAL Value* x, LOCAL Value* triangle, i32 n, i32 band, bool unit) {
#if ORDER
  Value solved[ORDER];
#else
  LOCAL Value* solved = x;
#endif
  UNROLL_FIXED for (i32 i = 0; i < n; ++i) {
    Value rest = x[i];
    UNROLL_FIXED for (i32 j = i > band ? i - band : 0; j < i; ++j) {
      rest = times_plus(negated(triangle[packed(i, j)]), solved[j], rest);
    }
    x[i] = solved[i] = unit ? rest : divided(rest, triangle[packed(i, i)]);
  }
}

DEVICE void multiply(LOCAL Value* x, LOCAL Value* triangle, i32 n, i32 band, bool unit) {
  for (i32 i = n - 1; i >= 0; --i) {
    Value sum = unit ? x[i] : scaled(triangle[packed(i, i)], x[i]);
    for (i32 j = i > band ? i - band : 0; j < i; ++j) sum = times_plus(triangle[packed(i, j)], x[j], sum);
    x[i] = sum;
  }
}

// Element e of the job's columns, counted in memory order: its place in local memory, and in b if it is `inside`.
#define LOCATE(e, place, pointer)                                                 \
  const u32 within = (u32)(e) % (n * width);                                      \
  const i32 item = (u32)(e) / (n * width);                                        \
  const i32 row = down_columns ? within % n : within / width;                     \
  const i32 col = down_columns ? within / n : within % width;                     \
  const i32 place = (item * width + col) * (n | 1) + (upper ? n - 1 - row : row); \
  const bool inside = item < items_here && col < width_here;                      \
  GLOBAL Value* pointer = START_OF(b, first + item) + row * b_row_stride + (j0 + col) * b_col_stride

KERNEL(THREADS)
(JOBS, i64 batch, COEFFICIENT(alpha), MATRIX(Input, a), MATRIX(Value, b), i64 cols, i32 n, i32 width, i32 items,
 i32 upper, i32 solve) {
  SHARED Value triangles[TRIANGLES_ROOM];
  SHARED Value columns[COLUMNS_ROOM];
  const Layout layout = LAYOUT_OF(a);
  i32 band = (i32)(upper ? a_above : a_below);
#if ORDER
  n = band = ORDER;
  width = WIDTH;
  items = ITEMS;
  solve = 1;
#endif
  const bool down_columns = b_row_stride == 1, a_down_columns = has_contiguous_columns(layout);
  const i32 triangle_pitch = packed(n, 0) | 1;
  const i64 panels = pieces(cols, width);

  FOR_EACH_JOB(job) {
    const i64 first = job / panels * items, j0 = job % panels * width;
    const i32 items_here = (i32)least(items, batch - first), width_here = (i32)least(width, cols - j0);

    FOR_EACH_ELEMENT(e, items_here * n * n) {
      const i32 item = e / (n * n), place = e % n, line = e / n % n;
      const i32 i = a_down_columns ? place : line, j = a_down_columns ? line : place;
      const bool wanted = item < items_here && is_stored(layout, i, j);
      const Value v = wanted ? read_stored(START_OF(a, first + item) + position(layout, i, j), layout) : ZERO;
      if (wanted) triangles[item * triangle_pitch + (upper ? packed(n - 1 - i, n - 1 - j) : packed(i, j))] = v;
    }
    FOR_EACH_ELEMENT(e, items_here * width * n) {
      LOCATE(e, place, pointer);
      const Value v = inside ? *pointer : ZERO;
      if (inside) columns[place] = solve ? scaled(VALUE_OF(alpha), v) : v;
    }
    MEET();

    ROLLED for (i32 column = THREAD; column < items_here * width; column += THREADS) {
      if (column % width >= width_here) continue;
      LOCAL Value* x = columns + column * (n | 1);
      LOCAL Value* triangle = triangles + column / width * triangle_pitch;
      if (solve) {
        substitute(x, triangle, n, band, has(layout, UNIT_DIAGONAL));
      } else {
        multiply(x, triangle, n, band, has(layout, UNIT_DIAGONAL));
      }
    }
    MEET();

    for (i32 e = THREAD; e < items_here * width * n; e += THREADS) {
      LOCATE(e, place, pointer);
      if (inside) *pointer = solve ? columns[place] : scaled(VALUE_OF(alpha), columns[place]);
    }
  }
}
