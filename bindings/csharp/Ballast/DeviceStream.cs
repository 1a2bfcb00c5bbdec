using System.Diagnostics.CodeAnalysis;
using System.Runtime.CompilerServices;

namespace Ballast;

/// <summary>A queue whose work runs in order. <c>await stream</c> waits for its work so far.</summary>
[SuppressMessage("Naming", "CA1711", Justification = "Stream is the word that GPU programmers use.")]
public sealed class DeviceStream : Resource
{
    internal DeviceStream(ulong id) : base(id, Native.ballast_stream_release)
    {
    }

    /// <summary>A handle to its device. Disposing it affects no other handle.</summary>
    public Device Device => new(Native.StreamDevice(this));

    /// <summary>Its <c>CUstream</c> or <c>cl_command_queue</c>, which lives as long as the stream.</summary>
    public nint NativeQueue => Native.StreamNative(this);

    /// <summary>Waits for its work, and throws for any failure in it.</summary>
    public void Synchronize() => Native.StreamSynchronize(this);

    /// <summary>A task that ends with its work so far. Cancelling ends the wait, and not the work.</summary>
    public Task SynchronizeAsync(CancellationToken cancellationToken = default)
    {
        // The wait owns its event, which therefore joins no scope.
        var reached = new DeviceEvent(Native.StreamRecord(this), scoped: false);
        return reached.WhenReached(thenDispose: true).WaitAsync(cancellationToken);
    }

    /// <summary>Lets <c>await</c> wait for its work so far.</summary>
    public TaskAwaiter GetAwaiter() => SynchronizeAsync().GetAwaiter();

    /// <summary>An event that is reached when its work so far is complete.</summary>
    public DeviceEvent Record() => new(Native.StreamRecord(this), scoped: true);

    /// <summary>Makes its later work wait for an event. The host waits only for one of another device.</summary>
    public void Wait(DeviceEvent marker) => Native.StreamWait(this, marker);
}
