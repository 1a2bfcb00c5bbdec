namespace Ballast;

/// <summary>The CPU, or a CUDA or OpenCL device. Its arrays and streams stay usable after it is disposed.</summary>
public sealed class Device : Resource
{
    private readonly long _identity;

    internal Device(ulong id) : base(id, Native.ballast_device_release) => _identity = Figure(DeviceFigure.Id);

    /// <summary>Such as "cpu", "cuda:0" or "opencl:0".</summary>
    public string Name => Native.DeviceGetLabel(this, DeviceLabel.Name);

    /// <summary>"cpu", "cuda" or "opencl".</summary>
    public string Backend => Native.DeviceGetLabel(this, DeviceLabel.Backend);

    /// <summary>The hardware's name.</summary>
    public string Model => Native.DeviceGetLabel(this, DeviceLabel.Model);

    /// <summary>The driver and its version.</summary>
    public string Software => Native.DeviceGetLabel(this, DeviceLabel.Software);

    /// <summary>Its position among its back end's devices.</summary>
    public int Ordinal => (int)Figure(DeviceFigure.Ordinal);

    /// <summary>All of its memory.</summary>
    public long MemoryBytes => Figure(DeviceFigure.MemoryBytes);

    /// <summary>The largest array that it can hold.</summary>
    public long MaxAllocationBytes => Figure(DeviceFigure.MaxAllocationBytes);

    /// <summary>Whether it is a GPU.</summary>
    public bool IsGpu => Figure(DeviceFigure.IsGpu) != 0;

    /// <summary>Whether it computes with <see cref="double"/>.</summary>
    public bool HasFloat64 => Figure(DeviceFigure.HasFloat64) != 0;

    /// <summary>Whether its division and square root round correctly.</summary>
    public bool RoundsCorrectly => Figure(DeviceFigure.RoundsCorrectly) != 0;

    /// <summary>Whether it keeps subnormal numbers, and does not flush them to zero.</summary>
    public bool KeepsSubnormals => Figure(DeviceFigure.KeepsSubnormals) != 0;

    /// <summary>Its <c>CUcontext</c> or <c>cl_context</c>.</summary>
    public nint NativeContext => (nint)Figure(DeviceFigure.NativeContext);

    /// <summary>Its use of memory so far.</summary>
    public DeviceStatistics Statistics => new(
        Figure(DeviceFigure.BytesInUse),
        Figure(DeviceFigure.BytesCached),
        Figure(DeviceFigure.PeakBytesInUse),
        Figure(DeviceFigure.Allocations),
        Figure(DeviceFigure.StagingCopies));

    /// <summary>The most freed memory that the pool keeps for reuse.</summary>
    public long CacheLimitBytes
    {
        get => Figure(DeviceFigure.CacheLimitBytes);
        set => Native.DeviceSetCacheLimit(this, value);
    }

    /// <summary>A handle to the stream that all threads share. Disposing it affects no other handle.</summary>
    public DeviceStream DefaultStream => new(Native.DeviceDefaultStream(this));

    /// <summary>The device that <c>BALLAST_DEVICE</c> names, else CUDA, else an OpenCL GPU, else the CPU.</summary>
    public static Device Best() => Open("");

    /// <summary>Opens "cpu", "cuda:0" or "opencl:1", or the first device of a back end that is named alone.</summary>
    /// <exception cref="UnavailableException">It is missing. The message says what was tried.</exception>
    public static Device Open(string name) => new(Native.DeviceOpen(name));

    /// <summary>The name of every usable device. This opens every back end.</summary>
    public static string[] Names() => Native.DeviceNames().Split('\n', StringSplitOptions.RemoveEmptyEntries);

    /// <summary>How many devices the back end "cpu", "cuda" or "opencl" has.</summary>
    /// <exception cref="UnavailableException">It has none. The message gives the reason and the remedy.</exception>
    public static int Count(string backend) => (int)Native.DeviceCount(backend);

    /// <summary>A device in the context of the caller's in-order <c>cl_command_queue</c>, its default stream.</summary>
    public static Device BorrowOpenCL(nint queue) => new(Native.DeviceBorrow("opencl", 0, queue));

    /// <summary>A device in the caller's <c>CUcontext</c>, with a <c>CUstream</c> as its default stream.</summary>
    public static Device BorrowCuda(nint context, nint stream = 0) => new(Native.DeviceBorrow("cuda", context, stream));

    /// <summary>A new stream.</summary>
    public DeviceStream CreateStream() => new(Native.StreamCreate(this));

    /// <summary>A stream over the caller's <c>CUstream</c> or <c>cl_command_queue</c> in this context.</summary>
    public DeviceStream BorrowStream(nint queue) => new(Native.StreamBorrow(this, queue));

    /// <summary>Waits for the work of all of its streams.</summary>
    public void Synchronize() => Native.DeviceSynchronize(this);

    /// <summary>Gives the memory that the pool keeps back to the driver.</summary>
    public void Trim() => Native.DeviceTrim(this);

    /// <summary>Checks the main routines against exact results, and says what it checked. A wrong one throws.</summary>
    public string SelfTest() => Native.DeviceSelfTest(this);

    /// <summary>Whether both are handles of one device.</summary>
    public override bool Equals(object? obj) => obj is Device other && other._identity == _identity;

    /// <summary>The same for all handles of one device.</summary>
    public override int GetHashCode() => _identity.GetHashCode();

    /// <summary>Its name and model.</summary>
    public override string ToString() => IsDisposed ? "disposed device" : $"{Name} ({Model})";

    private long Figure(DeviceFigure figure) => Native.DeviceGetFigure(this, figure);
}

/// <summary>A device's use of memory.</summary>
/// <param name="BytesInUse">Memory under live arrays and running calls.</param>
/// <param name="BytesCached">Freed memory that the pool keeps for reuse.</param>
/// <param name="PeakBytesInUse">The most that was ever in use.</param>
/// <param name="Allocations">How often the pool has asked the driver for memory.</param>
/// <param name="StagingCopies">How often an operand was copied for its layout or an overlap.</param>
public readonly record struct DeviceStatistics(
    long BytesInUse, long BytesCached, long PeakBytesInUse, long Allocations, long StagingCopies);
