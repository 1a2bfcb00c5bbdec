package ballast;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

/** These leave things to the collector, so they run in no scope. */
class LifetimeTest {
  @OnEachDevice
  void useAfterCloseThrowsAndClosingAgainDoesNothing(String name) {
    Device device = Devices.open(name);
    NDArray array = device.upload(new float[] {1, 2});
    DeviceStream stream = device.newStream();
    Event event = stream.record();
    assertEquals(2, array.size());
    for (Resource resource : List.of(device, array, stream, event, device, array, stream, event)) resource.close();
    assertThrows(IllegalStateException.class, array::size);
    assertThrows(IllegalStateException.class, array::toFloatArray);
    assertThrows(IllegalStateException.class, stream::synchronize);
    assertThrows(IllegalStateException.class, event::isReached);
    assertThrows(IllegalStateException.class, () -> device.upload(new float[1]));
    assertEquals("NDArray(closed)", array.toString());
  }

  @OnEachDevice
  void childrenOutliveTheirParents(String name) throws Exception {
    Devices.available(name);
    onThreads(8, () -> {
      for (int i = 0; i < 20; i++) {
        NDArray view;
        try (Device device = Device.open(name); NDArray parent = device.upload(new float[] {1, 2, 3})) {
          view = parent.slice(0, 1, 3);
        }
        if (i == 10) System.gc();
        assertArrayEquals(new float[] {2, 3}, view.toFloatArray());
      }
      return null;
    });
  }

  @OnEachDevice
  void aNewThreadNeedsNoSetUp(String name) throws Exception {
    NDArray array = Devices.open(name).upload(new float[] {1, 2});
    assertArrayEquals(new float[] {1, 2}, onThreads(1, array::toFloatArray).get(0));
  }

  @OnEachDevice
  void theHeapMayMove(String name) {
    float[] values = new float[1000];
    for (int i = 0; i < values.length; i++) values[i] = i;
    NDArray array = Devices.open(name).upload(values.clone());
    for (int i = 0; i < 1000; i++) {
      if (i % 250 == 0) System.gc();
      assertArrayEquals(values, array.toFloatArray());
    }
  }

  @OnEachDevice
  void droppedArraysStayWithinBoundedMemory(String name) {
    Device device = Devices.open(name);
    long bytes = 256L << 20;
    for (int i = 0; i < 24; i++) {
      NDArray array = device.empty(DType.UINT8, bytes);
      array.slice(0, 0, 1); // a dropped view holds the memory too
      if (i % 2 == 0) array.close();
      assertTrue(device.statistics().bytesInUse() <= 5 * bytes, device.statistics().toString());
    }
    Reclaimer.collect();
    device.trim();
    assertEquals(0, device.statistics().bytesCached());
  }

  @Test
  void theCleanerFreesWhatIsDropped() throws InterruptedException {
    CountDownLatch released = new CountDownLatch(1);
    try (Device cpu = Device.cpu(); NDArray owner = cpu.empty(DType.UINT8, 8)) {
      cpu.borrow(owner.nativeMemory(), DType.UINT8, 8, false, released::countDown);
      for (int i = 0; i < 600 && !released.await(50, TimeUnit.MILLISECONDS); i++) System.gc();
      assertEquals(0, released.getCount());
    }
  }

  @Test
  void closingWhileOthersComputeGivesTheResultOrAnException() throws Exception {
    Device cpu = Device.cpu();
    for (int round = 0; round < 20; round++) {
      NDArray shared = cpu.ones(DType.FLOAT32, 1 << 16);
      onThreads(4, () -> {
        assertThrows(IllegalStateException.class, () -> {
          for (Random random = new Random();;) {
            assertEquals(1, shared.toFloatArray()[random.nextInt(1 << 16)]);
            assertEquals(256, Blas.nrm2(shared));
            if (random.nextInt(10) == 0) shared.close();
          }
        });
        return null;
      });
    }
  }

  @Test
  void aScopeClosesAllButWhatIsKept() {
    List<NDArray> made = new ArrayList<>();
    NDArray result = Scope.call(() -> {
      NDArray[] inner = Scope.call(() -> {
        made.add(Device.cpu().upload(new float[] {1, 2}, 2, 1));
        return Lambda.of("x => (x + 1, x + 2)").mapTuple(made.get(0));
      });
      assertTrue(made.get(0).isClosed());
      Collections.addAll(made, inner);
      return inner[0].times(inner[1]);
    });
    assertTrue(made.stream().allMatch(Resource::isClosed));
    assertArrayEquals(new float[] {6, 12}, result.toFloatArray());
  }

  @Test
  void aScopeClosesThoseLeftOpenInsideItAndBelongsToItsThread() throws Exception {
    Scope outer = Scope.open();
    Scope inner = Scope.open();
    Device device = Device.cpu();
    onThreads(1, () -> assertThrows(IllegalStateException.class, outer::close));
    assertFalse(device.isClosed());
    outer.close();
    inner.close();
    assertTrue(device.isClosed());
  }

  static <T> List<T> onThreads(int count, Callable<T> task) throws Exception {
    ExecutorService threads = Executors.newFixedThreadPool(count);
    CyclicBarrier together = new CyclicBarrier(count);
    Callable<T> started = () -> {
      together.await();
      return task.call();
    };
    try {
      List<T> results = new ArrayList<>();
      for (Future<T> future : threads.invokeAll(Collections.nCopies(count, started))) results.add(future.get());
      return results;
    } finally {
      threads.shutdown();
    }
  }
}
