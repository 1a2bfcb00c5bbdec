package ballast;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

/** Views, operators and named reductions, whose logic in the binding is the same for every device. */
class ArraysTest extends Scoped {
  private final Device cpu = Device.cpu();
  private final NDArray a = cpu.arange(DType.INT32, 12).reshape(3, 4);

  @Test
  void viewsShowTheRightElements() {
    assertArrayEquals(new int[] {1, 3, 5, 7, 9, 11}, a.slice(1, 1, 99, 2).toIntArray());
    assertArrayEquals(new int[] {5, 6, 9, 10}, a.block(1, 1, 2, 2).toIntArray());
    assertArrayEquals(new int[] {3, 7, 11}, a.select(-1, -1).toIntArray());
    assertArrayEquals(new int[] {1, 6, 11}, a.diagonal(1).toIntArray());
    assertArrayEquals(new long[] {4, 1, 3}, a.insertAxis(1).permute(2, 1, 0).shape());
    assertArrayEquals(new long[] {-1, 4}, a.flip(1).transpose().strides());
    assertEquals(0x3f800000L, cpu.ones(DType.FLOAT32).view(DType.INT32, 0, new long[0], new long[0]).item());
    assertFalse(a.transpose().isContiguous());
  }

  @Test
  void aClassicBlasOperandIsAView() {
    NDArray buffer = a.reshape(-1);
    assertArrayEquals(new int[] {1, 6, 2, 7, 3, 8}, buffer.matrix(Order.COLUMN_MAJOR, 3, 2, 1, 5).toIntArray());
    assertArrayEquals(new int[] {1, 2, 6, 7}, buffer.matrix(Order.ROW_MAJOR, 2, 2, 1, 5).toIntArray());
    assertArrayEquals(new int[] {1, 4, 7}, buffer.vector(3, 1, 3).toIntArray());
    assertArrayEquals(new int[] {7, 4, 1}, buffer.vector(3, 1, -3).toIntArray());
    assertRefused(BallastException.InvalidArgument.class, "at least 3",
        () -> buffer.matrix(Order.ROW_MAJOR, 2, 3, 0, 2));
    assertRefused(BallastException.InvalidArgument.class, "contiguous", () -> a.transpose().vector(2, 0, 1));
  }

  @Test
  void classicViewsStayWithinTheirArray() {
    NDArray part = a.reshape(-1).slice(0, 4, 8);
    assertArrayEquals(new int[] {5, 7}, part.vector(2, 1, 2).toIntArray());
    assertRefused(BallastException.OutOfRange.class, "elements 2 to 5", () -> part.vector(4, 2, 1));
    assertRefused(BallastException.OutOfRange.class, "elements -2 to -1", () -> part.vector(2, -2, 1));
    assertRefused(BallastException.OutOfRange.class, "has 4", () -> part.matrix(Order.COLUMN_MAJOR, 2, 3, 0, 2));
  }

  @Test
  void boxedNumbersKeepTheirBits() {
    Device cpu = Device.cpu();
    assertArrayEquals(new long[] {9007199254740993L, 1},
        cpu.upload(new Number[] {9007199254740993L, 1.5}, DType.INT64).toLongArray());
    assertArrayEquals(new long[] {-1, 0, -2048},
        cpu.upload(new Number[] {-1L, -2.0, 0x1p64 - 2048}, DType.UINT64).toLongArray());
    assertArrayEquals(new int[] {255, 200}, cpu.upload(new Byte[] {-1, 0}).set(1, (byte) 200).toIntArray());
    assertRefused(BallastException.InvalidArgument.class, "source is 300", () -> a.asType(DType.UINT8).assign(300));
    assertRefused(BallastException.DtypeMismatch.class, "imaginary", () -> a.asType(DType.COMPLEX64).toIntArray());
  }

  @Test
  void viewsOutOfBoundsAreRefused() {
    assertRefused(BallastException.OutOfRange.class, "[3, 4]", () -> a.block(2, 0, 2, 1));
    assertRefused(BallastException.OutOfRange.class, "[3, 4]", () -> a.block(1, 0, Long.MAX_VALUE, 1));
    assertRefused(BallastException.OutOfRange.class, "index is 4, but axis 1", () -> a.get(0, 4));
    assertRefused(BallastException.OutOfRange.class, "axis is 2", () -> a.size(2));
    assertRefused(BallastException.class, "", () -> a.view(Long.MAX_VALUE, new long[] {1}, new long[] {1}));
  }

  @Test
  void assignmentReachesTheParent() {
    a.slice(0, 1, 3).assign(a.at(0));
    a.select(1, 0).assign(-1);
    a.set(2, 3, 50).set(0, 7);
    assertArrayEquals(new int[] {7, 7, 7, 7, -1, 1, 2, 3, -1, 1, 2, 50}, a.toIntArray());
  }

  @Test
  void operatorsBroadcast() {
    NDArray row = a.at(0);
    assertArrayEquals(new int[] {7, 7, 7, 7}, a.at(1).minus(row).times(2).minus(1).toIntArray());
    assertArrayEquals(new double[] {0, 0.5, 1, 1.5}, row.div(2).toDoubleArray());
    assertArrayEquals(new boolean[] {false, true, true, false}, row.atLeast(1).and(row.lessThan(3)).toBooleanArray());
    assertArrayEquals(new int[] {-1, 1, -1, 3}, row.mod(2).equalTo(1).where(row, -1).toIntArray());
    assertRefused(BallastException.ShapeMismatch.class, "(3,", () -> a.plus(a.transpose()));
  }

  @Test
  void namedReductionsGoToTheHostOrAlongAxes() {
    assertEquals(66L, a.sum());
    assertEquals(5.5, a.mean());
    assertEquals(11, a.argmax());
    assertTrue(a.any() && !a.all());
    assertArrayEquals(new int[] {6, 22, 38}, a.sum(-1).toIntArray());
    assertArrayEquals(new long[] {1, 4}, a.max(true, 0).shape());
    assertEquals(66L, a.sum(cpu.empty(DType.INT32)).item());
    assertArrayEquals(new int[] {4, 9, 15, 22}, a.cumsum(1).at(1).toIntArray());
  }

  @Test
  void anArrayPrintsItsValues() {
    assertTrue(a.toString().matches("(?s).*\\b8, +9, +10, +11.*"), a.toString());
    String longText = cpu.full(1234567, DType.INT32, 30, 30).toString();
    assertEquals(900, longText.split("1234567", -1).length - 1, longText);
  }
}
