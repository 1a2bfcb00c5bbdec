using System.Globalization;
using System.Linq.Expressions;
using System.Numerics;

namespace Ballast.Tests;

/// <summary>The oracle is the same expression tree, compiled by .NET.</summary>
public static class LambdaTests
{
    private static readonly int[] Integers = [int.MinValue, -70, -33, -7, -2, 2, 7, 32, 65, int.MaxValue];
    private static readonly float[] Floats = [-7.5f, -2.5f, -0.1f, 0.5f, 1, 3.25f, 1e9f];

    public static void IntegersKeepTheirMeaning(Device device) =>
        Agrees(device, Integers, (a, b) => a / b + 3 * (a % b) + (a << b) - (a >> b));

    public static void EachOperatorAndCastKeepsItsMeaning()
    {
        using var cpu = Device.Open("cpu");
        Agrees(cpu, Integers, (a, b) => a / b / (b / 2));
        Agrees(cpu, Integers, (a, b) => ((long)a << b) + ((uint)a >> b) + long.MinValue);
        Agrees(cpu, Integers, (a, b) => ((ulong)a >> b) / (uint)b + ulong.MaxValue);
        Agrees(cpu, Integers, (a, b) => (byte)a + (byte)b - (~a & b | a ^ -b) + int.MinValue);
        Agrees(cpu, Integers, (a, b) => a > b ^ a < 0 | !(b >= 2) & a != 7 && (a <= 32 || b == 2));
        Agrees(cpu, Integers, (a, b) => a / 2f + b * 0.1 + Math.Clamp(a, -3, 3));
        Agrees(cpu, Floats, (a, b) => a % b + 0.1f * a / 1e-20f + (int)a);
        Agrees(cpu, Floats, (a, b) => a < b ? MathF.Round(a) : Math.Sign(b) * MathF.Sqrt(Math.Abs(a)));
        Agrees(cpu, Floats, (a, b) => Math.Max(Math.Floor(a), MathF.CopySign(MathF.Ceiling(b), -0f)));
        Agrees(cpu, Floats, (a, b) => float.IsNaN(MathF.Log(a)) ? float.NaN : (float)(Half)b);
        Agrees(cpu, Floats, (a, b) => (Complex.Conjugate(new Complex(a, b)) * Complex.ImaginaryOne).Real);
        Agrees(cpu, Floats, (a, b) => new Complex32(a, b) * b - a);
    }

    public static void EdgesOfFunctionsAreThoseOfDotNet()
    {
        using var cpu = Device.Open("cpu");
        double[] edges = [0, 1, 4, double.PositiveInfinity, double.NaN];
        Agrees(cpu, edges, (a, b) => Math.Log(a, b));
        Agrees(cpu, edges, (a, b) => Math.Clamp(a, b > 4 ? 0 : b, 4));
        Agrees(cpu, edges, (a, b) => Complex.IsNaN(new Complex(a, b)));
        Agrees(cpu, edges, (a, b) => new Complex32((float)a, 0) == new Complex32((float)b, 0));
        Agrees(cpu, [0.0, 4], (a, b) => Complex.Sqrt(-(Complex)a) + Complex.Pow(0 * a, -b));
        Agrees(cpu, [1.0, 4], (a, b) => Complex.IsFinite(Complex.Log(a, -b)));
    }

    public static void ZerosOfEachSignAreTwoCaptures()
    {
        using var cpu = Device.Open("cpu");
        static Expression Captured(double k) => ((Expression<Func<double>>)(() => k)).Body;
        ParameterExpression a = Expression.Parameter(typeof(double));
        Expression sum = Expression.Add(Expression.Divide(a, Captured(0.0)), Expression.Divide(a, Captured(-0.0)));
        Agrees(cpu, [1.0], Expression.Lambda<Func<double, double, double>>(sum, a, Expression.Parameter(a.Type)));
    }

    public static void CapturesAreReadAtEachCallInAnyCulture()
    {
        using var cpu = Device.Open("cpu");
        CultureInfo.CurrentCulture =
            new("") { NumberFormat = { NumberDecimalSeparator = ",", NegativeSign = "\u2212" } };
        float[] weights = [0, 0];
        for (int round = 1; round < 4; round++)
        {
            weights[1] = round / 4f;
            Agrees(cpu, Floats, (a, b) => a * round + b * weights[1] * -1.5f + "abc".Length / round);
        }
    }

    public static void CapturesAreComputedOnlyWhereCSharpWould()
    {
        using var scope = new Scope();
        var cpu = Device.Open("cpu");
        int[]? limits = null;
        int[] weights = [1, 2];
        Agrees(cpu, Integers, (a, b) => limits != null && a > limits[0] ? a : weights.Sum(w => w * w));
        Agrees(cpu, Integers, (a, b) => limits == null ? a : limits[0]);

        // This is commutative only if both reads of the variable are one capture.
        int mask = 6;
        Check.Equal(6, cpu.Upload<int>([3, 5]).Reduce((a, b) => (a & mask) | (b & mask), 0));
    }

    public static void TuplesAccumulate(Device device)
    {
        using var scope = new Scope();
        var found = device.Upload<float>([1, 9, 3, 9]).Reduce(
            v => ValueTuple.Create(v, Element.Index),
            (a, b) => a.Item1 > b.Item1 || (a.Item1 == b.Item1 && a.Item2 < b.Item2) ? a : b,
            (float.NegativeInfinity, -1L));
        Check.Equal((9f, 1L), found);
    }

    public static void EveryFormOfMapReduceAndScan()
    {
        using var scope = new Scope();
        var x = Device.Open("cpu").Upload<int>([1, 2, 3, 4]);
        (var quotients, var odd) = x.MapToPair(v => new ValueTuple<int, bool>(v / 2, v % 2 == 1));
        Check.Holds([0, 1, 1, 2], quotients);
        Check.Holds([1, -1, 3, -2], odd.Map(x, quotients, (c, a, b) => c ? a : -b));
        Check.Equal(false, odd.Reduce((a, b) => a ^ b, false));
        Check.Equal(2, x.Reduce(quotients, (a, b) => a - b, (a, b) => Math.Max(a, b), 0));
        Check.Equal((byte)232, x.Reduce(v => (byte)(100 * v), (a, b) => (byte)(a + b), (byte)0));
        Check.Equal(5, x[..0].Reduce((a, b) => a + b, 5));
        Check.Equal((Half)4096, x.Device.Full((Half)1, 4096).Reduce((a, b) => a + b, Half.Zero));
        Check.Holds([10, 20], x.Reshape(2, 2).ReduceAlong([0], v => v * v, (a, b) => a + b, 0));
        Check.Holds(
            [1.5, 3.5], x.Reshape(2, 2).ReduceAlong([1], v => v, (a, b) => a + b, 0, s => (double)s / Element.Count));
        Check.Holds([1, 1, 2, 6], x.Scan((a, b) => a * b, 1, exclusive: true));
        Check.Holds([true, false, false, false], odd.Scan((a, b) => a && b, true));
        Check.Holds([1, 3, 6, 16], quotients.Scan(
            x,
            (a, b) => ValueTuple.Create(a, b),
            (f, g) => ValueTuple.Create(f.Item1 * g.Item1, f.Item2 * g.Item1 + g.Item2),
            (1, 0),
            f => f.Item2));
    }

    public static void TextIsAcceptedToo()
    {
        using var scope = new Scope();
        var x = Device.Open("cpu").Upload<float>([1, 2, 3]);
        Check.Holds([3f, 6, 9], x.Map("x, k, y => k*x + y", 2, x));
        Check.Equal(14f, x.Reduce("x => x*x", "a, b => a + b", 0f));
        Check.Equal(4294967294L, x.Device.Full(int.MaxValue, 2).Reduce("", "a, b => a + b", 0L));
        Check.Equal(16777217.0, x.Device.Upload<float>([16777216, 1]).Reduce("", "a, b => a + b", 0.0));
        var sums = new Fold("a, b => a + b") { Map = "x => $0 * x", Captures = [10] };
        Check.Holds([10f, 30, 60], (DeviceArray<float>)Expressions.Scan(sums, [x])[0]);
        Check.Throws<DTypeMismatchException>(() => x.Map("x => x > 0"), "Bool");
    }

    public static void WhatCannotBeTranslatedIsRefusedByName()
    {
        using var scope = new Scope();
        var x = Device.Open("cpu").Upload<int>([1]);
        int[] table = [1, 2];
        Check.Throws<InvalidExpressionException>(() => x.Map(v => Twice(v)), "LambdaTests.Twice");
        Check.Throws<InvalidExpressionException>(() => x.Map(v => checked(v + v)), "AddChecked");
        Check.Throws<InvalidExpressionException>(() => x.Map(v => table[v]), "ArrayIndex");
        Check.Throws<InvalidExpressionException>(() => x.Map(v => (short)v + 1), "Int16");
        Check.Throws<InvalidExpressionException>(() => x.Map(v => Math.Round(v / 3.0, 1)), "Math.Round");
        Check.Throws<InvalidExpressionException>(() => x.Map(v => int.Log2(v)), "Int32.Log2");
        Check.Throws<InvalidExpressionException>(() => x.Map(v => v.GetHashCode()), "GetHashCode");
        Check.Throws<InvalidExpressionException>(() => x.Reduce((a, b) => a - b, 0), "is not");

        ParameterExpression parameter = Expression.Parameter(typeof(int));
        Expression deep = Enumerable.Range(0, 100_000).Aggregate((Expression)parameter, (e, _) => Expression.Negate(e));
        Check.Throws<UnsupportedException>(() => x.Map(Expression.Lambda<Func<int, int>>(deep, parameter)), "256");
    }

    private static int Twice(int value) => 2 * value;

    private static void Agrees<T, TResult>(Device device, T[] values, Expression<Func<T, T, TResult>> lambda)
        where T : unmanaged where TResult : unmanaged
    {
        using var scope = new Scope();
        Func<T, T, TResult> compiled = lambda.Compile();
        var x = device.Upload(values);
        Check.Holds([.. values.SelectMany(a => values.Select(b => compiled(a, b)))], x.InsertAxis(1).Map(x, lambda));
    }
}
