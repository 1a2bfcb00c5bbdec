// Five jobs that have gone wrong in other libraries, on the devices named as arguments, or else on all.
using System;
using System.Collections.Generic;
using System.Linq;
using System.Numerics;

namespace Ballast.Examples;

public static class FiveJobs
{
    public static void Main(string[] args)
    {
        foreach (string name in args.Length > 0 ? args : Device.Names())
        {
            using var device = Device.Open(name);
            Run(device);
            Console.WriteLine($"{device}: the five jobs are right");
        }
    }

    public static void Run(Device device)
    {
        using var scope = new Scope();
        IndexOfTheLargest(device);
        TriangularSolve(device);
        ShrinkThenAssign(device);
        SumOfSquares(device);
        BatchedProduct<float>(device);
        BatchedProduct<Half>(device);
        if (device.HasFloat64)
        {
            BatchedProduct<double>(device);
            BatchedProduct<Complex>(device);
        }
    }

    private static void IndexOfTheLargest(Device device)
    {
        var x = device.Upload<float>([1, -7, 3]);
        var index = x.Iamax(device.Allocate<long>());
        Expect("iamax, to the device and to the host", [1L, 1L], [index.Item(), x.Iamax()]);
    }

    private static void TriangularSolve(Device device)
    {
        var a = device.Upload(new float[,] { { 1, 0, 0 }, { 2, -1, 0 }, { 3, -2, 1 } });
        var b = device.Upload<float>([-1, -1, 0.5f], 3, 1);
        Expect("trsm", [-1, -1, 1.5f], Blas.Trsm(a, b, Uplo.Lower).ToArray());
    }

    private static void ShrinkThenAssign(Device device)
    {
        var parent = device.Sequence<float>(5).InsertAxis(1).BroadcastTo(5, 5).Copy();
        var a = parent[..4];
        parent.Dispose();
        a[0, 0] = 1234;
        Expect("assignment to a view", [1234f, 1, 2, 3], a[.., 0].ToArray());
    }

    private static void SumOfSquares(Device device)
    {
        var x = device.Upload<float>([0, 1, 2, 3]);
        Expect("sum of squares", [14f], [x.Reduce(v => v * v, (a, b) => a + b, 0f)]);
        Expect("its input", [0f, 1, 2, 3], x.ToArray());
        try
        {
            x.Reduce((a, b) => a + b * b, 0f);
        }
        catch (InvalidExpressionException)
        {
            return;
        }
        throw new InvalidOperationException("a + b * b was accepted as a combiner");
    }

    // One call serves every float type: a batch of transposed matrices, times one matrix that has no unit stride.
    private static void BatchedProduct<T>(Device device) where T : unmanaged, INumberBase<T>
    {
        static T[] Numbers(params int[] values) => Array.ConvertAll(values, T.CreateChecked);

        var a = device.Upload(Numbers(1, 3, 2, 4, 0, 1, 1, 0), 2, 2, 2).Transpose();
        var b = device.Upload(Numbers(5, 0, 6, 0, 7, 0, 8, 0), 2, 4)[.., Slice.Of(.., 2)];
        Expect($"gemm of {typeof(T).Name}", Numbers(19, 22, 43, 50, 7, 8, 5, 6), Blas.Gemm(a, b).ToArray());
    }

    private static void Expect<T>(string job, IEnumerable<T> expected, IEnumerable<T> found)
    {
        if (!expected.SequenceEqual(found))
        {
            throw new InvalidOperationException(
                $"{job} gave [{string.Join(", ", found)}], and not [{string.Join(", ", expected)}]");
        }
    }
}
