package ballast;

import java.lang.reflect.Array;
import java.nio.Buffer;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.ShortBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Java's arrays, buffers and lists, seen as rows of one primitive type that hold elements of one dtype. */
final class HostData {
  private static final int MAX_RANK = 8;
  private static final int WINDOW_LENGTH = 1 << 26;

  private final List<Buffer> rows = new ArrayList<>();
  private final List<Object> boxed = new ArrayList<>();
  private final List<Long> lengths = new ArrayList<>();
  private final DType wanted;
  private int rank = -1;
  private DType dtype;
  private boolean copied;

  /** The dtype that is wanted, if any, says how to read bytes, shorts and pairs of floats. */
  HostData(Object data, DType wanted) {
    this.wanted = wanted;
    visit(data, 0);
    if (!boxed.isEmpty()) unbox();
    if (dtype == null) dtype = wanted != null ? wanted : DType.FLOAT64;
  }

  DType dtype() {
    return dtype;
  }

  long[] shape() {
    return lengths.stream().mapToLong(Long::longValue).toArray();
  }

  long size() {
    long size = 1;
    for (long length : lengths) size = Math.multiplyExact(size, length);
    return size;
  }

  /** Whether writing to the rows changes the caller's data. */
  boolean isWritable() {
    return !copied && rows.stream().noneMatch(Buffer::isReadOnly);
  }

  /** Where the data is, if the library can use it as it lies; else 0. */
  long address() {
    return rows.size() == 1 && rows.get(0).isDirect() && isNativeOrder(rows.get(0)) ? Native.address(rows.get(0)) : 0;
  }

  void copyTo(long address) {
    copy(address, true);
  }

  void copyFrom(long address) {
    copy(address, false);
  }

  private void visit(Object data, int axis) {
    if (axis > MAX_RANK) throw refusal("is nested more than " + MAX_RANK + " deep");
    List<?> items = data instanceof Object[] array ? Arrays.asList(array) : data instanceof List<?> list ? list : null;
    if (items != null) {
      setLength(axis, items.size());
      for (Object item : items) visit(item, axis + 1);
      if (items.isEmpty() && data instanceof Object[] && data.getClass().getComponentType().isArray()) {
        visit(Array.newInstance(data.getClass().getComponentType().getComponentType(), 0), axis + 1); // for its type
      }
    } else if (Objects.requireNonNull(data, "data") instanceof Number || data instanceof Boolean) {
      setRank(axis);
      boxed.add(data);
    } else {
      setRank(axis + 1);
      Buffer row = addRow(data);
      if (row.remaining() % Layout.partsOf(dtype) != 0) throw refusal("has a real part with no imaginary part");
      setLength(axis, row.remaining() / Layout.partsOf(dtype));
    }
  }

  private void setLength(int axis, long length) {
    if (axis == lengths.size()) lengths.add(length);
    if (lengths.get(axis) != length) {
      throw new BallastException.ShapeMismatch(
          "data is ragged: axis " + axis + " has lengths " + lengths.get(axis) + " and " + length);
    }
    if (rank >= 0 && axis >= rank) setRank(axis + 1);
  }

  private void setRank(int found) {
    if (rank >= 0 && rank != found || found < lengths.size()) {
      throw new BallastException.ShapeMismatch("data is ragged: its elements are nested to different depths");
    }
    rank = found;
  }

  private Buffer addRow(Object data) {
    boolean pairs = wanted != null && Layout.partsOf(wanted) == 2;
    Buffer row = wrap(data);
    if (data instanceof boolean[]) return add(row, DType.BOOL);
    if (row instanceof FloatBuffer) return add(row, pairs ? DType.COMPLEX64 : DType.FLOAT32);
    if (row instanceof DoubleBuffer) return add(row, pairs ? DType.COMPLEX128 : DType.FLOAT64);
    if (row instanceof IntBuffer) return add(row, DType.INT32);
    if (row instanceof LongBuffer) return add(row, DType.INT64);
    if (row instanceof ShortBuffer) {
      if (wanted == DType.FLOAT16 || wanted == DType.BFLOAT16) return add(row, wanted);
      throw new BallastException.DtypeMismatch("data is shorts, which hold only the bits of FLOAT16 or BFLOAT16");
    }
    if (!(data instanceof ByteBuffer bytes) || wanted == null || wanted == DType.BOOL) return add(row, DType.UINT8);
    if (bytes.remaining() % Layout.bytesOf(wanted) != 0) throw refusal("is no whole number of " + wanted + " elements");
    return add(viewAs(bytes.slice().order(bytes.order()), wanted), wanted);
  }

  private Buffer add(Buffer row, DType held) {
    if (dtype != null && dtype != held) {
      throw new BallastException.DtypeMismatch("data mixes rows of " + dtype + " and " + held);
    }
    dtype = held;
    rows.add(row);
    return row;
  }

  private Buffer wrap(Object data) {
    if (data instanceof float[] values) return FloatBuffer.wrap(values);
    if (data instanceof double[] values) return DoubleBuffer.wrap(values);
    if (data instanceof int[] values) return IntBuffer.wrap(values);
    if (data instanceof long[] values) return LongBuffer.wrap(values);
    if (data instanceof short[] values) return ShortBuffer.wrap(values);
    if (data instanceof byte[] values) return ByteBuffer.wrap(values);
    if (data instanceof Buffer buffer && !(data instanceof CharSequence)) return buffer.slice();
    if (data instanceof boolean[] values) {
      copied = true;
      ByteBuffer bytes = ByteBuffer.allocate(values.length);
      for (boolean value : values) bytes.put((byte) (value ? 1 : 0));
      return bytes.flip();
    }
    throw refusal("has a " + data.getClass().getTypeName() + ", but takes only arrays, buffers, lists and numbers");
  }

  /** Boxed numbers take the widest kind among them. */
  private void unbox() {
    if (!rows.isEmpty()) throw refusal("mixes boxed numbers with primitive arrays");
    copied = true;
    List<ValueKind> kinds = boxed.stream().map(value -> Marshal.kindOf(value, "data")).distinct().toList();
    List<Number> numbers = boxed.stream().map(Marshal::numberOf).toList();
    boolean negative = kinds.contains(ValueKind.UNSIGNED) && numbers.stream().anyMatch(n -> n.doubleValue() < 0);
    if (kinds.contains(ValueKind.COMPLEX)) {
      DoubleBuffer parts = DoubleBuffer.allocate(2 * numbers.size());
      for (Number number : numbers) parts.put(Complex.of(number).real()).put(Complex.of(number).imag());
      add(parts.flip(), DType.COMPLEX128);
    } else if (wanted == DType.INT64 || wanted == DType.UINT64) {
      add(LongBuffer.wrap(numbers.stream().mapToLong(this::wantedBits).toArray()), wanted);
    } else if (kinds.contains(ValueKind.REAL) || negative) {
      add(DoubleBuffer.wrap(numbers.stream().mapToDouble(Number::doubleValue).toArray()), DType.FLOAT64);
    } else if (kinds.equals(List.of(ValueKind.BOOL))) {
      ByteBuffer bytes = ByteBuffer.allocate(numbers.size());
      for (Number number : numbers) bytes.put(number.byteValue());
      add(bytes.flip(), DType.BOOL);
    } else {
      add(LongBuffer.wrap(numbers.stream().mapToLong(Number::longValue).toArray()),
          kinds.contains(ValueKind.UNSIGNED) ? DType.UINT64 : DType.INT64);
    }
  }

  /** Each number is cast alone, since a double beside it would cost a long its last bits. */
  private long wantedBits(Number number) {
    if (Marshal.kindOf(number, "data") != ValueKind.REAL) return number.longValue();
    double real = number.doubleValue();
    if (wanted == DType.INT64) return (long) real;
    return real >= 0x1p63 ? (long) (real - 0x1p63) | Long.MIN_VALUE : Math.max((long) real, 0);
  }

  /** In bulk, through windows on the native memory, since a buffer holds under 2 GiB. */
  private void copy(long address, boolean toNative) {
    int width = Layout.bytesOf(dtype) / Layout.partsOf(dtype);
    long left = size() * Layout.partsOf(dtype);
    Buffer window = ByteBuffer.allocate(0);
    for (Buffer row : rows) {
      for (int done = 0; done < row.limit();) {
        if (!window.hasRemaining()) {
          long length = Math.min(left, WINDOW_LENGTH);
          window = viewAs(((ByteBuffer) Native.window(address, length * width)).order(ByteOrder.nativeOrder()), dtype);
          address += length * width;
          left -= length;
        }
        int count = Math.min(row.limit() - done, window.remaining());
        Buffer here = row.slice(done, count);
        Buffer there = window.slice(window.position(), count);
        put(toNative ? there : here, toNative ? here : there);
        window.position(window.position() + count);
        done += count;
      }
    }
  }

  private static Buffer viewAs(ByteBuffer bytes, DType dtype) {
    return switch (dtype) {
      case FLOAT32, COMPLEX64 -> bytes.asFloatBuffer();
      case FLOAT64, COMPLEX128 -> bytes.asDoubleBuffer();
      case INT32, UINT32 -> bytes.asIntBuffer();
      case INT64, UINT64 -> bytes.asLongBuffer();
      case FLOAT16, BFLOAT16 -> bytes.asShortBuffer();
      case UINT8, BOOL -> bytes;
    };
  }

  private static void put(Buffer target, Buffer source) {
    if (target instanceof FloatBuffer floats) floats.put((FloatBuffer) source);
    else if (target instanceof DoubleBuffer doubles) doubles.put((DoubleBuffer) source);
    else if (target instanceof IntBuffer ints) ints.put((IntBuffer) source);
    else if (target instanceof LongBuffer longs) longs.put((LongBuffer) source);
    else if (target instanceof ShortBuffer shorts) shorts.put((ShortBuffer) source);
    else ((ByteBuffer) target).put((ByteBuffer) source);
  }

  private static boolean isNativeOrder(Buffer row) {
    ByteOrder order = ByteOrder.nativeOrder();
    if (row instanceof FloatBuffer floats) return floats.order() == order;
    if (row instanceof DoubleBuffer doubles) return doubles.order() == order;
    if (row instanceof IntBuffer ints) return ints.order() == order;
    if (row instanceof LongBuffer longs) return longs.order() == order;
    return !(row instanceof ShortBuffer shorts) || shorts.order() == order;
  }

  private static BallastException refusal(String fault) {
    return new BallastException.InvalidArgument("data " + fault);
  }
}
