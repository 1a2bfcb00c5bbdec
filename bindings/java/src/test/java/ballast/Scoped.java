package ballast;

import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.function.Executable;

/** Tests whose resources are closed for them. */
abstract class Scoped {
  private Scope scope;

  @BeforeEach
  void openScope() {
    scope = Scope.open();
  }

  @AfterEach
  void closeScope() {
    scope.close();
  }

  static void assertRefused(Class<? extends Throwable> type, String words, Executable call) {
    String message = assertThrows(type, call).getMessage();
    assertTrue(message.contains(words), message);
  }
}
