using System.Runtime.CompilerServices;

namespace Ballast.Tests;

internal static class Check
{
    internal static void That(bool condition, [CallerArgumentExpression(nameof(condition))] string message = "")
    {
        if (!condition)
        {
            throw new InvalidOperationException($"not true: {message}");
        }
    }

    internal static void Equal<T>(T expected, T found) =>
        That(EqualityComparer<T>.Default.Equals(expected, found), $"{found} equals {expected}");

    internal static void Same<T>(IEnumerable<T> expected, IEnumerable<T> found) =>
        That(expected.SequenceEqual(found), $"[{string.Join(", ", found)}] equals [{string.Join(", ", expected)}]");

    internal static void Holds<T>(T[] expected, DeviceArray<T> array) where T : unmanaged =>
        Same(expected, array.ToArray());

    internal static void Throws<TException>(Func<object?> call, string words = "") where TException : Exception =>
        Throws<TException>(() => { _ = call(); }, words);

    internal static void Throws<TException>(Action call, string words = "") where TException : Exception
    {
        try
        {
            call();
        }
        catch (TException thrown)
        {
            That(thrown.Message.Contains(words), $"\"{thrown.Message}\" has \"{words}\"");
            return;
        }
        That(false, $"it throws {typeof(TException).Name}");
    }

    internal static async Task Prints(string expected, Func<Task> program)
    {
        TextWriter console = Console.Out;
        using var printed = new StringWriter();
        Console.SetOut(printed);
        try
        {
            await program();
        }
        finally
        {
            Console.SetOut(console);
        }
        Equal(expected, printed.ToString());
    }

    internal static void Collect()
    {
        GC.Collect(GC.MaxGeneration, GCCollectionMode.Forced, blocking: true, compacting: true);
        GC.WaitForPendingFinalizers();
    }

    internal static void OnThreads(int count, Action<int> work) => Task.WaitAll(Enumerable.Range(0, count)
        .Select(i => Task.Factory.StartNew(() => work(i), TaskCreationOptions.LongRunning))
        .ToArray());
}
