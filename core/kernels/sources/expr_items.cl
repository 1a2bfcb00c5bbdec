// The accumulators of reduce and scan. Arrays of them keep each component apart, which vectorises and coalesces.

#define DECLARE_COMPONENT(name, number, type) type name;
#define DECLARE_RUN_COMPONENT(name, number, type) type name[WIDTH];
#define DECLARE_BOARD_COMPONENT(name, number, type) type name[BOARD_SLOTS];

typedef struct {
  COMPONENTS(DECLARE_COMPONENT)
} Item;

typedef struct {
  COMPONENTS(DECLARE_RUN_COMPONENT)
} Items;

// Where a group's threads pass items to each other: its local memory, or device memory for items too wide for that.
typedef struct {
  COMPONENTS(DECLARE_BOARD_COMPONENT)
} Board;

#if BOARD_IS_LOCAL && THREADS == 1
// Private, since PoCL would share among all groups a local array that a function reaches without being inlined.
#define ON_BOARD
#define DECLARE_BOARD(board, args) Board board[1]
#elif BOARD_IS_LOCAL
#define ON_BOARD LOCAL
#define DECLARE_BOARD(board, args) \
  SHARED Board board##_memory;     \
  LOCAL Board* board = &board##_memory
#else
#define ON_BOARD GLOBAL
#define DECLARE_BOARD(board, args) GLOBAL Board* board = (GLOBAL Board*)(args).boards + GROUP_ID
#endif

#define GET_COMPONENT(name, number, type) item.name = items->name[slot];
#define PUT_COMPONENT(name, number, type) items->name[slot] = item.name;

DEVICE Item item_of(const Items* items, i64 slot) {
  Item item;
  COMPONENTS(GET_COMPONENT)
  return item;
}
DEVICE void set_item(Items* items, i64 slot, Item item) { COMPONENTS(PUT_COMPONENT); }

DEVICE Item posted(ON_BOARD const Board* items, i32 slot) {
  Item item;
  COMPONENTS(GET_COMPONENT)
  return item;
}
DEVICE void post(ON_BOARD Board* items, i32 slot, Item item) { COMPONENTS(PUT_COMPONENT); }

// Partials are items in device memory, between launches. `pitch` is the bytes from one component to the next.
#define PARTIAL(number, type) ((GLOBAL type*)(partials + number * pitch))[at]
#define READ_COMPONENT(name, number, type) item.name = PARTIAL(number, type);
#define WRITE_COMPONENT(name, number, type) PARTIAL(number, type) = item.name;

DEVICE Item read_partial(GLOBAL u8* partials, i64 pitch, i64 at) {
  Item item;
  COMPONENTS(READ_COMPONENT)
  return item;
}
DEVICE void write_partial(GLOBAL u8* partials, i64 pitch, i64 at, Item item) { COMPONENTS(WRITE_COMPONENT) }
