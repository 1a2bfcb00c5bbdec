namespace Ballast;

/// <summary>A strided view of a device's memory. Each is a <see cref="DeviceArray{T}"/> of its element type.</summary>
public abstract class DeviceArray : Resource
{
    private protected DeviceArray(ulong id, MemoryCharge? charge) : base(id, Native.ballast_array_release, charge)
    {
    }

    /// <summary>The type of the elements.</summary>
    public DType DType => (DType)Info.DType;

    /// <summary>The number of axes.</summary>
    public int Rank => (int)Info.Rank;

    /// <summary>The number of elements.</summary>
    public long Length => Info.Size;

    /// <summary>The length of each axis.</summary>
    public long[] Shape => Leading(Info.Shape);

    /// <summary>The step along each axis, in elements.</summary>
    public long[] Strides => Leading(Info.Strides);

    /// <summary>The first element's distance from the start of <see cref="NativeMemory"/>, in elements.</summary>
    public long Offset => Info.Offset;

    /// <summary>Whether it is row-major with no gaps.</summary>
    public bool IsContiguous => Info.Contiguous != 0;

    /// <summary>Whether writing to it is refused.</summary>
    public bool IsReadOnly => Info.ReadOnly != 0;

    /// <summary>A handle to its device. Disposing it affects no other handle.</summary>
    public Device Device => new(Native.ArrayDevice(this));

    /// <summary>Its storage's host pointer, <c>CUdeviceptr</c> or <c>cl_mem</c>, valid while a view lives.</summary>
    /// <seealso cref="HandOver"/>
    public nint NativeMemory => (nint)Info.Memory;

    private ArrayInfo Info => Native.ArrayDescribe(this);

    /// <summary>
    /// Makes a stream wait for all work on its storage, and later work wait for that stream. Call it before and after
    /// foreign code uses <see cref="NativeMemory"/> on that stream.
    /// </summary>
    public void HandOver(DeviceStream? stream = null) => Native.ArrayHandOver(stream, this);

    /// <summary>Waits for all work on its storage.</summary>
    public void Synchronize() => Native.ArraySynchronize(this);

    /// <summary>A new row-major array of the same values, converted as a cast would.</summary>
    public DeviceArray<TResult> ConvertTo<TResult>(DeviceStream? stream = null) where TResult : unmanaged =>
        Adopt<TResult>(Native.ArrayCopy(stream, this, ElementTypes.DTypeOf(typeof(TResult))), stream);

    /// <summary>Its values, with the middle of long axes left out. Waits for them.</summary>
    public override string ToString() => IsDisposed ? "disposed array" : Native.ArrayFormat(this);

    /// <summary>Takes over the handle of a newly allocated array.</summary>
    internal static unsafe DeviceArray Adopt(ulong id)
    {
        ArrayInfo info;
        Native.Check(Native.ballast_array_describe(id, &info));
        MemoryCharge.CollectIfDue();
        return ElementTypes.Wrap((DType)info.DType, id, new MemoryCharge(info.MemoryBytes));
    }

    /// <summary>The same, rounding a result that was accumulated in another float type.</summary>
    internal static DeviceArray<T> Adopt<T>(ulong id, DeviceStream? stream) where T : unmanaged
    {
        DeviceArray made = Adopt(id);
        if (made is DeviceArray<T> typed)
        {
            return typed;
        }
        using (made)
        {
            DType wanted = ElementTypes.DTypeOf(typeof(T));
            bool isReal = !ElementTypes.IsComplex(made.DType);
            return ElementTypes.IsComplex(wanted) || (ElementTypes.IsReal(wanted) && isReal)
                ? made.ConvertTo<T>(stream)
                : throw new DTypeMismatchException(
                    $"the result is {made.DType}, and not {wanted}: pass an array of that type to receive it");
        }
    }

    internal DeviceArray<T> ViewOf<T>(ulong id) where T : unmanaged => new(id, Charge);

    private long[] Leading(ArrayInfo.Dimensions dimensions) => ((ReadOnlySpan<long>)dimensions)[..Rank].ToArray();
}
