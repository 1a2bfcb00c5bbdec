import ballast.DType;
import ballast.Device;
import ballast.NDArray;

public final class LargeProduct {
  public static void main(String[] arguments) {
    try (Device cpu = Device.open("cpu"); NDArray a = cpu.ones(DType.FLOAT32, 300, 300); NDArray c = a.matmul(a)) {
      if (c.toFloatArray()[7] != 300) throw new AssertionError("a large product is wrong");
    }
  }
}
