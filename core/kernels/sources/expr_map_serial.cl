// A map for a CPU. A task is a tile, each row of which is a loop over elements that the compiler vectorises.

#define ROW_POSITION (POSITION + 1)

DEVICE void map_element(const Args* args, Place place) {
  Inputs x;
  Outputs y;
  read_inputs(args, &x, place, 0, 1);
  map(args, &x, &y, 0);
  write_outputs(args, &y, place, 1);
}

// Maps the whole pieces among `count` adjacent elements, and returns how many elements those were. A core draws more
// from memory through two streams than through one, so runs of pieces are taken from each half in turn.
#define PIECE 32
#define RUN 8
DEVICE i64 map_pieces(const Args* args, Place start, u64 count) {
  i64 ones[TRACKS];
  UNROLL for (i32 track = 0; track < TRACKS; ++track) ones[track] = 1;
  const u64 pieces = count / PIECE;
  const u64 runs = (pieces + RUN - 1) / RUN;
  ROLLED for (u64 turn = 0; turn < runs; ++turn) {
    const i64 run = turn % 2 * ((runs + 1) / 2) + turn / 2;
    ROLLED for (i64 first = run * RUN * PIECE; first < least((run + 1) * RUN, pieces) * PIECE; first += PIECE) {
      // An output overlaps an input only by being that very input, which the compiler's own check would not allow. The
      // length must be fixed: under this promise LLVM may read past the end of a partial vector.
      _Pragma("clang loop vectorize(assume_safety) interleave_count(2) unroll(disable)") for (i64 k = 0; k < PIECE; ++k)
          map_element(args, moved(start, ones, first + k));
    }
  }
  return pieces * PIECE;
}

#define AND_ADJACENT(name, track, type, parts, form) &&args.steps[track] == 1

TASK run_task(const Args* shared_args, i64 task) {
  const Args args = *shared_args;  // which no store in the loops can change
  const Place corner = located(&args, args.rank, task);
  const i64 rows = least(args.rows - corner.at[ROW_POSITION], args.height);
  const i64 columns = least(args.extent - corner.at[POSITION], args.width);
  const i32 adjacent = 1 INPUTS(AND_ADJACENT) INDICES(AND_ADJACENT) OUTPUTS(AND_ADJACENT);

  ROLLED for (i64 row = 0; row < rows; ++row) {
    const Place start = moved(corner, args.row_steps, row);
    const i64 done = adjacent ? map_pieces(&args, start, columns) : 0;
    _Pragma("clang loop vectorize(disable) unroll(disable)") for (i64 k = done; k < columns; ++k)
        map_element(&args, moved(start, args.steps, k));
  }
}

KERNEL(THREADS)(PARAMETERS) {
  const Args args = ARGUMENTS;
  FOR_EACH_TASK(task, args) run_task(&args, task);
}
