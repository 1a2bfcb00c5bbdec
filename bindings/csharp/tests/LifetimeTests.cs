using System.Runtime.CompilerServices;

namespace Ballast.Tests;

public static class LifetimeTests
{
    public static void UseAfterDisposeThrowsAndASecondDisposeDoesNothing(Device device)
    {
        var x = device.Allocate<float>(3);
        var stream = device.CreateStream();
        using var y = device.Allocate<float>(3);
        x.Dispose();
        stream.Dispose();
        Check.Throws<ObjectDisposedException>(() => x.Length);
        Check.Throws<ObjectDisposedException>(() => x + 1);
        Check.Throws<ObjectDisposedException>(() => y.Fill(0, stream));
        x.Dispose();
        Check.Equal("disposed array", x.ToString());
    }

    public static void ArraysOutliveTheirDevice(Device device) => Check.OnThreads(8, thread =>
    {
        var own = Device.Open(device.Name);
        DeviceArray<int>[] arrays = [.. Enumerable.Range(0, 20).Select(i => own.Upload<int>([thread, i]))];
        own.Dispose();
        Check.Collect();
        Check.Holds([thread, 19], arrays[19]);
    });

    public static void ANewThreadReadsWhatAnotherWrote(Device device)
    {
        using var x = device.Upload<int>([1, 2, 3]);
        Check.OnThreads(1, _ => Check.Holds([1, 2, 3], x));
    }

    public static void ManagedMemoryMayMove(Device device)
    {
        using var x = device.Upload(Enumerable.Range(0, 100).ToArray());
        for (int read = 0; read < 1000; read++)
        {
            if (read % 100 == 0)
            {
                Check.Collect();
            }
            Check.That(x.ToArray().SequenceEqual(Enumerable.Range(0, 100)));
        }
    }

    public static void DroppedArraysAndViewsStayWithinBoundedMemory(Device device)
    {
        const long Bytes = 256 << 20;
        [MethodImpl(MethodImplOptions.NoInlining)]
        void Drop(bool onlyAView)
        {
            var x = device.Allocate<byte>(Bytes);
            if (onlyAView)
            {
                _ = x[..1];
                x.Dispose();
            }
        }
        for (int i = 0; i < 24; i++)
        {
            Drop(onlyAView: i >= 12);
            Check.That(device.Statistics.BytesInUse <= 4 * Bytes);
        }
        Check.Collect();
        device.Trim();
        Check.Equal(0, device.Statistics.BytesCached);
    }

    public static void DisposalMayRaceWithUse(Device device)
    {
        for (int round = 0; round < 10; round++)
        {
            var x = device.Upload<int>([1, 2, 3]);
            Check.OnThreads(3, thread => Check.Throws<ObjectDisposedException>(() =>
            {
                for (int read = 0; ; read++)
                {
                    Check.Holds([1, 2, 3], x);
                    if (thread == 0 && read == 20)
                    {
                        x.Dispose();
                    }
                }
            }));
        }
    }

    public static async Task AScopeFollowsAwaitAndKeepsWhatItIsTold()
    {
        using var cpu = Device.Open("cpu");
        DeviceArray<int> kept, dropped;
        using (new Scope())
        {
            using (var inner = new Scope())
            {
                await Task.Yield();
                dropped = await Task.Run(() => cpu.Zeros<int>(1));
                kept = inner.Keep(dropped + 1);
            }
            Check.That(dropped.IsDisposed);
            Check.Holds([1], kept);
        }
        Check.That(kept.IsDisposed && !cpu.IsDisposed);
    }

    public static void AShortSoakLeaksNothing(Device device) => Soak(device, 5_000);

    [Long]
    public static void AMillionCallsLeakNothing(Device device) => Soak(device, 1_000_000);

    private static void Soak(Device device, int calls)
    {
        const int CallsInARound = 10;
        (long Handles, long DeviceBytes, long Resident) After(int rounds)
        {
            for (int round = 0; round < rounds; round++)
            {
                MixedCalls(device, round);
            }
            device.Synchronize();
            GC.Collect(GC.MaxGeneration, GCCollectionMode.Aggressive, blocking: true, compacting: true);
            GC.WaitForPendingFinalizers();
            return (Library.LiveHandles, device.Statistics.BytesInUse, Environment.WorkingSet);
        }
        var warm = After(calls / CallsInARound / 4);
        var end = After(calls / CallsInARound);
        Check.Equal((1, warm.DeviceBytes), (end.Handles, end.DeviceBytes)); // the one handle is the device's
        Check.That(end.Resident - warm.Resident < 32 << 20, $"memory is flat: {warm.Resident} to {end.Resident}");
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static void MixedCalls(Device device, int round)
    {
        using var a = device.Upload<float>([1, 0, round % 8, 1], 2, 2);
        using var square = Blas.Gemm(a, a);
        var flat = square.Reshape(4); // left to the collector
        Check.Equal(2f + 4 * (round % 8) * (round % 8), flat.Reduce(v => v * v, (x, y) => x + y, 0f));
        Check.Equal(2f * (round % 8), square[1, 0]);
        Check.Throws<ShapeMismatchException>(() => a.Reshape(3));
        using var stream = device.DefaultStream;
        using var reached = stream.Record();
        reached.Synchronize();
    }
}
