import ballast.DType;
import ballast.Device;
import ballast.NDArray;
import com.sun.management.ThreadMXBean;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.RandomAccessFile;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** Times calls from Java. managed.py describes the requests. */
final class Runner {
  private final NDArray arena;
  private final Map<String, String> arguments = new HashMap<>();

  private Runner(ByteBuffer memory) {
    arena = Device.cpu().borrow(memory.order(ByteOrder.nativeOrder()), DType.UINT8);
  }

  public static void main(String[] paths) throws IOException {
    try (var file = new RandomAccessFile(paths[0], "rw")) {
      new Runner(file.getChannel().map(FileChannel.MapMode.READ_WRITE, 0, file.length())).serve();
    }
  }

  private void serve() throws IOException {
    var requests = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
    var threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    Runnable call = null;
    for (String line = requests.readLine(); line != null; line = requests.readLine()) {
      String[] words = line.split(" ");
      if (words[0].equals("run")) {
        long bytes = threads.getCurrentThreadAllocatedBytes();
        long nanoseconds = time(call, Integer.parseInt(words[1]));
        bytes = threads.getCurrentThreadAllocatedBytes() - bytes;
        System.out.println(nanoseconds + " " + bytes);
      } else {
        for (int i = 1; i < words.length; i += 2) arguments.put(words[i], words[i + 1]);
        call = Routines.prepare(words[0], this);
      }
    }
  }

  private static long time(Runnable call, int count) {
    long start = System.nanoTime();
    for (int i = 0; i < count; i++) call.run();
    return System.nanoTime() - start;
  }

  NDArray array(String name) {
    String[] parts = arguments.get(name).split(":", -1);
    return arena.view(constant(DType.class, parts[0]), Long.parseLong(parts[1]), list(parts[2]), list(parts[3]));
  }

  <E extends Enum<E>> E flag(Class<E> type, String name) {
    return constant(type, arguments.get(name));
  }

  double real(String name) {
    return Double.parseDouble(arguments.get(name));
  }

  long integer(String name) {
    return Long.parseLong(arguments.get(name));
  }

  boolean truth(String name) {
    return Boolean.parseBoolean(arguments.get(name));
  }

  long[] axes(String name) {
    return new long[] {integer(name)};
  }

  private static <E extends Enum<E>> E constant(Class<E> type, String name) {
    return Enum.valueOf(type, name.toUpperCase(Locale.ROOT));
  }

  private static long[] list(String text) {
    return text.isEmpty() ? new long[0] : Arrays.stream(text.split(",")).mapToLong(Long::parseLong).toArray();
  }
}
