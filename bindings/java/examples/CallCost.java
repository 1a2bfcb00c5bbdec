import ballast.Blas;
import ballast.DType;
import ballast.Device;
import ballast.NDArray;

/** Prints the time of an 8 by 8 product on the CPU, in nanoseconds: the best of many rounds. */
public final class CallCost {
  private static final int CALLS = 20_000;

  private CallCost() {}

  public static void main(String[] arguments) {
    try (Device cpu = Device.cpu(); NDArray a = cpu.ones(DType.FLOAT32, 8, 8); NDArray c = a.copy()) {
      long best = Long.MAX_VALUE;
      for (int round = 0; round < 300; round++) best = Math.min(best, time(a, c));
      if (c.get(7, 7).doubleValue() != 8) throw new AssertionError("the product is wrong");
      System.out.println((double) best / CALLS);
    }
  }

  private static long time(NDArray a, NDArray c) {
    long start = System.nanoTime();
    for (int i = 0; i < CALLS; i++) Blas.gemm(a, a, c);
    return System.nanoTime() - start;
  }
}
