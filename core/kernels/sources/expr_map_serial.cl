// A map for a CPU. A task is a tile, each row of which is a loop over elements that the compiler vectorises.

#define ROW_POSITION (POSITION + 1)

DEVICE void map_element(const Args* args, Place place) {
  Inputs x;
  Outputs y;
  read_inputs(args, &x, place, 0, 1);
  map(args, &x, &y, 0);
  write_outputs(args, &y, place, 1);
}

#define AND_ADJACENT(name, track, type, parts, form) && args.steps[track] == 1

TASK run_task(const Args* shared_args, i64 task) {
  const Args args = *shared_args;  // which no store in the loops can change
  const Place corner = located(&args, args.rank, task);
  const i64 rows = least(args.rows - corner.at[ROW_POSITION], args.height);
  const i64 columns = least(args.extent - corner.at[POSITION], args.width);
  i64 ones[TRACKS];
  UNROLL for (i32 track = 0; track < TRACKS; ++track) ones[track] = 1;

  ROLLED for (i64 row = 0; row < rows; ++row) {
    const Place start = moved(corner, args.row_steps, row);
    if (1 INPUTS(AND_ADJACENT) INDICES(AND_ADJACENT) OUTPUTS(AND_ADJACENT)) {
      // An output overlaps an input only by being that very input, which the compiler's own check would not allow.
      _Pragma("clang loop vectorize(assume_safety) unroll(disable)")
      for (i64 k = 0; k < columns; ++k) map_element(&args, moved(start, ones, k));
    } else {
      _Pragma("clang loop vectorize(disable) unroll(disable)")
      for (i64 k = 0; k < columns; ++k) map_element(&args, moved(start, args.steps, k));
    }
  }
}

KERNEL(THREADS)(PARAMETERS) {
  const Args args = ARGUMENTS;
  FOR_EACH_TASK(task, args) run_task(&args, task);
}
