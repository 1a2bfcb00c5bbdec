using System.Reflection;

namespace Ballast.Tests;

/// <summary>Marks a test that runs only with --long.</summary>
[AttributeUsage(AttributeTargets.Method)]
internal sealed class LongAttribute : Attribute;

/// <summary>Ends a test that cannot run on this machine.</summary>
internal sealed class SkipException : Exception;

/// <summary>
/// Runs each public method of each class named *Tests, once for each device if it takes one. Any other argument than
/// --long and --child picks tests by a part of their name.
/// </summary>
internal static class Runner
{
    private static readonly string[] Backends = ["cpu", "opencl", "cuda"];

    private static int s_passed, s_failed, s_skipped;

    private static async Task<int> Main(string[] args)
    {
        if (args is ["--child", string owner, string method, string argument])
        {
            Type.GetType(owner)!.GetMethod(method, BindingFlags.NonPublic | BindingFlags.Static)!
                .Invoke(null, [argument]);
            return 0;
        }
        IEnumerable<MethodInfo> tests = typeof(Runner).Assembly.GetExportedTypes()
            .Where(type => type.Name.EndsWith("Tests", StringComparison.Ordinal))
            .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static))
            .Where(test => test.IsDefined(typeof(LongAttribute)) == args.Contains("--long"))
            .Where(test => args.All(word => word == "--long" || NameOf(test).Contains(word)));
        foreach (MethodInfo test in tests)
        {
            foreach (string? backend in test.GetParameters() is [] ? new string?[1] : Backends)
            {
                await Run(test, backend);
            }
        }
        Console.WriteLine($"{s_passed} passed, {s_failed} failed, {s_skipped} skipped");
        return s_failed == 0 && s_passed > 0 ? 0 : 1;
    }

    /// <summary>Opens a back end's first device. Without one the test is skipped, unless it is required.</summary>
    internal static Device Open(string backend)
    {
        string[] required = (Environment.GetEnvironmentVariable("BALLAST_REQUIRE") ?? "").Split(',');
        try
        {
            return Device.Open(backend);
        }
        catch (UnavailableException) when (!required.Contains(backend))
        {
            throw new SkipException();
        }
    }

    private static string NameOf(MethodInfo test) => $"{test.DeclaringType!.Name}.{test.Name}";

    private static async Task Run(MethodInfo test, string? backend)
    {
        try
        {
            using Device? device = backend is null ? null : Open(backend);
            object?[] arguments = device is null ? [] : [device];
            if (test.Invoke(null, BindingFlags.DoNotWrapExceptions, null, arguments, null) is Task task)
            {
                await task;
            }
            s_passed++;
        }
        catch (SkipException)
        {
            s_skipped++;
        }
        catch (Exception failure)
        {
            s_failed++;
            Console.WriteLine($"FAILED {NameOf(test)} {backend}: {failure}");
        }
    }
}
