package ballast;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigInteger;
import java.util.Arrays;
import java.util.Objects;
import java.util.function.ToLongFunction;

/** Java's values as the C ABI has them, and back. */
final class Marshal {
  static final int MAX_OUTPUTS = 8;
  static final long[] ALL_AXES = {};

  private static final int VALUE_WORDS = 4; // kind, integer, real, imag
  private static final BigInteger TWO_TO_64 = BigInteger.ONE.shiftLeft(64);

  record FoldParts(byte[] map, byte[] combine, byte[] finish, Object[] identity, Object[] captures, DType dtype) {}

  private Marshal() {}

  static byte[] text(String text) {
    if (text.indexOf('\0') >= 0) throw new BallastException.InvalidArgument("a text may not hold the character 0");
    byte[] bytes = text.getBytes(UTF_8);
    return Arrays.copyOf(bytes, bytes.length + 1);
  }

  /** The call fills a buffer as far as it can, and returns the whole length. */
  static String readText(ToLongFunction<byte[]> call) {
    for (byte[] buffer = new byte[4096];;) {
      int length = Math.toIntExact(call.applyAsLong(buffer));
      if (length < buffer.length) return new String(buffer, 0, length, UTF_8);
      buffer = new byte[length + 1];
    }
  }

  static int optional(DType dtype) {
    return dtype == null ? 0 : dtype.code;
  }

  static long axesCount(long[] axes) {
    return axes.length == 0 ? -1 : axes.length;
  }

  static long[] handles(NDArray[] arrays, String name) {
    long[] handles = new long[arrays.length];
    for (int i = 0; i < arrays.length; i++) handles[i] = Resource.handle(arrays[i], name);
    return handles;
  }

  static NDArray[] arrays(long[] handles, long count) {
    NDArray[] arrays = new NDArray[(int) count];
    for (int i = 0; i < count; i++) arrays[i] = new NDArray(handles[i]);
    return arrays;
  }

  /** The one result of an expression that must not be a tuple. */
  static NDArray only(NDArray[] results, String alternative) {
    if (results.length == 1) return results[0];
    for (NDArray result : results) result.close();
    throw tupleResult(results.length, alternative);
  }

  static BallastException tupleResult(int components, String alternative) {
    return new BallastException.InvalidArgument("the result has " + components + " components: use " + alternative);
  }

  static long[] room(int values) {
    return new long[VALUE_WORDS * values];
  }

  static ValueKind kindOf(Object value, String name) {
    if (Objects.requireNonNull(value, name) instanceof NDArray) return ValueKind.ARRAY;
    if (value instanceof Boolean) return ValueKind.BOOL;
    if (value instanceof Complex) return ValueKind.COMPLEX;
    if (value instanceof Double || value instanceof Float) return ValueKind.REAL;
    if (value instanceof Long || value instanceof Integer) return ValueKind.SIGNED;
    if (!(value instanceof Number)) {
      throw new BallastException.InvalidArgument(
          name + " has a " + value.getClass().getTypeName() + ", but takes only an NDArray, a Number or a Boolean");
    }
    // Only its text says whether a number of another class, such as one of Clojure's, is an integer.
    if (!value.toString().matches("-?[0-9]+")) return ValueKind.REAL;
    BigInteger integer = new BigInteger(value.toString());
    if (integer.bitLength() < 64) return ValueKind.SIGNED;
    if (integer.bitLength() == 64 && integer.signum() > 0) return ValueKind.UNSIGNED;
    throw new BallastException.InvalidArgument(name + " has an integer that does not fit in 64 bits");
  }

  /** Bytes are unsigned, as in an array of them. */
  static Number numberOf(Object boxed) {
    if (boxed instanceof Byte value) return Byte.toUnsignedInt(value);
    return boxed instanceof Number number ? number : Integer.valueOf((Boolean) boxed ? 1 : 0);
  }

  static long[] values(Object[] values, String name) {
    long[] words = room(values.length);
    for (int i = 0, at = 0; i < values.length; i++, at += VALUE_WORDS) {
      Object value = values[i];
      ValueKind kind = kindOf(value, name);
      words[at] = kind.code;
      switch (kind) {
        case ARRAY -> words[at + 1] = Resource.handle((NDArray) value, name);
        case BOOL, SIGNED, UNSIGNED -> words[at + 1] = numberOf(value).longValue();
        case REAL, COMPLEX -> {
          Complex number = Complex.of((Number) value);
          words[at + 2] = Double.doubleToRawLongBits(number.real());
          words[at + 3] = Double.doubleToRawLongBits(number.imag());
        }
      }
    }
    return words;
  }

  static Number number(long[] words, int position) {
    int at = VALUE_WORDS * position;
    long integer = words[at + 1];
    double real = Double.longBitsToDouble(words[at + 2]);
    ValueKind kind = ValueKind.of(words[at]);
    if (kind == ValueKind.COMPLEX) return new Complex(real, Double.longBitsToDouble(words[at + 3]));
    if (kind == ValueKind.REAL) return real;
    if (kind == ValueKind.UNSIGNED && integer < 0) return BigInteger.valueOf(integer).add(TWO_TO_64);
    return integer;
  }

  static Number[] numbers(long[] words, long count) {
    Number[] numbers = new Number[(int) count];
    for (int i = 0; i < count; i++) numbers[i] = number(words, i);
    return numbers;
  }
}
