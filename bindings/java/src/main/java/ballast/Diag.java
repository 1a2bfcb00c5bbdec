package ballast;

/** Whether a triangular matrix's diagonal is stored. */
public enum Diag {
  /** The diagonal is read. */
  NON_UNIT,
  /** The diagonal is taken as ones, and never read. */
  UNIT;

  boolean isUnit() {
    return this == UNIT;
  }
}
