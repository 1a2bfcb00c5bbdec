package ballast;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import clojure.java.api.Clojure;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The examples and the guide check their own results. */
class ExamplesTest extends Scoped {
  @OnEachDevice
  void fiveJobs(String name) throws Exception {
    runMain(Class.forName("FiveJobs"), Devices.available(name));
  }

  @OnEachDevice
  void blockedCholesky(String name) throws Exception {
    runMain(Class.forName("Cholesky"), Devices.available(name));
  }

  @OnEachDevice
  void triangularSolveFromClojure(String name) {
    String script = Jvm.ROOT.resolve("bindings/java/examples/triangular_solve.clj").toString();
    Object run = Clojure.var("clojure.core", "load-string").invoke("""
        (fn [script device]
          (binding [*ns* (create-ns 'user), *command-line-args* [device]]
            (refer-clojure)
            (with-out-str (load-file script))))""");
    assertEquals(name + " [-1.0 -1.0 1.5]\n", Clojure.var("clojure.core", "apply")
        .invoke(run, List.of(script, Devices.available(name))));
  }

  /** Each block is a method's body. A line `code; // gives text` is checked against the value's text. */
  @Test
  void theGuideRuns(@TempDir Path folder) throws Exception {
    String guide = Files.readString(Jvm.ROOT.resolve("docs/java.md")) + Files.readString(Jvm.ROOT.resolve("README.md"));
    List<String> blocks = new ArrayList<>();
    Pattern.compile("```java\n(.*?)```", Pattern.DOTALL).matcher(guide).results().forEach(m -> blocks.add(m.group(1)));
    assertFalse(blocks.isEmpty());
    boolean hasOpenCl = Device.names().stream().anyMatch(name -> name.startsWith("opencl"));
    StringBuilder body = new StringBuilder();
    for (String block : blocks) {
      String checked = block.replaceAll("(?m)^( *)(.*); +// gives (.*)$", "$1check(\"$3\", $2);");
      body.append(block.contains("CL.") && !hasOpenCl ? "if (false) {\n" : "{\n").append(checked).append("}\n");
    }
    Path source = Files.writeString(folder.resolve("Guide.java"), """
        import ballast.*;
        import java.nio.*;
        import org.jocl.*;
        public class Guide {
          static void check(String expected, Object value) {
            String text = java.util.Arrays.deepToString(new Object[] {value});
            org.junit.jupiter.api.Assertions.assertEquals(expected, text.substring(1, text.length() - 1));
          }
          public static void main(String[] arguments) throws Exception {
            Device device = Device.cpu();
            %s
          }
        }""".formatted(body));
    assertNotNull(ToolProvider.getSystemJavaCompiler(), "the tests need a JDK");
    assertEquals(0, ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", source.toString()));
    try (URLClassLoader loader = new URLClassLoader(new URL[] {folder.toUri().toURL()})) {
      runMain(loader.loadClass("Guide"));
    }
  }

  private static void runMain(Class<?> program, String... arguments) throws Exception {
    program.getMethod("main", String[].class).invoke(null, (Object) arguments);
  }
}
