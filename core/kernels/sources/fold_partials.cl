// Adds each BUNDLE consecutive parts of a product's sums, in order. A thread has one bundle of one element.

#define ABREAST (THREADS > 1 ? 256 / (i32)sizeof(Value) : 1)  // loads in flight

KERNEL(THREADS)(JOBS, RESULT, GLOBAL Value* terms, i64 term_count) {
  const i64 elements = batch * n * m;
  FOR_EACH_JOB(job) {
    const i64 index = job * THREADS + THREAD;
    const i64 part = index / elements, e = index % elements;
    const i64 i = e % m, j = e / m % n, item = e / m / n;
    if (part >= parts || !is_stored(LAYOUT_OF(c), i, j)) continue;
    const i32 count = (i32)least(BUNDLE, term_count - part * BUNDLE);
    GLOBAL Value* first = terms + part * BUNDLE * elements + e;
    Value sum = ZERO;
    UNROLL_SHARE for (i32 base = 0; base < (THREADS > 1 ? BUNDLE : count); base += ABREAST) {
      Value held[ABREAST];
      UNROLL for (i32 t = 0; t < ABREAST; ++t) held[t] = base + t < count ? first[(base + t) * elements] : ZERO;
      UNROLL for (i32 t = 0; t < ABREAST; ++t) sum = plus(sum, held[t]);
    }
    DELIVER(item, i, j, part, sum)
  }
}
