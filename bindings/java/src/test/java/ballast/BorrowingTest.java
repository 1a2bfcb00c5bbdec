package ballast;

import static org.jocl.CL.CL_DEVICE_TYPE_ALL;
import static org.jocl.CL.CL_MEM_COPY_HOST_PTR;
import static org.jocl.CL.CL_MEM_READ_WRITE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.FloatBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_command_queue;
import org.jocl.cl_context;
import org.jocl.cl_device_id;
import org.jocl.cl_mem;
import org.jocl.cl_platform_id;
import org.junit.jupiter.api.Test;

class BorrowingTest extends Scoped {
  private final Device cpu = Device.cpu();

  @Test
  void joclAllocatesBallastSolvesAndJoclReads() {
    Devices.available("opencl"); // first, so that the driver's signal handlers are undone
    CL.setExceptionsEnabled(true);
    cl_platform_id[] platforms = new cl_platform_id[1];
    cl_device_id[] devices = new cl_device_id[1];
    CL.clGetPlatformIDs(1, platforms, null);
    CL.clGetDeviceIDs(platforms[0], CL_DEVICE_TYPE_ALL, 1, devices, null);
    cl_context context = CL.clCreateContext(null, 1, devices, null, null, null);
    cl_command_queue queue = CL.clCreateCommandQueueWithProperties(context, devices[0], null, null);
    float o = Float.NaN; // neither read nor written
    float[] data = {o, 1, 2, 3, o, o, -1, -2, o, o, o, 1, o, -1, -1, 0.5f, o};
    cl_mem buffer =
        CL.clCreateBuffer(context, CL_MEM_READ_WRITE | CL_MEM_COPY_HOST_PTR, 4L * data.length, Pointer.to(data), null);

    Scope.run(() -> {
      Device device = Device.borrowOpenCl(queue.getNativePointer());
      NDArray all = device.borrow(buffer.getNativePointer(), DType.FLOAT32, data.length);
      NDArray b = all.matrix(Order.COLUMN_MAJOR, 3, 1, 13, 3);
      Blas.trsm(Side.LEFT, Uplo.LOWER, Op.NONE, Diag.NON_UNIT, 1, all.matrix(Order.COLUMN_MAJOR, 3, 3, 1, 4), b);

      assertEquals(context.getNativePointer(), device.nativeContext());
      assertEquals(queue.getNativePointer(), device.defaultStream().nativeQueue());
      assertEquals(buffer.getNativePointer(), b.nativeMemory());
      assertEquals(13, b.nativeOffset());
      assertRefused(BallastException.class, "bytes", () -> device.borrow(buffer.getNativePointer(), DType.FLOAT32, 99));
      assertRefused(BallastException.class, "context",
          () -> Devices.open("opencl").borrow(buffer.getNativePointer(), DType.FLOAT32, 1));
    });

    ByteBuffer read = ByteBuffer.allocateDirect(4 * data.length).order(ByteOrder.nativeOrder());
    CL.clEnqueueReadBuffer(queue, buffer, true, 0, read.capacity(), Pointer.to(read), 0, null, null);
    data[15] = 1.5f;
    assertEquals(FloatBuffer.wrap(data), read.asFloatBuffer());
    CL.clReleaseMemObject(buffer);
    CL.clReleaseCommandQueue(queue);
    CL.clReleaseContext(context);
  }

  @OnEachDevice
  void ourOwnMemoryCanBeBorrowedBackAndIsReleasedOnce(String name) {
    Device device = Devices.open(name);
    NDArray owner = device.upload(new float[] {1, 2, 3});
    owner.synchronize();
    AtomicInteger releases = new AtomicInteger();
    Scope.run(() -> {
      NDArray borrowed = device.borrow(owner.nativeMemory(), DType.FLOAT32, 3, true, releases::incrementAndGet);
      NDArray view = borrowed.slice(0, 1, 3);
      borrowed.close();
      assertArrayEquals(new float[] {2, 3}, view.toFloatArray());
      assertRefused(BallastException.class, "read-only", () -> view.write(new float[2]));
      assertEquals(0, releases.get());
    });
    device.synchronize();
    assertRefused(BallastException.class, "null",
        () -> device.borrow(0, DType.FLOAT32, 1, false, releases::incrementAndGet));
    assertEquals(1, releases.get());
  }

  @Test
  void aDirectBufferIsSharedAndKeptAlive() {
    ByteBuffer buffer = ByteBuffer.allocateDirect(1 << 22).order(ByteOrder.nativeOrder());
    NDArray shared = cpu.borrow(buffer.position(8), DType.FLOAT64).assign(2);
    assertEquals(0, buffer.getDouble(0));
    assertEquals(2, buffer.getDouble(8));
    assertTrue(cpu.borrow(buffer.asReadOnlyBuffer(), DType.UINT8).isReadOnly());
    buffer = null;
    System.gc();
    assertEquals(2.0 * shared.size(), shared.sum());
    assertRefused(BallastException.InvalidArgument.class, "direct",
        () -> cpu.borrow(ByteBuffer.allocate(8), DType.UINT8));
  }
}
