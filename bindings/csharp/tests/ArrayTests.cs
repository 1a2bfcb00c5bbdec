using System.Numerics;

namespace Ballast.Tests;

public static class ArrayTests
{
    public static void EveryElementTypeKeepsItsValues()
    {
        using var scope = new Scope();
        var cpu = Device.Open("cpu");
        void RoundTrip<T>(DType dtype, T first, T second) where T : unmanaged
        {
            var x = cpu.Upload<T>([first, second]);
            Check.Equal(dtype, x.DType);
            (x[0], x[1]) = (x[1], x[0]);
            Check.Holds([second, first], x);
            Check.Holds([default], cpu.Zeros<T>(1));
            Check.Holds([first], x[1..].Map(v => v));
            Check.Holds([second], x[1..].Map(v => second));
        }
        RoundTrip(DType.Float16, Half.MaxValue, Half.Epsilon);
        RoundTrip(DType.BFloat16, (BFloat16)1e30f, (BFloat16)(-0.1f));
        RoundTrip(DType.Float32, float.Epsilon, float.NaN);
        RoundTrip(DType.Float64, double.MaxValue, 0.1);
        RoundTrip(DType.Complex64, new Complex32(1, -2), new Complex32(0.1f, 3));
        RoundTrip(DType.Complex128, new Complex(1, -2), new Complex(0.1, 3));
        RoundTrip(DType.Int32, int.MinValue, int.MaxValue);
        RoundTrip(DType.Int64, long.MaxValue, long.MinValue);
        RoundTrip(DType.UInt32, 1u, uint.MaxValue);
        RoundTrip(DType.UInt64, 1ul, ulong.MaxValue);
        RoundTrip(DType.UInt8, (byte)1, byte.MaxValue);
        RoundTrip(DType.Bool, false, true);
        Check.Throws<DTypeMismatchException>(() => cpu.Allocate<decimal>(1), "Decimal");
    }

    public static void BFloat16RoundsAsTheLibraryDoes()
    {
        using var scope = new Scope();
        float[] values = [1.00390625f, 1.01171875f, 1.0039064f, float.MaxValue, -1e-40f, float.NaN];
        Check.Holds([.. values.Select(v => (BFloat16)v)], Device.Open("cpu").Upload(values).ConvertTo<BFloat16>());
    }

    public static void IndicesAndRangesMeanWhatTheyDoInCSharp()
    {
        using var scope = new Scope();
        var cpu = Device.Open("cpu");
        int[] host = [0, 1, 2, 3, 4];
        var x = cpu.Upload(host);
        Index[] ends = [.. host.Append(5).SelectMany(i => new Index[] { i, ^i })];
        foreach (Range range in ends.SelectMany(start => ends.Select(end => start..end)))
        {
            if (range.Start.GetOffset(5) > range.End.GetOffset(5))
            {
                Check.Throws<OutOfRangeException>(() => x[range]);
                continue;
            }
            Check.Holds(host[range], x[range]);
            Check.Holds([.. host[range].Reverse().Where((_, i) => i % 2 == 0)], x[Slice.Of(range, -2)]);
        }
        Check.Holds([4], x[Slice.Of(.., long.MinValue)]);
        Check.Throws<OutOfRangeException>(() => x[^0], "index ^0");
        Check.Throws<OutOfRangeException>(() => x[-1]);
        Check.Throws<OutOfRangeException>(() => x[..6], "range 0..6");

        var a = cpu.Sequence<int>(6).Reshape(2, 3);
        a[0, ^1] += 10;
        a[1, ..2] = x[3..];
        a[.., 0] *= -1;
        Check.Same([0, 1, 12, -3, 4, 5], a.ToArray2D().Cast<int>());
        Check.Holds([0, 4], a.Diagonal());
        Check.Throws<OutOfRangeException>(() => a[0], "[i, ..]");
    }

    public static void OperatorsMeanWhatTheyDoOnOneElement()
    {
        using var scope = new Scope();
        var cpu = Device.Open("cpu");
        var x = cpu.Upload<int>([7, -7]);
        Check.Holds([3, -3], x / 2);
        Check.Holds([1, -1], x % 2);
        Check.Holds([-55, -41], 1 - x * x + -x);
        Check.Holds([false, true], (x < 0) | (x.EqualTo(3) & !(x >= 9)));
        Check.Holds([(Half)1.5], cpu.Full((Half)3, 1) / (Half)2);
        Check.Holds([3.0], (cpu.Full(Complex.ImaginaryOne, 1) * new Complex(3, 4)).Imaginary());
    }

    public static void ResultsHaveTheTypeOfTheirAccumulator()
    {
        using var scope = new Scope();
        var cpu = Device.Open("cpu");
        Check.Equal(600L, cpu.Full((byte)200, 3).Sum());
        Check.Equal(2L, (cpu.Sequence<float>(4) > 1).Sum());
        Check.Equal(120_000f, cpu.Full((Half)60_000, 2).Sum());
        var halves = cpu.Full((Half)200, 1000);
        Check.Equal((4e7f, 4e7f, 2e5f),
            (halves.Dot(halves), halves.DotOnDevice(halves).Item(), halves.AsumOnDevice().Item()));
        Check.Throws<DTypeMismatchException>(() => cpu.Full(3e38f, 2).Sum(DType.Float64), "Single cannot hold");
        Check.Throws<DTypeMismatchException>(() => cpu.Full(int.MaxValue, 2).Sum(DType.Int64), "4294967294");
        Check.Holds([0.5, 2.5], cpu.Sequence<int>(4).Reshape(2, 2).Mean(axes: [1]));
        Check.Equal(0.5f, cpu.Sequence<float>(2).Mean(axes: null, dtype: DType.Float64).Item());
        Check.Equal(5f, cpu.Full(new Complex32(3, 4), 1).Nrm2OnDevice().Item());
        Check.Holds([2f], cpu.Full((Half)1, 1, 2).Gemm(cpu.Full((Half)1, 2, 1), cpu.Allocate<float>(1, 1)));
        Check.Equal(6f, cpu.Sequence<float>(4).Sum(axes: []).Sum());

        static T MeanOf<T>(DeviceArray<T> x) where T : unmanaged => x.Mean();
        Check.Throws<DTypeMismatchException>(() => MeanOf(cpu.Sequence<int>(2)), "Int32");
    }

    public static void MistakesAreTypedExceptions(Device device)
    {
        using var scope = new Scope();
        var a = device.Allocate<float>(400, 20);
        Check.Throws<ShapeMismatchException>(() => a - a[..3], "400");
        Check.Throws<ShapeMismatchException>(() => device.Upload<float>([1, 2, 3], 2, 2), "3 values");
        Check.Throws<OutOfRangeException>(() => a.View([1], [1], long.MaxValue));
        Check.Throws<OverlapException>(() => a[..1].BroadcastTo(2, 20).Fill(0));
        Check.Throws<InvalidExpressionException>(() => a.Map("x => z"), "'z'");
        Check.Throws<InvalidArgumentException>(() => a.Map("x => x\0 + 1"), "zero character");
        Check.Throws<InvalidArgumentException>(() => a.Gemm(a, opA: (Op)9));
        Check.Throws<OutOfDeviceMemoryException>(() => device.Allocate<byte>(1L << 50));
        Check.Throws<ArgumentNullException>(() => a.Gemm(null!), "'b'");
        Check.Throws<BallastException>(() => a.CopyTo(new float[3]));
    }

    public static void StridesAreSixtyFourBits()
    {
        const long Stride = (1L << 31) + 8;
        using var scope = new Scope();
        var cpu = Device.Open("cpu");
        // Only two pages of the 4 GiB are touched.
        var c = cpu.Allocate<Half>(Stride + 1).View([2, 1, 1], [Stride, 1, 1]);
        var a = cpu.Upload<Half>([(Half)2, (Half)3], 2, 1, 1);
        Check.Holds([(Half)4, (Half)9], Blas.Gemm(a, a, c));
    }

    public static void ASmallProductAllocatesNothing()
    {
        using var scope = new Scope();
        var cpu = Device.Open("cpu");
        DeviceArray<float> a = cpu.Full(1f, 8, 8), c = Blas.Gemm(a, a, cpu.Allocate<float>(8, 8));
        long before = GC.GetAllocatedBytesForCurrentThread();
        for (int i = 0; i < 1000; i++)
        {
            Blas.Gemm(a, a, c, alpha: 2, beta: 1);
        }
        Check.Equal(0, GC.GetAllocatedBytesForCurrentThread() - before);
        Check.Equal(16_008, c[7, 7]);
    }
}
