using System.Numerics;

namespace Ballast;

/// <summary>An array, or a host number that adopts the type of what it meets. Both convert to it implicitly.</summary>
public readonly struct Operand
{
    private readonly Value _number;

    private Operand(DeviceArray? array, Value number) => (Array, _number) = (array, number);

    internal DeviceArray? Array { get; }

    internal Value Value => Array is null ? _number : new(ValueKind.Array, (long)Array.HandleId);

    /// <summary>An array.</summary>
    public static implicit operator Operand(DeviceArray array) =>
        new(array ?? throw new ArgumentNullException(nameof(array)), default);

    /// <summary>A host number.</summary>
    public static implicit operator Operand(bool number) => Of(number);

    /// <summary>A host number.</summary>
    public static implicit operator Operand(byte number) => Of(number);

    /// <summary>A host number.</summary>
    public static implicit operator Operand(int number) => Of(number);

    /// <summary>A host number.</summary>
    public static implicit operator Operand(long number) => Of(number);

    /// <summary>A host number.</summary>
    public static implicit operator Operand(uint number) => Of(number);

    /// <summary>A host number.</summary>
    public static implicit operator Operand(ulong number) => Of(number);

    /// <summary>A host number.</summary>
    public static implicit operator Operand(double number) => Of(number);

    /// <summary>A host number.</summary>
    public static implicit operator Operand(Half number) => Of(number);

    /// <summary>A host number.</summary>
    public static implicit operator Operand(BFloat16 number) => Of(number);

    /// <summary>A host number.</summary>
    public static implicit operator Operand(Complex number) => Of(number);

    /// <summary>A host number.</summary>
    public static implicit operator Operand(Complex32 number) => Of(number);

    /// <summary>A host number of any element type, for generic code.</summary>
    public static Operand Of<T>(T number) => new(null, Value.Of(number));
}
