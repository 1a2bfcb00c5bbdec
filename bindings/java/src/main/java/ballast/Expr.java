package ballast;

import java.util.Collections;
import java.util.Objects;

/**
 * A number or a tuple in a traced function, such as {@code x -> x.times(x).plus(shift)}. Java numbers become arguments
 * of the kernel, so a new value compiles nothing.
 */
public final class Expr extends ExprMethods {
  /** The number or array that it stands for, if it is a capture. */
  final Object captured;

  Expr(String pattern, Term... operands) {
    super(pattern, operands);
    captured = null;
  }

  private Expr(Number captured) {
    super("");
    this.captured = Objects.requireNonNull(captured, "value");
  }

  private Expr(NDArray captured) {
    super("");
    this.captured = Objects.requireNonNull(captured, "value");
  }

  /**
   * {@return a number, which adopts the type of what it meets}
   * @param value the number
   */
  public static Expr of(Number value) {
    return new Expr(value);
  }

  /**
   * {@return a number that stays on the device} Only a map may use it.
   * @param value an array of rank 0
   */
  public static Expr of(NDArray value) {
    return new Expr(value);
  }

  /** {@return the element's row-major position: among the reduced axes in a reduction, along its axis in a scan} */
  public static Expr index() {
    return new Expr("index");
  }

  /**
   * {@return the element's position on one axis}
   * @param axis the axis
   */
  public static Expr index(int axis) {
    return new Expr("index(" + axis + ")");
  }

  /** {@return how many elements were reduced} Only a finish may use it. */
  public static Expr count() {
    return new Expr("count");
  }

  /**
   * {@return a tuple, which gives one output for each component}
   * @param components up to 8 values
   */
  public static Expr tuple(Term... components) {
    return new Expr("(" + String.join(", ", Collections.nCopies(components.length, "#")) + ")", components);
  }

  /**
   * {@return a complex value}
   * @param real its real part
   * @param imag its imaginary part
   */
  public static Expr complex(Expr real, Expr imag) {
    return new Expr("complex(#, #)", real, imag);
  }

  /**
   * {@return a component of this tuple}
   * @param component its position
   */
  public Expr get(int component) {
    return new Expr("#[" + component + "]", this);
  }

  /**
   * {@return a whole power} From -1 to 8 it is computed by products, with the same bits on every device.
   * @param exponent the exponent, which becomes part of the kernel
   */
  public Expr pow(int exponent) {
    return new Expr("# ** " + exponent, this);
  }

  /** {@return the real part} */
  public Expr real() {
    return new Expr("real(#)", this);
  }

  /** {@return the imaginary part} */
  public Expr imag() {
    return new Expr("imag(#)", this);
  }

  /**
   * {@return this value, kept within bounds}
   * @param low the least result
   * @param high the greatest result
   */
  public Expr clamp(Number low, Number high) {
    return new Expr("clamp(#, #, #)", this, of(low), of(high));
  }
}
