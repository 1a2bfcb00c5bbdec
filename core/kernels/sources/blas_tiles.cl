// Moves tiles of a shape known when compiling between device and local memory. The host defines them: see
// kernels/blas/tile.hpp. A thread fetches its whole share into registers before it places any, so that all of its loads
// are in flight together. A MEET between the two keeps the compiler from mixing them again. A lone thread holds
// nothing, and goes line by line in loops that vectorise.

typedef struct {
  i32 items, rows, cols, item_pitch, row_pitch, col_pitch, down_columns, chunk, dense, halved;
} Tile;

// The part of a tile that lies within its matrix.
typedef struct {
  i32 items, rows, cols;
} Extent;

typedef struct {
  i32 row, col;
  i32 at;      // in local memory
  i64 offset;  // in device memory
  bool inside;
} Spot;

DEVICE i32 size_of(Tile tile) { return tile.items * tile.rows * tile.cols; }
DEVICE i32 length_of(Tile tile) { return tile.down_columns ? tile.rows : tile.cols; }
DEVICE i32 lines_of(Tile tile) { return tile.down_columns ? tile.cols : tile.rows; }

DEVICE Spot spot_in(Tile tile, Layout layout, Extent extent, i32 item, i32 line, i32 along) {
  const i32 row = tile.down_columns ? along : line, col = tile.down_columns ? line : along;
  Spot spot;
  spot.row = row;
  spot.col = col;
  spot.at = item * tile.item_pitch + row * tile.row_pitch + col * tile.col_pitch;
  spot.offset = item * layout.batch_stride + line * (tile.down_columns ? layout.col_stride : layout.row_stride) + along;
  spot.inside = item < extent.items && row < extent.rows && col < extent.cols;
  return spot;
}

DEVICE bool counts(Tile tile, Layout layout, Spot spot) {
  return spot.inside && (!tile.halved || is_stored(layout, spot.row, spot.col));
}

DEVICE bool is_real(Tile tile, Layout layout, Spot spot) {
  return tile.halved && spot.row == spot.col && has(layout, HERMITIAN);
}

// An input that stores half of itself is mirrored into the other half.
DEVICE void put(LOCAL Value* to, Tile tile, Layout layout, Spot spot, Input input) {
  const Value v = conjugate_if(has(layout, CONJUGATE), from_input(input));
  if (!tile.halved) {
    to[spot.at] = v;
  } else if (is_stored(layout, spot.row, spot.col)) {
    to[spot.at + (spot.col - spot.row) * (tile.row_pitch - tile.col_pitch)] = conjugate_if(has(layout, HERMITIAN), v);
    to[spot.at] = real_if(is_real(tile, layout, spot), v);
  }
}

#if THREADS > 1

// Where element e is, counted in memory order. A dense tile that is not padded needs no division.
DEVICE Spot spot_of(Tile tile, Layout layout, Extent extent, u32 e) {
  const u32 length = length_of(tile), lines = lines_of(tile), item = e / (lines * length), line = e / length;
  const i32 line_pitch = tile.down_columns ? tile.col_pitch : tile.row_pitch;
  Spot spot = spot_in(tile, layout, extent, item, line % lines, e % length);
  spot.at = e + line * (line_pitch - length) + (tile.items > 1 ? item * (tile.item_pitch - lines * line_pitch) : 0);
  if (tile.dense) {
    spot.offset = e;
    spot.inside = e < extent.items * extent.rows * extent.cols;
  }
  return spot;
}

// The element at which the chunk in `slot` of this thread's registers starts.
DEVICE u32 element_in(Tile tile, i32 slot) { return slot * THREADS + (u32)THREAD * tile.chunk; }
DEVICE bool is_used(Tile tile, i32 slot) {
  return (slot + tile.chunk) * THREADS <= size_of(tile) || element_in(tile, slot) < size_of(tile);
}
DEVICE i32 slots_of(Tile tile) { return (size_of(tile) + THREADS - 1) / THREADS; }

#define FOR_EACH_CHUNK(tile, slot) \
  UNROLL for (i32 slot = 0; slot < slots_of(tile); slot += tile.chunk) if (is_used(tile, slot))
#define SPOT(tile, slot) spot_of(tile, layout, extent, element_in(tile, slot))

// Only float32 and complex64 come in chunks of more than one.
#define LOAD_CHUNK(tile, held, p)                    \
  if (tile.chunk > 1) {                              \
    load4((float*)(held), (GLOBAL const float*)(p)); \
  } else {                                           \
    *(held) = *(p);                                  \
  }

DEVICE void fetch(Input* held, Tile tile, GLOBAL Input* start, Layout layout, Extent extent) {
  FOR_EACH_CHUNK(tile, slot) {
    const Spot spot = SPOT(tile, slot);
    const Input zero = {0};
    UNROLL for (i32 o = 0; o < tile.chunk; ++o) held[slot + o] = zero;
    if (counts(tile, layout, spot)) LOAD_CHUNK(tile, held + slot, start + spot.offset)
  }
}

// What lies outside the extent becomes 0.
DEVICE void place(LOCAL Value* to, const Input* held, Tile tile, GLOBAL Input* start, Layout layout, Extent extent) {
  FOR_EACH_CHUNK(tile, slot) {
    const Spot spot = SPOT(tile, slot);
    UNROLL for (i32 o = 0; o < tile.chunk; ++o) put(to + o, tile, layout, spot, held[slot + o]);
  }
}

// matrix = alpha * from + beta * matrix, with `held` as room for the old values.
DEVICE void blend_tile(Output* held, LOCAL Value* from, Tile tile, GLOBAL Output* start, Layout layout, Extent extent,
                       Value alpha, Value beta) {
  FOR_EACH_CHUNK(tile, slot) {
    const Spot spot = SPOT(tile, slot);
    if (counts(tile, layout, spot) && !equals(beta, 0)) LOAD_CHUNK(tile, held + slot, start + spot.offset)
  }
  FOR_EACH_CHUNK(tile, slot) {
    const Spot spot = SPOT(tile, slot);
    if (!counts(tile, layout, spot)) continue;
    UNROLL for (i32 o = 0; o < tile.chunk; ++o) {
      held[slot + o] =
          BLENDED(alpha, from[spot.at + o], beta, from_output(held[slot + o]), is_real(tile, layout, spot));
    }
    if (tile.chunk > 1) {
      store4((GLOBAL float*)(start + spot.offset), (const float*)(held + slot));
    } else {
      start[spot.offset] = held[slot];
    }
  }
}

#else

#define FOR_EACH_SPOT(tile, part, spot, statement)                                        \
  for (i32 item = 0; item < part.items; ++item) {                                         \
    for (i32 line = 0; line < (tile.down_columns ? part.cols : part.rows); ++line) {      \
      for (i32 along = 0; along < (tile.down_columns ? part.rows : part.cols); ++along) { \
        const Spot spot = spot_in(tile, layout, extent, item, line, along);               \
        statement;                                                                        \
      }                                                                                   \
    }                                                                                     \
  }

DEVICE bool is_whole(Tile tile, Extent extent) { return extent.items * extent.rows * extent.cols == size_of(tile); }

DEVICE void fetch(Input* held, Tile tile, GLOBAL Input* start, Layout layout, Extent extent) {}

DEVICE void place(LOCAL Value* to, const Input* held, Tile tile, GLOBAL Input* start, Layout layout, Extent extent) {
  const Input zero = {0};
  if (is_whole(tile, extent) && !tile.halved) {
    FOR_EACH_SPOT(tile, tile, spot, put(to, tile, layout, spot, start[spot.offset]))
  } else {
    FOR_EACH_SPOT(tile, tile, spot, put(to, tile, layout, spot, counts(tile, layout, spot) ? start[spot.offset] : zero))
  }
}

DEVICE void blend_tile(Output* held, LOCAL Value* from, Tile tile, GLOBAL Output* start, Layout layout, Extent extent,
                       Value alpha, Value beta) {
  FOR_EACH_SPOT(tile, extent, spot,
                if (counts(tile, layout, spot))
                    blend(start + spot.offset, alpha, from[spot.at], beta, is_real(tile, layout, spot)))
}

#endif
