using System.Runtime.InteropServices;

namespace Ballast;

/// <summary>A strided view of a device's memory. Views alias, and keep their storage alive.</summary>
/// <typeparam name="T">
/// <see cref="Half"/>, <see cref="BFloat16"/>, float, double, <see cref="Complex32"/>,
/// <see cref="System.Numerics.Complex"/>, int, long, uint, ulong, byte or bool.
/// </typeparam>
public sealed partial class DeviceArray<T> : DeviceArray where T : unmanaged
{
    internal DeviceArray(ulong id, MemoryCharge? charge) : base(id, charge)
    {
    }

    /// <summary>The value of an array of one element, waiting for the work that writes it.</summary>
    public T Item(DeviceStream? stream = null) => Native.ArrayItem(stream, this).To<T>();

    /// <summary>Its elements in row-major order, waiting for the work that writes them.</summary>
    public T[] ToArray(DeviceStream? stream = null)
    {
        long length = Length;
        if (length > Array.MaxLength)
        {
            throw new UnsupportedException($"ToArray: {length} elements exceed a .NET array: read it in slices");
        }
        T[] values = GC.AllocateUninitializedArray<T>((int)length);
        CopyTo(values, stream);
        return values;
    }

    /// <summary>The elements of a matrix, waiting for the work that writes them.</summary>
    public unsafe T[,] ToArray2D(DeviceStream? stream = null)
    {
        T[,] values = Shape is [long rows, long columns]
            ? new T[rows, columns]
            : throw new ShapeMismatchException($"ToArray2D: the array has rank {Rank}, but must have rank 2");
        fixed (T* start = values)
        {
            Native.ArrayRead(stream, this, new(start, values.LongLength * sizeof(T)));
        }
        return values;
    }

    /// <summary>Copies its elements, in row-major order, to the start of a span, and waits for them.</summary>
    public unsafe void CopyTo(Span<T> target, DeviceStream? stream = null)
    {
        fixed (T* start = target)
        {
            Native.ArrayRead(stream, this, new(start, (long)target.Length * sizeof(T)));
        }
    }

    /// <summary>Sets its elements, in row-major order, from a span of the same length, free again at once.</summary>
    public void CopyFrom(ReadOnlySpan<T> source, DeviceStream? stream = null) =>
        Write(ref MemoryMarshal.GetReference(source), source.Length, stream);

    /// <summary>Sets its elements from another array, which is broadcast.</summary>
    public void CopyFrom(DeviceArray<T> source, DeviceStream? stream = null) =>
        Native.ArrayAssign(stream, this, source);

    /// <summary>Sets every element, and returns this array.</summary>
    public DeviceArray<T> Fill(T value, DeviceStream? stream = null)
    {
        Native.ArrayAssign(stream, this, Operand.Of(value));
        return this;
    }

    /// <summary>A new row-major array of the same values.</summary>
    public DeviceArray<T> Copy(DeviceStream? stream = null) => ConvertTo<T>(stream);

    /// <summary>A new row-major array of the same values on any device, by way of the host.</summary>
    public DeviceArray<T> To(Device device, DeviceStream? stream = null) =>
        Adopt<T>(Native.ArrayToDevice(stream, this, device), null);

    internal unsafe void Write(ref T first, long length, DeviceStream? stream)
    {
        fixed (T* start = &first)
        {
            Native.ArrayWrite(stream, this, new(start, length * sizeof(T)));
        }
    }
}
