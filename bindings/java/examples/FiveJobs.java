import ballast.BallastException;
import ballast.Blas;
import ballast.DType;
import ballast.Device;
import ballast.Diag;
import ballast.Expr;
import ballast.NDArray;
import ballast.Op;
import ballast.Scope;
import ballast.Side;
import ballast.Uplo;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Runs the five jobs on the devices named as arguments, or else on all. A wrong result ends it with an exception. */
public final class FiveJobs {
  private FiveJobs() {}

  public static void main(String[] arguments) {
    for (String name : arguments.length > 0 ? List.of(arguments) : Device.names()) {
      Scope.run(() -> {
        Device device = Device.open(name);
        largestMagnitude(device);
        triangularSolve(device);
        assignThroughView(device);
        customReduction(device);
        batchedProduct(device);
        System.out.println(device + ": the five jobs are right");
      });
    }
  }

  private static void largestMagnitude(Device device) {
    NDArray x = device.upload(new float[] {1, -7, 3});
    NDArray index = Blas.iamax(x, device.empty(DType.INT64));
    check("iamax to the host", 1L, Blas.iamax(x));
    check("iamax to the device", 1L, index.item());
  }

  private static void triangularSolve(Device device) {
    NDArray a = device.upload(new float[][] {{1, 0, 0}, {2, -1, 0}, {3, -2, 1}});
    NDArray b = device.upload(new float[] {-1, -1, 0.5f}, 3, 1);
    Blas.trsm(Side.LEFT, Uplo.LOWER, Op.NONE, Diag.NON_UNIT, 1, a, b);
    check("trsm", new float[] {-1, -1, 1.5f}, b.toFloatArray());
  }

  private static void assignThroughView(Device device) {
    NDArray rows;
    try (NDArray whole = device.arange(DType.FLOAT32, 5).reshape(5, 1).broadcastTo(5, 5).copy()) {
      rows = whole.slice(0, 0, 4);
    }
    rows.set(0, 0, 1234);
    check("the assigned element", 1234.0, rows.get(0, 0));
    check("another element", 3.0, rows.get(3, 4));
  }

  private static void customReduction(Device device) {
    NDArray x = device.upload(new float[] {0, 1, 2, 3});
    check("the sum of squares", 14.0, x.reduce(v -> v.times(v), Expr::plus, 0));
    check("the input", new float[] {0, 1, 2, 3}, x.toFloatArray());
    try {
      x.reduce("x => x", "a, b => a + b*b", 0);
      throw new AssertionError("a combiner that is not commutative was accepted");
    } catch (BallastException.InvalidExpression refusal) {
      check("the refusal's advice", true, refusal.getMessage().contains("x => x*x"));
    }
  }

  private static void batchedProduct(Device device) {
    NDArray batch = device.upload(new float[][][] {{{1, 2}, {3, 4}}, {{0, 1}, {1, 0}}});
    NDArray columnMajor = device.upload(new float[][] {{5, 7}, {6, 8}}).transpose();
    check("gemm", new float[] {19, 22, 43, 50, 7, 8, 5, 6}, Blas.gemm(batch, columnMajor).toFloatArray());
  }

  private static void check(String what, Object expected, Object found) {
    if (Objects.deepEquals(expected, found)) return;
    throw new AssertionError(what + ": expected and found " + Arrays.deepToString(new Object[] {expected, found}));
  }
}
