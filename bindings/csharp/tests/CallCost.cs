using System.Diagnostics;
using System.Runtime.InteropServices;

namespace Ballast.Tests;

/// <summary>Times an 8x8 GEMM through Ballast beside OpenBLAS called directly.</summary>
internal static unsafe class CallCost
{
    private const int Size = 8, Calls = 20_000, RowMajor = 101, NoTranspose = 111;

    internal static void Measure(string openBlas)
    {
        nint library = NativeLibrary.Load(openBlas);
        var sgemm =
            (delegate* unmanaged<int, int, int, int, int, int, float, nint, int, nint, int, float, nint, int, void>)(
            NativeLibrary.TryGetExport(library, "scipy_cblas_sgemm", out nint prefixed)
                ? prefixed
                : NativeLibrary.GetExport(library, "cblas_sgemm"));
        using var scope = new Scope();
        var cpu = Device.Open("cpu");
        DeviceArray<float> a = cpu.Full(1f, Size, Size), b = a.Copy(), c = a.Copy();
        (nint x, nint y, nint z) = (a.NativeMemory, b.NativeMemory, c.NativeMemory);
        double ours = double.MaxValue, theirs = double.MaxValue;
        for (int round = 0; round < 300; round++)
        {
            ours = Math.Min(ours, Nanoseconds(() => Blas.Gemm(a, b, c)));
            theirs = Math.Min(theirs, Nanoseconds(
                () => sgemm(RowMajor, NoTranspose, NoTranspose, Size, Size, Size, 1, x, Size, y, Size, 0, z, Size)));
        }
        Console.WriteLine($"8x8 GEMM from C#: Ballast {ours:F0} ns, OpenBLAS {theirs:F0} ns");
    }

    private static double Nanoseconds(Action call)
    {
        long start = Stopwatch.GetTimestamp();
        for (int i = 0; i < Calls; i++)
        {
            call();
        }
        return Stopwatch.GetElapsedTime(start).TotalNanoseconds / Calls;
    }
}
