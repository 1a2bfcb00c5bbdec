package ballast;

import java.util.Arrays;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A strided array on a device. A view always shares its parent's memory and keeps it alive, so either may be closed
 * first. Negative axes and positions count from the end.
 *
 * <p><b>Host data</b> is a primitive array, a NIO buffer, a number, or arrays and lists of those to any depth. Values
 * are converted as a cast would, and bytes are unsigned. For a complex dtype, floats and doubles are pairs of real and
 * imaginary parts; shorts are the bits of a 16-bit float; a {@code ByteBuffer} holds raw elements of any dtype. A
 * buffer is used from its position to its limit, in its own byte order, and its position does not move.
 *
 * <p>A single integer that is set or assigned must fit the dtype. A single element is a {@code Double}, a
 * {@link Complex}, or a {@code Long}, which is 0 or 1 for BOOL. A UINT64 beyond a long is a {@code BigInteger}.
 */
public final class NDArray extends ArrayViews {
  NDArray(long handle) {
    super(handle);
  }

  /** {@return its device, as a resource of its own} */
  public Device device() {
    return Calls.arrayDevice(this);
  }

  /**
   * {@return one element, waiting for the work that writes it}
   * @param position a position on each axis
   */
  public Number get(long... position) {
    try (NDArray element = at(position)) {
      return element.item();
    }
  }

  /** {@return its only element, waiting for the work that writes it} */
  public Number item() {
    return Calls.arrayItem(null, this);
  }

  /**
   * Sets one element, or all that lie under a position on the leading axes.
   * @param position a position on each leading axis
   * @param value the value, converted as a cast would
   * @return this array
   */
  public NDArray set(long[] position, Number value) {
    try (NDArray part = at(position)) {
      part.assign(value);
    }
    return this;
  }

  /**
   * Sets one element of a vector, or one row of a matrix.
   * @param index a position on the first axis
   * @param value the value, converted as a cast would
   * @return this array
   */
  public NDArray set(long index, Number value) {
    return set(new long[] {index}, value);
  }

  /**
   * Sets one element of a matrix.
   * @param row a position on the first axis
   * @param column a position on the second axis
   * @param value the value, converted as a cast would
   * @return this array
   */
  public NDArray set(long row, long column, Number value) {
    return set(new long[] {row, column}, value);
  }

  /**
   * Sets every element.
   * @param source a number, a boolean or an array, which is broadcast, and converted as a cast would
   * @return this array
   */
  public NDArray assign(Object source) {
    return assign(null, source);
  }

  /**
   * Sets every element, on a stream.
   * @param stream the stream to run on
   * @param source a number, a boolean or an array, which is broadcast, and converted as a cast would
   * @return this array
   */
  public NDArray assign(DeviceStream stream, Object source) {
    Calls.arrayAssign(stream, this, source);
    return this;
  }

  /** {@return a new row-major array of the same values} */
  public NDArray copy() {
    return asType(dtype());
  }

  /**
   * {@return a new row-major array of the same values, converted as a cast would}
   * @param dtype the new type
   */
  public NDArray asType(DType dtype) {
    return asType(null, dtype);
  }

  /**
   * {@return a new row-major array of the same values, converted as a cast would}
   * @param stream the stream to run on
   * @param dtype the new type
   */
  public NDArray asType(DeviceStream stream, DType dtype) {
    return Calls.arrayCopy(stream, this, dtype);
  }

  /**
   * {@return a new row-major array of the same values on any device}
   * @param device where it goes
   */
  public NDArray to(Device device) {
    return Calls.arrayToDevice(null, this, device);
  }

  /**
   * Copies host data in. The data may be reused as soon as this returns.
   * @param data host data of this shape, or flat and in row-major order
   * @return this array
   */
  public NDArray write(Object data) {
    return write(null, data);
  }

  /**
   * Copies host data in, on a stream. The data may be reused as soon as this returns.
   * @param stream the stream to run on
   * @param data host data of this shape, or flat and in row-major order
   * @return this array
   */
  public NDArray write(DeviceStream stream, Object data) {
    return Transfers.write(stream, this, new HostData(data, dtype()));
  }

  /**
   * Copies the elements out, waiting for the work that writes them.
   * @param <T> the type of the target
   * @param target a buffer or an array of primitive numbers, of this shape or flat
   * @return {@code target}
   */
  public <T> T read(T target) {
    return read(null, target);
  }

  /**
   * Copies the elements out on a stream, waiting for the work that writes them.
   * @param <T> the type of the target
   * @param stream the stream to run on
   * @param target a buffer or an array of primitive numbers, of this shape or flat
   * @return {@code target}
   */
  public <T> T read(DeviceStream stream, T target) {
    Transfers.read(stream, this, new HostData(target, dtype()));
    return target;
  }

  /** {@return the elements in row-major order, complex ones as pairs} */
  public float[] toFloatArray() {
    return read(new float[hostLength(size())]);
  }

  /** {@return the elements in row-major order, complex ones as pairs} */
  public double[] toDoubleArray() {
    return read(new double[hostLength(size())]);
  }

  /** {@return the elements in row-major order} */
  public int[] toIntArray() {
    return read(new int[hostLength(size())]);
  }

  /** {@return the elements in row-major order} */
  public long[] toLongArray() {
    return read(new long[hostLength(size())]);
  }

  /** {@return whether each element is not zero, in row-major order} */
  public boolean[] toBooleanArray() {
    byte[] bytes = new byte[hostLength(size(), 1)];
    Scope.run(() -> (dtype() == DType.BOOL ? this : asType(DType.BOOL)).read(bytes));
    boolean[] values = new boolean[bytes.length];
    for (int i = 0; i < bytes.length; i++) values[i] = bytes[i] != 0;
    return values;
  }

  /** {@return the rows of a matrix, with complex elements as pairs} */
  public float[][] toFloatMatrix() {
    return read(new float[hostRows()][hostLength(size(1))]);
  }

  /** {@return the rows of a matrix, with complex elements as pairs} */
  public double[][] toDoubleMatrix() {
    return read(new double[hostRows()][hostLength(size(1))]);
  }

  /**
   * {@return the new array {@code this @ b}, by NumPy's rules}
   * @param b a vector, a matrix or a batch of matrices
   */
  public NDArray matmul(NDArray b) {
    return Blas.matmul(this, b);
  }

  /**
   * {@return a new array with elements of one operand where this array is not zero, and of the other elsewhere}
   * @param then an array or a number
   * @param otherwise an array or a number
   */
  public NDArray where(Object then, Object otherwise) {
    return Lambda.of("c, a, b => c ? a : b").map(this, then, otherwise);
  }

  /**
   * {@return a new array of a lambda's value for each element}
   * @param lambda such as {@code "x => 2*x + 1"}
   */
  public NDArray map(String lambda) {
    return Lambda.of(lambda).map(this);
  }

  /**
   * {@return a new array of a function's value for each element}
   * @param function such as {@code x -> x.times(2).plus(1)}
   */
  public NDArray map(Function<Expr, Term> function) {
    return Lambda.of(function).map(this);
  }

  /**
   * {@return all elements, mapped and combined in one pass} {@link Fold} can do more.
   * @param map such as {@code "x => x*x"}
   * @param combine an associative and commutative lambda, such as {@code "a, b => a + b"}
   * @param identity the result for an empty array
   */
  public Number reduce(String map, String combine, Number identity) {
    return Fold.of(combine).map(map).identity(identity).reduce(this);
  }

  /**
   * {@return all elements, mapped and combined in one pass} {@link Fold} can do more.
   * @param map such as {@code x -> x.times(x)}
   * @param combine an associative and commutative function, such as {@code Expr::plus}
   * @param identity the result for an empty array
   */
  public Number reduce(Function<Expr, Term> map, BiFunction<Expr, Expr, Term> combine, Number identity) {
    return Fold.of(combine).map(map).identity(identity).reduce(this);
  }

  /** Waits for all work on its memory. */
  public void synchronize() {
    Calls.arraySynchronize(this);
  }

  /**
   * Orders a stream after all work on its memory, and later work after that stream. Call it before and after other
   * code uses {@link #nativeMemory} on that stream.
   * @param stream the stream that the other code uses
   */
  public void handOver(DeviceStream stream) {
    Calls.arrayHandOver(stream, this);
  }

  /** {@return its values, with the middle of long axes left out} This waits for them. */
  @Override
  public String toString() {
    return isClosed() ? "NDArray(closed)" : Calls.arrayFormat(this);
  }

  /** A new array is closed if setting its elements fails. */
  NDArray initialized(Consumer<NDArray> initializer) {
    try {
      initializer.accept(this);
      return this;
    } catch (RuntimeException failure) {
      close();
      throw failure;
    }
  }

  private int hostRows() {
    if (rank() == 2) return hostLength(size(0), 1);
    throw new BallastException.ShapeMismatch("an array of shape " + Arrays.toString(shape()) + " is no matrix");
  }

  private int hostLength(long elements) {
    return hostLength(elements, Layout.partsOf(dtype()));
  }

  private static int hostLength(long elements, int parts) {
    if (elements <= (Integer.MAX_VALUE - 8) / parts) return (int) elements * parts;
    throw new BallastException.Unsupported(elements + " elements do not fit in a Java array: read them in slices");
  }
}
