package ballast;

/** Facts about the library as a whole. */
public final class Ballast {
  private Ballast() {}

  /** {@return the version of the native library, such as "1.2.3"} */
  public static String version() {
    return NativeLibrary.versionText(Calls.version());
  }

  /** {@return how many devices, streams, events and arrays of this process are neither closed nor collected} */
  public static long liveHandles() {
    return Calls.liveHandles();
  }
}
