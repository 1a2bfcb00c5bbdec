/* Generated from capi/spec. Do not edit. */
/* clang-format off */
#ifndef BALLAST_BALLAST_H
#define BALLAST_BALLAST_H

#include <stdint.h>

#ifdef __GNUC__
#define BALLAST_API __attribute__((visibility("default")))
#else
#define BALLAST_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

/** What a call returns. After any but OK, ballast_last_error() has the message. */
typedef int32_t ballast_status;
enum {
  BALLAST_OK = 0, /**< The call succeeded. */
  BALLAST_INVALID_HANDLE = 1, /**< A handle is null, released, forged or of the wrong kind. */
  BALLAST_INVALID_ARGUMENT = 2, /**< An argument has a value that the call does not take. */
  BALLAST_SHAPE_MISMATCH = 3, /**< The operands' shapes do not fit. */
  BALLAST_DTYPE_MISMATCH = 4, /**< An operand has a dtype that the call does not take. */
  BALLAST_DEVICE_MISMATCH = 5, /**< The operands are on different devices. */
  BALLAST_OUT_OF_RANGE = 6, /**< An index, an axis or a view lies out of bounds. */
  BALLAST_OVERLAP = 7, /**< An output may overlap itself or another output. */
  BALLAST_INVALID_EXPRESSION = 8, /**< An expression does not parse, does not type, or breaks a law. */
  BALLAST_OUT_OF_MEMORY = 9, /**< Host or device memory ran out. */
  BALLAST_UNAVAILABLE = 10, /**< A back end, a device or a vendor's library is missing. */
  BALLAST_UNSUPPORTED = 11, /**< The call is past a stated limit or beyond the device. */
  BALLAST_DEVICE_LOST = 12, /**< Queued work failed. The device can only be released. */
  BALLAST_BACKEND_FAILURE = 13, /**< A vendor's library reported a failure. */
  BALLAST_INTERNAL = 14, /**< A fault in Ballast. */
};

/** The type of an array's elements. */
typedef int32_t ballast_dtype;
enum {
  BALLAST_FLOAT16 = 1, /**< IEEE half precision. */
  BALLAST_BFLOAT16 = 2, /**< The upper half of a float32. */
  BALLAST_FLOAT32 = 3, /**< IEEE single precision. */
  BALLAST_FLOAT64 = 4, /**< IEEE double precision. */
  BALLAST_COMPLEX64 = 5, /**< Two float32: the real part, then the imaginary. */
  BALLAST_COMPLEX128 = 6, /**< Two float64: the real part, then the imaginary. */
  BALLAST_INT32 = 7, /**< A signed 32-bit integer. */
  BALLAST_INT64 = 8, /**< A signed 64-bit integer. */
  BALLAST_UINT32 = 9, /**< An unsigned 32-bit integer. */
  BALLAST_UINT64 = 10, /**< An unsigned 64-bit integer. */
  BALLAST_UINT8 = 11, /**< An unsigned 8-bit integer. */
  BALLAST_BOOL = 12, /**< One byte, 0 or 1. */
};

/** What a ballast_value holds. */
typedef int32_t ballast_value_kind;
enum {
  BALLAST_VALUE_ARRAY = 1, /**< An array's handle, in `integer`. */
  BALLAST_VALUE_BOOL = 2, /**< 0 or 1, in `integer`. */
  BALLAST_VALUE_SIGNED = 3, /**< A signed integer, in `integer`. */
  BALLAST_VALUE_UNSIGNED = 4, /**< The bits of an unsigned integer, in `integer`. */
  BALLAST_VALUE_REAL = 5, /**< A real number, in `real`. */
  BALLAST_VALUE_COMPLEX = 6, /**< A complex number, in `real` and `imag`. */
};

/** How a matrix enters a product. */
typedef int32_t ballast_op;
enum {
  BALLAST_OP_NONE = 1, /**< As it is. */
  BALLAST_OP_TRANSPOSE = 2, /**< Transposed. */
  BALLAST_OP_CONJUGATE_TRANSPOSE = 3, /**< Transposed and conjugated. */
};

/** The triangle that is stored. The other is never read or written. */
typedef int32_t ballast_uplo;
enum {
  BALLAST_LOWER = 1, /**< On and below the diagonal. */
  BALLAST_UPPER = 2, /**< On and above the diagonal. */
};

/** The side on which the square matrix stands. */
typedef int32_t ballast_side;
enum {
  BALLAST_LEFT = 1, /**< a * b. */
  BALLAST_RIGHT = 2, /**< b * a. */
};

/** The order of the elements of a packed triangle. */
typedef int32_t ballast_order;
enum {
  BALLAST_COLUMN_MAJOR = 1, /**< Column after column, as in Fortran's BLAS. */
  BALLAST_ROW_MAJOR = 2, /**< Row after row. */
};

/** What the other triangle of a matrix is. */
typedef int32_t ballast_structure;
enum {
  BALLAST_TRIANGULAR = 1, /**< Zero. */
  BALLAST_SYMMETRIC = 2, /**< The mirror image. */
  BALLAST_HERMITIAN = 3, /**< The conjugated mirror image. */
};

/** The arithmetic of a float32 or complex64 product. */
typedef int32_t ballast_precision;
enum {
  BALLAST_PRECISION_FULL = 1, /**< The accuracy of the dtype. */
  BALLAST_PRECISION_TF32 = 2, /**< May round the operands to 11 significant bits, where that is faster. */
};

/** A text that describes a device. */
typedef int32_t ballast_device_label;
enum {
  BALLAST_DEVICE_NAME = 1, /**< Such as "cpu", "cuda:0" or "opencl:0". */
  BALLAST_DEVICE_BACKEND = 2, /**< "cpu", "cuda" or "opencl". */
  BALLAST_DEVICE_MODEL = 3, /**< The hardware's name. */
  BALLAST_DEVICE_SOFTWARE = 4, /**< The driver and its version. */
};

/** A number that describes a device, or its use so far. */
typedef int32_t ballast_device_figure;
enum {
  BALLAST_DEVICE_ID = 1, /**< Equal for two handles of one device, and for no others. */
  BALLAST_DEVICE_ORDINAL = 2, /**< Its position among its back end's devices. */
  BALLAST_DEVICE_MEMORY_BYTES = 3, /**< All of its memory. */
  BALLAST_DEVICE_MAX_ALLOCATION_BYTES = 4, /**< The largest array that it can hold. */
  BALLAST_DEVICE_IS_GPU = 5, /**< 1 for a GPU. */
  BALLAST_DEVICE_HAS_FLOAT64 = 6, /**< 1 where it computes in float64. */
  BALLAST_DEVICE_ROUNDS_CORRECTLY = 7, /**< 1 where division and square root round correctly. */
  BALLAST_DEVICE_KEEPS_SUBNORMALS = 8, /**< 1 where subnormal numbers are not flushed to zero. */
  BALLAST_DEVICE_NATIVE_CONTEXT = 9, /**< Its CUcontext or cl_context. */
  BALLAST_DEVICE_BYTES_IN_USE = 10, /**< Memory under live arrays and running calls. */
  BALLAST_DEVICE_BYTES_CACHED = 11, /**< Freed memory that the pool keeps for reuse. */
  BALLAST_DEVICE_PEAK_BYTES_IN_USE = 12, /**< The most that was ever in use. */
  BALLAST_DEVICE_CACHE_LIMIT_BYTES = 13, /**< The most that the pool keeps. */
  BALLAST_DEVICE_ALLOCATIONS = 14, /**< How often the pool has asked the driver for memory. */
  BALLAST_DEVICE_STAGING_COPIES = 15, /**< How often an operand was copied for its layout or an overlap. */
};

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

/** The library's version: major * 1000000 + minor * 1000 + patch. */
BALLAST_API ballast_status ballast_version(int64_t* result);

/** How many handles are not yet released. */
BALLAST_API ballast_status ballast_live_handles(int64_t* result);

/** The name of every usable device, one a line. This opens every back end. */
BALLAST_API ballast_status ballast_device_names(char* result, int64_t result_capacity, int64_t* result_count);

/** How many devices one back end has. Without any, it fails with the reason and the remedy.
 *  @param backend "cpu", "cuda" or "opencl". */
BALLAST_API ballast_status ballast_device_count(const char* backend, int64_t* result);

/** Opens a device. The default is BALLAST_DEVICE, else CUDA, else an OpenCL GPU, else the CPU.
 *  @param name "cpu", "cuda:0", "opencl:1", a back end alone for its first device, or "" for the default. */
BALLAST_API ballast_status ballast_device_open(const char* name, ballast_device* result);

/** A device in the caller's context, whose default stream is the caller's queue.
 *  @param backend "cpu", "cuda" or "opencl".
 *  @param context The caller's CUcontext. OpenCL takes 0, and reads the context from the queue.
 *  @param queue The caller's CUstream or in-order cl_command_queue, which must outlive every use of it. */
BALLAST_API ballast_status ballast_device_borrow(const char* backend, uint64_t context, uint64_t queue,
    ballast_device* result);

/** Releases the handle. The device's streams and arrays stay usable.
 *  @param device A handle of that kind. */
BALLAST_API ballast_status ballast_device_release(uint64_t device);

/** A text that describes a device.
 *  @param device A device.
 *  @param label Which text. */
BALLAST_API ballast_status ballast_device_get_label(ballast_device device, ballast_device_label label, char* result,
    int64_t result_capacity, int64_t* result_count);

/** A number that describes a device, or its use so far.
 *  @param device A device.
 *  @param figure Which number. */
BALLAST_API ballast_status ballast_device_get_figure(ballast_device device, ballast_device_figure figure,
    int64_t* result);

/** A new handle to the stream that all threads share.
 *  @param device A device. */
BALLAST_API ballast_status ballast_device_default_stream(ballast_device device, ballast_stream* result);

/** Waits for the work of all of a device's streams.
 *  @param device A device. */
BALLAST_API ballast_status ballast_device_synchronize(ballast_device device);

/** Gives the memory that the pool keeps back to the driver.
 *  @param device A device. */
BALLAST_API ballast_status ballast_device_trim(ballast_device device);

/** Sets how much freed memory the pool may keep.
 *  @param device A device.
 *  @param bytes A size in bytes. */
BALLAST_API ballast_status ballast_device_set_cache_limit(ballast_device device, int64_t bytes);

/** Checks the main routines against exact results, in seconds, and says what it checked. A wrong result is a
 *  failure.
 *  @param device A device. */
BALLAST_API ballast_status ballast_device_self_test(ballast_device device, char* result, int64_t result_capacity,
    int64_t* result_count);

/** A new stream.
 *  @param device A device. */
BALLAST_API ballast_status ballast_stream_create(ballast_device device, ballast_stream* result);

/** A stream over the caller's queue, which must belong to the device's context.
 *  @param device A device.
 *  @param queue The caller's CUstream or in-order cl_command_queue, which must outlive every use of it. */
BALLAST_API ballast_status ballast_stream_borrow(ballast_device device, uint64_t queue, ballast_stream* result);

/** Releases the handle, neither waiting for the stream's work nor cancelling it.
 *  @param stream A handle of that kind. */
BALLAST_API ballast_status ballast_stream_release(uint64_t stream);

/** A new handle to a stream's device.
 *  @param stream A stream. */
BALLAST_API ballast_status ballast_stream_device(ballast_stream stream, ballast_device* result);

/** A stream's CUstream or cl_command_queue, which lives as long as the stream.
 *  @param stream A stream. */
BALLAST_API ballast_status ballast_stream_native(ballast_stream stream, uint64_t* result);

/** Waits for a stream's work, and reports any failure in it.
 *  @param stream A stream. */
BALLAST_API ballast_status ballast_stream_synchronize(ballast_stream stream);

/** An event that is reached when the stream's work so far is complete.
 *  @param stream A stream. */
BALLAST_API ballast_status ballast_stream_record(ballast_stream stream, ballast_event* result);

/** Makes a stream's later work wait for an event. The host waits only if the event is of another device.
 *  @param stream A stream.
 *  @param event An event. */
BALLAST_API ballast_status ballast_stream_wait(ballast_stream stream, ballast_event event);

/** Releases the handle.
 *  @param event A handle of that kind. */
BALLAST_API ballast_status ballast_event_release(uint64_t event);

/** Waits for an event, and reports any failure before it.
 *  @param event An event. */
BALLAST_API ballast_status ballast_event_synchronize(ballast_event event);

/** 1 if an event is reached, else 0. Never waits.
 *  @param event An event. */
BALLAST_API ballast_status ballast_event_query(ballast_event event, int64_t* result);

/** A new row-major array, with its elements not set.
 *  @param device A device.
 *  @param dtype The type of the elements.
 *  @param shape The length of each axis. */
BALLAST_API ballast_status ballast_array_create(ballast_device device, ballast_dtype dtype, const int64_t* shape,
    int64_t shape_count, ballast_array* result);

/** A vector over the caller's memory, with no copy. ballast_array_view gives it a shape.
 *  @param device A device.
 *  @param memory The caller's host pointer, CUdeviceptr or cl_mem.
 *  @param bytes A size in bytes.
 *  @param dtype The type of the elements.
 *  @param read_only Whether writing to it is refused.
 *  @param release Null, or called once, on any thread, when no view or queued work uses the memory any more. It is
 *    not called if this call fails. */
BALLAST_API ballast_status ballast_array_borrow(ballast_device device, uint64_t memory, int64_t bytes,
    ballast_dtype dtype, int32_t read_only, ballast_callback release, void* release_context, ballast_array* result);

/** Releases the handle. Other views, and queued work, keep the memory alive.
 *  @param array A handle of that kind. */
BALLAST_API ballast_status ballast_array_release(uint64_t array);

/** An array's dtype, layout and native memory.
 *  @param array An array. */
BALLAST_API ballast_status ballast_array_describe(ballast_array array, ballast_array_info* result);

/** A new handle to an array's device.
 *  @param array An array. */
BALLAST_API ballast_status ballast_array_device(ballast_array array, ballast_device* result);

/** An array's values as text, with the middle of long axes left out. Waits for them.
 *  @param array An array. */
BALLAST_API ballast_status ballast_array_format(ballast_array array, char* result, int64_t result_capacity,
    int64_t* result_count);

/** Any view of an array's storage, also as another dtype. Its bounds are proved now.
 *  @param array An array.
 *  @param dtype The type of the elements.
 *  @param shape The length of each axis.
 *  @param strides The step along each axis, in elements, of any sign.
 *  @param offset The view's first element, counted in its own elements from the first element of `array`. */
BALLAST_API ballast_status ballast_array_view(ballast_array array, ballast_dtype dtype, const int64_t* shape,
    int64_t shape_count, const int64_t* strides, int64_t strides_count, int64_t offset, ballast_array* result);

/** A view of start:stop:step along one axis, as in NumPy. INT64_MIN and INT64_MAX reach the ends.
 *  @param array An array.
 *  @param axis An axis, counted from the end if negative.
 *  @param start The first position, counted from the end if negative, and clipped.
 *  @param stop The position at which to stop, counted from the end if negative, and clipped.
 *  @param step The step, which is not 0. */
BALLAST_API ballast_status ballast_array_slice(ballast_array array, int64_t axis, int64_t start, int64_t stop,
    int64_t step, ballast_array* result);

/** A view of one position along an axis, without that axis.
 *  @param array An array.
 *  @param axis An axis, counted from the end if negative.
 *  @param index A position, counted from the end if negative. */
BALLAST_API ballast_status ballast_array_select(ballast_array array, int64_t axis, int64_t index,
    ballast_array* result);

/** A view with the axes in another order.
 *  @param array An array.
 *  @param axes For each axis of the result, its axis in `array`. */
BALLAST_API ballast_status ballast_array_permute(ballast_array array, const int64_t* axes, int64_t axes_count,
    ballast_array* result);

/** A view with the last two axes swapped.
 *  @param array An array. */
BALLAST_API ballast_status ballast_array_transpose(ballast_array array, ballast_array* result);

/** A view with a new axis of length 1.
 *  @param array An array.
 *  @param axis An axis, counted from the end if negative. */
BALLAST_API ballast_status ballast_array_insert_axis(ballast_array array, int64_t axis, ballast_array* result);

/** A view of a diagonal of the last two axes.
 *  @param array An array.
 *  @param k Which diagonal: above the main one if positive, below it if negative. */
BALLAST_API ballast_status ballast_array_diagonal(ballast_array array, int64_t k, ballast_array* result);

/** A view of another shape, in which one length may be -1. Refused where only a copy could do it.
 *  @param array An array.
 *  @param shape The length of each axis. */
BALLAST_API ballast_status ballast_array_reshape(ballast_array array, const int64_t* shape, int64_t shape_count,
    ballast_array* result);

/** A view that repeats an array to fill a shape.
 *  @param array An array.
 *  @param shape The length of each axis. */
BALLAST_API ballast_status ballast_array_broadcast(ballast_array array, const int64_t* shape, int64_t shape_count,
    ballast_array* result);

/** A view of the real or the imaginary parts of a complex array.
 *  @param array An array.
 *  @param part 0 for the real parts, 1 for the imaginary. */
BALLAST_API ballast_status ballast_array_complex_part(ballast_array array, int64_t part, ballast_array* result);

/** Copies host memory into any view.
 *  @param array An array.
 *  @param host Every element, in row-major order and the array's dtype. It may be reused once the call returns. */
BALLAST_API ballast_status ballast_array_write(ballast_stream stream, ballast_array array, const void* host,
    int64_t host_bytes);

/** Copies any view to host memory, waiting for the work that writes it.
 *  @param array An array.
 *  @param host Receives every element, in row-major order and the array's dtype. */
BALLAST_API ballast_status ballast_array_read(ballast_stream stream, ballast_array array, void* host,
    int64_t host_bytes);

/** The value of an array of one element, waiting for the work that writes it.
 *  @param array An array. */
BALLAST_API ballast_status ballast_array_item(ballast_stream stream, ballast_array array, ballast_value* result);

/** Sets every element of a view.
 *  @param array An array.
 *  @param source A number or an array, which is broadcast, and converted as a cast would. */
BALLAST_API ballast_status ballast_array_assign(ballast_stream stream, ballast_array array,
    const ballast_value* source);

/** A new row-major array of the same values, converted as a cast would.
 *  @param array An array.
 *  @param dtype The type of the elements. */
BALLAST_API ballast_status ballast_array_copy(ballast_stream stream, ballast_array array, ballast_dtype dtype,
    ballast_array* result);

/** A new row-major array of the same values on any device, by way of the host. The stream may be of either device.
 *  @param array An array.
 *  @param device A device. */
BALLAST_API ballast_status ballast_array_to_device(ballast_stream stream, ballast_array array, ballast_device device,
    ballast_array* result);

/** Makes a stream wait for all work on an array's storage, and later work wait for that stream. Call it before and
 *  after foreign code uses the memory on that stream.
 *  @param array An array. */
BALLAST_API ballast_status ballast_array_hand_over(ballast_stream stream, ballast_array array);

/** Waits for all work on an array's storage.
 *  @param array An array. */
BALLAST_API ballast_status ballast_array_synchronize(ballast_array array);

/** Applies a lambda to each element.
 *  @param expression A lambda, such as "x, y => 2*x + y".
 *  @param inputs The lambda's parameters: arrays, which broadcast, and numbers.
 *  @param captures The values of $0, $1, ...: numbers or rank-0 arrays.
 *  @param outputs The arrays that are written, one for each component of the result. */
BALLAST_API ballast_status ballast_map(ballast_stream stream, const char* expression, const ballast_value* inputs,
    int64_t inputs_count, const ballast_value* captures, int64_t captures_count, const ballast_array* outputs,
    int64_t outputs_count);

/** ballast_map, into new arrays.
 *  @param expression A lambda, such as "x, y => 2*x + y".
 *  @param inputs The lambda's parameters: arrays, which broadcast, and numbers.
 *  @param captures The values of $0, $1, ...: numbers or rank-0 arrays. */
BALLAST_API ballast_status ballast_map_new(ballast_stream stream, const char* expression, const ballast_value* inputs,
    int64_t inputs_count, const ballast_value* captures, int64_t captures_count, ballast_array* result,
    int64_t result_capacity, int64_t* result_count);

/** Maps and combines along some axes, in one pass, with the same bits on every device.
 *  @param inputs The lambda's parameters: arrays, which broadcast, and numbers.
 *  @param axes The axes to reduce. By default, all of them.
 *  @param keepdims Whether the reduced axes stay, with length 1.
 *  @param outputs The arrays that are written, one for each component of the result. */
BALLAST_API ballast_status ballast_reduce(ballast_stream stream, const char* fold_map, const char* fold_combine,
    const char* fold_finish, const ballast_value* fold_identity, int64_t fold_identity_count,
    const ballast_value* fold_captures, int64_t fold_captures_count, ballast_dtype fold_dtype,
    const ballast_value* inputs, int64_t inputs_count, const int64_t* axes, int64_t axes_count, int32_t keepdims,
    const ballast_array* outputs, int64_t outputs_count);

/** ballast_reduce, into new arrays.
 *  @param inputs The lambda's parameters: arrays, which broadcast, and numbers.
 *  @param axes The axes to reduce. By default, all of them.
 *  @param keepdims Whether the reduced axes stay, with length 1. */
BALLAST_API ballast_status ballast_reduce_new(ballast_stream stream, const char* fold_map, const char* fold_combine,
    const char* fold_finish, const ballast_value* fold_identity, int64_t fold_identity_count,
    const ballast_value* fold_captures, int64_t fold_captures_count, ballast_dtype fold_dtype,
    const ballast_value* inputs, int64_t inputs_count, const int64_t* axes, int64_t axes_count, int32_t keepdims,
    ballast_array* result, int64_t result_capacity, int64_t* result_count);

/** ballast_reduce over every axis, to the host, waiting for the result.
 *  @param inputs The lambda's parameters: arrays, which broadcast, and numbers. */
BALLAST_API ballast_status ballast_reduce_host(ballast_stream stream, const char* fold_map, const char* fold_combine,
    const char* fold_finish, const ballast_value* fold_identity, int64_t fold_identity_count,
    const ballast_value* fold_captures, int64_t fold_captures_count, ballast_dtype fold_dtype,
    const ballast_value* inputs, int64_t inputs_count, ballast_value* result, int64_t result_capacity,
    int64_t* result_count);

/** Maps and combines each prefix along an axis, in order, with the same bits on every device.
 *  @param inputs The lambda's parameters: arrays, which broadcast, and numbers.
 *  @param axis An axis, counted from the end if negative.
 *  @param exclusive Whether each result leaves out its own element.
 *  @param outputs The arrays that are written, one for each component of the result. */
BALLAST_API ballast_status ballast_scan(ballast_stream stream, const char* fold_map, const char* fold_combine,
    const char* fold_finish, const ballast_value* fold_identity, int64_t fold_identity_count,
    const ballast_value* fold_captures, int64_t fold_captures_count, ballast_dtype fold_dtype,
    const ballast_value* inputs, int64_t inputs_count, int64_t axis, int32_t exclusive, const ballast_array* outputs,
    int64_t outputs_count);

/** ballast_scan, into new arrays.
 *  @param inputs The lambda's parameters: arrays, which broadcast, and numbers.
 *  @param axis An axis, counted from the end if negative.
 *  @param exclusive Whether each result leaves out its own element. */
BALLAST_API ballast_status ballast_scan_new(ballast_stream stream, const char* fold_map, const char* fold_combine,
    const char* fold_finish, const ballast_value* fold_identity, int64_t fold_identity_count,
    const ballast_value* fold_captures, int64_t fold_captures_count, ballast_dtype fold_dtype,
    const ballast_value* inputs, int64_t inputs_count, int64_t axis, int32_t exclusive, ballast_array* result,
    int64_t result_capacity, int64_t* result_count);

/* ---- Level 1 ---- */

/** Exchanges x and y.
 *  @param x The array that is written.
 *  @param y The array that is written. */
BALLAST_API ballast_status ballast_swap(ballast_stream stream, ballast_array x, ballast_array y);

/** x = alpha * x. A real alpha scales the parts of complex data separately.
 *  @param x The array that is written.
 *  @param alpha_real The factor. 0 multiplies like any other, so NaN stays. */
BALLAST_API ballast_status ballast_scal(ballast_stream stream, ballast_array x, double alpha_real, double alpha_imag);

/** y = x.
 *  @param x An array.
 *  @param y The array that is written. */
BALLAST_API ballast_status ballast_copy(ballast_stream stream, ballast_array x, ballast_array y);

/** ballast_copy, into a new array. */
BALLAST_API ballast_status ballast_copy_new(ballast_stream stream, ballast_array x, ballast_array* result);

/** y = alpha * x + y.
 *  @param x An array.
 *  @param y The array that is written.
 *  @param alpha_real Scales the result. With 0, the inputs are not read. */
BALLAST_API ballast_status ballast_axpy(ballast_stream stream, ballast_array x, ballast_array y, double alpha_real,
    double alpha_imag);

/** The sum of x * y, with nothing conjugated.
 *  @param x A vector: the last axis of an array.
 *  @param y A vector: the last axis of an array.
 *  @param out The array that receives the result. It stays on the device, and the call does not wait. */
BALLAST_API ballast_status ballast_dot(ballast_stream stream, ballast_array x, ballast_array y, ballast_array out);

/** ballast_dot, into a new array. */
BALLAST_API ballast_status ballast_dot_new(ballast_stream stream, ballast_array x, ballast_array y,
    ballast_array* result);

/** ballast_dot, to the host, waiting for its one result. */
BALLAST_API ballast_status ballast_dot_host(ballast_stream stream, ballast_array x, ballast_array y,
    ballast_value* result);

/** The sum of conj(x) * y.
 *  @param x A vector: the last axis of an array.
 *  @param y A vector: the last axis of an array.
 *  @param out The array that receives the result. It stays on the device, and the call does not wait. */
BALLAST_API ballast_status ballast_dotc(ballast_stream stream, ballast_array x, ballast_array y, ballast_array out);

/** ballast_dotc, into a new array. */
BALLAST_API ballast_status ballast_dotc_new(ballast_stream stream, ballast_array x, ballast_array y,
    ballast_array* result);

/** ballast_dotc, to the host, waiting for its one result. */
BALLAST_API ballast_status ballast_dotc_host(ballast_stream stream, ballast_array x, ballast_array y,
    ballast_value* result);

/** The Euclidean norm, which neither overflows nor underflows on the way.
 *  @param x A vector: the last axis of an array.
 *  @param out The array that receives the result. It stays on the device, and the call does not wait. */
BALLAST_API ballast_status ballast_nrm2(ballast_stream stream, ballast_array x, ballast_array out);

/** ballast_nrm2, into a new array. */
BALLAST_API ballast_status ballast_nrm2_new(ballast_stream stream, ballast_array x, ballast_array* result);

/** ballast_nrm2, to the host, waiting for its one result. */
BALLAST_API ballast_status ballast_nrm2_host(ballast_stream stream, ballast_array x, double* result);

/** The sum of |re| + |im|.
 *  @param x A vector: the last axis of an array.
 *  @param out The array that receives the result. It stays on the device, and the call does not wait. */
BALLAST_API ballast_status ballast_asum(ballast_stream stream, ballast_array x, ballast_array out);

/** ballast_asum, into a new array. */
BALLAST_API ballast_status ballast_asum_new(ballast_stream stream, ballast_array x, ballast_array* result);

/** ballast_asum, to the host, waiting for its one result. */
BALLAST_API ballast_status ballast_asum_host(ballast_stream stream, ballast_array x, double* result);

/** The 0-based index of the largest |re| + |im|. The first NaN wins, then the first of equals; an empty vector gives
 *  -1.
 *  @param x A vector: the last axis of an array.
 *  @param out The int64 array that receives the index. It stays on the device, and the call does not wait. */
BALLAST_API ballast_status ballast_iamax(ballast_stream stream, ballast_array x, ballast_array out);

/** ballast_iamax, into a new array. */
BALLAST_API ballast_status ballast_iamax_new(ballast_stream stream, ballast_array x, ballast_array* result);

/** ballast_iamax, to the host, waiting for its one result. */
BALLAST_API ballast_status ballast_iamax_host(ballast_stream stream, ballast_array x, int64_t* result);

/** The 0-based index of the smallest |re| + |im|. The first NaN wins, then the first of equals; an empty vector
 *  gives -1.
 *  @param x A vector: the last axis of an array.
 *  @param out The int64 array that receives the index. It stays on the device, and the call does not wait. */
BALLAST_API ballast_status ballast_iamin(ballast_stream stream, ballast_array x, ballast_array out);

/** ballast_iamin, into a new array. */
BALLAST_API ballast_status ballast_iamin_new(ballast_stream stream, ballast_array x, ballast_array* result);

/** ballast_iamin, to the host, waiting for its one result. */
BALLAST_API ballast_status ballast_iamin_host(ballast_stream stream, ballast_array x, int64_t* result);

/** Applies a plane rotation: (x, y) = (c * x + s * y, c * y - conj(s) * x).
 *  @param x The array that is written.
 *  @param y The array that is written.
 *  @param c The real cosine: a number, or an array on the device.
 *  @param s The sine: a number, or an array on the device. */
BALLAST_API ballast_status ballast_rot(ballast_stream stream, ballast_array x, ballast_array y, const ballast_value* c,
    const ballast_value* s);

/** Makes the rotation (c, s) that takes (a, b) to (r, 0), for each element. a becomes r; a real b becomes BLAS's z.
 *  c is real.
 *  @param a The array that is written.
 *  @param b The array that is written.
 *  @param c The array that is written.
 *  @param s The array that is written. */
BALLAST_API ballast_status ballast_rotg(ballast_stream stream, ballast_array a, ballast_array b, ballast_array c,
    ballast_array s);

/** Applies a modified rotation: (x, y) = (h11 * x + h12 * y, h21 * x + h22 * y).
 *  @param x The array that is written.
 *  @param y The array that is written.
 *  @param param The vector (flag, h11, h21, h12, h22) of a modified rotation. */
BALLAST_API ballast_status ballast_rotm(ballast_stream stream, ballast_array x, ballast_array y, ballast_array param);

/** Makes the modified rotation that zeroes the second of (sqrt(d1) * x1, sqrt(d2) * y1), updating d1, d2 and x1.
 *  @param d1 The array that is written.
 *  @param d2 The array that is written.
 *  @param x1 The array that is written.
 *  @param y1 An array.
 *  @param param Receives the vector (flag, h11, h21, h12, h22); entries that the flag implies are left as they were. */
BALLAST_API ballast_status ballast_rotmg(ballast_stream stream, ballast_array d1, ballast_array d2, ballast_array x1,
    ballast_array y1, ballast_array param);

/* ---- Level 2 ---- */

/** y = alpha * op(a) * x + beta * y.
 *  @param a A matrix: the last two axes of an array.
 *  @param x A vector: the last axis of an array.
 *  @param y The vector that is written.
 *  @param alpha_real Scales the result. With 0, the inputs are not read.
 *  @param beta_real Scales what the output held. With 0, it is not read.
 *  @param op How `a` enters: as it is, transposed, or transposed and conjugated. */
BALLAST_API ballast_status ballast_gemv(ballast_stream stream, ballast_array a, ballast_array x, ballast_array y,
    double alpha_real, double alpha_imag, double beta_real, double beta_imag, ballast_op op);

/** ballast_gemv, into a new array. */
BALLAST_API ballast_status ballast_gemv_new(ballast_stream stream, ballast_array a, ballast_array x, double alpha_real,
    double alpha_imag, double beta_real, double beta_imag, ballast_op op, ballast_array* result);

/** y = alpha * op(a) * x + beta * y, for a band matrix.
 *  @param a A band matrix of shape (kl + ku + 1, n), with element (i, j) at [ku + i - j, j].
 *  @param x A vector: the last axis of an array.
 *  @param y The vector that is written.
 *  @param kl The number of diagonals below the main one.
 *  @param ku The number of diagonals above the main one.
 *  @param m The band matrix's rows. With -1, as the other operands imply, or else as many as its columns.
 *  @param alpha_real Scales the result. With 0, the inputs are not read.
 *  @param beta_real Scales what the output held. With 0, it is not read.
 *  @param op How `a` enters: as it is, transposed, or transposed and conjugated. */
BALLAST_API ballast_status ballast_gbmv(ballast_stream stream, ballast_array a, ballast_array x, ballast_array y,
    int64_t kl, int64_t ku, int64_t m, double alpha_real, double alpha_imag, double beta_real, double beta_imag,
    ballast_op op);

/** ballast_gbmv, into a new array. */
BALLAST_API ballast_status ballast_gbmv_new(ballast_stream stream, ballast_array a, ballast_array x, int64_t kl,
    int64_t ku, int64_t m, double alpha_real, double alpha_imag, double beta_real, double beta_imag, ballast_op op,
    ballast_array* result);

/** y = alpha * a * x + beta * y, for a symmetric matrix.
 *  @param a A square matrix, of which only the triangle `uplo` is read.
 *  @param x A vector: the last axis of an array.
 *  @param y The vector that is written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param alpha_real Scales the result. With 0, the inputs are not read.
 *  @param beta_real Scales what the output held. With 0, it is not read. */
BALLAST_API ballast_status ballast_symv(ballast_stream stream, ballast_array a, ballast_array x, ballast_array y,
    ballast_uplo uplo, double alpha_real, double alpha_imag, double beta_real, double beta_imag);

/** ballast_symv, into a new array. */
BALLAST_API ballast_status ballast_symv_new(ballast_stream stream, ballast_array a, ballast_array x, ballast_uplo uplo,
    double alpha_real, double alpha_imag, double beta_real, double beta_imag, ballast_array* result);

/** y = alpha * a * x + beta * y, for a Hermitian matrix.
 *  @param a A square matrix, of which only the triangle `uplo` is read.
 *  @param x A vector: the last axis of an array.
 *  @param y The vector that is written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param alpha_real Scales the result. With 0, the inputs are not read.
 *  @param beta_real Scales what the output held. With 0, it is not read. */
BALLAST_API ballast_status ballast_hemv(ballast_stream stream, ballast_array a, ballast_array x, ballast_array y,
    ballast_uplo uplo, double alpha_real, double alpha_imag, double beta_real, double beta_imag);

/** ballast_hemv, into a new array. */
BALLAST_API ballast_status ballast_hemv_new(ballast_stream stream, ballast_array a, ballast_array x, ballast_uplo uplo,
    double alpha_real, double alpha_imag, double beta_real, double beta_imag, ballast_array* result);

/** y = alpha * a * x + beta * y, for a symmetric band matrix.
 *  @param a One triangle's band, of shape (k + 1, n), with element (i, j) at [i - j, j] if lower and at [k + i - j,
 *    j] if upper.
 *  @param x A vector: the last axis of an array.
 *  @param y The vector that is written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param alpha_real Scales the result. With 0, the inputs are not read.
 *  @param beta_real Scales what the output held. With 0, it is not read. */
BALLAST_API ballast_status ballast_sbmv(ballast_stream stream, ballast_array a, ballast_array x, ballast_array y,
    ballast_uplo uplo, double alpha_real, double alpha_imag, double beta_real, double beta_imag);

/** ballast_sbmv, into a new array. */
BALLAST_API ballast_status ballast_sbmv_new(ballast_stream stream, ballast_array a, ballast_array x, ballast_uplo uplo,
    double alpha_real, double alpha_imag, double beta_real, double beta_imag, ballast_array* result);

/** y = alpha * a * x + beta * y, for a Hermitian band matrix.
 *  @param a One triangle's band, of shape (k + 1, n), with element (i, j) at [i - j, j] if lower and at [k + i - j,
 *    j] if upper.
 *  @param x A vector: the last axis of an array.
 *  @param y The vector that is written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param alpha_real Scales the result. With 0, the inputs are not read.
 *  @param beta_real Scales what the output held. With 0, it is not read. */
BALLAST_API ballast_status ballast_hbmv(ballast_stream stream, ballast_array a, ballast_array x, ballast_array y,
    ballast_uplo uplo, double alpha_real, double alpha_imag, double beta_real, double beta_imag);

/** ballast_hbmv, into a new array. */
BALLAST_API ballast_status ballast_hbmv_new(ballast_stream stream, ballast_array a, ballast_array x, ballast_uplo uplo,
    double alpha_real, double alpha_imag, double beta_real, double beta_imag, ballast_array* result);

/** y = alpha * a * x + beta * y, for a packed symmetric matrix.
 *  @param a A packed triangle: a vector of n (n + 1) / 2 elements.
 *  @param x A vector: the last axis of an array.
 *  @param y The vector that is written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param alpha_real Scales the result. With 0, the inputs are not read.
 *  @param beta_real Scales what the output held. With 0, it is not read.
 *  @param order The order of the packed elements. */
BALLAST_API ballast_status ballast_spmv(ballast_stream stream, ballast_array a, ballast_array x, ballast_array y,
    ballast_uplo uplo, double alpha_real, double alpha_imag, double beta_real, double beta_imag, ballast_order order);

/** ballast_spmv, into a new array. */
BALLAST_API ballast_status ballast_spmv_new(ballast_stream stream, ballast_array a, ballast_array x, ballast_uplo uplo,
    double alpha_real, double alpha_imag, double beta_real, double beta_imag, ballast_order order,
    ballast_array* result);

/** y = alpha * a * x + beta * y, for a packed Hermitian matrix.
 *  @param a A packed triangle: a vector of n (n + 1) / 2 elements.
 *  @param x A vector: the last axis of an array.
 *  @param y The vector that is written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param alpha_real Scales the result. With 0, the inputs are not read.
 *  @param beta_real Scales what the output held. With 0, it is not read.
 *  @param order The order of the packed elements. */
BALLAST_API ballast_status ballast_hpmv(ballast_stream stream, ballast_array a, ballast_array x, ballast_array y,
    ballast_uplo uplo, double alpha_real, double alpha_imag, double beta_real, double beta_imag, ballast_order order);

/** ballast_hpmv, into a new array. */
BALLAST_API ballast_status ballast_hpmv_new(ballast_stream stream, ballast_array a, ballast_array x, ballast_uplo uplo,
    double alpha_real, double alpha_imag, double beta_real, double beta_imag, ballast_order order,
    ballast_array* result);

/** x = op(a) * x, for a triangular matrix.
 *  @param a A square matrix, of which only the triangle `uplo` is read.
 *  @param x The vector that is written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param op How `a` enters: as it is, transposed, or transposed and conjugated.
 *  @param unit_diagonal Whether the diagonal is taken as ones, and never read. */
BALLAST_API ballast_status ballast_trmv(ballast_stream stream, ballast_array a, ballast_array x, ballast_uplo uplo,
    ballast_op op, int32_t unit_diagonal);

/** x = op(a) * x, for a triangular band matrix.
 *  @param a One triangle's band, of shape (k + 1, n), with element (i, j) at [i - j, j] if lower and at [k + i - j,
 *    j] if upper.
 *  @param x The vector that is written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param op How `a` enters: as it is, transposed, or transposed and conjugated.
 *  @param unit_diagonal Whether the diagonal is taken as ones, and never read. */
BALLAST_API ballast_status ballast_tbmv(ballast_stream stream, ballast_array a, ballast_array x, ballast_uplo uplo,
    ballast_op op, int32_t unit_diagonal);

/** x = op(a) * x, for a packed triangular matrix.
 *  @param a A packed triangle: a vector of n (n + 1) / 2 elements.
 *  @param x The vector that is written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param op How `a` enters: as it is, transposed, or transposed and conjugated.
 *  @param unit_diagonal Whether the diagonal is taken as ones, and never read.
 *  @param order The order of the packed elements. */
BALLAST_API ballast_status ballast_tpmv(ballast_stream stream, ballast_array a, ballast_array x, ballast_uplo uplo,
    ballast_op op, int32_t unit_diagonal, ballast_order order);

/** Solves op(a) * x = b in place, for a triangular matrix. x holds b on entry.
 *  @param a A square matrix, of which only the triangle `uplo` is read.
 *  @param x The vector that is written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param op How `a` enters: as it is, transposed, or transposed and conjugated.
 *  @param unit_diagonal Whether the diagonal is taken as ones, and never read. */
BALLAST_API ballast_status ballast_trsv(ballast_stream stream, ballast_array a, ballast_array x, ballast_uplo uplo,
    ballast_op op, int32_t unit_diagonal);

/** Solves op(a) * x = b in place, for a triangular band matrix. x holds b on entry.
 *  @param a One triangle's band, of shape (k + 1, n), with element (i, j) at [i - j, j] if lower and at [k + i - j,
 *    j] if upper.
 *  @param x The vector that is written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param op How `a` enters: as it is, transposed, or transposed and conjugated.
 *  @param unit_diagonal Whether the diagonal is taken as ones, and never read. */
BALLAST_API ballast_status ballast_tbsv(ballast_stream stream, ballast_array a, ballast_array x, ballast_uplo uplo,
    ballast_op op, int32_t unit_diagonal);

/** Solves op(a) * x = b in place, for a packed triangular matrix. x holds b on entry.
 *  @param a A packed triangle: a vector of n (n + 1) / 2 elements.
 *  @param x The vector that is written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param op How `a` enters: as it is, transposed, or transposed and conjugated.
 *  @param unit_diagonal Whether the diagonal is taken as ones, and never read.
 *  @param order The order of the packed elements. */
BALLAST_API ballast_status ballast_tpsv(ballast_stream stream, ballast_array a, ballast_array x, ballast_uplo uplo,
    ballast_op op, int32_t unit_diagonal, ballast_order order);

/** a += alpha * x * y^T. A new a starts at zero.
 *  @param x A vector: the last axis of an array.
 *  @param y A vector: the last axis of an array.
 *  @param a The matrix that is written.
 *  @param alpha_real Scales the result. With 0, the inputs are not read. */
BALLAST_API ballast_status ballast_ger(ballast_stream stream, ballast_array x, ballast_array y, ballast_array a,
    double alpha_real, double alpha_imag);

/** ballast_ger, into a new array. */
BALLAST_API ballast_status ballast_ger_new(ballast_stream stream, ballast_array x, ballast_array y, double alpha_real,
    double alpha_imag, ballast_array* result);

/** a += alpha * x * y^H. A new a starts at zero.
 *  @param x A vector: the last axis of an array.
 *  @param y A vector: the last axis of an array.
 *  @param a The matrix that is written.
 *  @param alpha_real Scales the result. With 0, the inputs are not read. */
BALLAST_API ballast_status ballast_gerc(ballast_stream stream, ballast_array x, ballast_array y, ballast_array a,
    double alpha_real, double alpha_imag);

/** ballast_gerc, into a new array. */
BALLAST_API ballast_status ballast_gerc_new(ballast_stream stream, ballast_array x, ballast_array y, double alpha_real,
    double alpha_imag, ballast_array* result);

/** a += alpha * x * x^T, for a symmetric matrix.
 *  @param x A vector: the last axis of an array.
 *  @param a A square matrix, of which only the triangle `uplo` is read and written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param alpha_real Scales the result. With 0, the inputs are not read. */
BALLAST_API ballast_status ballast_syr(ballast_stream stream, ballast_array x, ballast_array a, ballast_uplo uplo,
    double alpha_real, double alpha_imag);

/** a += alpha * x * y^T + alpha * y * x^T, for a symmetric matrix.
 *  @param x A vector: the last axis of an array.
 *  @param y A vector: the last axis of an array.
 *  @param a A square matrix, of which only the triangle `uplo` is read and written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param alpha_real Scales the result. With 0, the inputs are not read. */
BALLAST_API ballast_status ballast_syr2(ballast_stream stream, ballast_array x, ballast_array y, ballast_array a,
    ballast_uplo uplo, double alpha_real, double alpha_imag);

/** a += alpha * x * x^H, for a Hermitian matrix.
 *  @param x A vector: the last axis of an array.
 *  @param a A square matrix, of which only the triangle `uplo` is read and written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param alpha Scales the result, and is real. With 0, the inputs are not read. */
BALLAST_API ballast_status ballast_her(ballast_stream stream, ballast_array x, ballast_array a, ballast_uplo uplo,
    double alpha);

/** a += alpha * x * y^H + conj(alpha) * y * x^H, for a Hermitian matrix.
 *  @param x A vector: the last axis of an array.
 *  @param y A vector: the last axis of an array.
 *  @param a A square matrix, of which only the triangle `uplo` is read and written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param alpha_real Scales the result. With 0, the inputs are not read. */
BALLAST_API ballast_status ballast_her2(ballast_stream stream, ballast_array x, ballast_array y, ballast_array a,
    ballast_uplo uplo, double alpha_real, double alpha_imag);

/** a += alpha * x * x^T, for a packed symmetric matrix.
 *  @param x A vector: the last axis of an array.
 *  @param a The packed triangle that is written: a vector of n (n + 1) / 2 elements.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param alpha_real Scales the result. With 0, the inputs are not read.
 *  @param order The order of the packed elements. */
BALLAST_API ballast_status ballast_spr(ballast_stream stream, ballast_array x, ballast_array a, ballast_uplo uplo,
    double alpha_real, double alpha_imag, ballast_order order);

/** a += alpha * x * y^T + alpha * y * x^T, for a packed symmetric matrix.
 *  @param x A vector: the last axis of an array.
 *  @param y A vector: the last axis of an array.
 *  @param a The packed triangle that is written: a vector of n (n + 1) / 2 elements.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param alpha_real Scales the result. With 0, the inputs are not read.
 *  @param order The order of the packed elements. */
BALLAST_API ballast_status ballast_spr2(ballast_stream stream, ballast_array x, ballast_array y, ballast_array a,
    ballast_uplo uplo, double alpha_real, double alpha_imag, ballast_order order);

/** a += alpha * x * x^H, for a packed Hermitian matrix.
 *  @param x A vector: the last axis of an array.
 *  @param a The packed triangle that is written: a vector of n (n + 1) / 2 elements.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param alpha Scales the result, and is real. With 0, the inputs are not read.
 *  @param order The order of the packed elements. */
BALLAST_API ballast_status ballast_hpr(ballast_stream stream, ballast_array x, ballast_array a, ballast_uplo uplo,
    double alpha, ballast_order order);

/** a += alpha * x * y^H + conj(alpha) * y * x^H, for a packed Hermitian matrix.
 *  @param x A vector: the last axis of an array.
 *  @param y A vector: the last axis of an array.
 *  @param a The packed triangle that is written: a vector of n (n + 1) / 2 elements.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param alpha_real Scales the result. With 0, the inputs are not read.
 *  @param order The order of the packed elements. */
BALLAST_API ballast_status ballast_hpr2(ballast_stream stream, ballast_array x, ballast_array y, ballast_array a,
    ballast_uplo uplo, double alpha_real, double alpha_imag, ballast_order order);

/* ---- Level 3 ---- */

/** c = alpha * op(a) * op(b) + beta * c. With 16-bit operands, c may be float32.
 *  @param a A matrix: the last two axes of an array.
 *  @param b A matrix: the last two axes of an array.
 *  @param c The matrix that is written.
 *  @param alpha_real Scales the result. With 0, the inputs are not read.
 *  @param beta_real Scales what the output held. With 0, it is not read.
 *  @param op_a How `a` enters: as it is, transposed, or transposed and conjugated.
 *  @param op_b How `b` enters: as it is, transposed, or transposed and conjugated.
 *  @param precision Whether this one product may use TF32. */
BALLAST_API ballast_status ballast_gemm(ballast_stream stream, ballast_array a, ballast_array b, ballast_array c,
    double alpha_real, double alpha_imag, double beta_real, double beta_imag, ballast_op op_a, ballast_op op_b,
    ballast_precision precision);

/** ballast_gemm, into a new array. */
BALLAST_API ballast_status ballast_gemm_new(ballast_stream stream, ballast_array a, ballast_array b, double alpha_real,
    double alpha_imag, double beta_real, double beta_imag, ballast_op op_a, ballast_op op_b,
    ballast_precision precision, ballast_array* result);

/** c = alpha * a * b + beta * c, or with b * a, for a symmetric a.
 *  @param a A square matrix, of which only the triangle `uplo` is read.
 *  @param b A matrix: the last two axes of an array.
 *  @param c The matrix that is written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param side The side on which `a` stands.
 *  @param alpha_real Scales the result. With 0, the inputs are not read.
 *  @param beta_real Scales what the output held. With 0, it is not read. */
BALLAST_API ballast_status ballast_symm(ballast_stream stream, ballast_array a, ballast_array b, ballast_array c,
    ballast_uplo uplo, ballast_side side, double alpha_real, double alpha_imag, double beta_real, double beta_imag);

/** ballast_symm, into a new array. */
BALLAST_API ballast_status ballast_symm_new(ballast_stream stream, ballast_array a, ballast_array b, ballast_uplo uplo,
    ballast_side side, double alpha_real, double alpha_imag, double beta_real, double beta_imag, ballast_array* result);

/** c = alpha * a * b + beta * c, or with b * a, for a Hermitian a.
 *  @param a A square matrix, of which only the triangle `uplo` is read.
 *  @param b A matrix: the last two axes of an array.
 *  @param c The matrix that is written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param side The side on which `a` stands.
 *  @param alpha_real Scales the result. With 0, the inputs are not read.
 *  @param beta_real Scales what the output held. With 0, it is not read. */
BALLAST_API ballast_status ballast_hemm(ballast_stream stream, ballast_array a, ballast_array b, ballast_array c,
    ballast_uplo uplo, ballast_side side, double alpha_real, double alpha_imag, double beta_real, double beta_imag);

/** ballast_hemm, into a new array. */
BALLAST_API ballast_status ballast_hemm_new(ballast_stream stream, ballast_array a, ballast_array b, ballast_uplo uplo,
    ballast_side side, double alpha_real, double alpha_imag, double beta_real, double beta_imag, ballast_array* result);

/** c = alpha * op(a) * op(a)^T + beta * c, in one triangle. The other triangle of a new c is zero.
 *  @param a A matrix: the last two axes of an array.
 *  @param c A square matrix, of which only the triangle `uplo` is read and written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param op How `a` enters: as it is, transposed, or transposed and conjugated.
 *  @param alpha_real Scales the result. With 0, the inputs are not read.
 *  @param beta_real Scales what the output held. With 0, it is not read. */
BALLAST_API ballast_status ballast_syrk(ballast_stream stream, ballast_array a, ballast_array c, ballast_uplo uplo,
    ballast_op op, double alpha_real, double alpha_imag, double beta_real, double beta_imag);

/** ballast_syrk, into a new array. */
BALLAST_API ballast_status ballast_syrk_new(ballast_stream stream, ballast_array a, ballast_uplo uplo, ballast_op op,
    double alpha_real, double alpha_imag, double beta_real, double beta_imag, ballast_array* result);

/** c = alpha * op(a) * op(a)^H + beta * c, in one triangle. The other triangle of a new c is zero.
 *  @param a A matrix: the last two axes of an array.
 *  @param c A square matrix, of which only the triangle `uplo` is read and written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param op How `a` enters: as it is, transposed, or transposed and conjugated.
 *  @param alpha Scales the result, and is real. With 0, the inputs are not read.
 *  @param beta Scales what the output held, and is real. With 0, it is not read. */
BALLAST_API ballast_status ballast_herk(ballast_stream stream, ballast_array a, ballast_array c, ballast_uplo uplo,
    ballast_op op, double alpha, double beta);

/** ballast_herk, into a new array. */
BALLAST_API ballast_status ballast_herk_new(ballast_stream stream, ballast_array a, ballast_uplo uplo, ballast_op op,
    double alpha, double beta, ballast_array* result);

/** c = alpha * op(a) * op(b)^T + alpha * op(b) * op(a)^T + beta * c, in one triangle.
 *  @param a A matrix: the last two axes of an array.
 *  @param b A matrix: the last two axes of an array.
 *  @param c A square matrix, of which only the triangle `uplo` is read and written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param op How `a` enters: as it is, transposed, or transposed and conjugated.
 *  @param alpha_real Scales the result. With 0, the inputs are not read.
 *  @param beta_real Scales what the output held. With 0, it is not read. */
BALLAST_API ballast_status ballast_syr2k(ballast_stream stream, ballast_array a, ballast_array b, ballast_array c,
    ballast_uplo uplo, ballast_op op, double alpha_real, double alpha_imag, double beta_real, double beta_imag);

/** ballast_syr2k, into a new array. */
BALLAST_API ballast_status ballast_syr2k_new(ballast_stream stream, ballast_array a, ballast_array b, ballast_uplo uplo,
    ballast_op op, double alpha_real, double alpha_imag, double beta_real, double beta_imag, ballast_array* result);

/** c = alpha * op(a) * op(b)^H + conj(alpha) * op(b) * op(a)^H + beta * c, in one triangle.
 *  @param a A matrix: the last two axes of an array.
 *  @param b A matrix: the last two axes of an array.
 *  @param c A square matrix, of which only the triangle `uplo` is read and written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param op How `a` enters: as it is, transposed, or transposed and conjugated.
 *  @param alpha_real Scales the result. With 0, the inputs are not read.
 *  @param beta Scales what the output held, and is real. With 0, it is not read. */
BALLAST_API ballast_status ballast_her2k(ballast_stream stream, ballast_array a, ballast_array b, ballast_array c,
    ballast_uplo uplo, ballast_op op, double alpha_real, double alpha_imag, double beta);

/** ballast_her2k, into a new array. */
BALLAST_API ballast_status ballast_her2k_new(ballast_stream stream, ballast_array a, ballast_array b, ballast_uplo uplo,
    ballast_op op, double alpha_real, double alpha_imag, double beta, ballast_array* result);

/** b = alpha * op(a) * b, or with b * op(a), for a triangular a. b may be one vector.
 *  @param a A square matrix, of which only the triangle `uplo` is read.
 *  @param b The matrix that is written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param side The side on which `a` stands.
 *  @param op How `a` enters: as it is, transposed, or transposed and conjugated.
 *  @param unit_diagonal Whether the diagonal is taken as ones, and never read.
 *  @param alpha_real Scales the result. With 0, the inputs are not read. */
BALLAST_API ballast_status ballast_trmm(ballast_stream stream, ballast_array a, ballast_array b, ballast_uplo uplo,
    ballast_side side, ballast_op op, int32_t unit_diagonal, double alpha_real, double alpha_imag);

/** Solves op(a) * x = alpha * b, or x * op(a) = alpha * b, for a triangular a. x replaces b, which may be one
 *  vector.
 *  @param a A square matrix, of which only the triangle `uplo` is read.
 *  @param b The matrix that is written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param side The side on which `a` stands.
 *  @param op How `a` enters: as it is, transposed, or transposed and conjugated.
 *  @param unit_diagonal Whether the diagonal is taken as ones, and never read.
 *  @param alpha_real Scales the result. With 0, the inputs are not read. */
BALLAST_API ballast_status ballast_trsm(ballast_stream stream, ballast_array a, ballast_array b, ballast_uplo uplo,
    ballast_side side, ballast_op op, int32_t unit_diagonal, double alpha_real, double alpha_imag);

/* ---- Beyond BLAS ---- */

/** The product a @ b by NumPy's rules: an operand of rank 1 is a vector, and leading axes batch.
 *  @param a An array.
 *  @param b An array.
 *  @param out The array that is written. */
BALLAST_API ballast_status ballast_matmul(ballast_stream stream, ballast_array a, ballast_array b, ballast_array out);

/** ballast_matmul, into a new array. */
BALLAST_API ballast_status ballast_matmul_new(ballast_stream stream, ballast_array a, ballast_array b,
    ballast_array* result);

/** b = alpha * op(a).
 *  @param a A matrix: the last two axes of an array.
 *  @param b The matrix that is written.
 *  @param alpha_real Scales the result. With 0, the inputs are not read.
 *  @param op How `a` enters: as it is, transposed, or transposed and conjugated. */
BALLAST_API ballast_status ballast_omatcopy(ballast_stream stream, ballast_array a, ballast_array b, double alpha_real,
    double alpha_imag, ballast_op op);

/** ballast_omatcopy, into a new array. */
BALLAST_API ballast_status ballast_omatcopy_new(ballast_stream stream, ballast_array a, double alpha_real,
    double alpha_imag, ballast_op op, ballast_array* result);

/** z = alpha * x * y + beta * z, element by element.
 *  @param x An array.
 *  @param y An array.
 *  @param z The array that is written.
 *  @param alpha_real Scales the result. With 0, the inputs are not read.
 *  @param beta_real Scales what the output held. With 0, it is not read. */
BALLAST_API ballast_status ballast_had(ballast_stream stream, ballast_array x, ballast_array y, ballast_array z,
    double alpha_real, double alpha_imag, double beta_real, double beta_imag);

/** ballast_had, into a new array. */
BALLAST_API ballast_status ballast_had_new(ballast_stream stream, ballast_array x, ballast_array y, double alpha_real,
    double alpha_imag, double beta_real, double beta_imag, ballast_array* result);

/** Packs one triangle of a matrix.
 *  @param a A square matrix, of which only the triangle `uplo` is read.
 *  @param out The packed triangle that is written: a vector of n (n + 1) / 2 elements.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param order The order of the packed elements. */
BALLAST_API ballast_status ballast_to_packed(ballast_stream stream, ballast_array a, ballast_array out,
    ballast_uplo uplo, ballast_order order);

/** ballast_to_packed, into a new array. */
BALLAST_API ballast_status ballast_to_packed_new(ballast_stream stream, ballast_array a, ballast_uplo uplo,
    ballast_order order, ballast_array* result);

/** Unpacks a triangle into a full matrix.
 *  @param a A packed triangle: a vector of n (n + 1) / 2 elements.
 *  @param out The matrix that is written.
 *  @param uplo The triangle that is stored. The other is never read or written.
 *  @param structure What the other triangle becomes.
 *  @param order The order of the packed elements. */
BALLAST_API ballast_status ballast_from_packed(ballast_stream stream, ballast_array a, ballast_array out,
    ballast_uplo uplo, ballast_structure structure, ballast_order order);

/** ballast_from_packed, into a new array. */
BALLAST_API ballast_status ballast_from_packed_new(ballast_stream stream, ballast_array a, ballast_uplo uplo,
    ballast_structure structure, ballast_order order, ballast_array* result);

/** Stores a band of a matrix. The unused corners of a new array are zero.
 *  @param a A matrix: the last two axes of an array.
 *  @param out The band matrix that is written, with element (i, j) at [ku + i - j, j].
 *  @param kl The number of diagonals below the main one.
 *  @param ku The number of diagonals above the main one. */
BALLAST_API ballast_status ballast_to_band(ballast_stream stream, ballast_array a, ballast_array out, int64_t kl,
    int64_t ku);

/** ballast_to_band, into a new array. */
BALLAST_API ballast_status ballast_to_band_new(ballast_stream stream, ballast_array a, int64_t kl, int64_t ku,
    ballast_array* result);

/** Expands a band into a full matrix, with zeros outside it.
 *  @param a A band matrix of shape (kl + ku + 1, n), with element (i, j) at [ku + i - j, j].
 *  @param out The matrix that is written.
 *  @param kl The number of diagonals below the main one.
 *  @param ku The number of diagonals above the main one.
 *  @param m The band matrix's rows. With -1, as the other operands imply, or else as many as its columns. */
BALLAST_API ballast_status ballast_from_band(ballast_stream stream, ballast_array a, ballast_array out, int64_t kl,
    int64_t ku, int64_t m);

/** ballast_from_band, into a new array. */
BALLAST_API ballast_status ballast_from_band_new(ballast_stream stream, ballast_array a, int64_t kl, int64_t ku,
    int64_t m, ballast_array* result);

/** Sets out[i] = start + i * step.
 *  @param out The vector that is written.
 *  @param start The first value.
 *  @param step The difference between neighbours. */
BALLAST_API ballast_status ballast_set_range(ballast_stream stream, ballast_array out, const ballast_value* start,
    const ballast_value* step);

/** Sets one diagonal to 1 and all else to 0.
 *  @param out The matrix that is written.
 *  @param k Which diagonal: above the main one if positive, below it if negative. */
BALLAST_API ballast_status ballast_set_identity(ballast_stream stream, ballast_array out, int64_t k);

/* ---- Named reductions ---- */

/** The sum.
 *  @param x An array.
 *  @param out The array that receives the result. It stays on the device, and the call does not wait.
 *  @param axes The axes to reduce. By default, all of them.
 *  @param keepdims Whether the reduced axes stay, with length 1.
 *  @param dtype The accumulator's dtype. By default the operand's, with 16-bit floats widened to float32, and bool
 *    and uint8 to int64. */
BALLAST_API ballast_status ballast_sum(ballast_stream stream, ballast_array x, ballast_array out, const int64_t* axes,
    int64_t axes_count, int32_t keepdims, ballast_dtype dtype);

/** ballast_sum, into a new array. */
BALLAST_API ballast_status ballast_sum_new(ballast_stream stream, ballast_array x, const int64_t* axes,
    int64_t axes_count, int32_t keepdims, ballast_dtype dtype, ballast_array* result);

/** ballast_sum, to the host, waiting for its one result. */
BALLAST_API ballast_status ballast_sum_host(ballast_stream stream, ballast_array x, const int64_t* axes,
    int64_t axes_count, int32_t keepdims, ballast_dtype dtype, ballast_value* result);

/** The product.
 *  @param x An array.
 *  @param out The array that receives the result. It stays on the device, and the call does not wait.
 *  @param axes The axes to reduce. By default, all of them.
 *  @param keepdims Whether the reduced axes stay, with length 1.
 *  @param dtype The accumulator's dtype. By default the operand's, with 16-bit floats widened to float32, and bool
 *    and uint8 to int64. */
BALLAST_API ballast_status ballast_prod(ballast_stream stream, ballast_array x, ballast_array out, const int64_t* axes,
    int64_t axes_count, int32_t keepdims, ballast_dtype dtype);

/** ballast_prod, into a new array. */
BALLAST_API ballast_status ballast_prod_new(ballast_stream stream, ballast_array x, const int64_t* axes,
    int64_t axes_count, int32_t keepdims, ballast_dtype dtype, ballast_array* result);

/** ballast_prod, to the host, waiting for its one result. */
BALLAST_API ballast_status ballast_prod_host(ballast_stream stream, ballast_array x, const int64_t* axes,
    int64_t axes_count, int32_t keepdims, ballast_dtype dtype, ballast_value* result);

/** The mean, which is float64 for integers.
 *  @param x An array.
 *  @param out The array that receives the result. It stays on the device, and the call does not wait.
 *  @param axes The axes to reduce. By default, all of them.
 *  @param keepdims Whether the reduced axes stay, with length 1.
 *  @param dtype The accumulator's dtype. By default the operand's, with 16-bit floats widened to float32, and bool
 *    and uint8 to int64. */
BALLAST_API ballast_status ballast_mean(ballast_stream stream, ballast_array x, ballast_array out, const int64_t* axes,
    int64_t axes_count, int32_t keepdims, ballast_dtype dtype);

/** ballast_mean, into a new array. */
BALLAST_API ballast_status ballast_mean_new(ballast_stream stream, ballast_array x, const int64_t* axes,
    int64_t axes_count, int32_t keepdims, ballast_dtype dtype, ballast_array* result);

/** ballast_mean, to the host, waiting for its one result. */
BALLAST_API ballast_status ballast_mean_host(ballast_stream stream, ballast_array x, const int64_t* axes,
    int64_t axes_count, int32_t keepdims, ballast_dtype dtype, ballast_value* result);

/** The smallest element. NaN wins, and -0 is below +0.
 *  @param x An array.
 *  @param out The array that receives the result. It stays on the device, and the call does not wait.
 *  @param axes The axes to reduce. By default, all of them.
 *  @param keepdims Whether the reduced axes stay, with length 1. */
BALLAST_API ballast_status ballast_min(ballast_stream stream, ballast_array x, ballast_array out, const int64_t* axes,
    int64_t axes_count, int32_t keepdims);

/** ballast_min, into a new array. */
BALLAST_API ballast_status ballast_min_new(ballast_stream stream, ballast_array x, const int64_t* axes,
    int64_t axes_count, int32_t keepdims, ballast_array* result);

/** ballast_min, to the host, waiting for its one result. */
BALLAST_API ballast_status ballast_min_host(ballast_stream stream, ballast_array x, const int64_t* axes,
    int64_t axes_count, int32_t keepdims, ballast_value* result);

/** The largest element. NaN wins, and +0 is above -0.
 *  @param x An array.
 *  @param out The array that receives the result. It stays on the device, and the call does not wait.
 *  @param axes The axes to reduce. By default, all of them.
 *  @param keepdims Whether the reduced axes stay, with length 1. */
BALLAST_API ballast_status ballast_max(ballast_stream stream, ballast_array x, ballast_array out, const int64_t* axes,
    int64_t axes_count, int32_t keepdims);

/** ballast_max, into a new array. */
BALLAST_API ballast_status ballast_max_new(ballast_stream stream, ballast_array x, const int64_t* axes,
    int64_t axes_count, int32_t keepdims, ballast_array* result);

/** ballast_max, to the host, waiting for its one result. */
BALLAST_API ballast_status ballast_max_host(ballast_stream stream, ballast_array x, const int64_t* axes,
    int64_t axes_count, int32_t keepdims, ballast_value* result);

/** The row-major position of the smallest element among the reduced axes. The first NaN wins, then the first of
 *  equals.
 *  @param x An array.
 *  @param out The array that receives the result. It stays on the device, and the call does not wait.
 *  @param axes The axes to reduce. By default, all of them.
 *  @param keepdims Whether the reduced axes stay, with length 1. */
BALLAST_API ballast_status ballast_argmin(ballast_stream stream, ballast_array x, ballast_array out,
    const int64_t* axes, int64_t axes_count, int32_t keepdims);

/** ballast_argmin, into a new array. */
BALLAST_API ballast_status ballast_argmin_new(ballast_stream stream, ballast_array x, const int64_t* axes,
    int64_t axes_count, int32_t keepdims, ballast_array* result);

/** ballast_argmin, to the host, waiting for its one result. */
BALLAST_API ballast_status ballast_argmin_host(ballast_stream stream, ballast_array x, const int64_t* axes,
    int64_t axes_count, int32_t keepdims, int64_t* result);

/** The row-major position of the largest element among the reduced axes. The first NaN wins, then the first of
 *  equals.
 *  @param x An array.
 *  @param out The array that receives the result. It stays on the device, and the call does not wait.
 *  @param axes The axes to reduce. By default, all of them.
 *  @param keepdims Whether the reduced axes stay, with length 1. */
BALLAST_API ballast_status ballast_argmax(ballast_stream stream, ballast_array x, ballast_array out,
    const int64_t* axes, int64_t axes_count, int32_t keepdims);

/** ballast_argmax, into a new array. */
BALLAST_API ballast_status ballast_argmax_new(ballast_stream stream, ballast_array x, const int64_t* axes,
    int64_t axes_count, int32_t keepdims, ballast_array* result);

/** ballast_argmax, to the host, waiting for its one result. */
BALLAST_API ballast_status ballast_argmax_host(ballast_stream stream, ballast_array x, const int64_t* axes,
    int64_t axes_count, int32_t keepdims, int64_t* result);

/** Whether any element is not zero.
 *  @param x An array.
 *  @param out The array that receives the result. It stays on the device, and the call does not wait.
 *  @param axes The axes to reduce. By default, all of them.
 *  @param keepdims Whether the reduced axes stay, with length 1. */
BALLAST_API ballast_status ballast_any(ballast_stream stream, ballast_array x, ballast_array out, const int64_t* axes,
    int64_t axes_count, int32_t keepdims);

/** ballast_any, into a new array. */
BALLAST_API ballast_status ballast_any_new(ballast_stream stream, ballast_array x, const int64_t* axes,
    int64_t axes_count, int32_t keepdims, ballast_array* result);

/** ballast_any, to the host, waiting for its one result. */
BALLAST_API ballast_status ballast_any_host(ballast_stream stream, ballast_array x, const int64_t* axes,
    int64_t axes_count, int32_t keepdims, int32_t* result);

/** Whether no element is zero.
 *  @param x An array.
 *  @param out The array that receives the result. It stays on the device, and the call does not wait.
 *  @param axes The axes to reduce. By default, all of them.
 *  @param keepdims Whether the reduced axes stay, with length 1. */
BALLAST_API ballast_status ballast_all(ballast_stream stream, ballast_array x, ballast_array out, const int64_t* axes,
    int64_t axes_count, int32_t keepdims);

/** ballast_all, into a new array. */
BALLAST_API ballast_status ballast_all_new(ballast_stream stream, ballast_array x, const int64_t* axes,
    int64_t axes_count, int32_t keepdims, ballast_array* result);

/** ballast_all, to the host, waiting for its one result. */
BALLAST_API ballast_status ballast_all_host(ballast_stream stream, ballast_array x, const int64_t* axes,
    int64_t axes_count, int32_t keepdims, int32_t* result);

/** The running sum along an axis.
 *  @param x An array.
 *  @param out The array that receives the result. It stays on the device, and the call does not wait.
 *  @param axis An axis, counted from the end if negative.
 *  @param dtype The accumulator's dtype. By default the operand's, with 16-bit floats widened to float32, and bool
 *    and uint8 to int64. */
BALLAST_API ballast_status ballast_cumsum(ballast_stream stream, ballast_array x, ballast_array out, int64_t axis,
    ballast_dtype dtype);

/** ballast_cumsum, into a new array. */
BALLAST_API ballast_status ballast_cumsum_new(ballast_stream stream, ballast_array x, int64_t axis, ballast_dtype dtype,
    ballast_array* result);

#ifdef __cplusplus
}
#endif

#endif
