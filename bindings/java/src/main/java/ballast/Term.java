package ballast;

import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicLong;

/** What a traced function returns: an {@link Expr} or a {@link Condition}. It describes a value, and holds none. */
public abstract sealed class Term permits ExprMethods, Condition {
  private static final AtomicLong MADE = new AtomicLong();

  /** Its text, with a # for each operand. */
  final String pattern;
  final List<Term> operands;
  /** A term is made after its operands, so this orders a graph for writing. */
  final long serial = MADE.incrementAndGet();

  Term(String pattern, Term... operands) {
    this.pattern = pattern;
    this.operands = List.of(operands);
  }

  /**
   * {@return this value as another type}
   * @param dtype the type
   */
  public final Expr cast(DType dtype) {
    return new Expr(dtype.name().toLowerCase(Locale.ROOT) + "(#)", this);
  }
}
