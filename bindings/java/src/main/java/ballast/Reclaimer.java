package ballast;

import java.lang.ref.Cleaner;
import java.lang.ref.PhantomReference;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;

/**
 * Frees what was dropped without being closed. The collector cannot see device memory, so a device whose use passes its
 * mark asks for a collection. The mark only rises, so a program that closes its arrays soon pays for none.
 */
final class Reclaimer {
  private static final long HEADROOM = 512L << 20;
  private static final long BYTES_BETWEEN_CHECKS = 16L << 20;

  private static final Cleaner CLEANER = Cleaner.create();
  private static final Set<Claim> CLAIMS = ConcurrentHashMap.newKeySet();
  private static final Map<Long, Long> MARKS = new ConcurrentHashMap<>();
  private static final AtomicLong UNCHECKED_BYTES = new AtomicLong();

  /** Also a reference, so that a thread that needs memory finds the dead at once, without waiting for the cleaner. */
  private static final class Claim extends PhantomReference<Resource> implements Runnable {
    private final long handle;
    private final LongConsumer release;
    private boolean released;

    Claim(Resource resource, long handle, LongConsumer release) {
      super(resource, null);
      this.handle = handle;
      this.release = release;
    }

    @Override
    public synchronized void run() {
      if (released) return;
      released = true;
      release.accept(handle);
      CLAIMS.remove(this);
    }
  }

  private Reclaimer() {}

  static Cleaner.Cleanable register(Resource resource, long handle, LongConsumer release) {
    Claim claim = new Claim(resource, handle, release);
    CLAIMS.add(claim);
    return CLEANER.register(resource, claim);
  }

  static NDArray account(NDArray fresh) {
    if (UNCHECKED_BYTES.addAndGet(fresh.layout().memoryBytes()) < BYTES_BETWEEN_CHECKS) return fresh;
    UNCHECKED_BYTES.set(0);
    try (Device device = fresh.device()) {
      long id = fresh.layout().deviceId();
      long headroom = Math.min(HEADROOM, device.figure(DeviceFigure.MEMORY_BYTES) / 8);
      if (device.figure(DeviceFigure.BYTES_IN_USE) > MARKS.getOrDefault(id, headroom)) {
        collect();
        long needed = device.figure(DeviceFigure.BYTES_IN_USE);
        MARKS.merge(id, needed + Math.max(headroom, needed / 2), Math::max);
      }
    }
    return fresh;
  }

  static NDArray[] account(NDArray[] fresh) {
    for (NDArray array : fresh) account(array);
    return fresh;
  }

  /** After memory ran out: prepares one more try. */
  static void makeRoom(BallastException.OutOfMemory failure, boolean retried) {
    if (retried) throw failure;
    collect();
  }

  static void collect() {
    System.gc();
    for (Claim claim : CLAIMS) {
      if (claim.refersTo(null)) claim.run();
    }
  }
}
