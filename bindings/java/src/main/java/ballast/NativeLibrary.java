package ballast;

import java.io.IOException;
import java.io.InputStream;
import java.net.JarURLConnection;
import java.net.URISyntaxException;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/**
 * Loads the JNI library, which brings libballast with it. A file can belong to only one class loader, so each unpacks a
 * copy of its own, into a private folder that it deletes at once. They all share the first libballast.
 */
final class NativeLibrary {
  private static final String PROPERTY = "ballast.natives";
  private static final String JNI = System.mapLibraryName("ballast_jni");
  private static final String PLATFORM =
      System.getProperty("os.name").toLowerCase(Locale.ROOT) + "-" + System.getProperty("os.arch");
  private static final String PREFIX = "ballast/natives/" + PLATFORM + "/";

  private interface Unpacker {
    void into(Path folder) throws IOException;
  }

  private NativeLibrary() {}

  static void load() {
    String folder = System.getProperty(PROPERTY);
    if (folder == null) {
      loadFromClassPath();
    } else {
      loadFrom(Path.of(folder).toAbsolutePath());
    }
    checkVersion(Native.version(), Version.NUMBER);
  }

  /** The ABI only grows, so a later library serves too. */
  static void checkVersion(long found, long needed) {
    if (found >= needed) return;
    throw new UnsatisfiedLinkError(
        "this jar needs libballast " + versionText(needed) + " or later, but the process has " + versionText(found));
  }

  static String versionText(long version) {
    return version / 1_000_000 + "." + version / 1000 % 1000 + "." + version % 1000;
  }

  private static void loadFrom(Path folder) {
    Path jni = folder.resolve(JNI);
    try {
      System.load(jni.toString());
    } catch (UnsatisfiedLinkError failure) {
      if (!String.valueOf(failure.getMessage()).contains("another classloader")) throw failure;
      loadCopy(copy -> Files.copy(jni, copy.resolve(JNI)));
    }
  }

  private static void loadFromClassPath() {
    URL url = NativeLibrary.class.getResource("/" + PREFIX + JNI);
    if (url == null) {
      throw new UnsatisfiedLinkError("this jar has no natives for " + PLATFORM + ": set -D" + PROPERTY
          + " to the folder that holds " + JNI);
    }
    try {
      if (url.getProtocol().equals("file")) {
        loadFrom(Path.of(url.toURI()).getParent());
      } else {
        loadCopy(folder -> unpack(url, folder));
      }
    } catch (URISyntaxException failure) {
      throw new UnsatisfiedLinkError(failure.toString());
    }
  }

  /** A temporary folder may be full, or forbid execution, so others are tried after it. */
  private static void loadCopy(Unpacker unpacker) {
    Set<String> parents = new LinkedHashSet<>();
    Stream.of(System.getProperty("java.io.tmpdir"), System.getenv("XDG_RUNTIME_DIR"), System.getProperty("user.home"),
        "/var/tmp", "/dev/shm").filter(Objects::nonNull).forEach(parents::add);
    StringBuilder tried = new StringBuilder();
    for (String parent : parents) {
      try {
        loadCopy(unpacker, Files.createTempDirectory(Path.of(parent).toRealPath(), "ballast-"));
        return;
      } catch (IOException | InvalidPathException | UnsatisfiedLinkError failure) {
        tried.append("\n  ").append(parent).append(": ").append(failure);
      }
    }
    throw new UnsatisfiedLinkError("Ballast's natives could not be loaded. Unpack " + PREFIX + " from the jar"
        + ", and set -D" + PROPERTY + " to that folder. Tried:" + tried);
  }

  private static void loadCopy(Unpacker unpacker, Path folder) throws IOException {
    try {
      unpacker.into(folder);
      System.load(folder.resolve(JNI).toString());
      for (Path file : contents(folder)) {
        boolean openedLater = !folder.equals(file.getParent()) && file.toString().endsWith(".so");
        if (openedLater) Native.preload(Marshal.text(folder.relativize(file).toString()));
      }
    } finally {
      // NFS keeps a loaded file's folder until the process ends, which is no reason to fail.
      for (Path file : contents(folder)) file.toFile().delete();
    }
  }

  private static void unpack(URL url, Path folder) throws IOException {
    if (!(url.openConnection() instanceof JarURLConnection connection)) throw new IOException(url + " is not in a jar");
    connection.setUseCaches(false);
    String prefix = connection.getEntryName().substring(0, connection.getEntryName().length() - JNI.length());
    try (JarFile jar = connection.getJarFile()) {
      for (JarEntry entry : jar.stream().filter(e -> !e.isDirectory() && e.getName().startsWith(prefix)).toList()) {
        Path file = folder.resolve(entry.getName().substring(prefix.length()));
        Files.createDirectories(file.getParent());
        try (InputStream bytes = jar.getInputStream(entry)) {
          Files.copy(bytes, file);
        }
      }
    }
  }

  /** Each folder comes after what it holds. */
  private static List<Path> contents(Path folder) throws IOException {
    try (Stream<Path> paths = Files.walk(folder)) {
      return paths.sorted(Comparator.reverseOrder()).toList();
    }
  }
}
