package ballast;

import java.lang.ref.Reference;
import java.util.Arrays;

/**
 * Copies between host data and arrays. Java's heap may move while a device is waited for, so heap data goes through an
 * array on the CPU, where it is also converted. Only a direct buffer is handed to the library as it lies.
 */
final class Transfers {
  private Transfers() {}

  static NDArray upload(Device device, Object data, DType dtype, long[] shape) {
    HostData host = new HostData(data, dtype);
    DType wanted = dtype != null ? dtype : host.dtype();
    try (Scope scope = Scope.open()) {
      Device cpu = Device.cpu();
      NDArray dense = device.equals(cpu) && !device.isClosed() ? stage(cpu, host, wanted) : null;
      if (dense == null) dense = write(null, device.empty(wanted, host.shape()), host);
      return scope.keep(shape == null ? dense : dense.reshape(shape));
    }
  }

  static NDArray write(DeviceStream stream, NDArray array, HostData host) {
    checkFit(array, host);
    if (host.dtype() == array.dtype() && host.address() != 0) {
      Calls.arrayWrite(stream, array, host.address(), array.layout().bytes());
      Reference.reachabilityFence(host);
      return array;
    }
    try (Device cpu = Device.cpu(); NDArray staged = stage(cpu, host, array.dtype())) {
      Calls.arrayWrite(stream, array, staged.layout().address(), staged.layout().bytes());
    }
    return array;
  }

  static void read(DeviceStream stream, NDArray array, HostData host) {
    if (Layout.partsOf(array.dtype()) > Layout.partsOf(host.dtype())) {
      throw new BallastException.DtypeMismatch(
          "the array is " + array.dtype() + ", and a target of " + host.dtype() + " has no imaginary parts");
    }
    checkFit(array, host);
    if (!host.isWritable()) {
      throw new BallastException.InvalidArgument("target must be a writable buffer, or an array of primitive numbers");
    }
    if (host.dtype() == array.dtype() && host.address() != 0) {
      Calls.arrayRead(stream, array, host.address(), array.layout().bytes());
      Reference.reachabilityFence(host);
      return;
    }
    Scope.run(() -> {
      NDArray staged = onHost(stream, array);
      if (staged.dtype() != host.dtype()) staged = staged.asType(host.dtype());
      staged.synchronize();
      host.copyFrom(staged.layout().address());
    });
  }

  /** A handle of our own, so that the memory stays even if another thread closes the array. */
  private static NDArray onHost(DeviceStream stream, NDArray array) {
    Device cpu = Device.cpu();
    boolean inPlace = stream == null && array.isContiguous() && array.layout().deviceId() == cpu.id();
    return inPlace ? array.reshape(array.size()) : Calls.arrayToDevice(stream, array, cpu);
  }

  private static NDArray stage(Device cpu, HostData host, DType dtype) {
    try (Scope scope = Scope.open()) {
      NDArray staged = cpu.empty(host.dtype(), host.shape());
      staged.synchronize();
      host.copyTo(staged.layout().address());
      if (host.dtype() != dtype) staged = staged.asType(dtype);
      staged.synchronize();
      return scope.keep(staged);
    }
  }

  /** Flat data fits any shape of its size. */
  private static void checkFit(NDArray array, HostData host) {
    long[] shape = host.shape();
    if (host.size() == array.size() && (shape.length <= 1 || host.size() == 0 || Arrays.equals(shape, array.shape()))) {
      return;
    }
    throw new BallastException.ShapeMismatch(
        "the host data has shape " + Arrays.toString(shape) + ", but the array has " + Arrays.toString(array.shape()));
  }
}
