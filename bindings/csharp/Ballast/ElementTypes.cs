using System.Numerics;

namespace Ballast;

/// <summary>The .NET type of each dtype.</summary>
internal static class ElementTypes
{
    private static readonly Row[] Rows =
    [
        Row.For<Half>(DType.Float16),
        Row.For<BFloat16>(DType.BFloat16),
        Row.For<float>(DType.Float32),
        Row.For<double>(DType.Float64),
        Row.For<Complex32>(DType.Complex64),
        Row.For<Complex>(DType.Complex128),
        Row.For<int>(DType.Int32),
        Row.For<long>(DType.Int64),
        Row.For<uint>(DType.UInt32),
        Row.For<ulong>(DType.UInt64),
        Row.For<byte>(DType.UInt8),
        Row.For<bool>(DType.Bool),
    ];

    private static readonly Dictionary<Type, Row> ByType = Rows.ToDictionary(row => row.Type);
    private static readonly Dictionary<DType, Row> ByDType = Rows.ToDictionary(row => row.DType);

    internal static bool Has(Type type) => ByType.ContainsKey(type);

    internal static DType DTypeOf(Type type) => RowOf(type).DType;

    /// <summary>The dtype's name in expressions.</summary>
    internal static string NameOf(Type type) => RowOf(type).Name;

    internal static bool IsInteger(Type type) => DTypeOf(type) is >= DType.Int32 and <= DType.UInt8;

    internal static bool IsReal(DType dtype) => dtype <= DType.Float64;

    internal static bool IsComplex(DType dtype) => dtype is DType.Complex64 or DType.Complex128;

    internal static DeviceArray Wrap(DType dtype, ulong id, MemoryCharge charge) => ByDType[dtype].Wrap(id, charge);

    private static Row RowOf(Type type) => ByType.GetValueOrDefault(type) ?? throw new DTypeMismatchException(
        $"{type.Name} is no element type. Those are {string.Join(", ", Rows.Select(row => row.Type.Name))}");

    private sealed record Row(Type Type, DType DType, string Name, Func<ulong, MemoryCharge, DeviceArray> Wrap)
    {
        internal static Row For<T>(DType dtype) where T : unmanaged =>
            new(typeof(T), dtype, dtype.ToString().ToLowerInvariant(), (id, charge) => new DeviceArray<T>(id, charge));
    }
}
