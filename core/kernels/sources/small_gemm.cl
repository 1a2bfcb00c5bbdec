// c = alpha * a * transpose(b) + beta * c for many items of one shape: a is M by K, b N by K, and c column-major.
// A job is ITEMS whole items. Their operands are read in memory order into local memory, and each thread then sums
// patches of OWN_M by OWN_N, whose rows interleave with its neighbours' so that they write side by side.

#define PATCHES_M ((M + OWN_M - 1) / OWN_M)
#define PATCHES_N ((N + OWN_N - 1) / OWN_N)
// Odd, so that neither a transposing store nor neighbouring items crowd into one bank.
#define PITCH(width) ((width) | 1)

DEVICE void stage(LOCAL Value* tile, i32 width, bool along_rows, GLOBAL Input* first, Layout a, i32 items) {
  const i32 length = along_rows ? width : K, lines = along_rows ? K : width;
  const i64 ld = along_rows ? a.col_stride : a.row_stride;
  // A lone thread takes a line at a time, which its compiler can vectorise.
  const i32 own = THREADS > 1 ? 1 : length;
  UNROLL_SHARE for (i32 base = 0; base < ITEMS * width * K; base += THREADS * own) {
    const u32 e = base + THREAD;
    const i32 item = e / (width * K), line = e / length % lines;
    for (i32 o = 0; o < own; ++o) {
      const i32 place = THREADS > 1 ? e % length : o;
      const Value v = item < items ? read_stored(first + item * a.batch_stride + line * ld + place, a) : ZERO;
      if (item < ITEMS) tile[(item * K + (along_rows ? line : place)) * PITCH(width) + (along_rows ? place : line)] = v;
    }
  }
}

KERNEL(THREADS)
(JOBS, i64 batch, COEFFICIENT(alpha), COEFFICIENT(beta), MATRIX(Output, c), MATRIX(Input, a), MATRIX(Input, b)) {
  SHARED Value a_tile[ITEMS * K * PITCH(M)];
  SHARED Value b_tile[ITEMS * K * PITCH(N)];

  FOR_EACH_JOB(job) {
    const i64 first = job * ITEMS;
    const i32 items = (i32)least(ITEMS, batch - first);
    stage(a_tile, M, A_ALONG_ROWS, START_OF(a, first), LAYOUT_OF(a), items);
    stage(b_tile, N, B_ALONG_ROWS, START_OF(b, first), LAYOUT_OF(b), items);
    MEET();

    for (u32 patch = THREAD; patch < items * PATCHES_M * PATCHES_N; patch += THREADS) {
      const i32 i0 = patch % PATCHES_M, j0 = patch / PATCHES_M % PATCHES_N * OWN_N;
      const i32 item = patch / (PATCHES_M * PATCHES_N);
      Value sums[OWN_N][OWN_M];
      UNROLL for (i32 e = 0; e < OWN_N * OWN_M; ++e) sums[e / OWN_M][e % OWN_M] = ZERO;
      UNROLL_SHARE for (i32 l = 0; l < K; ++l) {
        LOCAL Value* a_line = a_tile + (item * K + l) * PITCH(M);
        LOCAL Value* b_line = b_tile + (item * K + l) * PITCH(N);
        UNROLL for (i32 e = 0; e < OWN_N * OWN_M; ++e) {
          // A patch that hangs over the edge sums element 0 again, and drops it.
          const i32 q = e / OWN_M, r = e % OWN_M, i = i0 + r * PATCHES_M, j = j0 + q;
          sums[q][r] =
              times_plus(a_line[M % OWN_M == 0 || i < M ? i : 0], b_line[N % OWN_N == 0 || j < N ? j : 0], sums[q][r]);
        }
      }
      UNROLL for (i32 e = 0; e < OWN_N * OWN_M; ++e) {
        const i32 q = e / OWN_M, r = e % OWN_M, i = i0 + r * PATCHES_M, j = j0 + q;
        if (i < M && j < N) {
          blend(START_OF(c, first + item) + j * c_col_stride + i, VALUE_OF(alpha), sums[q][r],
                READS_C ? VALUE_OF(beta) : ZERO, false);
        }
      }
    }
  }
}
