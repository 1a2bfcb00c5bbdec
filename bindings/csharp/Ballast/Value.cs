using System.Globalization;
using System.Numerics;

namespace Ballast;

/// <summary>The C ABI's <c>ballast_value</c>.</summary>
internal readonly struct Value(ValueKind kind, long integer, double real = 0, double imaginary = 0)
{
    private readonly long _kind = (long)kind;
    private readonly long _integer = integer;
    private readonly double _real = real;
    private readonly double _imaginary = imaginary;

    private ValueKind Kind => (ValueKind)_kind;

    private Int128 Whole => Kind == ValueKind.Unsigned ? (Int128)(ulong)_integer : (Int128)_integer;

    private double Real => Kind >= ValueKind.Real ? _real : (double)Whole;

    private bool IsFinite => double.IsFinite(Real) && double.IsFinite(_imaginary);

    internal static Value Of<T>(T number) => number switch
    {
        float x => new(ValueKind.Real, 0, x),
        double x => new(ValueKind.Real, 0, x),
        Half x => new(ValueKind.Real, 0, (double)x),
        BFloat16 x => new(ValueKind.Real, 0, (float)x),
        int x => new(ValueKind.Signed, x),
        long x => new(ValueKind.Signed, x),
        uint x => new(ValueKind.Unsigned, x),
        ulong x => new(ValueKind.Unsigned, (long)x),
        byte x => new(ValueKind.Unsigned, x),
        bool x => new(ValueKind.Bool, x ? 1 : 0),
        Complex x => new(ValueKind.Complex, 0, x.Real, x.Imaginary),
        Complex32 x => new(ValueKind.Complex, 0, x.Real, x.Imaginary),
        _ => throw new DTypeMismatchException($"{number?.GetType().Name ?? "null"} is no element type"),
    };

    internal T To<T>() => (T)To(typeof(T));

    /// <summary>The number as an element type. It may be rounded, but keeps its fraction, sign and size.</summary>
    internal object To(Type type)
    {
        object number = Converted(type);
        Value held = Of(number);
        bool fits = held.Kind < ValueKind.Real ? held.Whole == Whole : held.IsFinite == IsFinite;
        return fits ? number : throw new DTypeMismatchException(string.Create(
            CultureInfo.InvariantCulture,
            $"the result is {Real}, which {type.Name} cannot hold: pass an array of a wider type to receive it"));
    }

    private object Converted(Type type) => (ElementTypes.DTypeOf(type), Kind) switch
    {
        (DType.Complex128, _) => (object)new Complex(Real, _imaginary),
        (DType.Complex64, _) => new Complex32((float)Real, (float)_imaginary),
        (DType.Float64, <= ValueKind.Real) => Real,
        (DType.Float32, <= ValueKind.Real) => (float)Real,
        (DType.Float16, <= ValueKind.Real) => (Half)Real,
        (DType.BFloat16, <= ValueKind.Real) => (BFloat16)(float)Real,
        (DType.Int32, < ValueKind.Real) => unchecked((int)Whole),
        (DType.Int64, < ValueKind.Real) => unchecked((long)Whole),
        (DType.UInt32, < ValueKind.Real) => unchecked((uint)Whole),
        (DType.UInt64, < ValueKind.Real) => unchecked((ulong)Whole),
        (DType.UInt8, < ValueKind.Real) => unchecked((byte)Whole),
        (DType.Bool, ValueKind.Bool) => _integer != 0,
        _ => throw new DTypeMismatchException($"the result is a {Kind} number, which {type.Name} cannot hold"),
    };
}
