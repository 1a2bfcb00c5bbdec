using System.Runtime.InteropServices;

namespace Ballast.Tests;

public static unsafe class BorrowingTests
{
    public static void AClientAllocatesBallastSolvesAndTheClientReads()
    {
        Runner.Open("opencl").Dispose();
        nint platform, hardware;
        Check.Equal(0, clGetPlatformIDs(1, &platform, null));
        Check.Equal(0, clGetDeviceIDs(platform, AnyDeviceType, 1, &hardware, null));
        nint context = clCreateContext(0, 1, &hardware, 0, 0, null);
        nint queue = clCreateCommandQueue(context, hardware, 0, null);
        // Column-major with a leading dimension of 4, and the right-hand side at offset 12.
        float* host = stackalloc float[15] { 1, 2, 3, 9, 9, -1, -2, 9, 9, 9, 1, 9, -1, -1, 0.5f };
        nint memory = clCreateBuffer(context, CopyHostPointer, 15 * sizeof(float), host, null);

        using (new Scope())
        {
            var device = Device.BorrowOpenCL(queue);
            var buffer = device.Borrow<float>(memory, 15);
            Blas.Trsm(buffer.View([3, 3], [1, 4]), buffer.View([3, 1], [1, 3], offset: 12), Uplo.Lower);
            Check.Equal((context, queue), (device.NativeContext, device.DefaultStream.NativeQueue));
            Check.Equal(memory, buffer.NativeMemory);
            Check.Throws<BallastException>(() => device.Borrow<float>(memory, 16, released: () => { }));
        }

        Check.Equal(0, clEnqueueReadBuffer(queue, memory, 1, 0, 15 * sizeof(float), host, 0, 0, 0));
        Check.Same([9, -1, -1, 1.5f], new Span<float>(host + 11, 4).ToArray());
        Check.Same([0, 0, 0], [clReleaseMemObject(memory), clReleaseCommandQueue(queue), clReleaseContext(context)]);
    }

    public static void AClientReadsOurMemoryOnOurQueue()
    {
        using var scope = new Scope();
        var device = Runner.Open("opencl");
        var stream = device.CreateStream();
        var x = device.Full(7f, 4);
        x.HandOver(stream);
        float last;
        Check.Equal(0, clEnqueueReadBuffer(stream.NativeQueue, x.NativeMemory, 1, 12, sizeof(float), &last, 0, 0, 0));
        Check.Equal(7, last);
    }

    public static void TheLenderHearsWhenTheLastViewIsGone()
    {
        using var cpu = Device.Open("cpu");
        using var released = new ManualResetEventSlim();
        float* host = stackalloc float[3] { 1, 2, 3 };
        var whole = cpu.Borrow<float>((nint)host, 3, released: released.Set);
        using (var tail = whole[1..])
        {
            whole.Dispose();
            tail.Scal(10).Synchronize();
            Check.That(!released.IsSet && host[2] == 30);
        }
        Check.That(released.Wait(TimeSpan.FromMinutes(1)));
        using var frozen = cpu.Borrow<float>((nint)host, 3, readOnly: true);
        Check.Throws<BallastException>(() => frozen.Fill(0), "read-only");
    }

    private const string OpenCL = "libOpenCL.so.1";
    private const ulong AnyDeviceType = 0xFFFFFFFF, CopyHostPointer = 1 << 5;

    [DllImport(OpenCL)]
    private static extern int clGetPlatformIDs(uint capacity, nint* platforms, uint* count);

    [DllImport(OpenCL)]
    private static extern int clGetDeviceIDs(nint platform, ulong type, uint capacity, nint* devices, uint* count);

    [DllImport(OpenCL)]
    private static extern nint clCreateContext(
        nint options, uint count, nint* devices, nint notify, nint data, int* error);

    [DllImport(OpenCL)]
    private static extern nint clCreateCommandQueue(nint context, nint device, ulong options, int* error);

    [DllImport(OpenCL)]
    private static extern nint clCreateBuffer(nint context, ulong flags, nuint bytes, void* host, int* error);

    [DllImport(OpenCL)]
    private static extern int clEnqueueReadBuffer(
        nint queue, nint memory, uint blocking, nuint offset, nuint bytes, void* host, uint waits,
        nint events, nint done);

    [DllImport(OpenCL)]
    private static extern int clReleaseMemObject(nint memory);

    [DllImport(OpenCL)]
    private static extern int clReleaseCommandQueue(nint queue);

    [DllImport(OpenCL)]
    private static extern int clReleaseContext(nint context);
}
