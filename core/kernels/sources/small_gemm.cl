// c = alpha * a * transpose(b) + beta * c, compiled for a small c of M by N. The tiles of a are M by K, those of b N by
// K. A thread sums patches of OWN_M by OWN_N in registers, which then pass through the local memory that held a and b.
//
// Without SLICES, a job is ITEMS whole items. With them, a job is `span` values of a long k, and the ITEMS slices
// take turns at runs of RUN values.

#define PATCHES_M ((M + OWN_M - 1) / OWN_M)
#define PATCHES_N ((N + OWN_N - 1) / OWN_N)
#define PATCHES (PATCHES_M * PATCHES_N)
#define TURNS ((ITEMS * PATCHES + THREADS - 1) / THREADS)
#define ROOM (A_ROOM + B_ROOM > C_ROOM ? A_ROOM + B_ROOM : C_ROOM)
#define DEPTH (SLICES ? K / ITEMS : K)

DEVICE bool exists(u32 patch) { return ITEMS * PATCHES % THREADS == 0 || patch < ITEMS * PATCHES; }
#define FOR_EACH_PATCH(turn, patch) \
  UNROLL_SHARE for (u32 turn = 0, patch = THREAD; turn < TURNS; ++turn, patch += THREADS) if (exists(patch))

// A patch's rows interleave with its neighbours', in runs of one wide read where they are adjacent.
DEVICE i32 patch_row(Tile tile, i32 patch, i32 patches, i32 r) {
  const i32 run = tile.down_columns ? tile.chunk : 1;
  return (r / run * patches + patch) * run + r % run;
}

// A patch that hangs over the edge sums its first rows again, and drops them.
DEVICE i32 patch_start(Tile tile, i32 patch, i32 patches, i32 own, i32 r) {
  const i32 run = tile.down_columns ? tile.chunk : 1;
  const i32 row = patch_row(tile, patch, patches, r / run * run);
  return ((patches * own == tile.rows || row < tile.rows ? row : 0) + r % run) * tile.row_pitch;
}

DEVICE void accumulate(Value* sums, u32 patch, LOCAL Value* tiles) {
  const Tile a = A_TILE, b = B_TILE;
  const i32 item = patch / PATCHES;
  LOCAL Value* a_item = tiles + item * (SLICES ? RUN * a.col_pitch : a.item_pitch);
  LOCAL Value* b_item = tiles + A_ROOM + item * (SLICES ? RUN * b.col_pitch : b.item_pitch);
  Value held[OWN_N * OWN_M];
  UNROLL for (i32 e = 0; e < OWN_N * OWN_M; ++e) held[e] = sums[e];
  UNROLL_SHARE for (i32 s = 0; s < DEPTH; ++s) {
    const i32 l = SLICES ? s / RUN * ITEMS * RUN + s % RUN : s;
    UNROLL for (i32 e = 0; e < OWN_N * OWN_M; ++e) {
      const i32 i = patch_start(a, patch % PATCHES_M, PATCHES_M, OWN_M, e % OWN_M);
      const i32 j = patch_start(b, patch / PATCHES_M % PATCHES_N, PATCHES_N, OWN_N, e / OWN_M);
      held[e] = times_plus(a_item[i + l * a.col_pitch], b_item[j + l * b.col_pitch], held[e]);
    }
  }
  UNROLL for (i32 e = 0; e < OWN_N * OWN_M; ++e) sums[e] = held[e];
}

DEVICE void post(LOCAL Value* tiles, const Value* sums, u32 patch) {
  const Tile a = A_TILE, b = B_TILE, c = C_TILE;
  UNROLL for (i32 e = 0; e < OWN_N * OWN_M; ++e) {
    const i32 i = patch_row(a, patch % PATCHES_M, PATCHES_M, e % OWN_M);
    const i32 j = patch_row(b, patch / PATCHES_M % PATCHES_N, PATCHES_N, e / OWN_M);
    if ((M % OWN_M == 0 || i < M) && (N % OWN_N == 0 || j < N)) {
      tiles[patch / PATCHES * c.item_pitch + i * c.row_pitch + j * c.col_pitch] = sums[e];
    }
  }
}

// Adds the product of the tiles at a and b to `sums`. An operand that all items share has one item.
DEVICE void add_tiles(Value* sums, LOCAL Value* tiles, GLOBAL Input* a, Layout a_layout, GLOBAL Input* b,
                      Layout b_layout, i32 items, i32 depth) {
  const Tile a_tile = A_TILE, b_tile = B_TILE;
  const Extent a_extent = {a_tile.items > 1 ? items : 1, M, depth}, b_extent = {b_tile.items > 1 ? items : 1, N, depth};
  Input a_held[A_SHARE], b_held[B_SHARE];
  fetch(a_held, a_tile, a, a_layout, a_extent);
  fetch(b_held, b_tile, b, b_layout, b_extent);
  MEET();
  place(tiles, a_held, a_tile, a, a_layout, a_extent);
  place(tiles + A_ROOM, b_held, b_tile, b, b_layout, b_extent);
  MEET();
  FOR_EACH_PATCH(turn, patch) accumulate(sums + turn * OWN_N * OWN_M, patch, tiles);
}

KERNEL(THREADS)(JOBS, RESULT, MATRIX(Input, a), MATRIX(Input, b), i64 k, i64 span) {
  SHARED Value tiles[ROOM] ALIGNED(16);
  const Tile c_tile = C_TILE;

  FOR_EACH_JOB(job) {
    Value sums[TURNS * OWN_N * OWN_M];
    UNROLL_SHARE for (i32 e = 0; e < TURNS * OWN_N * OWN_M; ++e) sums[e] = ZERO;
#if SLICES
    const i64 stretch = job / batch, item = job - stretch * batch, k_end = least(k, (stretch + 1) * span);
    ROLLED for (i64 k0 = stretch * span; k0 < k_end; k0 += K) {
      add_tiles(sums, tiles, START_OF(a, item) + k0 * a_col_stride, LAYOUT_OF(a), START_OF(b, item) + k0 * b_col_stride,
                LAYOUT_OF(b), 1, (i32)least(K, k_end - k0));
    }
#else
    const i64 first = job * ITEMS;
    const Extent extent = {(i32)least(ITEMS, batch - first), M, N};
    add_tiles(sums, tiles, START_OF(a, first), LAYOUT_OF(a), START_OF(b, first), LAYOUT_OF(b), extent.items, K);
#endif
    MEET();
    FOR_EACH_PATCH(turn, patch) post(tiles, sums + turn * OWN_N * OWN_M, patch);
    MEET();
#if SLICES
    ROLLED for (u32 e = THREAD; e < M * N; e += THREADS) {
      const i32 i = e % M, j = e / M;
      Value sum = ZERO;
      for (i32 slice = 0; slice < ITEMS; ++slice)
        sum = plus(sum, tiles[slice * c_tile.item_pitch + i * c_tile.row_pitch + j * c_tile.col_pitch]);
      DELIVER(item, i, j, stretch, sum)
    }
#else
    Output old[C_SHARE];
    blend_tile(old, tiles, c_tile, START_OF(c, first), LAYOUT_OF(c), extent, VALUE_OF(alpha),
               READS_C ? VALUE_OF(beta) : ZERO);
#endif
  }
}
