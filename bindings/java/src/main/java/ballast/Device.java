package ballast;

import static java.util.Objects.requireNonNull;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;

/** The CPU, a CUDA device or an OpenCL device. Closing it leaves its arrays and streams usable. */
public final class Device extends Resource {
  private final long id;

  /**
   * What a device is.
   * @param backend "cpu", "cuda" or "opencl"
   * @param model the hardware's name
   * @param software the driver and its version
   * @param memoryBytes all of its memory
   * @param maxAllocationBytes the largest array that it can hold
   * @param isGpu whether it is a GPU
   * @param hasFloat64 whether it computes in float64
   * @param roundsCorrectly whether division and square root round correctly
   * @param keepsSubnormals whether subnormal numbers are not flushed to zero
   */
  public record Properties(String backend, String model, String software, long memoryBytes, long maxAllocationBytes,
      boolean isGpu, boolean hasFloat64, boolean roundsCorrectly, boolean keepsSubnormals) {}

  /**
   * A device's use so far.
   * @param bytesInUse memory under live arrays and running calls
   * @param bytesCached freed memory that the pool keeps for reuse
   * @param peakBytesInUse the most that was ever in use
   * @param cacheLimitBytes the most that the pool keeps
   * @param allocations how often the pool has asked the driver for memory
   * @param stagingCopies how often an operand was copied for its layout or an overlap
   */
  public record Statistics(long bytesInUse, long bytesCached, long peakBytesInUse, long cacheLimitBytes,
      long allocations, long stagingCopies) {}

  Device(long handle) {
    super(handle, Calls::deviceRelease);
    id = figure(DeviceFigure.ID);
  }

  /** {@return the device that BALLAST_DEVICE names, else CUDA's first, else an OpenCL GPU, else the CPU} */
  public static Device best() {
    return open("");
  }

  /** {@return the CPU} */
  public static Device cpu() {
    return open("cpu");
  }

  /**
   * {@return the device of that name}
   * @param name "cpu", "cuda:0", "opencl:1", or a back end alone for its first device
   * @throws BallastException.Unavailable with what was tried, and how to get what is missing
   */
  public static Device open(String name) {
    return Calls.deviceOpen(name);
  }

  /** {@return the name of every usable device} This opens every back end. */
  public static List<String> names() {
    return Calls.deviceNames().lines().toList();
  }

  /**
   * {@return a device in the caller's OpenCL context, whose default stream is the caller's queue}
   * @param queue an in-order cl_command_queue
   */
  public static Device borrowOpenCl(long queue) {
    return Calls.deviceBorrow("opencl", 0, queue);
  }

  /**
   * {@return a device in the caller's CUDA context, whose default stream is the caller's stream}
   * @param context a CUcontext
   * @param stream a CUstream of it, or 0 for its null stream; both must outlive every use of the device
   */
  public static Device borrowCuda(long context, long stream) {
    return Calls.deviceBorrow("cuda", context, stream);
  }

  /** {@return its name, such as "cpu" or "cuda:0"} */
  public String name() {
    return label(DeviceLabel.NAME);
  }

  /** {@return what it is} */
  public Properties properties() {
    return new Properties(label(DeviceLabel.BACKEND), label(DeviceLabel.MODEL), label(DeviceLabel.SOFTWARE),
        figure(DeviceFigure.MEMORY_BYTES), figure(DeviceFigure.MAX_ALLOCATION_BYTES), figure(DeviceFigure.IS_GPU) != 0,
        figure(DeviceFigure.HAS_FLOAT64) != 0, figure(DeviceFigure.ROUNDS_CORRECTLY) != 0,
        figure(DeviceFigure.KEEPS_SUBNORMALS) != 0);
  }

  /** {@return its use so far} */
  public Statistics statistics() {
    return new Statistics(figure(DeviceFigure.BYTES_IN_USE), figure(DeviceFigure.BYTES_CACHED),
        figure(DeviceFigure.PEAK_BYTES_IN_USE), figure(DeviceFigure.CACHE_LIMIT_BYTES),
        figure(DeviceFigure.ALLOCATIONS), figure(DeviceFigure.STAGING_COPIES));
  }

  /** {@return its CUcontext or cl_context} */
  public long nativeContext() {
    return figure(DeviceFigure.NATIVE_CONTEXT);
  }

  /** Waits for the work of all its streams. */
  public void synchronize() {
    Calls.deviceSynchronize(this);
  }

  /** Gives the memory that its pool keeps back to the driver. */
  public void trim() {
    Calls.deviceTrim(this);
  }

  /**
   * Sets how much freed memory its pool may keep.
   * @param bytes the limit
   */
  public void setCacheLimit(long bytes) {
    Calls.deviceSetCacheLimit(this, bytes);
  }

  /**
   * Checks the main routines against exact results, in seconds, and throws if one is wrong.
   * @return what was checked
   */
  public String selfTest() {
    return Calls.deviceSelfTest(this);
  }

  /** {@return the stream that all threads share, as a resource of its own} */
  public DeviceStream defaultStream() {
    return Calls.deviceDefaultStream(this);
  }

  /** {@return a new stream} */
  public DeviceStream newStream() {
    return Calls.streamCreate(this);
  }

  /**
   * {@return a stream over the caller's queue}
   * @param queue a CUstream or an in-order cl_command_queue of this device's context, which outlives its uses
   */
  public DeviceStream borrowStream(long queue) {
    return Calls.streamBorrow(this, queue);
  }

  /**
   * {@return a new array whose elements are not set}
   * @param dtype the type of the elements
   * @param shape the length of each axis
   */
  public NDArray empty(DType dtype, long... shape) {
    return Calls.arrayCreate(this, dtype, shape);
  }

  /**
   * {@return a new array of zeros}
   * @param dtype the type of the elements
   * @param shape the length of each axis
   */
  public NDArray zeros(DType dtype, long... shape) {
    return full(0, dtype, shape);
  }

  /**
   * {@return a new array of ones}
   * @param dtype the type of the elements
   * @param shape the length of each axis
   */
  public NDArray ones(DType dtype, long... shape) {
    return full(1, dtype, shape);
  }

  /**
   * {@return a new array of one value}
   * @param value the value, converted as a cast would
   * @param dtype the type of the elements
   * @param shape the length of each axis
   */
  public NDArray full(Number value, DType dtype, long... shape) {
    return empty(dtype, shape).initialized(array -> array.assign(value));
  }

  /**
   * {@return the new vector 0, 1, 2, ...}
   * @param dtype the type of the elements
   * @param length how many there are
   */
  public NDArray arange(DType dtype, long length) {
    return empty(dtype, length).initialized(array -> Blas.setRange(array, 0, 1));
  }

  /**
   * {@return a new identity matrix}
   * @param dtype the type of the elements
   * @param n its rows and columns
   */
  public NDArray eye(DType dtype, long n) {
    return empty(dtype, n, n).initialized(Blas::setIdentity);
  }

  /**
   * {@return a new array with a copy of host data, in the data's own shape and type}
   * @param data any {@linkplain NDArray host data}, such as a {@code float[]}, a {@code double[][]} or a buffer
   */
  public NDArray upload(Object data) {
    return Transfers.upload(this, data, null, null);
  }

  /**
   * {@return a new array with a copy of host data, in the data's own shape}
   * @param data any {@linkplain NDArray host data}
   * @param dtype the type to which the elements are converted
   */
  public NDArray upload(Object data, DType dtype) {
    return Transfers.upload(this, data, requireNonNull(dtype, "dtype"), null);
  }

  /**
   * {@return a new array with a copy of host data, in the data's own type}
   * @param data any {@linkplain NDArray host data}, in row-major order
   * @param shape the length of each axis; one may be -1
   */
  public NDArray upload(Object data, long... shape) {
    return Transfers.upload(this, data, null, requireNonNull(shape, "shape"));
  }

  /**
   * {@return a new array with a copy of host data}
   * @param data any {@linkplain NDArray host data}, in row-major order
   * @param dtype the type to which the elements are converted
   * @param shape the length of each axis; one may be -1
   */
  public NDArray upload(Object data, DType dtype, long... shape) {
    return Transfers.upload(this, data, requireNonNull(dtype, "dtype"), requireNonNull(shape, "shape"));
  }

  /**
   * {@return a vector over the caller's memory, with no copy} {@link NDArray#matrix} gives it a shape.
   * @param memory a cl_mem, CUdeviceptr or host address, which outlives the array, its views and their queued work
   * @param dtype the type of the elements
   * @param length how many there are
   */
  public NDArray borrow(long memory, DType dtype, long length) {
    return borrow(memory, dtype, length, false, () -> {});
  }

  /**
   * {@return a vector over the caller's memory, with no copy} {@link NDArray#matrix} gives it a shape.
   * @param memory a cl_mem, CUdeviceptr or host address
   * @param dtype the type of the elements
   * @param length how many there are
   * @param readOnly whether writing to it is refused
   * @param release runs once, on any thread, when no view or queued work uses the memory; not if this call throws
   */
  public NDArray borrow(long memory, DType dtype, long length, boolean readOnly, Runnable release) {
    requireNonNull(release, "release");
    int width = Layout.bytesOf(dtype);
    if (length < 0 || length > Long.MAX_VALUE / width) {
      throw new BallastException.InvalidArgument("borrow: length is " + length + ", which is no size of memory");
    }
    return Calls.arrayBorrow(this, memory, length * width, dtype, readOnly, () -> runReporting(release));
  }

  /**
   * {@return a vector on the CPU that shares a buffer's memory, from its position to its limit, and keeps it alive}
   * @param buffer a direct buffer in native byte order; if it is read-only, so is the array
   * @param dtype the type of the elements
   */
  public NDArray borrow(ByteBuffer buffer, DType dtype) {
    int width = Layout.bytesOf(dtype);
    if (!label(DeviceLabel.BACKEND).equals("cpu")) {
      throw new BallastException.DeviceMismatch("borrow: only the CPU shares a buffer, not " + this + ": use upload");
    }
    boolean swapped = width > 1 && buffer.order() != ByteOrder.nativeOrder();
    if (!buffer.isDirect() || swapped || buffer.remaining() % width != 0) {
      throw new BallastException.InvalidArgument("borrow: buffer is " + buffer + " in " + buffer.order()
          + " order, but must be direct, in native order and a whole number of " + dtype + " elements");
    }
    ByteBuffer part = buffer.slice();
    return borrow(Native.address(part), dtype, part.capacity() / width, part.isReadOnly(),
        () -> Reference.reachabilityFence(part));
  }

  /** {@return whether the other object stands for the same device} */
  @Override
  public boolean equals(Object other) {
    return other instanceof Device device && device.id == id;
  }

  @Override
  public int hashCode() {
    return Long.hashCode(id);
  }

  @Override
  public String toString() {
    return isClosed() ? "Device(closed)" : name();
  }

  long id() {
    return id;
  }

  long figure(DeviceFigure figure) {
    return Calls.deviceGetFigure(this, figure);
  }

  private String label(DeviceLabel label) {
    return Calls.deviceGetLabel(this, label);
  }

  /** A callback runs inside some unrelated call, which its failure must not break. */
  private static void runReporting(Runnable callback) {
    try {
      callback.run();
    } catch (RuntimeException | Error failure) {
      Thread thread = Thread.currentThread();
      thread.getUncaughtExceptionHandler().uncaughtException(thread, failure);
    }
  }
}
