/* Handles are checked ids. Each that a call returns is released once, by any thread, in any order. 0 is never valid. */
typedef uint64_t ballast_device;
typedef uint64_t ballast_stream;
typedef uint64_t ballast_event;
typedef uint64_t ballast_array;

/** As the stream of a routine: the default stream of the operands' device. */
#define BALLAST_DEFAULT_STREAM 1
/** As an axes_count: every axis. */
#define BALLAST_ALL_AXES (-1)
/** As an accumulator's dtype: the usual one. */
#define BALLAST_AUTO_DTYPE 0
#define BALLAST_MAX_RANK 8
/** The most components that an expression's result may have. */
#define BALLAST_MAX_OUTPUTS 8

/** An array, or a host number that adopts the type of what it meets. */
typedef struct ballast_value {
  int64_t kind; /**< A ballast_value_kind. */
  int64_t integer;
  double real;
  double imag;
} ballast_value;

/** Element (i, j, ...) is offset + i * strides[0] + j * strides[1] + ... elements from the start of `memory`. */
typedef struct ballast_array_info {
  int64_t dtype; /**< A ballast_dtype. */
  int64_t rank;
  int64_t size;       /**< The number of elements. */
  int64_t contiguous; /**< 1 where it is row-major with no gaps. */
  int64_t read_only;
  int64_t device_id; /**< Its device's BALLAST_DEVICE_ID. */
  uint64_t memory;   /**< The storage's host pointer, CUdeviceptr or cl_mem; 0 if it has no bytes. */
  int64_t memory_bytes;
  int64_t offset;
  int64_t shape[BALLAST_MAX_RANK];
  int64_t strides[BALLAST_MAX_RANK];
} ballast_array_info;

typedef void (*ballast_callback)(void* context);

/** The UTF-8 message of this thread's last failed call, valid until its next one fails. Never null. */
BALLAST_API const char* ballast_last_error(void);

/* Conventions. A call that fails writes no result, and a refused one writes nothing at all.
 *
 * A result of varying length comes as (result, result_capacity, result_count). Text is UTF-8: result_count receives
 * its length, and result as much of it as fits before a terminating zero, so a call with capacity 0 measures it. For
 * arrays and values, BALLAST_MAX_OUTPUTS is always room enough.
 *
 * A reduction or a scan takes a fold: fold_map, a lambda of the inputs, or "" to take them as they are; fold_combine,
 * an associative lambda of two accumulators, commutative too for a reduction; fold_finish, a lambda of the result, or
 * ""; fold_identity, a number for each component, which is the result for an empty input; fold_captures, the values of
 * $0, $1, ... in all three; and fold_dtype, the accumulator's, or BALLAST_AUTO_DTYPE. */
