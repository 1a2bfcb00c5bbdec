using System.Runtime.InteropServices;

namespace Ballast;

/// <summary>Finds the native library as .NET finds any, and refuses one that is older than this assembly.</summary>
internal static unsafe class Loader
{
    internal const string Name = "ballast";

    private static readonly Lazy<nint> Loaded = new(Load, LazyThreadSafetyMode.PublicationOnly);

    internal static void Register() =>
        NativeLibrary.SetDllImportResolver(typeof(Loader).Assembly, (name, _, _) => name == Name ? Loaded.Value : 0);

    internal static Version Decode(long version) =>
        new((int)(version / 1_000_000), (int)(version / 1000 % 1000), (int)(version % 1000));

    private static nint Load()
    {
        nint library = NativeLibrary.Load(Name, typeof(Loader).Assembly, null);
        long number = 0;
        ((delegate* unmanaged<long*, Status>)NativeLibrary.GetExport(library, "ballast_version"))(&number);
        Version own = typeof(Loader).Assembly.GetName().Version!;
        Version found = Decode(number), needed = new(own.Major, own.Minor, own.Build);
        // The ABI only grows, so any later library will do.
        return found >= needed
            ? library
            : throw new UnavailableException(
                $"libballast is version {found}, but Ballast.dll needs {needed} or later: use the one in its package");
    }
}
