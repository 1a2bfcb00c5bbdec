package ballast;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.List;

/** Ballast as a guest in a JVM. */
class ProcessTest {
  private static volatile int zero;
  private static volatile int[] nothing;

  /** Threads make their first calls together, and it ends with work queued and everything open. */
  static final class ColdStartAndExit {
    public static void main(String[] arguments) throws Exception {
      List<Number> corners = LifetimeTest.onThreads(8, () -> {
        Device device = Device.open(arguments[0]);
        DeviceStream stream = device.newStream();
        NDArray ones = device.empty(DType.FLOAT32, 8, 8).assign(stream, 1);
        Number corner = Blas.gemm(stream, ones, ones).get(7, 7);
        NDArray batch = ones.broadcastTo(2000, 8, 8);
        for (int i = 0; i < 10; i++) Blas.gemm(stream, batch, batch);
        stream.whenDone();
        return corner;
      });
      if (!corners.stream().allMatch(Double.valueOf(8)::equals)) throw new AssertionError(corners);
      if (arguments[1].equals("exit")) System.exit(0);
    }
  }

  @OnEachDevice
  void endingWithWorkQueuedIsSilent(String name) throws Exception {
    for (String ending : List.of("return", "exit")) {
      assertEquals("", Jvm.run(ColdStartAndExit.class, Devices.available(name), ending));
    }
  }

  /** The JVM finds both by a signal, once the code is hot too. */
  @OnEachDevice
  void nullAndDivisionByZeroStillThrow(String name) throws Exception {
    Scope.run(() -> assertEquals(1, Blas.iamax(Devices.open(name).upload(new float[] {1, -7, 3}))));
    LifetimeTest.onThreads(2, () -> {
      for (int i = 0; i < 2000; i++) {
        assertThrows(ArithmeticException.class, () -> zero = 7 / zero);
        assertThrows(NullPointerException.class, () -> zero = nothing.length);
      }
      return null;
    });
  }
}
