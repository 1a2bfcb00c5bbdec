namespace Ballast;

/// <summary>Facts about the native library.</summary>
public static class Library
{
    /// <summary>Its version.</summary>
    public static Version Version => Loader.Decode(Native.Version());

    /// <summary>How many devices, streams, events and arrays of this process are not yet released.</summary>
    public static long LiveHandles => Native.LiveHandles();
}
