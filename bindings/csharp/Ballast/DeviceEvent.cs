using System.Runtime.CompilerServices;

namespace Ballast;

/// <summary>A point in a stream's work, which streams, threads and <c>await</c> can wait for.</summary>
public sealed class DeviceEvent : Resource
{
    internal DeviceEvent(ulong id, bool scoped) : base(id, Native.ballast_event_release, scoped: scoped)
    {
    }

    /// <summary>Whether the work before it is complete. Never waits.</summary>
    public bool IsReached => Native.EventQuery(this) != 0;

    /// <summary>Waits for it, and throws for any failure before it.</summary>
    public void Synchronize() => Native.EventSynchronize(this);

    /// <summary>Lets <c>await</c> wait for it.</summary>
    public TaskAwaiter GetAwaiter() => WhenReached(thenDispose: false).GetAwaiter();

    internal async Task WhenReached(bool thenDispose)
    {
        using DeviceEvent? owned = thenDispose ? this : null;
        if (IsReached)
        {
            Synchronize();
            return;
        }
        // The wait blocks in the driver, so it gets a thread of its own and cannot starve the pool.
        await Task.Factory
            .StartNew(Synchronize, CancellationToken.None, TaskCreationOptions.LongRunning, TaskScheduler.Default)
            .ConfigureAwait(false);
    }
}
