using System.Runtime.InteropServices;
using Ballast.Examples;

namespace Ballast.Tests;

public static class CudaTests
{
    private const string Driver = "libcuda.so.1", LoseDevice = "cuda_standin_lose_device";

    // As ILGPU has it: a context that is not the primary one and stays current, and that context's null stream.
    public static unsafe void AClientsContextAndPointerAreBorrowed()
    {
        Runner.Open("cuda").Dispose();
        nint context, memory, current;
        Check.Equal(0, cuCtxCreate_v2(&context, 0, 0));
        Check.Equal(0, cuMemAlloc_v2(&memory, 3 * sizeof(float)));
        using (new Scope())
        {
            var device = Device.BorrowCuda(context);
            var x = device.Borrow<float>(memory, 3);
            x.CopyFrom([1, -7, 3]);
            Check.Equal(1, x.Iamax(device.Allocate<long>()).Item());
            Check.Equal((context, memory), (device.NativeContext, x.NativeMemory));
            FiveJobs.Run(device);
        }
        Check.Equal(0, cuCtxGetCurrent(&current));
        Check.Equal(context, current);
        Check.Same([0, 0], [cuMemFree_v2(memory), cuCtxDestroy_v2(context)]);
    }

    public static Task EverythingIsReleasedAfterTheDeviceIsLost()
    {
        Runner.Open("cuda").Dispose();
        return NativeLibrary.TryGetExport(NativeLibrary.Load(Driver), LoseDevice, out _)
            ? ProcessTests.RunSilently(LoseAndRelease, "cuda")
            : throw new SkipException(); // only the stand-in for the driver can lose a device on request
    }

    private static void LoseAndRelease(string name)
    {
        using (new Scope())
        {
            var device = Device.Open(name);
            var stream = device.CreateStream();
            var view = device.Allocate<float>(6).Fill(1, stream)[1..];
            stream.Record();
            Lose();
            Check.Throws<DeviceLostException>(() => view.ToArray());
            Check.Throws<DeviceLostException>(() => stream.GetAwaiter().GetResult());
        }
        Check.Equal(0, Library.LiveHandles);
    }

    [DllImport(Driver, EntryPoint = LoseDevice)]
    private static extern void Lose();

    [DllImport(Driver)]
    private static extern unsafe int cuCtxCreate_v2(nint* context, uint flags, int device);

    [DllImport(Driver)]
    private static extern unsafe int cuCtxGetCurrent(nint* context);

    [DllImport(Driver)]
    private static extern int cuCtxDestroy_v2(nint context);

    [DllImport(Driver)]
    private static extern unsafe int cuMemAlloc_v2(nint* memory, nuint bytes);

    [DllImport(Driver)]
    private static extern int cuMemFree_v2(nint memory);
}
