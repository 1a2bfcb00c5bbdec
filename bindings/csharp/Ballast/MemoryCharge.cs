namespace Ballast;

/// <summary>
/// One allocation, counted while any view of it is undisposed. The collector cannot see this memory, so it is run
/// whenever the total has doubled. GC.AddMemoryPressure gives no bound, and also slows programs that do dispose.
/// </summary>
internal sealed class MemoryCharge(long bytes)
{
    private const long Allowance = 256L << 20;

    private static long s_total;
    private static long s_lowestTotal;

    private int _views;

    internal static void CollectIfDue()
    {
        long lowest = Volatile.Read(ref s_lowestTotal);
        if (Volatile.Read(ref s_total) - lowest > Math.Max(Allowance, lowest))
        {
            Collect();
        }
    }

    internal static void Collect()
    {
        GC.Collect();
        GC.WaitForPendingFinalizers();
        Volatile.Write(ref s_lowestTotal, Volatile.Read(ref s_total));
    }

    internal void Retain()
    {
        if (Interlocked.Increment(ref _views) == 1)
        {
            Interlocked.Add(ref s_total, bytes);
        }
    }

    internal void Release()
    {
        if (Interlocked.Decrement(ref _views) == 0)
        {
            long total = Interlocked.Add(ref s_total, -bytes);
            // A lost race only moves the next collection a little.
            if (total < Volatile.Read(ref s_lowestTotal))
            {
                Volatile.Write(ref s_lowestTotal, total);
            }
        }
    }
}
