package ballast;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** A queue of work that runs in order. Where a method takes one, null means the device's default stream. */
public final class DeviceStream extends Resource {
  private static final long DEFAULT_HANDLE = 1;

  // A stream's events are reached in order, so one thread can wait for them all. It ends when it is idle.
  private final Executor waiter =
      new ThreadPoolExecutor(0, 1, 1, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), DeviceStream::daemon);

  DeviceStream(long handle) {
    super(handle, Calls::streamRelease);
  }

  static long handleOrDefault(DeviceStream stream) {
    return stream == null ? DEFAULT_HANDLE : handle(stream, "stream");
  }

  /** {@return its device, as a resource of its own} */
  public Device device() {
    return Calls.streamDevice(this);
  }

  /** Waits for its work, and throws any failure in it. */
  public void synchronize() {
    Calls.streamSynchronize(this);
  }

  /** {@return an event that is reached when its work so far is complete} */
  public Event record() {
    return Calls.streamRecord(this);
  }

  /**
   * Makes its later work wait for an event. The caller waits only if the event is of another device.
   * @param event an event of any stream
   */
  public void waitFor(Event event) {
    Calls.streamWait(this, event);
  }

  /** {@return a future that completes with its work so far, or with the failure in it} Cancelling it stops no work. */
  public CompletableFuture<Void> whenDone() {
    Event event = Scope.disown(record());
    Runnable await = () -> {
      try (event) {
        event.synchronize();
      }
    };
    // The second stage keeps the caller's continuations, which may block, off the waiting thread.
    return CompletableFuture.runAsync(await, waiter).whenCompleteAsync((nothing, failure) -> {});
  }

  /** {@return its CUstream or cl_command_queue, which lives as long as it does} */
  public long nativeQueue() {
    return Calls.streamNative(this);
  }

  private static Thread daemon(Runnable task) {
    Thread thread = new Thread(task, "ballast-stream-waiter");
    thread.setDaemon(true);
    return thread;
  }
}
