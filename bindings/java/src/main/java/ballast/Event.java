package ballast;

/** A point in a stream's work, from {@link DeviceStream#record}. */
public final class Event extends Resource {
  Event(long handle) {
    super(handle, Calls::eventRelease);
  }

  /** {@return whether the work before it is complete} This never waits. */
  public boolean isReached() {
    return Calls.eventQuery(this) != 0;
  }

  /** Waits for the work before it, and throws any failure in that work. */
  public void synchronize() {
    Calls.eventSynchronize(this);
  }
}
