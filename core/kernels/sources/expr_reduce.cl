// One Pass of a reduction. Threads fold lanes in registers, then the group halves the lanes on its board, which has a
// row for each lane and a column for each sequence. The split comes before the last tile, which may be short.

// Which bundle of its task a run is in, and at which item of the tile it starts. Neighbouring runs are neighbours in
// memory.
DEVICE i32 bundle_of_run(const Args* args, i32 run) {
  return args->across ? run & ((1 << (i32)args->run_bits) - 1) : run >> (i32)args->run_bits;
}
DEVICE i32 start_of_run(const Args* args, i32 run) {
  return args->across ? run >> (i32)args->run_bits : (run & ((1 << (i32)args->run_bits) - 1)) * (i32)args->width;
}

// Fetches the run that starts at item `index` of a bundle's sequences.
DEVICE void fetch_at(const Args* args, Inputs* x, Items* items, Place start, i64 index, i32 count) {
#if NESTED
  // Several axes are reduced, and a run along them breaks wherever the last one starts again.
  ROLLED for (i32 from = 0; from < count;) {
    const i64 line = quotient(index + from, args->line_length);
    const i64 within = index - line * args->line_length[0];  // of the run's element 0, so it may be negative
    const i32 to = args->across ? count : clamped(args->line_length[0] - within, count);
    const Place place = walked(args, start, (i32)args->kept_rank, (i32)args->rank, line);
    fetch(args, x, items, moved(place, args->advance, within), from, to);
    from = to;
  }
#else
  fetch(args, x, items, moved(start, args->advance, index), 0, count);
#endif
}

// Folds the lanes of the run that starts at `lane`, in a tile of `length` items. With ONE_LANE, a run is instead
// consecutive items of the only lane, so that short rows are read in wide accesses too.
DEVICE void fold_lanes(const Args* args, Bundle bundle, i32 lane, i32 length, Items* sums) {
  const i32 step = ONE_LANE ? WIDTH : (i32)args->lanes;
  const i64 tile_start = bundle.tile * args->tile_length;
  ROLLED for (i32 first = lane; first < length; first += BATCH * step) {
    Inputs x[BATCH] CLEARED;
    Items items[BATCH] CLEARED;
    i32 counts[BATCH] CLEARED;
    UNROLL for (i32 b = 0; b < BATCH; ++b) {
      const i32 remaining = length - first - b * step;
      if (remaining <= 0) continue;
      counts[b] = ONE_LANE ? clamped(remaining, WIDTH) : length_of_run(args, bundle.sequences, remaining);
      fetch_at(args, &x[b], &items[b], bundle.place, tile_start + first + b * step, counts[b]);
    }
    UNROLL for (i32 b = 0; b < BATCH; ++b) {
      if (b > 0 && counts[b] == 0) continue;
      evaluate(args, &x[b], &items[b], counts[b]);
      const i32 starts = b == 0 && first == lane;
      if (ONE_LANE) {
        if (starts) set_item(sums, 0, item_of(&items[b], 0));
        EACH(k, starts, counts[b]) set_item(sums, 0, combine(args, item_of(sums, 0), item_of(&items[b], k)));
      } else if (starts) {
        AT_LEAST(k, counts[b]) set_item(sums, k, item_of(&items[b], k));
      } else {
        EACH(k, 0, counts[b]) set_item(sums, k, combine(args, item_of(sums, k), item_of(&items[b], k)));
      }
    }
  }
}

TASK run_task(const Args* args, ON_BOARD Board* board, i64 task) {
  const i32 bundle_columns = args->across ? (i32)args->width : 1;
  const i32 columns = (i32)args->bundles_per_task * bundle_columns;
  const i32 slot_step = args->across ? 1 : columns;
  Items items CLEARED;

  const Share share = share_of(args, task);
  const i32 length = (i32)(share.after_split ? args->last_tile_length : args->tile_length);

  ROLLED for (i32 run = THREAD; run < (i32)args->runs_per_task; run += THREADS) {
    const i32 member = bundle_of_run(args, run);
    const i32 lane = start_of_run(args, run);
    if (member < share.count && lane < length) {
      const Bundle bundle = bundle_at(args, share.first + member);
      fold_lanes(args, bundle, lane, length, &items);
      const i32 count = length_of_run(args, bundle.sequences, length - lane);
      EACH(k, 0, count) post(board, lane * columns + member * bundle_columns + k * slot_step, item_of(&items, k));
    }
  }
  MEET();

  ROLLED for (i32 h = (i32)args->lanes / 2; h > 0; h /= 2) {
    const i32 pairs = clamped(length - h, h) * columns;
    ROLLED for (i32 slot = THREAD; slot < pairs; slot += THREADS) {
      post(board, slot, combine(args, posted(board, slot), posted(board, slot + h * columns)));
    }
    MEET();
  }

  ROLLED for (i32 member = THREAD; member < share.count; member += THREADS) {
    Bundle bundle = bundle_at(args, share.first + member);
    bundle.place.at[READS] += bundle.tile * args->tile_stride;
    EACH(k, 0, bundle.sequences) set_item(&items, k, posted(board, member * bundle_columns + k));
    deliver(args, &items, bundle.place, bundle.sequences);
  }
  MEET();
}

KERNEL(THREADS)(PARAMETERS) {
  const Args args = ARGUMENTS;
  DECLARE_BOARD(board, args);
  FOR_EACH_TASK(task, args) run_task(&args, board, task);
}
