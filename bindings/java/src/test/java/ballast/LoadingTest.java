package ballast;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.Stream;
import java.util.zip.Deflater;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LoadingTest {
  @TempDir static Path folder;
  private static String withNatives;

  /** A product that is OpenBLAS's, from two class loaders that are alive together. */
  public static final class TwoLoaders {
    private TwoLoaders() {}

    public static void main(String[] arguments) throws Exception {
      List<URL> urls = new ArrayList<>();
      for (String entry : System.getProperty("java.class.path").split(File.pathSeparator)) {
        urls.add(Path.of(entry).toUri().toURL());
      }
      try (var first = new URLClassLoader(urls.toArray(URL[]::new), null);
          var second = new URLClassLoader(urls.toArray(URL[]::new), null)) {
        for (ClassLoader loader : List.of(first, second, first)) {
          System.out.println(loader.loadClass(TwoLoaders.class.getName()).getMethod("product").invoke(null));
        }
      }
    }

    public static Number product() {
      NDArray ones = Device.cpu().ones(DType.FLOAT32, 512, 512);
      try {
        return Blas.gemm(ones, ones.slice(0, 0, 1)).item();
      } catch (BallastException.ShapeMismatch ofThisLoader) {
        return Blas.gemm(ones, ones).get(0, 0);
      }
    }
  }

  @BeforeAll
  static void packNatives() throws IOException {
    Path jar = Files.createDirectory(folder.resolve("with space")).resolve("natives.jar");
    try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar))) {
      out.setLevel(Deflater.NO_COMPRESSION);
      for (String name : List.of("libballast.so.1", "libballast_jni.so", "ballast_libs/libscipy_openblas.so")) {
        if (!Files.exists(Jvm.NATIVES.resolve(name))) continue; // a build on the system's OpenBLAS has no copy
        out.putNextEntry(new JarEntry("ballast/natives/linux-amd64/" + name));
        Files.copy(Jvm.NATIVES.resolve(name), out);
      }
    }
    withNatives = Jvm.CLASS_PATH + File.pathSeparator + jar;
  }

  @Test
  void twoClassLoadersUnpackTheJarAndLeaveNothing(@TempDir Path temporary) throws Exception {
    runFromJar(temporary, temporary);
  }

  @Test
  void twoClassLoadersShareANamedFolder() throws Exception {
    assertEquals("512.0\n".repeat(3), Jvm.run(TwoLoaders.class));
  }

  @Test
  void theTemporaryFolderMayBeMissing(@TempDir Path home) throws Exception {
    runFromJar(Path.of("/dev/null"), home);
  }

  @Test
  void theTemporaryFolderMayForbidExecution(@TempDir Path home) throws Exception {
    assumeTrue(Files.readString(Path.of("/proc/mounts")).matches("(?s).* /dev/shm \\S+ \\S*noexec.*"),
        "/dev/shm is not mounted noexec");
    Path temporary = Files.createTempDirectory(Path.of("/dev/shm"), "ballast-test-");
    runFromJar(temporary, home);
    Files.delete(temporary);
  }

  @Test
  void anOlderLibraryIsRefused() {
    assertEquals(NativeLibrary.versionText(Version.NUMBER), Ballast.version());
    String message =
        assertThrows(UnsatisfiedLinkError.class, () -> NativeLibrary.checkVersion(1002, 1002003)).getMessage();
    assertTrue(message.contains("1.2.3") && message.contains("0.1.2"), message);
  }

  private static void runFromJar(Path temporary, Path home) throws Exception {
    String output = Jvm.run(List.of("-Xcheck:jni", "-Djava.io.tmpdir=" + temporary, "-Duser.home=" + home, "-cp",
        withNatives, TwoLoaders.class.getName()));
    assertTrue(output.endsWith("512.0\n".repeat(3)) && !output.contains("native method"), output);
    try (Stream<Path> left = Files.list(home)) {
      assertEquals(List.of(), left.toList());
    }
  }
}
