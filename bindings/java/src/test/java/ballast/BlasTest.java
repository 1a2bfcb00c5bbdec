package ballast;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BlasTest extends Scoped {
  private final Device cpu = Device.cpu();
  private final NDArray a = cpu.upload(new double[][] {{1, 2}, {3, 4}});
  private final NDArray b = cpu.upload(new double[][] {{5, 6}, {7, 8}});

  @Test
  void eachTierOfArgumentsReachesItsPlace() {
    NDArray c = cpu.ones(DType.FLOAT64, 2, 2);
    assertArrayEquals(new double[] {19, 22, 43, 50}, Blas.gemm(a, b).toDoubleArray());
    assertSame(c, Blas.gemm(2, a, b, 3, c));
    assertArrayEquals(new double[] {41, 47, 89, 103}, c.toDoubleArray());
    assertArrayEquals(new double[] {26, 30, 38, 44}, Blas.gemm(Op.TRANSPOSE, Op.NONE, 1, a, b).toDoubleArray());
    Blas.gemm(cpu.newStream(), Op.NONE, Op.TRANSPOSE, 1, a, b, 0, c, Precision.FULL);
    assertArrayEquals(new double[] {17, 23, 39, 53}, c.toDoubleArray());
    assertArrayEquals(new double[] {5, 16, 7, 22},
        Blas.trmm(Side.RIGHT, Uplo.UPPER, Op.NONE, Diag.UNIT, 1, a, b).toDoubleArray());
  }

  @Test
  void coefficientsAndResultsMayBeComplex() {
    NDArray z = cpu.upload(new float[] {1, 2}, DType.COMPLEX64);
    assertEquals(new Complex(-2, 1), Blas.scal(new Complex(0, 1), z).item());
    assertEquals(new Complex(3, -4), Blas.dot(z, z));
    assertEquals(new Complex(5, 0), Blas.dotc(z, z));
  }

  @Test
  void aResultGoesToTheHostOrStays() {
    assertEquals(5, Blas.nrm2(a.at(1)));
    assertArrayEquals(new double[] {17, 53}, Blas.dotOnDevice(a, b).toDoubleArray());
    assertEquals(-1, Blas.iamax(cpu.empty(DType.FLOAT32, 0)));
  }

  @Test
  void refusalsAreTypedAndCarryTheMessage() {
    assertRefused(BallastException.ShapeMismatch.class, "gemm", () -> Blas.gemm(a, cpu.ones(DType.FLOAT64, 3, 2)));
    assertRefused(BallastException.DtypeMismatch.class, "float32", () -> Blas.gemm(a, b.asType(DType.FLOAT32)));
    assertRefused(BallastException.Overlap.class, "gemm", () -> Blas.gemm(a, a, b.at(0).broadcastTo(2, 2)));
    assertRefused(BallastException.OutOfMemory.class, "", () -> cpu.empty(DType.FLOAT64, 1L << 50));
    assertRefused(BallastException.class, "gerät\ud83d\ude00", () -> Device.open("gerät\ud83d\ude00"));
    assertRefused(BallastException.InvalidArgument.class, "character 0", () -> Device.open("cpu\0:9"));
  }

  /** Every overload of every routine, with each of its objects null in turn, and with closed arrays. */
  @Test
  void nullAndClosedArgumentsThrow() {
    NDArray closed = a.copy();
    closed.close();
    Map<Class<?>, Object> samples = Map.of(NDArray.class, a, DeviceStream.class, cpu.defaultStream(), Complex.class,
        new Complex(1, 0), Number.class, 1, double.class, 1.0, long.class, 0L);
    int tried = 0;
    for (Method method : Blas.class.getDeclaredMethods()) {
      Class<?>[] types = method.getParameterTypes();
      for (int i = 0; i < types.length; i++) {
        if (types[i].isPrimitive() || types[i] == DeviceStream.class) continue;
        Object[] arguments =
            Arrays.stream(types).map(t -> t.isEnum() ? t.getEnumConstants()[0] : samples.get(t)).toArray();
        arguments[i] = null;
        assertEquals(NullPointerException.class, failureOf(method, arguments), method.toString());
        arguments[i] = closed;
        if (types[i] == NDArray.class) assertEquals(IllegalStateException.class, failureOf(method, arguments));
        tried++;
      }
    }
    assertTrue(tried > 1000);
  }

  @Test
  void aProductAllocatesNothingOnTheHeap() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    NDArray x = cpu.ones(DType.FLOAT32, 8, 8);
    NDArray y = x.copy();
    Blas.gemm(1, x, x, 0, y);
    long before = threads.getCurrentThreadAllocatedBytes();
    for (int i = 0; i < 10_000; i++) Blas.gemm(1, x, x, 0, y);
    assertEquals(0, (threads.getCurrentThreadAllocatedBytes() - before) / 10_000);
    assertEquals(8.0, y.get(7, 7));
  }

  @Test
  void theNativeLayerIsNotPublic() {
    assertFalse(Modifier.isPublic(Native.class.getModifiers()));
  }

  private static Class<?> failureOf(Method method, Object[] arguments) {
    return assertThrows(InvocationTargetException.class, () -> method.invoke(null, arguments)).getCause().getClass();
  }
}
