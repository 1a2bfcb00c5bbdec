package ballast;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs a program in a JVM of its own. */
final class Jvm {
  static final Path ROOT = Path.of(System.getProperty("ballast.root"));
  static final Path NATIVES = Path.of(System.getProperty("ballast.natives"));
  static final String CLASS_PATH = System.getProperty("java.class.path");

  private Jvm() {}

  /** With the class path and natives of this one. */
  static String run(Class<?> program, String... arguments) throws IOException, InterruptedException {
    List<String> words = new ArrayList<>(List.of("-Dballast.natives=" + NATIVES, "-cp", CLASS_PATH, program.getName()));
    words.addAll(List.of(arguments));
    return run(words);
  }

  /** Checks that it ends with code 0, and returns all that it printed. */
  static String run(List<String> words) throws IOException, InterruptedException {
    List<String> command = new ArrayList<>(List.of(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
        "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData", "--enable-native-access=ALL-UNNAMED"));
    command.addAll(words);
    Path log = Files.createTempFile("ballast-test-", ".log");
    ProcessBuilder builder = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile());
    builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS")); // they are printed
    Process process = builder.start();
    try {
      assertTrue(process.waitFor(5, TimeUnit.MINUTES), "it did not end");
      String output = new String(Files.readAllBytes(log), UTF_8);
      assertEquals(0, process.exitValue(), output);
      return output;
    } finally {
      process.destroyForcibly();
      Files.delete(log);
    }
  }
}
