package ballast;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class TransfersTest extends Scoped {
  private final Device cpu = Device.cpu();

  @OnEachDevice
  void everyDtypeGoesThereAndBack(String name) {
    Device device = Devices.open(name);
    for (DType dtype : DType.values()) {
      NDArray array = device.upload(new int[][] {{0, 1}, {1, 0}}, dtype);
      assertEquals(dtype, array.dtype());
      assertArrayEquals(new long[] {2, 2}, array.shape());
      assertEquals(1, array.get(1, 0).intValue(), dtype.name());
      double[] expected =
          Layout.partsOf(dtype) == 2 ? new double[] {0, 0, 1, 0, 1, 0, 0, 0} : new double[] {0, 1, 1, 0};
      assertArrayEquals(expected, array.toDoubleArray(), dtype.name());
    }
  }

  @OnEachDevice
  void buffersAreUsedFromPositionToLimitInTheirOwnOrder(String name) {
    Device device = Devices.open(name);
    for (ByteOrder order : List.of(ByteOrder.BIG_ENDIAN, ByteOrder.LITTLE_ENDIAN)) {
      for (ByteBuffer whole : List.of(ByteBuffer.allocate(21), ByteBuffer.allocateDirect(21))) {
        ByteBuffer bytes = whole.position(1).slice().order(order); // not aligned
        FloatBuffer floats = bytes.asFloatBuffer().put(new float[] {9, 1, 2, 3, 9}).position(1).limit(4);
        bytes.position(4).limit(16);
        assertArrayEquals(new float[] {1, 2, 3}, device.upload(floats.asReadOnlyBuffer()).toFloatArray());
        assertArrayEquals(new float[] {1, 2, 3}, device.upload(bytes, DType.FLOAT32).toFloatArray());

        device.upload(new float[] {4, 5, 6}).read(floats);
        assertEquals(List.of(1, 4, 5f), List.of(floats.position(), floats.limit(), floats.get(2)));
        device.upload(new float[] {7, 8, 0.5f}).read(bytes);
        assertEquals(FloatBuffer.wrap(new float[] {9, 7, 8, 0.5f, 9}), floats.clear());
      }
    }
  }

  @Test
  void viewsAreReadAndWrittenInRowMajorOrder() {
    NDArray a = cpu.zeros(DType.FLOAT32, 2, 3);
    a.transpose().write(new double[][] {{1, 4}, {2, 5}, {3, 6}});
    assertArrayEquals(new float[][] {{1, 2, 3}, {4, 5, 6}}, a.toFloatMatrix());
    assertArrayEquals(new int[][] {{3, 2, 1}, {6, 5, 4}}, a.flip(1).read(new int[2][3]));
    assertArrayEquals(new long[] {4, 5, 6}, a.at(1).toLongArray());
  }

  @Test
  void sixteenBitFloatsTravelAsValuesOrAsBits() {
    assertArrayEquals(new short[] {0x3e00}, cpu.upload(new float[] {1.5f}, DType.FLOAT16).read(new short[1]));
    assertArrayEquals(new float[] {1.5f}, cpu.upload(new short[] {0x3fc0}, DType.BFLOAT16).toFloatArray());
    assertRefused(BallastException.DtypeMismatch.class, "shorts", () -> cpu.upload(new short[] {1}));
  }

  @Test
  void complexNumbersTravelAsPairs() {
    NDArray z = cpu.upload(new float[][] {{1, 2, 3, -4}}, DType.COMPLEX128);
    assertArrayEquals(new long[] {1, 2}, z.shape());
    assertEquals(new Complex(3, -4), z.get(0, 1));
    assertArrayEquals(new double[][] {{1, 2, 3, -4}}, z.toDoubleMatrix());
    assertArrayEquals(new float[] {2, 0}, cpu.upload(List.of(new Complex(1, 2), 3)).imag().toFloatArray());
    assertRefused(ArithmeticException.class, "3.0-4.0i", () -> z.get(0, 1).doubleValue());
    assertRefused(BallastException.InvalidArgument.class, "imaginary", () -> cpu.upload(new float[3], DType.COMPLEX64));
  }

  @Test
  void integersKeepEveryBit() {
    BigInteger largest = BigInteger.ONE.shiftLeft(64).subtract(BigInteger.ONE);
    assertEquals(largest, cpu.upload(new long[] {-1}, DType.UINT64).item());
    assertEquals(largest, cpu.upload(List.of(largest, 1)).get(0));
    assertEquals(largest, cpu.full(largest, DType.UINT64).item());
    assertEquals(Long.MIN_VALUE + 1, cpu.full(Long.MIN_VALUE + 1, DType.INT64).item());
    assertEquals(Long.MAX_VALUE - 1, cpu.upload(clojure.lang.BigInt.fromLong(Long.MAX_VALUE - 1)).item());
    assertEquals(4294967295L, cpu.upload(new int[] {-1}, DType.UINT32).item());
    assertEquals(255L, cpu.upload(new byte[] {-1}).item());
    assertEquals(1L, cpu.upload(ByteBuffer.wrap(new byte[] {2}), DType.BOOL).sum());
    assertArrayEquals(new boolean[] {true, false}, cpu.upload(new boolean[] {true, false}).toBooleanArray());
  }

  @Test
  void emptyAndRankZeroDataWork() {
    assertArrayEquals(new long[] {2, 0}, cpu.upload(new float[2][0]).shape());
    assertEquals(0, cpu.upload(ByteBuffer.allocateDirect(0), DType.FLOAT64).toDoubleArray().length);
    assertEquals(0, cpu.empty(DType.FLOAT32, 0, 3).toFloatMatrix().length);
    assertEquals(DType.FLOAT32, cpu.upload(new float[0][3]).dtype());
    assertEquals(0, cpu.upload(2.5).rank());
  }

  @Test
  void dataThatDoesNotFitIsRefused() {
    NDArray a = cpu.ones(DType.FLOAT32, 2, 3);
    long handles = Ballast.liveHandles();
    assertRefused(BallastException.ShapeMismatch.class, "ragged", () -> cpu.upload(new float[][] {{1, 2}, {3}}));
    assertRefused(BallastException.ShapeMismatch.class, "ragged", () -> cpu.upload(List.of(1, List.of(2))));
    assertRefused(BallastException.ShapeMismatch.class, "ragged", () -> cpu.upload(List.of(List.of(2), 1)));
    assertRefused(BallastException.ShapeMismatch.class, "[3, 2]", () -> a.write(new float[3][2]));
    assertRefused(BallastException.ShapeMismatch.class, "[5]", () -> a.read(new float[5]));
    assertRefused(BallastException.class, "shape", () -> cpu.upload(new float[5], 2, 3));
    assertRefused(BallastException.DtypeMismatch.class, "mixes", () -> cpu.upload(List.of(new int[1], new long[1])));
    assertRefused(BallastException.InvalidArgument.class, "String", () -> cpu.upload("1"));
    assertRefused(BallastException.InvalidArgument.class, "writable",
        () -> a.read(ByteBuffer.allocateDirect(24).order(ByteOrder.nativeOrder()).asFloatBuffer().asReadOnlyBuffer()));
    assertRefused(BallastException.Unsupported.class, "slices", () -> {
      try (NDArray huge = a.broadcastTo(1L << 32, 2, 3)) {
        assertEquals(6L << 32, huge.size());
        huge.toFloatArray();
      }
    });
    assertTrue(Ballast.liveHandles() <= handles, "a refused call kept a handle");
    assertEquals(6.0, a.sum());
  }

  @Test
  @Tag("long")
  void dataBeyondTwoGibibytesIsCopiedWhole() {
    float[] row = new float[(1 << 20) + 1];
    for (int i = 0; i < row.length; i++) row[i] = i;
    NDArray a = cpu.upload(Collections.nCopies(520, row));
    assertEquals(0.0, Fold.of("a, b => max(a, b)").map("x, y => abs(x - y)").reduce(a, cpu.upload(row)));
    assertArrayEquals(row, a.slice(0, 440, 520).toFloatMatrix()[79]);
  }
}
