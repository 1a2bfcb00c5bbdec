import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;

/** Runs LargeProduct twice, each time in a class loader of its own over the class path given as arguments. */
public final class TwoLoaders {
  public static void main(String[] arguments) throws Exception {
    URL[] path = {Path.of(arguments[0]).toUri().toURL(), Path.of(arguments[1]).toUri().toURL()};
    try (var first = new URLClassLoader(path, null); var second = new URLClassLoader(path, null)) {
      for (ClassLoader loader : new ClassLoader[] {first, second}) {
        loader.loadClass("LargeProduct").getMethod("main", String[].class).invoke(null, (Object) new String[0]);
      }
    }
  }
}
