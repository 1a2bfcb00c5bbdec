// A map for a GPU. A task is BATCH runs for each thread, all read before any is computed, so that the loads overlap.
TASK run_task(const Args* args, i64 task) {
  Inputs x[BATCH] CLEARED;
  Place places[BATCH];
  i32 counts[BATCH];
  UNROLL for (i32 b = 0; b < BATCH; ++b) {
    const i64 run = (task * BATCH + b) * THREADS + THREAD;
    places[b] = located(args, RANK == 1 ? 1 : args->rank, run);
    counts[b] = run < args->runs ? clamped(args->extent - places[b].at[POSITION], WIDTH) : 0;
    read_inputs(args, &x[b], places[b], 0, counts[b]);
  }
  UNROLL for (i32 b = 0; b < BATCH; ++b) {
    Outputs y CLEARED;
    AT_LEAST(k, counts[b]) map(args, &x[b], &y, k);
    write_outputs(args, &y, places[b], counts[b]);
  }
}

KERNEL(THREADS)(PARAMETERS) {
  const Args args = ARGUMENTS;
  run_task(&args, GROUP_ID);  // a loop over tasks would double the registers
}
