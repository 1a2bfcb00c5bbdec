import ballast.Blas;
import ballast.DType;
import ballast.Device;
import ballast.Diag;
import ballast.Expr;
import ballast.Fold;
import ballast.Lambda;
import ballast.NDArray;
import ballast.Op;
import ballast.Scope;
import ballast.Side;
import ballast.Uplo;
import java.util.List;
import java.util.Random;

/** A blocked Cholesky factorisation, in place on views of one matrix. The host never waits for a step. */
public final class Cholesky {
  private static final int BLOCK = 32;
  private static final Lambda ROOT = Lambda.of(Expr::sqrt);
  private static final Lambda DIVIDE = Lambda.of((x, pivot) -> x.div(pivot));

  private Cholesky() {}

  /** Replaces the lower triangle of a positive definite matrix with l, where a = l * l^T. */
  public static void factor(NDArray a) {
    for (long k = 0; k < a.size(0); k += BLOCK) {
      long start = k;
      Scope.run(() -> eliminate(a, start, Math.min(BLOCK, a.size(0) - start)));
    }
  }

  private static void eliminate(NDArray a, long k, long width) {
    long rest = a.size(0) - k - width;
    NDArray diagonal = a.block(k, k, width, width);
    NDArray panel = a.block(k + width, k, rest, width);
    NDArray trailing = a.block(k + width, k + width, rest, rest);
    factorUnblocked(diagonal);
    Blas.trsm(Side.RIGHT, Uplo.LOWER, Op.TRANSPOSE, Diag.NON_UNIT, 1, diagonal, panel);
    Blas.syrk(Uplo.LOWER, Op.NONE, -1, panel, 1, trailing);
  }

  private static void factorUnblocked(NDArray a) {
    long n = a.size(0);
    for (long j = 0; j < n; j++) {
      NDArray pivot = a.at(j, j);
      NDArray column = a.select(1, j).slice(0, j + 1, n);
      ROOT.mapInto(pivot, pivot);
      DIVIDE.mapInto(column, column, pivot);
      Blas.syr(Uplo.LOWER, -1, column, a.block(j + 1, j + 1, n - j - 1, n - j - 1));
    }
  }

  public static void main(String[] arguments) {
    int n = 100;
    double[] values = new Random(1).doubles(n * n, -1, 1).toArray();
    for (String name : arguments.length > 0 ? List.of(arguments) : Device.names()) {
      double error = Scope.call(() -> {
        Device device = Device.open(name);
        NDArray g = device.upload(values, DType.FLOAT32, n, n);
        NDArray a = Blas.gemm(Op.NONE, Op.TRANSPOSE, 1.0 / n, g, g, 1, device.eye(DType.FLOAT32, n));
        NDArray l = a.copy();
        factor(l);
        Lambda.of(x -> Expr.index(0).atLeast(Expr.index(1)).select(x, 0)).mapInto(l, l);
        return Fold.of(Expr::maximum).map((x, y) -> x.minus(y).abs()).reduce(l.matmul(l.transpose()), a).doubleValue();
      });
      System.out.println(name + ": l * l^T differs from a by at most " + error);
      if (!(error < 1e-5)) throw new AssertionError("the factor is wrong");
    }
  }
}
