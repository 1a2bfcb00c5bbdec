package ballast;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;

/** Mixed calls, in a JVM whose heap is fixed and resident, so that any growth is native. */
class SoakTest {
  private static final int CALLS_A_ROUND = 20;
  private static final long ALLOWED_GROWTH_KIB = 16 << 10;

  @OnEachDevice
  void twentyThousandCalls(String name) throws Exception {
    soak(name, 20_000);
  }

  @OnEachDevice
  @Tag("long")
  void aMillionCalls(String name) throws Exception {
    soak(name, 1_000_000);
  }

  private static void soak(String name, int calls) throws Exception {
    System.out.print(Jvm.run(List.of("-Xms32m", "-Xmx32m", "-Xmn4m", "-XX:+AlwaysPreTouch",
        "-Dballast.natives=" + Jvm.NATIVES, "-cp", Jvm.CLASS_PATH, SoakTest.class.getName(),
        Devices.available(name), String.valueOf(calls))));
  }

  public static void main(String[] arguments) throws IOException {
    int rounds = Integer.parseInt(arguments[1]) / CALLS_A_ROUND;
    long warm = 0;
    try (Device device = Device.open(arguments[0])) {
      for (int i = 0; i < rounds; i++) {
        if (i == rounds / 4) warm = residentKib();
        if (i % 2 == 0) {
          round(device, i); // left to the collector
        } else {
          Scope.run(() -> round(device, 1));
        }
      }
      device.synchronize();
      Reclaimer.collect();
      assertEquals(0, device.statistics().bytesInUse());
    }
    long growth = residentKib() - warm;
    assertEquals(0, Ballast.liveHandles());
    System.out.println(arguments[0] + ": " + arguments[1] + " calls, memory grew by " + growth + " KiB");
    if (growth > ALLOWED_GROWTH_KIB) throw new AssertionError("memory is not flat");
  }

  private static void round(Device device, int seed) {
    float value = seed % 8;
    NDArray x = device.upload(new float[] {value, -9, 3});
    assertEquals(1, Blas.iamax(x));
    assertEquals(value * value + 90.0, x.reduce(v -> v.times(v), Expr::plus, 0));
    DeviceStream stream = device.newStream();
    NDArray ones = device.empty(DType.FLOAT32, 8, 8).assign(stream, 1);
    NDArray square = Blas.gemm(stream, ones, ones);
    stream.record().synchronize();
    assertEquals(8.0, square.transpose().block(1, 1, 2, 2).get(1, 1));
    assertEquals(value, x.slice(0, 0, 2).toFloatArray()[0]);
    Scoped.assertRefused(BallastException.ShapeMismatch.class, "gemv", () -> Blas.gemv(ones, x));
    Scoped.assertRefused(BallastException.InvalidExpression.class, "'y'", () -> x.map("x => y"));
    Device.cpu().borrow(ByteBuffer.allocateDirect(8), DType.UINT8).close();
    x.close();
  }

  private static long residentKib() throws IOException {
    return Long.parseLong(Files.readString(Path.of("/proc/self/status")).replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1"));
  }
}
