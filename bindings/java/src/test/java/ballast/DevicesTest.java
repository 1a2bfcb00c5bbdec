package ballast;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class DevicesTest extends Scoped {
  @OnEachDevice
  void aDeviceDescribesItself(String name) {
    Device device = Devices.open(name);
    assertTrue(device.name().startsWith(device.properties().backend()));
    assertTrue(device.properties().memoryBytes() >= device.properties().maxAllocationBytes());
    NDArray array = device.empty(DType.FLOAT32, 1 << 20);
    assertTrue(device.statistics().bytesInUse() >= 4 << 20);
    assertEquals(device, array.device());
    assertEquals(device, device.defaultStream().device());
    assertEquals(name.equals("cpu"), device.equals(Device.cpu()));
  }

  @Test
  void theSelfTestSaysWhatItChecked() {
    assertTrue(Device.cpu().selfTest().contains("gemm"));
  }

  @OnEachDevice
  void workRunsOnItsStreamAndEventsOrderOthers(String name) {
    Device device = Devices.open(name);
    DeviceStream first = device.newStream();
    DeviceStream second = device.newStream();
    NDArray ones = device.empty(DType.FLOAT32, 8, 8).assign(first, 1);
    NDArray square = Blas.gemm(first, ones, ones);
    Event done = first.record();
    second.waitFor(done);
    NDArray cube = Blas.gemm(second, square, ones);
    second.synchronize();
    assertTrue(done.isReached());
    assertArrayEquals(new float[] {64, 64}, cube.at(7).slice(0, 0, 2).read(second, new float[2]));
  }

  @OnEachDevice
  void aFutureOutlivesItsScopeAndMayWaitForAnother(String name) throws Exception {
    Device device = Devices.open(name);
    DeviceStream stream = device.newStream();
    NDArray ones = device.empty(DType.FLOAT32, 8, 8).assign(stream, 1);
    NDArray square = Blas.gemm(stream, ones, ones);
    CompletableFuture<Void> done = Scope.call(stream::whenDone);
    CompletableFuture<Number> element = done.thenRun(() -> stream.whenDone().join()).thenApply(v -> square.get(0, 0));
    assertEquals(8.0, element.get(2, TimeUnit.MINUTES));
    assertFalse(done.isCompletedExceptionally());
  }
}
