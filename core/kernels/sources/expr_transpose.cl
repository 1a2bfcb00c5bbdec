// A map whose TURNED_INPUTS run along another axis than its outputs. A task is a square tile, which those inputs cross
// in local memory, so that every access to device memory is coalesced. Rows of a tile follow the outputs.

#define ROW_POSITION (POSITION + 1)
#define RUNS_A_SIDE (SIDE / WIDTH)
#define TURNS ((SIDE * RUNS_A_SIDE + THREADS - 1) / THREADS)

// The odd pitch spreads a column over the banks.
#define DECLARE_TILE(name, track, type, parts, form) SHARED type tile_##name[SIDE][SIDE + 1][parts];
#define TO_TILE(name, track, type, parts, form) \
  EACH(k, 0, to)                                \
    UNROLL for (i32 i = 0; i < parts; ++i) tile_##name[start + k][line][i] = form##_GET(type, x->name, k * parts + i);
#define FROM_TILE(name, track, type, parts, form) \
  EACH(k, 0, to)                                  \
    UNROLL for (i32 i = 0; i < parts; ++i) form##_PUT(type, x.name, k* parts + i, tile_##name[line][start + k][i]);

DEVICE void read_turned(const Args* args, Inputs* x, Place place, i32 to) {
  const i64* steps = args->row_steps;
  const i32 from = 0;
  TURNED_INPUTS(READ)
}

// The run that a thread takes in a turn is part of a line, from element `start` up to `start + to`.
#define TAKE_RUN(turn, lines, length)          \
  const i32 run = turn * THREADS + THREAD;     \
  const i32 line = run / RUNS_A_SIDE;          \
  const i32 start = run % RUNS_A_SIDE * WIDTH; \
  const i32 to = line < lines ? clamped(length - start, WIDTH) : 0

KERNEL(THREADS)(PARAMETERS) {
  TURNED_INPUTS(DECLARE_TILE)
  const Args args = ARGUMENTS;
  FOR_EACH_TASK(task, args) {
    const Place corner = located(&args, args.rank, task);
    const i32 rows = clamped(args.rows - corner.at[ROW_POSITION], SIDE);
    const i32 columns = clamped(args.extent - corner.at[POSITION], SIDE);

    Inputs turned[TURNS] CLEARED;
    UNROLL for (i32 turn = 0; turn < TURNS; ++turn) {
      TAKE_RUN(turn, columns, rows);
      read_turned(&args, &turned[turn], moved(moved(corner, args.steps, line), args.row_steps, start), to);
    }
    UNROLL for (i32 turn = 0; turn < TURNS; ++turn) {
      TAKE_RUN(turn, columns, rows);
      const Inputs* x = &turned[turn];
      TURNED_INPUTS(TO_TILE)
    }
    MEET();

    ROLLED for (i32 turn = 0; turn < TURNS; ++turn) {
      TAKE_RUN(turn, rows, columns);
      const Place place = moved(moved(corner, args.row_steps, line), args.steps, start);
      Inputs x CLEARED;
      read_inputs(&args, &x, place, 0, to);
      TURNED_INPUTS(FROM_TILE)
      Outputs y CLEARED;
      AT_LEAST(k, to) map(&args, &x, &y, k);
      write_outputs(&args, &y, place, to);
    }
    MEET();
  }
}
