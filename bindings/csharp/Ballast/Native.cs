using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using System.Text;

namespace Ballast;

/// <summary>What the generated calls of the C ABI share.</summary>
internal static unsafe partial class Native
{
    internal const int MaxRank = 8;
    private const int MaxOutputs = 8;
    private const int AllAxes = -1;
    private const ulong DefaultStream = 1;
    private const DType AutoDType = 0;

    static Native() => Loader.Register();

    /// <summary>Writes as much of a text as fits, and returns its whole length.</summary>
    private delegate long TextSource(byte* buffer, long capacity);

    [LibraryImport(Loader.Name)]
    private static partial nint ballast_last_error();

    internal static void Check(Status status)
    {
        if (status != Status.Ok)
        {
            throw BallastException.For(status, Marshal.PtrToStringUTF8(ballast_last_error())!);
        }
    }

    /// <summary>Checks a call that makes arrays. Where memory ran out, dropped arrays may be holding it.</summary>
    private static bool NeedsRetry(Status status, int attempt)
    {
        if (status == Status.OutOfMemory && attempt == 0)
        {
            MemoryCharge.Collect();
            return true;
        }
        Check(status);
        return false;
    }

    private static ulong Id(Resource resource, [CallerArgumentExpression(nameof(resource))] string? name = null)
    {
        ArgumentNullException.ThrowIfNull(resource, name);
        return resource.HandleId;
    }

    private static ulong[] Ids(DeviceArray[] outputs) => Array.ConvertAll(outputs, output => Id(output));

    private static Value[] Values(Operand[] operands) => Array.ConvertAll(operands, operand => operand.Value);

    private static string Text(string text, [CallerArgumentExpression(nameof(text))] string? name = null)
    {
        ArgumentNullException.ThrowIfNull(text, name);
        return text.Contains('\0') ? throw new InvalidArgumentException($"{name} holds a zero character") : text;
    }

    private static string ReadText(TextSource source)
    {
        for (long capacity = 4096; ;)
        {
            fixed (byte* buffer = new byte[capacity])
            {
                long length = source(buffer, capacity);
                if (length < capacity)
                {
                    return Encoding.UTF8.GetString(buffer, (int)length);
                }
                capacity = length + 1;
            }
        }
    }
}

/// <summary>Pinned host memory.</summary>
internal readonly unsafe struct HostMemory(void* start, long bytes)
{
    internal readonly void* Start = start;
    internal readonly long Bytes = bytes;
}

/// <summary>The C ABI's <c>ballast_array_info</c>.</summary>
[StructLayout(LayoutKind.Sequential)]
internal struct ArrayInfo
{
    public long DType, Rank, Size, Contiguous, ReadOnly, DeviceId, Memory, MemoryBytes, Offset;
    public Dimensions Shape, Strides;

    [InlineArray(Native.MaxRank)]
    internal struct Dimensions
    {
        private long _first;
    }
}
