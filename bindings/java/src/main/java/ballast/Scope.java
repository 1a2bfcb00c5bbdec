package ballast;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * Closes every resource that its thread makes while it is open, temporaries included. Scopes nest.
 *
 * <pre>{@code
 * NDArray centred = Scope.call(() -> x.minus(x.mean(0)).div(2));
 * }</pre>
 */
public final class Scope implements AutoCloseable {
  private static final ThreadLocal<Scope> INNERMOST = new ThreadLocal<>();

  private final Thread thread = Thread.currentThread();
  private final Scope outer = INNERMOST.get();
  private final List<Resource> resources = new ArrayList<>();
  private int pruneAt = 64;
  private boolean closed;

  private Scope() {}

  /** {@return a new scope, which this thread must close} */
  public static Scope open() {
    Scope scope = new Scope();
    INNERMOST.set(scope);
    return scope;
  }

  /**
   * Runs code in a scope of its own.
   * @param body the code
   */
  public static void run(Runnable body) {
    call(() -> {
      body.run();
      return null;
    });
  }

  /**
   * Runs code in a scope of its own. A resource that it returns stays open, as do those in an array or a list.
   * @param <T> the type of the result
   * @param body the code
   * @return its result
   */
  public static <T> T call(Supplier<T> body) {
    try (Scope scope = open()) {
      T result = body.get();
      scope.keepAll(result);
      return result;
    }
  }

  /**
   * Lets a resource outlive this scope, by passing it to the scope around it, if any.
   * @param <T> the kind of resource
   * @param resource one that was made in this scope; any other is left as it is
   * @return {@code resource}
   */
  public <T extends Resource> T keep(T resource) {
    checkThread();
    if (resources.removeIf(each -> each == resource) && outer != null) outer.add(resource);
    return resource;
  }

  /** Closes its resources, and any scope that is still open inside it. Closing again does nothing. */
  @Override
  public void close() {
    checkThread();
    if (closed) return;
    while (INNERMOST.get() != this) INNERMOST.get().close();
    closed = true;
    INNERMOST.set(outer);
    for (int i = resources.size() - 1; i >= 0; i--) resources.get(i).close();
    resources.clear();
  }

  static void adopt(Resource resource) {
    Scope scope = INNERMOST.get();
    if (scope != null) scope.add(resource);
  }

  /** Takes a resource out of the scope that just adopted it. */
  static <T extends Resource> T disown(T resource) {
    Scope scope = INNERMOST.get();
    if (scope != null) scope.resources.remove(scope.resources.lastIndexOf(resource));
    return resource;
  }

  private void add(Resource resource) {
    if (resources.size() >= pruneAt) {
      resources.removeIf(Resource::isClosed);
      pruneAt = Math.max(pruneAt, 2 * resources.size());
    }
    resources.add(resource);
  }

  private void keepAll(Object result) {
    if (result instanceof Resource resource) keep(resource);
    if (result instanceof Object[] array) for (Object each : array) keepAll(each);
    if (result instanceof List<?> list) list.forEach(this::keepAll);
  }

  private void checkThread() {
    if (Thread.currentThread() != thread) throw new IllegalStateException("the scope belongs to " + thread);
  }
}
