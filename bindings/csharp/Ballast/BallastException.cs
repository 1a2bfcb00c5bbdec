namespace Ballast;

/// <summary>A refused or failed call. Each <see cref="Ballast.Status"/> has its own subclass.</summary>
public partial class BallastException : Exception
{
    private protected BallastException(Status status, string message) : base(message) => Status = status;

    /// <summary>The kind of failure.</summary>
    public Status Status { get; }
}
