using System.Runtime.InteropServices;

namespace Ballast;

/// <summary>Tells a lender when the library is done with borrowed memory.</summary>
internal static unsafe class Loan
{
    internal static ulong Begin(Device device, nint memory, long bytes, DType dtype, bool readOnly, Action? ended)
    {
        nint context = ended is null ? 0 : GCHandle.ToIntPtr(GCHandle.Alloc(ended));
        try
        {
            return Native.ArrayBorrow(device, memory, bytes, dtype, readOnly, context);
        }
        catch when (context != 0)
        {
            GCHandle.FromIntPtr(context).Free();
            throw;
        }
    }

    [UnmanagedCallersOnly]
    internal static void End(void* context)
    {
        var root = GCHandle.FromIntPtr((nint)context);
        // On the pool, so that no exception unwinds native frames and no lender's code holds up the finalizer.
        _ = Task.Run((Action)root.Target!);
        root.Free();
    }
}
