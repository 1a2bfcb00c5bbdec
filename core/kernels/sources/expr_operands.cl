// How map, reduce and scan reach their operands. expr/launch.cpp defines the names in capitals, and `Args`.
//
// A thread works on a run: up to WIDTH elements, evenly spaced in every operand. On a GPU a run is one wide access and
// lives in registers, so its loops are unrolled. On a CPU a group is one thread, and a run is long enough to vectorise.

#if ON_GPU
#define STATIC UNROLL
#define EACH(k, from, to) UNROLL for (i32 k = 0; k < WIDTH; ++k) if (k >= (from) && k < (to))
// For work without effects, which is cheaper done for nothing than guarded.
#define AT_LEAST(k, count) UNROLL for (i32 k = 0; k < WIDTH; ++k)
#define CLEARED = {0}
#else
#define STATIC ROLLED
#if WIDTH == 1
#define EACH(k, from, to) UNROLL for (i32 k = 0; k < 1; ++k)
#else
#define EACH(k, from, to) ROLLED for (i64 k = (from); k < (to); ++k)
#endif
#define AT_LEAST(k, count) EACH(k, 0, count)
#define CLEARED
#endif

#if THREADS == 1
#define THREAD 0
#define MEET()
#else
#define THREAD THREAD_ID
#define MEET() BARRIER()
#endif

// Each kernel is a function `run_task`. PoCL would compile three copies of one that was inlined.
#if THREADS == 1
#define TASK static __attribute__((noinline)) void
#else
#define TASK DEVICE void
#endif

#define FOR_EACH_TASK(task, args)                                                                                      \
  ROLLED for (i64 task = GROUP_ID * (args).tasks_per_group, end_ = least(task + (args).tasks_per_group, (args).tasks); \
              task < end_; ++task)

// With the prelude's, these turn bits into a value of any type.
#define bits_i32(bits) ((i32)(bits))
#define bits_i64(bits) ((i64)(bits))
#define bits_u32(bits) ((u32)(bits))
#define bits_u64(bits) ((u64)(bits))

DEVICE i64 least(i64 a, i64 b) { return a < b ? a : b; }
DEVICE i32 clamped(i64 count, i64 most) { return (i32)(count < 0 ? 0 : least(count, most)); }

// A divisor is its value, a multiplier and a shift: see expr/walk.cpp.
DEVICE i64 quotient(i64 n, const i64* divisor) {
  return (i64)(multiply_high((u64)n << 1, (u64)divisor[1]) >> (i32)divisor[2]);
}

// A position on every track: the inputs, then the outputs, then the index along the axis that is cut into runs.
typedef struct {
  i64 at[TRACKS];
} Place;

#define POSITION (READS + WRITES)

DEVICE Place moved(Place place, const i64* strides, i64 steps) {
  UNROLL for (i32 track = 0; track < TRACKS; ++track) place.at[track] += steps * strides[track];
  return place;
}

// Moves to item `index`, in row-major order, of the axes from `first` up to `end`.
DEVICE Place walked(const Args* args, Place place, i32 first, i32 end, i64 index) {
  STATIC for (i32 axis = ON_GPU ? RANK - 1 : end - 1; axis >= 0; --axis) {
    if (axis < first || axis >= end) continue;
    const i64 outer = axis == 0 ? 0 : quotient(index, args->sizes + 3 * axis);
    place = moved(place, args->strides + TRACKS * axis, index - outer * args->sizes[3 * axis]);
    index = outer;
  }
  return place;
}

DEVICE Place located(const Args* args, i64 rank, i64 index) {
  Place origin;
  UNROLL for (i32 track = 0; track < TRACKS; ++track) origin.at[track] = args->origin[track];
  return walked(args, origin, 0, (i32)rank, index);
}

// An operand's run, as stored. Narrow elements stay PACKED in words until they are used, since unpacking them would
// wait for one load before the next is issued.
#define PLAIN_WORDS(type, parts) type words[WIDTH * parts]
#define PLAIN_GET(type, run, k) (run).words[k]
#define PLAIN_PUT(type, run, k, value) (run).words[k] = (value)
#define PACKED_WORDS(type, parts) u32 words[WIDTH * sizeof(type) / 4]
#define PACKED_WORD(type, run, k) (run).words[(k) * sizeof(type) / 4]
#define PACKED_SHIFT(type, k) ((k) * sizeof(type) % 4 * 8)
#define PACKED_GET(type, run, k) (type)(PACKED_WORD(type, run, k) >> PACKED_SHIFT(type, k))
#define PACKED_PUT(type, run, k, value) PACKED_WORD(type, run, k) |= (u32)(type)(value) << PACKED_SHIFT(type, k)

#define RUN_ALIGNMENT(type, parts) (WIDTH * parts * sizeof(type) < 16 ? WIDTH * parts * sizeof(type) : 16)
#define DECLARE_RUN(name, track, type, parts, form)    \
  typedef struct ALIGNED(RUN_ALIGNMENT(type, parts)) { \
    form##_WORDS(type, parts);                         \
  } Run_##name;
#define DECLARE_MEMBER(name, track, type, parts, form) Run_##name name;

INPUTS(DECLARE_RUN)
INDICES(DECLARE_RUN)
OUTPUTS(DECLARE_RUN)

typedef struct {
  i32 nothing;  // a struct may not be empty
  INPUTS(DECLARE_MEMBER)
  INDICES(DECLARE_MEMBER)
} Inputs;

typedef struct {
  OUTPUTS(DECLARE_MEMBER)
} Outputs;

// These copy elements [from, to) of a run whose element 0 is at `place`, with `steps` between elements.
#define ADDRESS(name, track, type, parts) ((GLOBAL type*)args->name + place.at[track] * parts)
#define READ_EACH(name, type, parts, form, step)                                                                \
  EACH(k, from, to) {                                                                                           \
    UNROLL for (i32 i = 0; i < parts; ++i) form##_PUT(type, x->name, k * parts + i, p[k * (step) * parts + i]); \
  }
#define WRITE_EACH(name, type, parts, form, step)                                                                \
  EACH(k, from, to) {                                                                                            \
    UNROLL for (i32 i = 0; i < parts; ++i) p[k * (step) * parts + i] = form##_GET(type, y->name, k * parts + i); \
  }

#if ON_GPU
#define IS_WIDE(track, type, parts) \
  (steps[track] == 1 && from == 0 && to == WIDTH && (size_t)p % RUN_ALIGNMENT(type, parts) == 0)
#define READ_ADJACENT(name, type, parts, form) x->name = *(GLOBAL const Run_##name*)p;
#define WRITE_ADJACENT(name, type, parts, form) *(GLOBAL Run_##name*)p = y->name;
#else
#define IS_WIDE(track, type, parts) (steps[track] == 1)
#define READ_ADJACENT(name, type, parts, form) READ_EACH(name, type, parts, form, 1)
#define WRITE_ADJACENT(name, type, parts, form) WRITE_EACH(name, type, parts, form, 1)
#endif

#define READ(name, track, type, parts, form)                  \
  {                                                           \
    GLOBAL const type* p = ADDRESS(name, track, type, parts); \
    if (IS_WIDE(track, type, parts)) {                        \
      READ_ADJACENT(name, type, parts, form)                  \
    } else {                                                  \
      READ_EACH(name, type, parts, form, steps[track])        \
    }                                                         \
  }
#define COUNT_UP(name, track, type, parts, form) \
  EACH(k, from, to) x->name.words[k] = place.at[track] + k * steps[track];
#define WRITE(name, track, type, parts, form)           \
  {                                                     \
    GLOBAL type* p = ADDRESS(name, track, type, parts); \
    if (IS_WIDE(track, type, parts)) {                  \
      WRITE_ADJACENT(name, type, parts, form)           \
    } else {                                            \
      WRITE_EACH(name, type, parts, form, steps[track]) \
    }                                                   \
  }

DEVICE void read_inputs(const Args* args, Inputs* x, Place place, i32 from, i32 to) {
  const i64* steps = args->steps;
  DIRECT_INPUTS(READ)
  INDICES(COUNT_UP)
}

DEVICE void write_outputs(const Args* args, const Outputs* y, Place place, i32 to) {
  const i64* steps = args->steps;
  const i32 from = 0;
  OUTPUTS(WRITE)
}
