using System.Diagnostics;
using System.Globalization;
using System.IO.MemoryMappedFiles;

namespace Ballast.Bench;

/// <summary>Times calls from C#. managed.py describes the requests.</summary>
internal sealed class Runner(DeviceArray<byte> arena)
{
    private readonly Dictionary<string, string> _arguments = [];

    private static void Main(string[] paths)
    {
        using var stream = new FileStream(paths[0], FileMode.Open, FileAccess.ReadWrite, FileShare.ReadWrite);
        using var file = MemoryMappedFile.CreateFromFile(
            stream, null, 0, MemoryMappedFileAccess.ReadWrite, HandleInheritability.None, leaveOpen: true);
        using var memory = file.CreateViewAccessor();
        new Runner(Device.Open("cpu").Borrow<byte>(memory.SafeMemoryMappedViewHandle.DangerousGetHandle(), stream.Length))
            .Serve();
    }

    private void Serve()
    {
        Action? call = null;
        while (Console.ReadLine()?.Split(' ') is { } words)
        {
            if (words[0] == "run")
            {
                Time(call!, Parse(words[1]));
                continue;
            }
            for (int i = 1; i < words.Length; i += 2)
            {
                _arguments[words[i]] = words[i + 1];
            }
            call = words[2].StartsWith("complex64", StringComparison.Ordinal)
                ? Routines.Prepare<Complex32>(words[0], this)
                : Routines.Prepare<float>(words[0], this);
        }
    }

    private static void Time(Action call, long count)
    {
        long bytes = GC.GetAllocatedBytesForCurrentThread(), start = Stopwatch.GetTimestamp();
        for (long i = 0; i < count; i++)
        {
            call();
        }
        double nanoseconds = (Stopwatch.GetTimestamp() - start) * 1e9 / Stopwatch.Frequency;
        bytes = GC.GetAllocatedBytesForCurrentThread() - bytes;
        Console.WriteLine($"{nanoseconds:F0} {bytes}");
    }

    internal DeviceArray<T> Array<T>(string name) where T : unmanaged
    {
        string[] parts = _arguments[name].Split(':');
        return arena.ViewAs<T>(List(parts[2]), List(parts[3]), Parse(parts[1]));
    }

    internal T Flag<T>(string name) where T : struct, Enum => Enum.Parse<T>(_arguments[name].Replace("_", ""), true);

    internal double Real(string name) => double.Parse(_arguments[name], CultureInfo.InvariantCulture);

    internal long Integer(string name) => Parse(_arguments[name]);

    internal bool Truth(string name) => bool.Parse(_arguments[name]);

    internal long[] Axes(string name) => [Integer(name)];

    private static long Parse(string text) => long.Parse(text, CultureInfo.InvariantCulture);

    private static long[] List(string text) => [.. text.Split(',', StringSplitOptions.RemoveEmptyEntries).Select(Parse)];
}
