// How reduce and scan share out their work: see expr/tiling.hpp. In a launch that reads partials they take the first
// input's track, and in one that writes them the first output's.

// The bundles of a task are all from before the split or all from after it.
typedef struct {
  i64 first;
  i32 count;
  i32 after_split;
} Share;

DEVICE Share share_of(const Args* args, i64 task) {
  Share share;
  share.after_split = task >= args->tasks_before_split;
  share.first = share.after_split ? args->split + (task - args->tasks_before_split) * args->bundles_per_task
                                  : task * args->bundles_per_task;
  share.count = clamped((share.after_split ? args->bundles : args->split) - share.first, args->bundles_per_task);
  return share;
}

typedef struct {
  Place place;  // of item 0 of its first sequence
  i64 tile;
  i32 sequences;
} Bundle;

DEVICE Bundle bundle_at(const Args* args, i64 index) {
  Bundle bundle;
  bundle.tile = quotient(index, args->bundles_per_tile);
  bundle.place = located(args, args->kept_rank, index - bundle.tile * args->bundles_per_tile[0]);
  bundle.sequences = args->across ? clamped(args->extent - bundle.place.at[POSITION], args->width) : 1;
  return bundle;
}

// The elements in a run that starts `remaining` items before the end of its tile.
DEVICE i32 length_of_run(const Args* args, i32 sequences, i32 remaining) {
  const i32 most = args->across ? sequences : (i32)args->width;
  return remaining <= 0 ? 0 : args->across || remaining > most ? most : remaining;
}

// Starts the loads of a run. `evaluate` then makes `items` whole.
DEVICE void fetch(const Args* args, Inputs* x, Items* items, Place place, i32 from, i32 to) {
  if (READS_PARTIALS) {
    EACH(k, from, to)
      set_item(items, k, read_partial(args->source, args->source_pitch, place.at[0] + k * args->steps[0]));
  } else {
    read_inputs(args, x, place, from, to);
  }
}

DEVICE void evaluate(const Args* args, const Inputs* x, Items* items, i32 count) {
  if (!READS_PARTIALS) AT_LEAST(k, count) set_item(items, k, map(args, x, k));
}

// Writes a run's results: as partials, or finished.
DEVICE void deliver(const Args* args, const Items* items, Place place, i32 count) {
  if (args->writes_partials) {
    EACH(k, 0, count)
      write_partial(args->target, args->target_pitch, place.at[READS] + k * args->steps[READS], item_of(items, k));
  } else {
    Outputs y CLEARED;
    AT_LEAST(k, count) finish(args, item_of(items, k), &y, k);
    write_outputs(args, &y, place, count);
  }
}
