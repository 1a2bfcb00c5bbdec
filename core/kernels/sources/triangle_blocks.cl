// Moves the blocks of triangle.cl, in any packing, between device and local memory.

#define SHARE(width) (THREADS > 1 ? (ROWS * (width) + THREADS - 1) / THREADS : 1)

DEVICE i32 whole_leaves(i32 rows) { return (rows + LEAF - 1) & -LEAF; }

// Room for ROWS by `width` elements from (i0, j0), and its pitches in local memory. Element (r, c) counts if r < rows,
// c < cols and near <= r - c <= far.
typedef struct {
  GLOBAL Value* start;
  Layout layout;
  i64 i0, j0;
  i32 width, rows, cols, near, far, row_pitch, col_pitch;
} Block;

DEVICE GLOBAL Value* address(Block block, i32 r, i32 c) {
  const i64 i = block.i0 + r, j = block.j0 + c;
  return block.start +
         (PACKED ? position(block.layout, i, j) : i * block.layout.row_stride + j * block.layout.col_stride);
}

DEVICE Block shifted(Block block, i32 cols) {
  block.j0 += cols;
  block.near += cols;
  block.far += cols;
  return block;
}

enum { FETCH, PLACE, STORE };

// Moves a thread's share of a block: into `held`, from there into local memory, or from local memory back out.
// Neighbouring threads take neighbours in memory, which lie down a column if `down`.
DEVICE void move(i32 how, bool down, Value* held, LOCAL Value* local_block, Block block) {
#if THREADS > 1
  const i32 dr = down ? 0 : THREADS / block.width, dc = down ? THREADS / ROWS : 0;
  const i32 r = down ? (u32)THREAD % ROWS : (u32)THREAD / block.width;
  const i32 c = down ? (u32)THREAD / ROWS : (u32)THREAD % block.width;
  // How far the thread may go from (r, c).
  const i32 from = down ? r - c - block.far : c - r + block.near;
  const i32 to = down ? (r < block.rows ? lesser(block.cols - c, r - c - block.near + 1) : 0)
                      : (c < block.cols ? lesser(block.rows - r, c - r + block.far + 1) : 0);
  GLOBAL u8* p = (GLOBAL u8*)address(block, r, c);
  i64 step = PACKED ? (GLOBAL u8*)address(block, r + dr, c + dc) - p
                    : (dr * block.layout.row_stride + dc * block.layout.col_stride) * (i64)sizeof(Value);
  const i32 bend = (block.layout.row_curve * dr * dr + block.layout.col_curve * dc * dc) * (i32)sizeof(Value);
  UNROLL for (i32 u = 0; u < SHARE(block.width); ++u, p += step, step += PACKED ? bend : 0) {
    const bool counts = u * (dr + dc) >= from && u * (dr + dc) < to;
    LOCAL Value* place = local_block + (r + u * dr) * block.row_pitch + (c + u * dc) * block.col_pitch;
    if (how == FETCH) held[u] = counts ? *(GLOBAL Value*)p : ZERO;
    if (how == PLACE && (ROWS * block.width >= THREADS || c < block.width))
      *place = conjugate_if(has(block.layout, CONJUGATE), held[u]);
    if (how == STORE && counts) *(GLOBAL Value*)p = *place;
  }
#else
  // A lone thread holds nothing, and clears only what a step goes on to read. No line is curved along itself.
  const i32 height = lesser(whole_leaves(block.rows), block.cols + block.far + LEAF);
  for (i32 line = 0; how != FETCH && line < (down ? block.width : height); ++line) {
    const i32 length = down ? height : block.width;
    const i32 from = down ? line + block.near : line - block.far;
    const i32 to = down ? (line < block.cols ? lesser(block.rows, line + block.far + 1) : 0)
                        : (line < block.rows ? lesser(block.cols, line - block.near + 1) : 0);
    const i32 pitch = down ? block.row_pitch : block.col_pitch;
    LOCAL Value* places = local_block + line * (down ? block.col_pitch : block.row_pitch);
    GLOBAL Value* p = address(block, down ? 0 : line, down ? line : 0);
    const i64 stride = down ? block.layout.row_stride : block.layout.col_stride;
    for (i32 e = 0; how == PLACE && e < length; ++e) places[e * pitch] = ZERO;
    for (i32 e = from > 0 ? from : 0; e < to; ++e) {
      if (how == PLACE) places[e * pitch] = read_stored(p + e * stride, block.layout);
      if (how == STORE) p[e * stride] = places[e * pitch];
    }
  }
#endif
}
