package ballast;

import static org.junit.jupiter.api.Assumptions.abort;

import java.util.ArrayList;
import java.util.List;

/** The devices under test. BALLAST_TEST_DEVICES chooses them, and BALLAST_REQUIRE names those that must exist. */
final class Devices {
  private Devices() {}

  static List<String> names() {
    List<String> names = new ArrayList<>(listedIn("BALLAST_TEST_DEVICES"));
    if (!names.isEmpty()) return names;
    names.addAll(Device.names());
    for (String backend : List.of("opencl", "cuda")) {
      if (names.stream().noneMatch(name -> name.startsWith(backend))) names.add(backend);
    }
    return names;
  }

  static Device open(String name) {
    try {
      return Device.open(name);
    } catch (BallastException.Unavailable missing) {
      if (listedIn("BALLAST_REQUIRE").contains(name.split(":")[0])) throw missing;
      return abort(name + " is not available");
    }
  }

  /** For a program that opens the device itself. */
  static String available(String name) {
    open(name).close();
    return name;
  }

  private static List<String> listedIn(String variable) {
    String value = System.getenv().getOrDefault(variable, "");
    return value.isEmpty() ? List.of() : List.of(value.split(","));
  }
}
