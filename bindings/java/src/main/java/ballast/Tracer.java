package ballast;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Calls a function once, on placeholders, and writes what it built as the text of a lambda. */
final class Tracer {
  private static final String PARAMETER = "@";
  private static final int LONGEST_INLINED = 120; // which also bounds the nesting

  private final Map<Term, String> texts = new HashMap<>();
  private final List<Object> captures = new ArrayList<>();
  private final StringBuilder locals = new StringBuilder();
  private final boolean literals;

  private Tracer(boolean literals) {
    this.literals = literals;
  }

  /** Numbers become captures, unless they are to be literals. */
  static Lambda trace(int arity, Function<List<Expr>, Term> function, boolean literals) {
    List<Expr> parameters = IntStream.range(0, arity).mapToObj(i -> new Expr(PARAMETER)).toList();
    Tracer tracer = new Tracer(literals);
    for (int i = 0; i < arity; i++) tracer.texts.put(parameters.get(i), i < 2 ? "ab".substring(i, i + 1) : "x" + i);
    String head = parameters.stream().map(tracer.texts::get).collect(Collectors.joining(", ", "(", ") => "));
    String result = tracer.write(Objects.requireNonNull(function.apply(parameters), "the function's result"));
    return Lambda.of(head + tracer.locals + result, tracer.captures.toArray());
  }

  private String write(Term result) {
    Map<Term, Integer> uses = countUses(result);
    for (Term term : uses.keySet().stream().sorted(Comparator.comparingLong(each -> each.serial)).toList()) {
      if (texts.containsKey(term)) continue;
      String text = spell(term);
      if (term != result && !term.operands.isEmpty() && (uses.get(term) > 1 || text.length() > LONGEST_INLINED)) {
        String name = "t" + texts.size();
        locals.append(name).append(" = ").append(text).append("; ");
        text = name;
      } else if (term != result && !term.operands.isEmpty() && !term.pattern.matches("\\w*\\(.*|#\\[.*")) {
        text = "(" + text + ")";
      }
      texts.put(term, text);
    }
    return texts.get(result);
  }

  private static Map<Term, Integer> countUses(Term result) {
    Map<Term, Integer> uses = new HashMap<>();
    for (Deque<Term> pending = new ArrayDeque<>(List.of(result)); !pending.isEmpty();) {
      Term term = pending.pop();
      if (uses.merge(term, 1, Integer::sum) == 1) pending.addAll(term.operands);
    }
    return uses;
  }

  private String spell(Term term) {
    if (term.pattern.equals(PARAMETER)) {
      throw new BallastException.InvalidExpression("the function uses a parameter of another traced function");
    }
    if (term instanceof Expr expr && expr.captured != null) {
      if (literals && expr.captured instanceof Number number) return literal(number);
      captures.add(expr.captured);
      return "$" + (captures.size() - 1);
    }
    String[] pieces = term.pattern.split("#", -1);
    StringBuilder text = new StringBuilder(pieces[0]);
    for (int i = 1; i < pieces.length; i++) text.append(texts.get(term.operands.get(i - 1))).append(pieces[i]);
    return text.toString();
  }

  private static String literal(Number number) {
    if (number instanceof Complex z) return "complex(" + literal(z.real()) + ", " + literal(z.imag()) + ")";
    boolean real = Marshal.kindOf(number, "combine") == ValueKind.REAL;
    String text = real ? Double.toString(number.doubleValue()) : number.toString();
    text = text.replace("Infinity", "inf").replace("NaN", "nan").replace('E', 'e');
    return text.startsWith("-") ? "(" + text + ")" : text;
  }
}
