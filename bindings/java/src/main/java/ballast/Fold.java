package ballast;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A reduction or a scan: a map, a combiner and a finish, run in one pass with the same bits on every device. It is
 * immutable, and may be shared between threads. A combiner must be associative, and for a reduction commutative too.
 *
 * <pre>{@code
 * Fold norm = Fold.of(Expr::plus).map(x -> x.times(x)).finish(Expr::sqrt).identity(0);
 * double whole = norm.reduce(matrix).doubleValue();
 * NDArray ofEachRow = norm.along(-1).reduceOnDevice(matrix);
 * }</pre>
 */
public final class Fold {
  private static final Lambda NOTHING = Lambda.of("");
  private static final Pattern CAPTURE = Pattern.compile("\\$(\\d+)");

  private static final class Settings implements Cloneable {
    Lambda map = NOTHING;
    Lambda combine;
    Lambda finish = NOTHING;
    Object[] identity = {};
    DType dtype;
    long[] axes = Marshal.ALL_AXES;
    boolean keepDims;
    boolean exclusive;
    DeviceStream stream;

    Settings copy() {
      try {
        return (Settings) clone();
      } catch (CloneNotSupportedException impossible) {
        throw new AssertionError(impossible);
      }
    }
  }

  private final Settings settings;
  private final Marshal.FoldParts parts;

  private Fold(Settings settings) {
    this.settings = settings;
    List<Object> captures = new ArrayList<>();
    byte[] map = join(settings.map, captures);
    byte[] combine = join(settings.combine, captures);
    byte[] finish = join(settings.finish, captures);
    parts = new Marshal.FoldParts(map, combine, finish, settings.identity, captures.toArray(), settings.dtype);
  }

  /**
   * {@return a fold with this combiner}
   * @param combine such as {@code "a, b => a + b"}
   */
  public static Fold of(String combine) {
    return of(Lambda.of(combine));
  }

  /**
   * {@return a fold with this combiner} Its numbers become part of the kernel, since its laws may depend on them.
   * @param combine such as {@code Expr::plus}
   */
  public static Fold of(BiFunction<Expr, Expr, Term> combine) {
    return of(Tracer.trace(2, x -> combine.apply(x.get(0), x.get(1)), true));
  }

  /**
   * {@return a fold with this combiner}
   * @param combine a lambda of two accumulators
   */
  public static Fold of(Lambda combine) {
    Settings settings = new Settings();
    settings.combine = combine;
    return new Fold(settings);
  }

  /**
   * {@return this fold with a map} Without one, the inputs are combined as they are.
   * @param map such as {@code "x, y => abs(x - y)"}
   */
  public Fold map(String map) {
    return map(Lambda.of(map));
  }

  /**
   * {@return this fold with a map of one input}
   * @param map such as {@code x -> x.times(x)}
   */
  public Fold map(Function<Expr, Term> map) {
    return map(Lambda.of(map));
  }

  /**
   * {@return this fold with a map of two inputs}
   * @param map such as {@code (x, y) -> x.minus(y).abs()}
   */
  public Fold map(BiFunction<Expr, Expr, Term> map) {
    return map(Lambda.of(map));
  }

  /**
   * {@return this fold with a map}
   * @param map a lambda of the inputs
   */
  public Fold map(Lambda map) {
    return with(next -> next.map = map);
  }

  /**
   * {@return this fold with a last step}
   * @param finish such as {@code "total => total / count"}
   */
  public Fold finish(String finish) {
    return finish(Lambda.of(finish));
  }

  /**
   * {@return this fold with a last step}
   * @param finish such as {@code Expr::sqrt}
   */
  public Fold finish(Function<Expr, Term> finish) {
    return finish(Lambda.of(finish));
  }

  /**
   * {@return this fold with a last step}
   * @param finish a lambda of the accumulator
   */
  public Fold finish(Lambda finish) {
    return with(next -> next.finish = finish);
  }

  /**
   * {@return this fold with an identity: the result of an empty input, and the start of an exclusive scan}
   * @param components a number or a boolean for each component of the accumulator
   */
  public Fold identity(Object... components) {
    Object[] identity = components.clone();
    return with(next -> next.identity = identity);
  }

  /**
   * {@return this fold, accumulating in another type than its map's}
   * @param dtype the type of every component
   */
  public Fold accumulator(DType dtype) {
    return with(next -> next.dtype = dtype);
  }

  /**
   * {@return this fold along some axes} By default a reduction takes all axes, and a scan the first.
   * @param axes the axes, of which a scan takes one
   */
  public Fold along(long... axes) {
    long[] chosen = axes.clone();
    return with(next -> next.axes = chosen);
  }

  /** {@return this fold, keeping the reduced axes with length 1} */
  public Fold keepDims() {
    return with(next -> next.keepDims = true);
  }

  /** {@return this fold, leaving each element out of its own result in a scan} */
  public Fold exclusive() {
    return with(next -> next.exclusive = true);
  }

  /**
   * {@return this fold, running on a stream}
   * @param stream the stream
   */
  public Fold on(DeviceStream stream) {
    return with(next -> next.stream = stream);
  }

  /**
   * {@return the reduction of all elements, for which the call waits}
   * @param inputs arrays, which broadcast, and numbers
   */
  public Number reduce(Object... inputs) {
    Number[] results = reduceTuple(inputs);
    if (results.length != 1) throw Marshal.tupleResult(results.length, "reduceTuple");
    return results[0];
  }

  /**
   * {@return each component of the reduction of all elements, for which the call waits}
   * @param inputs arrays, which broadcast, and numbers
   */
  public Number[] reduceTuple(Object... inputs) {
    if (settings.axes.length > 0) {
      throw new BallastException.InvalidArgument("a reduction along some axes gives an array: use reduceOnDevice");
    }
    return Calls.reduceHost(settings.stream, parts, inputs);
  }

  /**
   * {@return the reduction as a new array, without waiting}
   * @param inputs arrays, which broadcast, and numbers
   */
  public NDArray reduceOnDevice(Object... inputs) {
    return Marshal.only(reduceTupleOnDevice(inputs), "reduceTupleOnDevice");
  }

  /**
   * {@return a new array for each component of the reduction, without waiting}
   * @param inputs arrays, which broadcast, and numbers
   */
  public NDArray[] reduceTupleOnDevice(Object... inputs) {
    return Calls.reduceNew(settings.stream, parts, inputs, settings.axes, settings.keepDims);
  }

  /**
   * Writes the reduction, without waiting.
   * @param output the array that is written
   * @param inputs arrays, which broadcast, and numbers
   * @return {@code output}
   */
  public NDArray reduceInto(NDArray output, Object... inputs) {
    reduceInto(new NDArray[] {output}, inputs);
    return output;
  }

  /**
   * Writes each component of the reduction, without waiting.
   * @param outputs one for each component
   * @param inputs arrays, which broadcast, and numbers
   */
  public void reduceInto(NDArray[] outputs, Object... inputs) {
    Calls.reduce(settings.stream, parts, inputs, settings.axes, settings.keepDims, outputs);
  }

  /**
   * {@return a new array of each prefix's result}
   * @param inputs arrays, which broadcast, and numbers
   */
  public NDArray scan(Object... inputs) {
    return Marshal.only(scanTuple(inputs), "scanTuple");
  }

  /**
   * {@return a new array for each component of each prefix's result}
   * @param inputs arrays, which broadcast, and numbers
   */
  public NDArray[] scanTuple(Object... inputs) {
    return Calls.scanNew(settings.stream, parts, inputs, scanAxis(), settings.exclusive);
  }

  /**
   * Writes each prefix's result.
   * @param output the array that is written, which may also be an input
   * @param inputs arrays, which broadcast, and numbers
   * @return {@code output}
   */
  public NDArray scanInto(NDArray output, Object... inputs) {
    scanInto(new NDArray[] {output}, inputs);
    return output;
  }

  /**
   * Writes each component of each prefix's result.
   * @param outputs one for each component
   * @param inputs arrays, which broadcast, and numbers
   */
  public void scanInto(NDArray[] outputs, Object... inputs) {
    Calls.scan(settings.stream, parts, inputs, scanAxis(), settings.exclusive, outputs);
  }

  private Fold with(Consumer<Settings> change) {
    Settings next = settings.copy();
    change.accept(next);
    return new Fold(next);
  }

  private long scanAxis() {
    if (settings.axes.length <= 1) return settings.axes.length == 0 ? 0 : settings.axes[0];
    throw new BallastException.InvalidArgument("a scan takes one axis, but the fold has " + settings.axes.length);
  }

  /** The library takes one list of captures for all three lambdas, so they are renumbered. */
  private static byte[] join(Lambda lambda, List<Object> captures) {
    int first = captures.size();
    Collections.addAll(captures, lambda.captures);
    return Marshal.text(CAPTURE.matcher(lambda.text).replaceAll(capture -> {
      BigInteger position = new BigInteger(capture.group(1));
      if (position.compareTo(BigInteger.valueOf(lambda.captures.length)) >= 0) {
        throw new BallastException.InvalidExpression("`" + lambda + "` uses " + capture.group() + ", but has "
            + lambda.captures.length + " captures: give them with Lambda.of(text, captures)");
      }
      return Matcher.quoteReplacement("$" + (first + position.intValue()));
    }));
  }
}
