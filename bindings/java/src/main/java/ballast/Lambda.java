package ballast;

import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.Function;

/**
 * A pure function of elements, which runs on any device. It is immutable, and may be shared between threads. Its inputs
 * are arrays, which broadcast, and numbers.
 *
 * <pre>{@code
 * Lambda.of("x, y => $0*x + y", alpha).map(x, y);
 * Lambda.of((x, y) -> x.times(alpha).plus(y)).mapInto(y, x, y);
 * }</pre>
 */
public final class Lambda {
  final String text;
  final Object[] captures;
  private final DeviceStream stream;

  private Lambda(String text, Object[] captures, DeviceStream stream) {
    this.text = Objects.requireNonNull(text, "text");
    this.captures = captures;
    this.stream = stream;
  }

  /**
   * {@return the lambda of a text} It is checked when it is first used.
   * @param text such as {@code "x, y => abs(x - y)"}
   */
  public static Lambda of(String text) {
    return of(text, new Object[0]);
  }

  /**
   * {@return the lambda of a text} It is checked when it is first used.
   * @param text such as {@code "x, y => $0*x + y"}
   * @param captures the values of $0, $1, ...: numbers or arrays of rank 0
   */
  public static Lambda of(String text, Object... captures) {
    return new Lambda(text, captures.clone(), null);
  }

  /**
   * {@return the lambda that a function of one input builds}
   * @param function called once, now
   */
  public static Lambda of(Function<Expr, Term> function) {
    return of(1, x -> function.apply(x.get(0)));
  }

  /**
   * {@return the lambda that a function of two inputs builds}
   * @param function called once, now
   */
  public static Lambda of(BiFunction<Expr, Expr, Term> function) {
    return of(2, x -> function.apply(x.get(0), x.get(1)));
  }

  /**
   * {@return the lambda that a function of any number of inputs builds}
   * @param arity the number of inputs
   * @param function called once, now
   */
  public static Lambda of(int arity, Function<List<Expr>, Term> function) {
    return Tracer.trace(arity, function, false);
  }

  /**
   * {@return the same lambda, running on a stream}
   * @param stream the stream
   */
  public Lambda on(DeviceStream stream) {
    return new Lambda(text, captures, stream);
  }

  /**
   * {@return a new array of its value for each element}
   * @param inputs one for each parameter
   */
  public NDArray map(Object... inputs) {
    return Marshal.only(mapTuple(inputs), "mapTuple");
  }

  /**
   * {@return a new array for each component of its value}
   * @param inputs one for each parameter
   */
  public NDArray[] mapTuple(Object... inputs) {
    return Calls.mapNew(stream, text, inputs, captures);
  }

  /**
   * Writes its value for each element.
   * @param output the array that is written, which may also be an input
   * @param inputs one for each parameter
   * @return {@code output}
   */
  public NDArray mapInto(NDArray output, Object... inputs) {
    mapInto(new NDArray[] {output}, inputs);
    return output;
  }

  /**
   * Writes each component of its value for each element.
   * @param outputs one for each component
   * @param inputs one for each parameter
   */
  public void mapInto(NDArray[] outputs, Object... inputs) {
    Calls.map(stream, text, inputs, captures, outputs);
  }

  /** {@return its text} */
  @Override
  public String toString() {
    return text;
  }
}
