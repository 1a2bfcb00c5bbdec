// c = alpha * a * x + beta * c, for an m by k `a` of any packing, of which only the stored elements count. The flags
// UNIT_DIAGONAL and HERMITIAN add a unit or real diagonal that lies outside those. A part sums `span` columns.

DEVICE Value diagonal_term(GLOBAL Input* start, Layout a, i64 i, GLOBAL Input* x_i) {
  if (has(a, UNIT_DIAGONAL)) return read_input(x_i);
  if (has(a, HERMITIAN)) return scaled(real_only(read_input(start + position(a, i, i))), read_input(x_i));
  return ZERO;
}

#define PARAMETERS JOBS, RESULT, MATRIX(Input, a), VECTOR(Input, x), i64 k, i64 span

#if ALONG_ROWS

// Each row is contiguous, and is summed in LANES interleaved lanes, of which a thread has OWN.
#define ABREAST (LANES / OWN)
#define ROWS (THREADS / ABREAST)

DEVICE void sum_lanes(Value* sums, GLOBAL Input* row, Layout a, GLOBAL Input* x, i64 x_stride, i64 j, i64 end) {
  // Four loads are in flight before the first is needed.
  for (; OWN == 1 && j + 3 * LANES < end; j += 4 * LANES) {
    UNROLL for (i32 u = 0; u < 4 * LANES; u += LANES) {
      sums[0] = times_plus(read_stored(row + j + u, a), read_input(x + (j + u) * x_stride), sums[0]);
    }
  }
  Value held[OWN];
  UNROLL for (i32 o = 0; o < OWN; ++o) held[o] = sums[o];
  for (; x_stride == 1 && j + OWN <= end; j += LANES) {
    UNROLL for (i32 o = 0; o < OWN; ++o) held[o] =
        times_plus(read_stored(row + j + o, a), read_input(x + j + o), held[o]);
  }
  UNROLL for (i32 o = 0; o < OWN; ++o) sums[o] = held[o];
  for (; j < end; j += LANES) {
    const i32 count = OWN == 1 ? 1 : (i32)least(OWN, end - j);
    for (i32 o = 0; o < count; ++o) {
      sums[o] = times_plus(read_stored(row + j + o, a), read_input(x + (j + o) * x_stride), sums[o]);
    }
  }
}

KERNEL(THREADS)(PARAMETERS) {
  SHARED Value lanes[ROWS][LANES + 1];
  const Layout layout = LAYOUT_OF(a);
  const i32 slot = THREAD / ABREAST, lane = THREAD % ABREAST * OWN;

  FOR_EACH_JOB(job) {
    const i64 index = job * ROWS + slot;
    const i64 i = index % m, item = index / m % batch, part = index / m / batch;
    Value sums[OWN];
    UNROLL for (i32 o = 0; o < OWN; ++o) sums[o] = ZERO;
    if (part < parts) {
      const i64 begin = most(0, i - a_below) + part * span, end = least(least(k, i + a_above + 1), begin + span);
      sum_lanes(sums, START_OF(a, item) + row_start(layout, i), layout, START_OF(x, item), x_stride, begin + lane, end);
    }
    UNROLL for (i32 o = 0; o < OWN; ++o) lanes[slot][lane + o] = sums[o];
    MEET();
    if (lane == 0 && part < parts) {
      Value total[LANES / 4];
      UNROLL for (i32 o = 0; o < LANES; ++o) {
        total[o % (LANES / 4)] = o < LANES / 4 ? lanes[slot][o] : plus(total[o % (LANES / 4)], lanes[slot][o]);
      }
      Value sum = part == 0 ? diagonal_term(START_OF(a, item), layout, i, START_OF(x, item) + i * x_stride) : ZERO;
      UNROLL for (i32 o = 0; o < LANES / 4; ++o) sum = plus(sum, total[o]);
      DELIVER(item, i, 0, part, sum)
    }
  }
}

#else

// A thread sums OWN rows, each in order. Where columns are contiguous, the STRIP rows of a strip cross the columns that
// they all store in step, and so read side by side. Elsewhere each walks alone, which suits contiguous diagonals.

DEVICE Value walk(Value sum, GLOBAL Input* start, Layout a, i64 i, GLOBAL Input* x, i64 x_stride, i64 begin, i64 end) {
  GLOBAL Input* row = start + row_start(a, i);
  end = least(end, i + a.above + 1);
  for (i64 j = most(begin, i - a.below); j < end; ++j) {
    sum = times_plus(read_stored(row + col_start(a, j), a), read_input(x + j * x_stride), sum);
  }
  return sum;
}

DEVICE void cross_in_step(Value* sums, GLOBAL Input* top, Layout a, GLOBAL Input* x, i64 x_stride, i64 j, i64 end) {
  // Eight loads are in flight before the first is needed.
  for (; OWN == 1 && j + 8 <= end; j += 8) {
    UNROLL for (i32 u = 0; u < 8; ++u) {
      sums[0] = times_plus(read_stored(top + col_start(a, j + u), a), read_input(x + (j + u) * x_stride), sums[0]);
    }
  }
  Value held[OWN];
  UNROLL for (i32 o = 0; o < OWN; ++o) held[o] = sums[o];
  for (; j < end; ++j) {
    GLOBAL Input* column = top + col_start(a, j);
    const Value x_j = read_input(x + j * x_stride);
    UNROLL for (i32 o = 0; o < OWN; ++o) held[o] = times_plus(read_stored(column + o, a), x_j, held[o]);
  }
  UNROLL for (i32 o = 0; o < OWN; ++o) sums[o] = held[o];
}

KERNEL(THREADS)(PARAMETERS) {
  const Layout layout = LAYOUT_OF(a);
  const i64 shares = pieces(m, OWN);

  FOR_EACH_JOB(job) {
    const i64 index = job * THREADS + THREAD;
    const i64 i0 = index % shares * OWN, item = index / shares % batch, part = index / shares / batch;
    if (part >= parts) continue;
    GLOBAL Input* start = START_OF(a, item);
    GLOBAL Input* x_start = START_OF(x, item);
    const i32 rows = OWN == 1 ? 1 : (i32)least(OWN, m - i0);
    const i64 strip = i0 / STRIP * STRIP;
    const i64 begin = most(0, strip - a_below) + part * span, end = least(k, begin + span);
    i64 shared_begin = most(begin, strip + STRIP - 1 - a_below), shared_end = least(end, strip + a_above + 1);
    const bool ragged = i0 + OWN > m;
    if (ragged || !has_contiguous_columns(layout) || shared_begin >= shared_end) shared_begin = shared_end = end;

    Value sums[OWN];
    for (i32 o = 0; o < rows; ++o) {
      const i64 i = i0 + o;
      const Value first = part == 0 ? diagonal_term(start, layout, i, x_start + i * x_stride) : ZERO;
      sums[o] = walk(first, start, layout, i, x_start, x_stride, begin, shared_begin);
    }
    if (shared_begin < shared_end) cross_in_step(sums, start + i0, layout, x_start, x_stride, shared_begin, shared_end);
    for (i32 o = 0; o < rows; ++o) {
      const Value sum = walk(sums[o], start, layout, i0 + o, x_start, x_stride, shared_end, end);
      DELIVER(item, i0 + o, 0, part, sum)
    }
  }
}

#endif
