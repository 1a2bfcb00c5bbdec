// b = alpha * inverse(a) * b, or b = alpha * a * b, for many lower triangles of order ORDER with BAND subdiagonals.
//
// A job is WIDTH columns of b in each of ITEMS items. They and their triangles pass through local memory, and a thread
// works on a column in registers. The tile is of b transposed, and with UPSIDE_DOWN its rows count from the last.

#define SPOTS (ORDER * (ORDER + 1) / 2)
#define ABREAST (THREADS > SPOTS ? THREADS / SPOTS : 1)  // the items that one access of the group reaches
#define SPOT_TURNS ((SPOTS + THREADS - 1) / THREADS)
#define ITEM_TURNS ((ITEMS + ABREAST - 1) / ABREAST)

DEVICE i32 packed(i32 i, i32 j) { return j * ORDER - (j * (j + 1) >> 1) + i; }

// Loads the triangles into `held`, or with `places` moves them on from there. A thread has the same elements in every
// item. Pairing the lines of lengths l and ORDER + 1 - l makes a rectangle, whose elements are easy to number.
DEVICE void stage_triangles(bool places, Value* held, LOCAL Value* triangles, GLOBAL Value* start, Layout a,
                            i32 items) {
  const i32 slot = ABREAST > 1 ? (u32)THREAD / SPOTS : 0;
  UNROLL_SHARE for (i32 turn = 0; turn < SPOT_TURNS; ++turn) {
    const u32 spot = turn * THREADS + THREAD - slot * SPOTS;
    const i32 pair = spot / (ORDER + 1), along = spot % (ORDER + 1);
    const i32 line = along <= pair ? pair : ORDER - 1 - pair, place = along <= pair ? along : along - pair - 1;
    const i32 i = DOWN_COLUMNS ? ORDER - 1 - place : line, j = DOWN_COLUMNS ? ORDER - 1 - line : place;
    const i32 wanted = spot < SPOTS && slot < ABREAST && is_stored(a, i, j) ? items - slot : 0;
    GLOBAL Value* p = start + slot * a.batch_stride + position(a, i, j);
    LOCAL Value* to = triangles + slot * TRIANGLE_PITCH + packed(i, j);
    UNROLL_SHARE for (i32 u = 0; u < ITEM_TURNS; ++u, p += ABREAST * a.batch_stride) {
      Value* own = held + (THREADS > 1 ? turn * ITEM_TURNS + u : 0);
      if (places == (THREADS == 1)) *own = u * ABREAST < wanted ? *p : ZERO;
      if (places && u * ABREAST < wanted) to[u * ABREAST * TRIANGLE_PITCH] = conjugate_if(has(a, CONJUGATE), *own);
    }
  }
}

DEVICE void substitute(Value* x, LOCAL Value* triangle) {
  UNROLL for (i32 j = 0; j < ORDER; ++j) {
    if (!UNIT) x[j] = divided(x[j], triangle[packed(j, j)]);
    UNROLL for (i32 i = j + 1; i < ORDER && i - j <= BAND; ++i) {
      x[i] = times_plus(negated(triangle[packed(i, j)]), x[j], x[i]);
    }
  }
}

DEVICE void multiply(Value* x, LOCAL Value* triangle) {
  UNROLL for (i32 j = ORDER - 1; j >= 0; --j) {
    UNROLL for (i32 i = j + 1; i < ORDER && i - j <= BAND; ++i) x[i] = times_plus(triangle[packed(i, j)], x[j], x[i]);
    if (!UNIT) x[j] = scaled(triangle[packed(j, j)], x[j]);
  }
}

KERNEL(THREADS)(JOBS, i64 batch, COEFFICIENT(alpha), MATRIX(Value, a), MATRIX(Value, b), i64 cols, i64 panels) {
  SHARED Value triangles[ITEMS * TRIANGLE_PITCH] ALIGNED(16);
  SHARED Value columns[B_ROOM] ALIGNED(16);
  const Tile tile = B_TILE;

  FOR_EACH_JOB(job) {
    const i64 bunch = ONE_PANEL ? job : job / panels, j0 = ONE_PANEL ? 0 : (job - bunch * panels) * WIDTH;
    const Extent extent = {(i32)least(ITEMS, batch - bunch * ITEMS), ONE_PANEL ? WIDTH : (i32)least(WIDTH, cols - j0),
                           ORDER};
    GLOBAL Value* a_start = START_OF(a, bunch * ITEMS);
    GLOBAL Value* b_start = START_OF(b, bunch * ITEMS) + j0 * b_row_stride;
    Value a_held[THREADS > 1 ? SPOT_TURNS * ITEM_TURNS : 1], b_held[B_SHARE];
    fetch(b_held, tile, b_start, LAYOUT_OF(b), extent);
    stage_triangles(false, a_held, triangles, a_start, LAYOUT_OF(a), extent.items);
    MEET();
    place(columns, b_held, tile, b_start, LAYOUT_OF(b), extent);
    stage_triangles(true, a_held, triangles, a_start, LAYOUT_OF(a), extent.items);
    MEET();

    for (u32 column = THREAD; column < extent.items * WIDTH; column += THREADS) {
      if (column % WIDTH >= extent.rows) continue;
      LOCAL Value* own = columns + column / WIDTH * tile.item_pitch + column % WIDTH * tile.row_pitch;
      Value x[ORDER];
      UNROLL for (i32 i = 0; i < ORDER; ++i) {
        const Value v = own[(UPSIDE_DOWN ? ORDER - 1 - i : i) * tile.col_pitch];
        x[i] = SOLVE ? scaled(VALUE_OF(alpha), v) : v;
      }
      if (SOLVE) {
        substitute(x, triangles + column / WIDTH * TRIANGLE_PITCH);
      } else {
        multiply(x, triangles + column / WIDTH * TRIANGLE_PITCH);
      }
      UNROLL for (i32 i = 0; i < ORDER; ++i) own[(UPSIDE_DOWN ? ORDER - 1 - i : i) * tile.col_pitch] = x[i];
    }
    MEET();
    blend_tile(b_held, columns, tile, b_start, LAYOUT_OF(b), extent, SOLVE ? ONE : VALUE_OF(alpha), ZERO);
  }
}
