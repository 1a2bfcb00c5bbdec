package ballast;

import java.lang.ref.Cleaner;
import java.util.Objects;
import java.util.function.LongConsumer;

/**
 * A device, stream, event or array. It is released when it is closed, when the {@link Scope} that it was made in ends,
 * or else once it is unreachable. Resources may be closed in any order, also while work on them is queued.
 */
public abstract sealed class Resource implements AutoCloseable permits Device, DeviceStream, Event, ArrayMethods {
  private final long handle;
  private final Cleaner.Cleanable cleanable;
  private volatile boolean closed;

  Resource(long handle, LongConsumer release) {
    this.handle = handle;
    this.cleanable = Reclaimer.register(this, handle, release);
    Scope.adopt(this);
  }

  /** The caller keeps the resource reachable while it uses the handle. A close that races is caught by the library. */
  static long handle(Resource resource, String name) {
    if (Objects.requireNonNull(resource, name).closed) throw new IllegalStateException(name + " is closed");
    return resource.handle;
  }

  /** {@return whether it is closed, so that using it throws {@link IllegalStateException}} */
  public final boolean isClosed() {
    return closed;
  }

  /** Releases it, neither waiting for its work nor cancelling it. Closing again does nothing. */
  @Override
  public final void close() {
    closed = true;
    cleanable.clean();
  }
}
