package ballast;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ExpressionsTest extends Scoped {
  private final Device cpu = Device.cpu();
  private final NDArray x = cpu.upload(new double[] {1, 5, 2, 5});

  @Test
  void numbersBecomeCapturesSoTheTextNeverChanges() {
    for (double alpha : new double[] {2, -0.5}) {
      Lambda axpy = Lambda.of((p, q) -> p.times(alpha).plus(q).abs());
      assertEquals("(a, b) => abs(((a * $0) + b))", axpy.toString());
      assertEquals(Math.abs(5 * alpha + 1), axpy.map(x, 1).get(1));
    }
    assertEquals(25.0, x.map(v -> v.times(Expr.of(x.at(3)))).get(1));
  }

  @Test
  void groupingSurvivesTheTrip() {
    assertEquals(25.0, x.map(v -> v.negate().pow(2)).get(1));
    assertEquals(0.2, x.map(v -> v.pow(-1)).get(1));
    assertEquals(1.0, x.map(v -> v.minus(v.minus(1))).get(1));
    assertEquals(-1.0, x.map(v -> v.lessThan(2).or(v.greaterThan(4)).not().select(v, -1)).get(1));
    assertEquals(2L, x.map(v -> v.div(2).cast(DType.INT32)).get(1));
  }

  @Test
  void sharedAndDeepValuesStayLinear() {
    NDArray doubled = x.map(v -> {
      for (int i = 0; i < 200; i++) v = v.plus(v);
      return v;
    });
    assertEquals(Math.scalb(1.0, 200), doubled.get(0));
    NDArray summed = x.map(v -> {
      Expr total = v;
      for (int i = 0; i < 2000; i++) total = total.plus(v);
      return total;
    });
    assertEquals(2001.0, summed.get(0));
  }

  @Test
  void everyOperatorMeansTheSameOnAnArrayAndInAFunction() throws Exception {
    NDArray integers = cpu.upload(new long[] {1, 5, -2, 0});
    for (Method traced : ExprMethods.class.getDeclaredMethods()) {
      if (!Modifier.isPublic(traced.getModifiers())) continue;
      if (List.of(traced.getParameterTypes()).contains(Expr.class)) continue;
      Object[] operands = traced.getParameterCount() == 0 ? new Object[0] : new Object[] {3};
      Method eager = NDArray.class.getMethod(traced.getName(), traced.getParameterTypes());
      NDArray built = integers.map(v -> {
        try {
          return (Term) traced.invoke(v, operands);
        } catch (ReflectiveOperationException failure) {
          throw new AssertionError(failure);
        }
      });
      assertArrayEquals(((NDArray) eager.invoke(integers, operands)).toDoubleArray(), built.toDoubleArray(), 1e-12);
    }
  }

  @Test
  void tuplesGiveSeveralResults() {
    Fold argMax = Fold.of((a, b) -> {
      Condition first = a.get(0).greaterThan(b.get(0)).or(a.get(0).equalTo(b.get(0)).and(a.get(1).lessThan(b.get(1))));
      return first.select(a, b);
    }).map(v -> Expr.tuple(v, Expr.index()));
    assertArrayEquals(new Number[] {5.0, 1L}, argMax.reduceTuple(x));
    assertRefused(BallastException.InvalidArgument.class, "reduceTuple", () -> argMax.reduce(x));
    NDArray[] parts =
        Lambda.of(3, v -> Expr.tuple(v.get(0).plus(v.get(1)), v.get(0).atMost(v.get(2)))).mapTuple(x, 1, 2);
    assertArrayEquals(new double[] {2, 6, 3, 6}, parts[0].toDoubleArray());
    assertArrayEquals(new boolean[] {true, false, true, false}, parts[1].toBooleanArray());
  }

  @Test
  void eachLambdaOfAFoldKeepsItsOwnCaptures() {
    Fold fold =
        Fold.of(Expr::plus).map(Lambda.of("x => $1*x + $0", 1, 2)).finish(total -> total.div(Expr.count()).minus(7));
    assertEquals(0.5, fold.reduce(x));
    assertRefused(BallastException.InvalidExpression.class, "$0", () -> fold.map("x => $0"));
  }

  @Test
  void aCombinersLawsAreCheckedWithItsOwnNumbers() {
    Fold logSumExp = Fold.of((a, b) -> a.maximum(b).plus(a.minus(b).abs().times(-1.0).exp().plus(1).log()));
    assertEquals(Math.log(x.exp().sum().doubleValue()), logSumExp.reduce(x).doubleValue(), 1e-12);
    assertRefused(BallastException.InvalidExpression.class, "commutative",
        () -> Fold.of((a, b) -> a.plus(b.times(b))).reduce(x));
  }

  @Test
  void foldsRunAlongAxes() {
    NDArray m = x.reshape(2, 2);
    Fold sum = Fold.of("a, b => a + b").identity(0);
    assertArrayEquals(new double[][] {{6}, {7}}, sum.along(1).keepDims().reduceOnDevice(m).toDoubleMatrix());
    assertEquals(13.0, sum.reduceInto(cpu.empty(DType.FLOAT64), m).item());
    assertEquals(13L, sum.accumulator(DType.INT64).reduce(m.asType(DType.INT32)));
    assertEquals(0.0, sum.reduce(x.slice(0, 0, 0)));
    assertArrayEquals(new double[] {1, 5, 3, 10}, sum.scan(m).toDoubleArray());
    assertArrayEquals(new double[] {0, 1, 0, 2}, sum.along(-1).exclusive().scanInto(m, m).toDoubleArray());
    assertRefused(BallastException.InvalidArgument.class, "reduceOnDevice", () -> sum.along(0).reduce(m));
  }

  @Test
  void mistakesAreRefusedByName() {
    assertRefused(BallastException.InvalidExpression.class, "unknown name 'z'", () -> x.map("x => x + z"));
    assertRefused(BallastException.InvalidArgument.class, "float[]", () -> Lambda.of("x => x").map(new float[1]));
    List<Expr> escaped = new ArrayList<>();
    Lambda.of(v -> escaped.add(v) ? v : null);
    assertRefused(BallastException.InvalidExpression.class, "another", () -> Lambda.of(v -> v.plus(escaped.get(0))));
  }

  @OnEachDevice
  void aReductionHasTheSameBitsAsOnTheCpu(String name) {
    NDArray values = cpu.upload(new Random(2).doubles(10_000).toArray(), DType.FLOAT32);
    assertEquals(values.reduce("x => x*x", "a, b => a + b", 0),
        values.to(Devices.open(name)).reduce(v -> v.times(v), Expr::plus, 0));
  }
}
