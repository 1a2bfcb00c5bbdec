using System.Numerics;

namespace Ballast;

/// <summary>Views of the parts of complex arrays.</summary>
public static class ComplexParts
{
    /// <summary>A view of the real parts.</summary>
    public static DeviceArray<float> Real(this DeviceArray<Complex32> z) => Part<float>(z, 0);

    /// <summary>A view of the real parts.</summary>
    public static DeviceArray<double> Real(this DeviceArray<Complex> z) => Part<double>(z, 0);

    /// <summary>A view of the imaginary parts.</summary>
    public static DeviceArray<float> Imaginary(this DeviceArray<Complex32> z) => Part<float>(z, 1);

    /// <summary>A view of the imaginary parts.</summary>
    public static DeviceArray<double> Imaginary(this DeviceArray<Complex> z) => Part<double>(z, 1);

    private static DeviceArray<T> Part<T>(DeviceArray z, long part) where T : unmanaged =>
        z.ViewOf<T>(Native.ArrayComplexPart(z, part));
}
