// b = alpha * inverse(a) * b, or b = alpha * a * b, for a lower triangle of any packing.
//
// A job holds a panel of ROWS rows by COLS columns of b in local memory. The triangle passes through in strips of STRIP
// columns, each loaded while the one before is used. In a step every thread works out the same LEAF rows for itself,
// and then adds their terms to its share of the rows below, so LEAF unknowns cost one barrier.
//
// A vector may have many panels. Its launch solves the rows from `first` to `end`, after taking out the terms of the
// panel before them. Meanwhile its other jobs take those terms out of the panels further down.

#define BEHIND (COLS == 1 && SOLVE ? ROWS : 0)
#define OWN (THREADS == 1 ? COLS : 1)  // a thread's columns
#define SLOTS (THREADS * OWN / COLS)   // the threads that share a column
#define CHUNK (16 / (i32)sizeof(Value))
#define RUN (THREADS > 1 && COLS > 1 ? CHUNK : 1)  // a thread's adjacent rows
#define PANEL_PITCH (THREADS > 1 ? COLS | 1 : COLS)
// A strip lies as it does in device memory.
#define ROW_PITCH (DOWN_COLUMNS ? 1 : STRIP + CHUNK)
#define COL_PITCH (ROW_PITCH == 1 ? ROWS + CHUNK : 1)

DEVICE void move_panel(i32 how, Value* held, LOCAL Value* panel, Block block) {
  if (COLS == 1 || block.layout.row_stride == 1 || block.layout.row_stride == -1) {
    move(how, true, held, panel, block);
  } else {
    move(how, false, held, panel, block);
  }
}

typedef struct {
  Value value, reciprocal;
} Pivot;

// A reciprocal near the subnormals would be a poor one, so Inf stands for it.
DEVICE Pivot pivot_of(Value value) {
  const Pivot pivot = {value, SOLVE ? divided(ONE, size_of_parts(value) < 1 / REAL_TINY ? value : ZERO) : ONE};
  return pivot;
}

// x / pivot with no branch: an estimate, corrected by its residual. Where that fails, the result is not finite.
DEVICE Value quickly_divided(Value x, Pivot pivot) {
  // A complex estimate leans on its residual, which would underflow.
  const bool is_tiny = IS_COMPLEX && size_of_parts(x) < REAL_TINY && !equals(x, 0);
  const Value estimate = is_tiny ? value_of(bits_float(0x7fc00000u), 0) : times(x, pivot.reciprocal);
  return times_plus(times_plus(negated(pivot.value), estimate, x), pivot.reciprocal, estimate);
}

// What the threads of a job share. Row r has a term in column c where r - c <= reach.
typedef struct {
  LOCAL Value* b;
  LOCAL Value* strip;
  LOCAL Pivot* pivots;
  i32 rows, reach;
} Panel;

DEVICE bool reaches(Panel panel, i32 distance) { return !BANDED || distance <= panel.reach; }

// Solves or multiplies a leaf's own rows, in place.
DEVICE void finish_leaf(Value* x, LOCAL Value* corner, LOCAL Pivot* pivots, Panel panel, bool quickly) {
  UNROLL for (i32 turn = 0; turn < LEAF; ++turn) {
    const i32 c = SOLVE ? turn : LEAF - 1 - turn;
    UNROLL for (i32 o = 0; o < OWN; ++o) {
      Value* own = x + c * OWN + o;
      if (SOLVE) *own = quickly ? quickly_divided(*own, pivots[c]) : divided(*own, pivots[c].value);
      UNROLL for (i32 r = c + 1; r < LEAF; ++r) {
        const Value a = corner[r * ROW_PITCH + c * COL_PITCH];
        if (reaches(panel, r - c)) x[r * OWN + o] = times_plus(SOLVE ? negated(a) : a, *own, x[r * OWN + o]);
      }
      if (!SOLVE) *own = scaled(pivots[c].value, *own);
    }
  }
}

DEVICE void read_leaf(Value* x, LOCAL Value* top) {
  UNROLL for (i32 e = 0; e < LEAF * OWN; ++e) x[e] = top[e / OWN * PANEL_PITCH + e % OWN];
}

// One step, for a leaf of the strip that starts at column `strip` * STRIP. Behind the panel, its unknowns are known.
DEVICE void apply_leaf(Panel panel, i32 strip, i32 leaf, bool is_behind) {
  const i32 slot = (u32)THREAD / (COLS / OWN), c = strip * STRIP + leaf * LEAF;
  const i32 begin = (is_behind ? 0 : c + LEAF) + slot * RUN;
  const i32 end = BANDED ? lesser(panel.rows, c + LEAF + panel.reach) : panel.rows;
  LOCAL Value* b = panel.b + (u32)THREAD % (COLS / OWN);
  LOCAL Value* columns = panel.strip + leaf * LEAF * COL_PITCH;
  Value x[LEAF * OWN], results[LEAF * OWN];
  if (begin < end || (!is_behind && slot * RUN < LEAF)) {
    read_leaf(x, b + c * PANEL_PITCH);
    if (!is_behind) {
      UNROLL for (i32 e = 0; e < LEAF * OWN; ++e) results[e] = x[e];
      finish_leaf(results, columns + c * ROW_PITCH, panel.pivots + c, panel, true);
      i32 failed = 0;
      UNROLL for (i32 e = 0; e < LEAF * OWN; ++e) failed |= !is_finite(results[e]);
      if (SOLVE && failed) {
        read_leaf(results, b + c * PANEL_PITCH);
        finish_leaf(results, columns + c * ROW_PITCH, panel.pivots + c, panel, false);
      }
      UNROLL for (i32 e = 0; e < LEAF * OWN; ++e) x[e] = SOLVE ? negated(results[e]) : x[e];
    }
    UNROLL_SHARE for (i32 ahead = 0; ahead < (THREADS > 1 ? ROWS : end - begin); ahead += SLOTS * RUN) {
      if (begin + ahead >= end) break;
      Value sums[RUN * OWN];
      UNROLL for (i32 e = 0; e < RUN * OWN; ++e) {
        const i32 r = begin + ahead + e / OWN;
        Value sum = ZERO;
        UNROLL for (i32 l = 0; l < LEAF; ++l) {
          const Value a = columns[r * ROW_PITCH + l * COL_PITCH];
          if (reaches(panel, r - c - l)) sum = times_plus(a, x[l * OWN + e % OWN], sum);
        }
        sums[e] = plus(b[r * PANEL_PITCH + e % OWN], is_behind ? negated(sum) : sum);
      }
      UNROLL for (i32 e = 0; e < RUN * OWN; ++e) b[(begin + ahead + e / OWN) * PANEL_PITCH + e % OWN] = sums[e];
    }
  }
  if (is_behind) return;
  MEET();
  // A product's next step adds to these rows, so there each is written by the thread that will.
  if (slot * RUN >= (SOLVE ? 1 : LEAF)) return;
  UNROLL for (i32 e = 0; e < LEAF * OWN; ++e) {
    if (SOLVE || e / OWN / RUN % SLOTS == slot) b[(c + e / OWN) * PANEL_PITCH + e % OWN] = results[e];
  }
}

DEVICE void scale(Panel panel, Value alpha) {
  MEET();
  const i32 count = equals(alpha, 1) ? 0 : panel.rows * PANEL_PITCH;
  ROLLED for (i32 e = THREAD; e < count; e += THREADS) panel.b[e] = scaled(alpha, panel.b[e]);
}

KERNEL(THREADS)
(JOBS, COEFFICIENT(alpha), MATRIX(Value, a), MATRIX(Value, b), i64 n, i64 cols, i64 first, i64 end, i64 jobs_per_item) {
  SHARED Value strip[(ROWS - 1) * ROW_PITCH + (STRIP - 1) * COL_PITCH + 1] ALIGNED(16);
  SHARED Value window[(BEHIND + ROWS) * PANEL_PITCH] ALIGNED(16);
  SHARED Pivot pivots[ROWS] ALIGNED(16);

  FOR_EACH_JOB(job) {
    const i64 item = job / jobs_per_item, part = job - item * jobs_per_item;
    const i64 j0 = COLS > 1 ? part * COLS : 0, lead = COLS > 1 ? 0 : part * ROWS;
    // Only a band comes round again.
    for (i64 origin = first; origin < end; origin = BANDED ? origin + ROWS : end) {
      const Panel panel = {window + BEHIND * PANEL_PITCH, strip, pivots, (i32)least(ROWS, n - origin - lead),
                           (i32)least(a_below - lead, 2 * ROWS)};
      const i32 behind = (i32)least(least(BEHIND, origin) / STRIP, (panel.reach + STRIP - 1) / STRIP);
      const i32 strips = behind + (lead > 0 ? 0 : (panel.rows + STRIP - 1) / STRIP);
      const Block b_block = {START_OF(b, item),           LAYOUT_OF(b), origin + lead, j0,          COLS, panel.rows,
                             (i32)least(COLS, cols - j0), -COLS,        ROWS,          PANEL_PITCH, 1};
      const Block a_block = {START_OF(a, item), LAYOUT_OF(a), origin + lead, origin, STRIP, panel.rows, STRIP, 1,
                             panel.reach,       ROW_PITCH,    COL_PITCH};
      const Block behind_block = {
          START_OF(b, item), LAYOUT_OF(b), origin - ROWS, 0, 1, ROWS, 1, ROWS - behind * STRIP, ROWS, 1, 1};
      // A product starts from its last strip, while the rows above are as they came.
      i32 s = SOLVE ? -behind : strips - 1;
      Value held_a[SHARE(STRIP)], held_b[SHARE(COLS)], held_behind[SHARE(1)];
      move(FETCH, DOWN_COLUMNS, held_a, strip, shifted(a_block, s * STRIP));
      move_panel(FETCH, held_b, panel.b, b_block);
      if (behind > 0) move(FETCH, true, held_behind, window, behind_block);
      ROLLED for (i32 r = THREAD; r < whole_leaves(panel.rows); r += THREADS) {
        const bool is_read = r < panel.rows && lead == 0 && (a_flags & UNIT_DIAGONAL) == 0;
        pivots[r] = pivot_of(is_read ? read_stored(address(a_block, r, r), a_block.layout) : ONE);
      }
      if (behind > 0) move(PLACE, true, held_behind, window, behind_block);
      move_panel(PLACE, held_b, panel.b, b_block);
      if (SOLVE) scale(panel, VALUE_OF(alpha));

      ROLLED for (i32 left = strips; left > 0; --left, s += SOLVE ? 1 : -1) {
        move(PLACE, DOWN_COLUMNS, held_a, strip, shifted(a_block, s * STRIP));
        MEET();
        if (left > 1) move(FETCH, DOWN_COLUMNS, held_a, strip, shifted(a_block, (SOLVE ? s + 1 : s - 1) * STRIP));
        if (BEHIND > 0 && s < 0) {
          UNROLL_SHARE for (i32 leaf = 0; leaf < STRIP / LEAF; ++leaf) apply_leaf(panel, s, leaf, true);
        }
        if (BEHIND > 0) MEET();
        const i32 leaves = s < 0 ? 0 : whole_leaves(lesser(STRIP, panel.rows - s * STRIP)) / LEAF;
        ROLLED for (i32 leaf = 0; leaf < leaves; ++leaf) apply_leaf(panel, s, SOLVE ? leaf : leaves - 1 - leaf, false);
      }
      if (!SOLVE) scale(panel, VALUE_OF(alpha));
      MEET();
      move_panel(STORE, held_b, panel.b, b_block);
      MEET();
    }
  }
}
