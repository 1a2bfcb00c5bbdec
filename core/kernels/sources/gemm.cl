// c = alpha * a * transpose(b) + beta * c, for an m by k `a`, which may be mirrored, and an n by k `b`.
// Only c's stored elements are touched.
//
// A job is a TILE_M by TILE_N tile of c, over `span` values of k. Operands pass through local memory TILE_K at a time.
// The tile is cut into patches of OWN_M by OWN_N, whose sums stay in registers.

#define PATCHES_M (TILE_M / OWN_M)
#define PATCHES_N (TILE_N / OWN_N)
#define TURNS (PATCHES_M * PATCHES_N / THREADS)
// Spreads a transposing store over the banks, and keeps lines aligned to 16 bytes.
#define PAD (16 / (i32)sizeof(Value))

// A patch has runs of RUN rows, interleaved with its neighbours' so that they read local memory side by side.
DEVICE i32 patch_row(i32 patch, i32 r) { return (r / RUN * PATCHES_M + patch % PATCHES_M) * RUN + r % RUN; }
DEVICE i32 patch_col(i32 patch) { return patch / PATCHES_M * OWN_N; }

// Fills a tile that is `width` wide with the `rows` by `depth` elements at `corner`, reading along the unit stride.
// Zeros pad whatever a patch of `own` rows goes on to read.
DEVICE void stage(LOCAL Value* tile, i32 width, i32 own, GLOBAL Input* corner, Layout a, i32 rows, i32 depth) {
  const bool along_rows = a.row_stride == 1;
  const i64 ld = along_rows ? a.col_stride : a.row_stride;
#if THREADS > 1
  if (along_rows) {
    UNROLL for (i32 base = 0; base < width * TILE_K; base += THREADS) {
      const i32 r = (u32)(base + THREAD) % width, l = (u32)(base + THREAD) / width;
      const Value v = r < rows && l < depth ? read_stored(corner + l * ld + r, a) : ZERO;
      if (base + THREADS <= width * TILE_K || l < TILE_K) tile[l * (width + PAD) + r] = v;
    }
  } else {
    UNROLL for (i32 base = 0; base < width * TILE_K; base += THREADS) {
      const i32 l = (u32)(base + THREAD) % TILE_K, r = (u32)(base + THREAD) / TILE_K;
      const Value v = r < rows && l < depth ? read_stored(corner + r * ld + l, a) : ZERO;
      if (base + THREADS <= width * TILE_K || r < width) tile[l * (width + PAD) + r] = v;
    }
  }
#else
  if (along_rows) {
    for (i32 l = 0; l < depth; ++l) {
      for (i32 r = 0; r < rows; ++r) tile[l * (width + PAD) + r] = read_stored(corner + l * ld + r, a);
    }
  } else {
    for (i32 r = 0; r < rows; ++r) {
      for (i32 l = 0; l < depth; ++l) tile[l * (width + PAD) + r] = read_stored(corner + r * ld + l, a);
    }
  }
  for (i32 r = rows; r % own != 0; ++r) {
    for (i32 l = 0; l < depth; ++l) tile[l * (width + PAD) + r] = ZERO;
  }
#endif
}

DEVICE void stage_mirrored(LOCAL Value* tile, GLOBAL Input* start, Layout a, i64 i0, i64 k0, i32 rows, i32 depth) {
  for (i32 e = THREAD; e < TILE_M * TILE_K; e += THREADS) {
    const i32 r = e % TILE_M, l = e / TILE_M;
    tile[l * (TILE_M + PAD) + r] = r < rows && l < depth ? element(start, a, i0 + r, k0 + l) : ZERO;
  }
}

DEVICE void accumulate(Value* sums, i32 patch, LOCAL Value* a_tile, LOCAL Value* b_tile, i32 depth) {
  Value held[OWN_N * OWN_M];
  UNROLL for (i32 e = 0; e < OWN_N * OWN_M; ++e) held[e] = sums[e];
  UNROLL_SHARE for (i32 l = 0; l < (THREADS > 1 ? TILE_K : depth); ++l) {
    LOCAL Value* a_line = a_tile + l * (TILE_M + PAD) + patch_row(patch, 0);
    LOCAL Value* b_line = b_tile + l * (TILE_N + PAD) + patch_col(patch);
    UNROLL for (i32 q = 0; q < OWN_N; ++q) {
      UNROLL for (i32 r = 0; r < OWN_M; ++r) {
        held[q * OWN_M + r] = times_plus(a_line[patch_row(0, r)], b_line[q], held[q * OWN_M + r]);
      }
    }
  }
  UNROLL for (i32 e = 0; e < OWN_N * OWN_M; ++e) sums[e] = held[e];
}

// The patches of this thread that reach into the matrix.
#define FOR_EACH_PATCH(turn, patch)                                          \
  for (i32 turn = 0, patch = THREAD; turn < TURNS; ++turn, patch += THREADS) \
    if (TURNS == 1 || (patch_row(patch, 0) < rows && patch_col(patch) < cols))

KERNEL(THREADS)(JOBS, RESULT, MATRIX(Input, a), MATRIX(Input, b), i64 k, i64 span) {
  SHARED Value a_tile[TILE_K * (TILE_M + PAD)];
  SHARED Value b_tile[TILE_K * (TILE_N + PAD)];
  const i64 tiles_m = pieces(m, TILE_M), tiles = tiles_m * pieces(n, TILE_N);

  FOR_EACH_JOB(job) {
    const i64 i0 = job % tiles % tiles_m * TILE_M, j0 = job % tiles / tiles_m * TILE_N;
    const i64 item = job / tiles % batch, stretch = job / tiles / batch;
    const i32 rows = (i32)least(TILE_M, m - i0), cols = (i32)least(TILE_N, n - j0);
    const bool touches_c = i0 - (j0 + cols - 1) <= c_below && j0 - (i0 + rows - 1) <= c_above;
    const i64 k_end = touches_c ? least(k, (stretch + 1) * span) : 0;

    Value sums[TURNS][OWN_N * OWN_M];
    FOR_EACH_PATCH(turn, patch) { UNROLL for (i32 e = 0; e < OWN_N * OWN_M; ++e) sums[turn][e] = ZERO; }

    for (i64 k0 = stretch * span; k0 < k_end; k0 += TILE_K) {
      const i32 depth = (i32)least(TILE_K, k_end - k0);
      if ((a_flags & MIRRORED) != 0) {
        stage_mirrored(a_tile, START_OF(a, item), LAYOUT_OF(a), i0, k0, rows, depth);
      } else {
        GLOBAL Input* corner = START_OF(a, item) + i0 * a_row_stride + k0 * a_col_stride;
        stage(a_tile, TILE_M, OWN_M, corner, LAYOUT_OF(a), rows, depth);
      }
      GLOBAL Input* corner = START_OF(b, item) + j0 * b_row_stride + k0 * b_col_stride;
      stage(b_tile, TILE_N, OWN_N, corner, LAYOUT_OF(b), cols, depth);
      MEET();
      FOR_EACH_PATCH(turn, patch) accumulate(sums[turn], patch, a_tile, b_tile, depth);
      MEET();
    }

    FOR_EACH_PATCH(turn, patch) {
      UNROLL_SHARE for (i32 q = 0; q < OWN_N; ++q) {
        UNROLL_SHARE for (i32 r = 0; r < OWN_M; ++r) {
          const i32 row = patch_row(patch, r), col = patch_col(patch) + q;
          if (row < rows && col < cols) {
            DELIVER(item, i0 + row, j0 + col, stretch, sums[turn][q * OWN_M + r])
          }
        }
      }
    }
  }
}
