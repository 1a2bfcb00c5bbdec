using System.Diagnostics;
using System.Runtime.CompilerServices;

namespace Ballast.Tests;

public static class ProcessTests
{
    public static void HardwareFaultsStillBecomeExceptions(Device device)
    {
        using var x = device.Full(1f, 4);
        x.Synchronize();
        Check.OnThreads(2, _ =>
        {
            for (int i = 0; i < 200; i++)
            {
                Check.Throws<NullReferenceException>(() => LengthOf(null!));
                Check.Throws<DivideByZeroException>(() => Divide(7, 0));
            }
        });
    }

    public static Task ExitWithWorkQueuedIsSilent(Device device) => RunSilently(ExitWithWorkQueued, device.Name);

    /// <summary>Runs a static method in a new process, which must end with code 0 and print nothing.</summary>
    internal static async Task RunSilently(Action<string> method, string argument)
    {
        (string owner, string name) = (method.Method.DeclaringType!.FullName!, method.Method.Name);
        string[] arguments = [typeof(Runner).Assembly.Location, "--child", owner, name, argument];
        using var child = Process.Start(new ProcessStartInfo(Environment.ProcessPath!, arguments)
        {
            RedirectStandardOutput = true,
            RedirectStandardError = true,
        })!;
        string[] printed =
            await Task.WhenAll(child.StandardOutput.ReadToEndAsync(), child.StandardError.ReadToEndAsync());
        await child.WaitForExitAsync();
        Check.Equal((0, ""), (child.ExitCode, string.Concat(printed)));
    }

    /// <summary>Also a cold start: the process's first calls come from eight threads at once.</summary>
    private static void ExitWithWorkQueued(string name)
    {
        Check.OnThreads(8, _ => DeviceTests.SquareOnAStreamOfItsOwn(Device.Open(name)));
        var x = Device.Open(name).Allocate<float>(1 << 22);
        for (int i = 0; i < 50; i++)
        {
            x.Fill(i);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int LengthOf(int[] values) => values.Length;

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static int Divide(int x, int y) => x / y;
}
