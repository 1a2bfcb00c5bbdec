package ballast;

/** A complex number. It converts to a primitive only where it is real, so that no part is lost silently. */
public final class Complex extends Number {
  private static final long serialVersionUID = 1;

  /** The real part. */
  private final double real;
  /** The imaginary part. */
  private final double imag;

  /**
   * Makes {@code real + imag * i}.
   * @param real the real part
   * @param imag the imaginary part
   */
  public Complex(double real, double imag) {
    this.real = real;
    this.imag = imag;
  }

  /**
   * {@return any number as a complex one}
   * @param number a real or complex number, such as the result of a dot product
   */
  public static Complex of(Number number) {
    return number instanceof Complex complex ? complex : new Complex(number.doubleValue(), 0);
  }

  /** {@return the real part} */
  public double real() {
    return real;
  }

  /** {@return the imaginary part} */
  public double imag() {
    return imag;
  }

  /**
   * {@return the real part}
   * @throws ArithmeticException if the imaginary part is not 0
   */
  @Override
  public double doubleValue() {
    if (imag != 0) throw new ArithmeticException(this + " is not real: use real() and imag()");
    return real;
  }

  @Override
  public float floatValue() {
    return (float) doubleValue();
  }

  @Override
  public long longValue() {
    return (long) doubleValue();
  }

  @Override
  public int intValue() {
    return (int) doubleValue();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Complex z && Double.compare(real, z.real) == 0 && Double.compare(imag, z.imag) == 0;
  }

  @Override
  public int hashCode() {
    return 31 * Double.hashCode(real) + Double.hashCode(imag);
  }

  @Override
  public String toString() {
    return real + (Double.compare(imag, 0) < 0 ? "" : "+") + imag + "i";
  }
}
