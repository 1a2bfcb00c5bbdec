using System.Numerics;

namespace Ballast;

/// <summary>A complex number of two 32-bit floats, the element of a <see cref="DType.Complex64"/> array.</summary>
/// <param name="real">The real part.</param>
/// <param name="imaginary">The imaginary part.</param>
public readonly struct Complex32(float real, float imaginary) : IEquatable<Complex32>
{
    /// <summary>The real part.</summary>
    public float Real { get; } = real;

    /// <summary>The imaginary part.</summary>
    public float Imaginary { get; } = imaginary;

    /// <summary>The distance from zero.</summary>
    public float Magnitude => float.Hypot(Real, Imaginary);

    /// <summary>A real number.</summary>
    public static implicit operator Complex32(float value) => new(value, 0);

    /// <summary>The same value, exactly.</summary>
    public static implicit operator Complex(Complex32 value) => new(value.Real, value.Imaginary);

    /// <summary>The nearest value.</summary>
    public static explicit operator Complex32(Complex value) => new((float)value.Real, (float)value.Imaginary);

    /// <summary>Whether both parts are equal, which NaN never is.</summary>
    public static bool operator ==(Complex32 x, Complex32 y) => x.Real == y.Real && x.Imaginary == y.Imaginary;

    /// <summary>Whether either part differs.</summary>
    public static bool operator !=(Complex32 x, Complex32 y) => !(x == y);

    /// <summary>The negative.</summary>
    public static Complex32 operator -(Complex32 value) => new(-value.Real, -value.Imaginary);

    /// <summary>The sum.</summary>
    public static Complex32 operator +(Complex32 x, Complex32 y) => new(x.Real + y.Real, x.Imaginary + y.Imaginary);

    /// <summary>The difference.</summary>
    public static Complex32 operator -(Complex32 x, Complex32 y) => new(x.Real - y.Real, x.Imaginary - y.Imaginary);

    /// <summary>The product.</summary>
    public static Complex32 operator *(Complex32 x, Complex32 y) =>
        new(x.Real * y.Real - x.Imaginary * y.Imaginary, x.Real * y.Imaginary + x.Imaginary * y.Real);

    /// <summary>The quotient.</summary>
    public static Complex32 operator /(Complex32 x, Complex32 y) => (Complex32)((Complex)x / (Complex)y);

    /// <summary>The complex conjugate.</summary>
    public static Complex32 Conjugate(Complex32 value) => new(value.Real, -value.Imaginary);

    /// <inheritdoc/>
    public bool Equals(Complex32 other) => Real.Equals(other.Real) && Imaginary.Equals(other.Imaginary);

    /// <inheritdoc/>
    public override bool Equals(object? obj) => obj is Complex32 other && Equals(other);

    /// <inheritdoc/>
    public override int GetHashCode() => HashCode.Combine(Real, Imaginary);

    /// <summary>Both parts, as <see cref="Complex"/> prints them.</summary>
    public override string ToString() => $"<{Real}; {Imaginary}>";
}
