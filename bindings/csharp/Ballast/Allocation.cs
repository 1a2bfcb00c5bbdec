using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Ballast;

/// <summary>Makes arrays on a device. All are row-major.</summary>
public static class Allocation
{
    /// <summary>A new array, with its elements not set. With no lengths, it has rank 0 and one element.</summary>
    public static DeviceArray<T> Allocate<T>(this Device device, params long[] shape) where T : unmanaged =>
        DeviceArray.Adopt<T>(Native.ArrayCreate(device, ElementTypes.DTypeOf(typeof(T)), shape), null);

    /// <summary>A new array of zeros.</summary>
    public static DeviceArray<T> Zeros<T>(this Device device, params long[] shape) where T : unmanaged =>
        device.Full(default(T), shape);

    /// <summary>A new array of one value.</summary>
    public static DeviceArray<T> Full<T>(this Device device, T value, params long[] shape) where T : unmanaged =>
        device.Initialized<T>(shape, array => array.Fill(value));

    /// <summary>A new identity matrix.</summary>
    public static DeviceArray<T> Identity<T>(this Device device, long size) where T : unmanaged =>
        device.Initialized<T>([size, size], array => array.SetIdentity());

    /// <summary>A new vector of 0, 1, 2 and so on.</summary>
    public static DeviceArray<T> Sequence<T>(this Device device, long length) where T : unmanaged =>
        device.Initialized<T>([length], array => array.SetRange(0, 1));

    /// <summary>A copy of host values, as a vector or in the given shape.</summary>
    public static DeviceArray<T> Upload<T>(this Device device, ReadOnlySpan<T> values, params long[] shape)
        where T : unmanaged =>
        device.Upload(ref MemoryMarshal.GetReference(values), values.Length, shape is [] ? [values.Length] : shape);

    /// <summary>A copy of host values, as a vector or in the given shape.</summary>
    public static DeviceArray<T> Upload<T>(this Device device, Span<T> values, params long[] shape)
        where T : unmanaged => device.Upload((ReadOnlySpan<T>)values, shape);

    /// <summary>A copy of host values, as a vector or in the given shape.</summary>
    public static DeviceArray<T> Upload<T>(this Device device, T[] values, params long[] shape) where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(values);
        return device.Upload(new ReadOnlySpan<T>(values), shape);
    }

    /// <summary>A copy of a host matrix.</summary>
    public static DeviceArray<T> Upload<T>(this Device device, T[,] values) where T : unmanaged =>
        device.UploadRectangular<T>(values);

    /// <summary>A copy of a batch of host matrices.</summary>
    public static DeviceArray<T> Upload<T>(this Device device, T[,,] values) where T : unmanaged =>
        device.UploadRectangular<T>(values);

    /// <summary>A vector over the caller's memory, with no copy. Reshape and View give it any layout.</summary>
    /// <param name="device">The device whose context holds the memory.</param>
    /// <param name="memory">A <c>cl_mem</c>, a <c>CUdeviceptr</c>, or on the CPU a pointer that does not move.</param>
    /// <param name="length">The number of elements.</param>
    /// <param name="readOnly">Whether writing to it is refused.</param>
    /// <param name="released">
    /// Runs once, on the thread pool, when no view or queued work uses the memory. What it captures lives until then.
    /// </param>
    public static DeviceArray<T> Borrow<T>(
        this Device device, nint memory, long length, bool readOnly = false, Action? released = null)
        where T : unmanaged
    {
        if (length < 0 || length > long.MaxValue / Unsafe.SizeOf<T>())
        {
            throw new InvalidArgumentException($"Borrow: length is {length}, which no memory can have");
        }
        long bytes = length * Unsafe.SizeOf<T>();
        return new(Loan.Begin(device, memory, bytes, ElementTypes.DTypeOf(typeof(T)), readOnly, released), null);
    }

    private static DeviceArray<T> UploadRectangular<T>(this Device device, Array values) where T : unmanaged
    {
        ArgumentNullException.ThrowIfNull(values);
        long[] shape = [.. Enumerable.Range(0, values.Rank).Select(values.GetLongLength)];
        ref T first = ref Unsafe.As<byte, T>(ref MemoryMarshal.GetArrayDataReference(values));
        return device.Upload(ref first, values.LongLength, shape);
    }

    private static DeviceArray<T> Upload<T>(this Device device, ref T first, long length, long[] shape)
        where T : unmanaged
    {
        DeviceArray<T> array = device.Allocate<T>(shape);
        try
        {
            if (array.Length != length)
            {
                throw new ShapeMismatchException($"Upload: {length} values do not fill ({string.Join(", ", shape)})");
            }
            array.Write(ref first, length, null);
            return array;
        }
        catch
        {
            array.Dispose();
            throw;
        }
    }

    private static DeviceArray<T> Initialized<T>(this Device device, long[] shape, Action<DeviceArray<T>> initialize)
        where T : unmanaged
    {
        DeviceArray<T> array = device.Allocate<T>(shape);
        try
        {
            initialize(array);
            return array;
        }
        catch
        {
            array.Dispose();
            throw;
        }
    }
}
