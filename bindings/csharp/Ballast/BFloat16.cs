using System.Globalization;

namespace Ballast;

/// <summary>The upper half of a <see cref="float"/>. Arithmetic on it is that of <see cref="float"/>.</summary>
public readonly struct BFloat16 : IEquatable<BFloat16>
{
    private readonly ushort _bits;

    private BFloat16(uint bits) => _bits = (ushort)bits;

    /// <summary>The same value, exactly.</summary>
    public static implicit operator float(BFloat16 value) => BitConverter.UInt32BitsToSingle((uint)value._bits << 16);

    /// <summary>The nearest value, with ties to even.</summary>
    public static explicit operator BFloat16(float value)
    {
        uint bits = BitConverter.SingleToUInt32Bits(value), upper = bits >> 16;
        return new(float.IsNaN(value) ? upper | 0x40 : (bits + 0x7FFF + (upper & 1)) >> 16);
    }

    /// <summary>Compares as floats do, so NaN equals nothing.</summary>
    public static bool operator ==(BFloat16 left, BFloat16 right) => (float)left == (float)right;

    /// <summary>Compares as floats do, so NaN differs from everything.</summary>
    public static bool operator !=(BFloat16 left, BFloat16 right) => !(left == right);

    /// <summary>Whether the values are equal, or both NaN.</summary>
    public bool Equals(BFloat16 other) => ((float)this).Equals(other);

    /// <summary>Whether the values are equal, or both NaN.</summary>
    public override bool Equals(object? obj) => obj is BFloat16 other && Equals(other);

    /// <summary>The same for equal values.</summary>
    public override int GetHashCode() => ((float)this).GetHashCode();

    /// <summary>The value, as a float prints.</summary>
    public override string ToString() => ((float)this).ToString(CultureInfo.CurrentCulture);
}
