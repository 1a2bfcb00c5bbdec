// Up to three levels of a scan's tree. The group posts its tiles' items, one tile after another, and sweeps up to each
// tile's total. Then it either writes those totals, or starts from each tile's carry and sweeps down to the prefixes.
// The split comes after the first tile, which has no carry.
//
// A tile takes a power of two of slots. What lies past the end of a sequence only ever flows to the right, into
// prefixes that are not written.

#define RADIX_BITS 4
#define CARRY (POSITION + 1)  // the track of totals and carries

#define IDENTITY_COMPONENT(name, number, type) item.name = bits_##type(args->identity[number]);
DEVICE Item identity(const Args* args) {
  Item item;
  COMPONENTS(IDENTITY_COMPONENT)
  return item;
}

#define CHOOSE_COMPONENT(name, number, type) a.name = first ? a.name : b.name;
DEVICE Item chosen(i32 first, Item a, Item b) {
  COMPONENTS(CHOOSE_COMPONENT)
  return a;
}

// A gap after every group of siblings keeps neighbouring threads on different banks.
DEVICE i32 spaced(i32 node) { return node + (node >> RADIX_BITS); }

// Level 0 holds the items, and the last level one node a tile.
typedef struct {
  i32 start;      // its first slot
  i32 tile_bits;  // the logarithm of its nodes a tile
} Level;

DEVICE Level level_at(const Args* args, i32 height) {
  Level level;
  level.start = 0;
  UNROLL for (i32 below = 0; below < 3; ++below) level.start +=
      below < height ? spaced(SLOTS >> RADIX_BITS * below) : 0;
  level.tile_bits = (i32)args->tile_bits > RADIX_BITS * height ? (i32)args->tile_bits - RADIX_BITS * height : 0;
  return level;
}

// A GPU runs `fold` unrolled for the usual radix, unless the program is long.
#define WITH_RADIX(radix, fold)                                       \
  if (BATCH > 1 && (radix) == 1 << RADIX_BITS) {                      \
    UNROLL for (i32 child = 0; child < 1 << RADIX_BITS; ++child) fold \
  } else {                                                            \
    for (i32 child = 0; child < (radix); ++child) fold                \
  }

DEVICE void sweep_up(const Args* args, ON_BOARD Board* board, i32 height, i32 tiles) {
  const Level children = level_at(args, height);
  const Level parents = level_at(args, height + 1);
  const i32 radix = 1 << (children.tile_bits - parents.tile_bits);
  ROLLED for (i32 parent = THREAD; parent < tiles << parents.tile_bits; parent += THREADS) {
    const i32 first = children.start + spaced(parent * radix);
    Item total = posted(board, first);
    WITH_RADIX(radix, {
      if (child > 0) total = combine(args, total, posted(board, first + child));
    })
    post(board, parents.start + spaced(parent), total);
  }
}

// Turns the children's totals into their carries, or the items into their prefixes.
DEVICE void sweep_down(const Args* args, ON_BOARD Board* board, i32 height, i32 tiles, i32 tiles_have_carries) {
  const Level children = level_at(args, height);
  const Level parents = level_at(args, height + 1);
  const i32 radix = 1 << (children.tile_bits - parents.tile_bits);
  const i32 inclusive = height == 0 && args->inclusive;
  ROLLED for (i32 parent = THREAD; parent < tiles << parents.tile_bits; parent += THREADS) {
    const i32 first = children.start + spaced(parent * radix);
    const i32 has_carry = tiles_have_carries || (parent & ((1 << parents.tile_bits) - 1)) != 0;
    Item carry = identity(args);
    if (has_carry) carry = posted(board, parents.start + spaced(parent));
    Item before = carry;
    Item sum = carry;
    WITH_RADIX(radix, {
      const Item own = posted(board, first + child);
      sum = chosen(child == 0, own, combine(args, sum, own));
      const Item after = chosen(has_carry, combine(args, carry, sum), sum);
      post(board, first + child, chosen(inclusive, after, before));
      before = after;
    })
  }
}

// A thread's runs all lie in one bundle, so that it locates few. Neighbouring threads have neighbours in memory.
typedef struct {
  Place place;  // of the tile's item 0
  i32 sequences, length;
  i32 node;         // of the same item
  i32 start, step;  // the item at which its first run starts, and the items from run to run
} Runs;

#define FOR_EACH_MEMBER(member, args, share)                                                                        \
  ROLLED for (i32 member =                                                                                          \
                  args->across ? THREAD & ((THREADS >> (i32)args->crew_bits) - 1) : THREAD >> (i32)args->crew_bits; \
              member < share.count; member += THREADS >> (i32)args->crew_bits)

DEVICE Runs runs_in(const Args* args, Share share, i32 member) {
  const Bundle bundle = bundle_at(args, share.first + member);
  const i64 tile_start = bundle.tile << (i32)args->tile_bits;
  const i32 crew = 1 << (i32)args->crew_bits, width = (i32)args->width;
  Runs runs;
  runs.place = moved(bundle.place, args->advance, tile_start);
  runs.sequences = bundle.sequences;
  runs.length = clamped(args->length - tile_start, 1 << (i32)args->tile_bits);
  runs.node = (args->across ? member * width : member) << (i32)args->tile_bits;
  runs.start = args->across ? (u32)THREAD * crew / THREADS : (THREAD & (crew - 1)) * width;
  runs.step = args->across ? crew : crew * width;
  return runs;
}

// A GPU pays for each guard, so there a whole run has none.
#define IN_RUN(k, count, statement) \
  if (ON_GPU && (count) == WIDTH) { \
    EACH(k, 0, WIDTH) statement     \
  } else {                          \
    EACH(k, 0, count) statement     \
  }

// Writes the tiles' totals, or reads their carries.
DEVICE void exchange_with_tiles(const Args* args, ON_BOARD Board* board, Share share) {
  const i32 top = level_at(args, (i32)args->height).start;
  const i32 bundle_tiles = args->across ? (i32)args->width : 1;
  ROLLED for (i32 member = THREAD; member < share.count; member += THREADS) {
    const Bundle bundle = bundle_at(args, share.first + member);
    ROLLED for (i32 k = 0; k < bundle.sequences; ++k) {
      const i64 at = bundle.place.at[CARRY] + bundle.tile * args->carry_stride + k * args->steps[CARRY];
      const i32 slot = top + spaced(member * bundle_tiles + k);
      if (args->writes_totals) {
        write_partial(args->carries, args->carries_pitch, at, posted(board, slot));
      } else {
        post(board, slot, read_partial(args->carries, args->carries_pitch, at));
      }
    }
  }
}

TASK run_task(const Args* args, ON_BOARD Board* board, i64 task) {
  const i32 node_step = args->across ? 1 << (i32)args->tile_bits : 1;

  // What the launch for the totals read last is still in the cache.
  const Share share = share_of(args, args->writes_totals ? args->tasks - 1 - task : task);
  const i32 tiles = share.count * (args->across ? (i32)args->width : 1);

  FOR_EACH_MEMBER(member, args, share) {
    const Runs runs = runs_in(args, share, member);
    ROLLED for (i32 first = runs.start; first < runs.length; first += BATCH * runs.step) {
      Inputs x[BATCH] CLEARED;
      Items items[BATCH] CLEARED;
      i32 counts[BATCH];
      UNROLL for (i32 b = 0; b < BATCH; ++b) {
        const i32 start = first + b * runs.step;
        counts[b] = length_of_run(args, runs.sequences, runs.length - start);
        fetch(args, &x[b], &items[b], moved(runs.place, args->advance, start), 0, counts[b]);
      }
      UNROLL for (i32 b = 0; b < BATCH; ++b) {
        const i32 node = runs.node + first + b * runs.step;
        evaluate(args, &x[b], &items[b], counts[b]);
        IN_RUN(k, counts[b], post(board, spaced(node + k * node_step), item_of(&items[b], k));)
      }
    }
  }
  MEET();

  // A tile's own total is of no use on the way down.
  ROLLED for (i32 height = 0; height < (i32)args->height - !args->writes_totals; ++height) {
    sweep_up(args, board, height, tiles);
    MEET();
  }
  if (args->writes_totals || share.after_split) exchange_with_tiles(args, board, share);
  MEET();

  ROLLED for (i32 height = args->writes_totals ? -1 : (i32)args->height - 1; height >= 0; --height) {
    sweep_down(args, board, height, tiles, share.after_split);
    MEET();
  }
  FOR_EACH_MEMBER(member, args, share) {
    if (args->writes_totals) break;
    const Runs runs = runs_in(args, share, member);
    ROLLED for (i32 start = runs.start; start < runs.length; start += runs.step) {
      const i32 count = length_of_run(args, runs.sequences, runs.length - start);
      Items items CLEARED;
      IN_RUN(k, count, set_item(&items, k, posted(board, spaced(runs.node + start + k * node_step)));)
      deliver(args, &items, moved(runs.place, args->advance, start), count);
    }
  }
  MEET();
}

KERNEL(THREADS)(PARAMETERS) {
  const Args args = ARGUMENTS;
  DECLARE_BOARD(board, args);
  FOR_EACH_TASK(task, args) run_task(&args, board, task);
}
