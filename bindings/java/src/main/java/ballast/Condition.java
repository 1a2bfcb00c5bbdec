package ballast;

/** A truth value in a traced function. It is no {@code boolean}, so an {@code if} on it does not compile. */
public final class Condition extends Term {
  Condition(String pattern, Term... operands) {
    super(pattern, operands);
  }

  /**
   * {@return whether both hold}
   * @param other another condition
   */
  public Condition and(Condition other) {
    return new Condition("# && #", this, other);
  }

  /**
   * {@return whether either holds}
   * @param other another condition
   */
  public Condition or(Condition other) {
    return new Condition("# || #", this, other);
  }

  /** {@return the opposite} */
  public Condition not() {
    return new Condition("!#", this);
  }

  /**
   * {@return one of two values or tuples}
   * @param then the result where this holds
   * @param otherwise the result elsewhere
   */
  public Expr select(Expr then, Expr otherwise) {
    return new Expr("# ? # : #", this, then, otherwise);
  }

  /**
   * {@return a value or a number}
   * @param then the result where this holds
   * @param otherwise the result elsewhere
   */
  public Expr select(Expr then, Number otherwise) {
    return select(then, Expr.of(otherwise));
  }

  /**
   * {@return one of two numbers}
   * @param then the result where this holds
   * @param otherwise the result elsewhere
   */
  public Expr select(Number then, Number otherwise) {
    return select(Expr.of(then), otherwise);
  }
}
