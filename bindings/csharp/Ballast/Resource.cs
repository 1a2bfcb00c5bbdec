using System.Runtime.InteropServices;

namespace Ballast;

/// <summary>A device, stream, event or array. Any thread may use it, and they may be disposed in any order.</summary>
public abstract class Resource : IDisposable
{
    private readonly Handle _handle;

    private protected Resource(ulong id, Func<ulong, Status> release, MemoryCharge? charge = null, bool scoped = true)
    {
        _handle = new Handle(id, release, charge);
        if (scoped)
        {
            Scope.Join(this);
        }
    }

    /// <summary>Whether it has been disposed, after which any use throws.</summary>
    public bool IsDisposed => _handle.IsClosed;

    /// <summary>The library checks ids, so a racing disposal is safe and a call needs no reference count.</summary>
    internal ulong HandleId
    {
        get
        {
            ObjectDisposedException.ThrowIf(_handle.IsClosed, this);
            return (ulong)_handle.DangerousGetHandle();
        }
    }

    private protected MemoryCharge? Charge => _handle.Charge;

    /// <summary>Releases it, neither waiting for queued work nor cancelling any. A second call does nothing.</summary>
    public void Dispose()
    {
        _handle.Dispose();
        GC.SuppressFinalize(this);
    }

    private sealed class Handle : SafeHandle
    {
        private readonly Func<ulong, Status> _release;

        internal Handle(ulong id, Func<ulong, Status> release, MemoryCharge? charge) : base(0, ownsHandle: true)
        {
            _release = release;
            Charge = charge;
            charge?.Retain();
            SetHandle((nint)id);
        }

        public override bool IsInvalid => handle == 0;

        internal MemoryCharge? Charge { get; }

        protected override bool ReleaseHandle()
        {
            Status status = _release((ulong)handle);
            Charge?.Release();
            return status == Status.Ok;
        }
    }
}
