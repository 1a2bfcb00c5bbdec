namespace Ballast.Tests;

public static class DeviceTests
{
    public static void ADeviceDescribesItself(Device device)
    {
        using var scope = new Scope();
        Check.That(Device.Names().Contains(device.Name) && Device.Count(device.Backend) > device.Ordinal);
        Check.That(device.Model != "" && device.MemoryBytes >= device.MaxAllocationBytes);
        Check.Equal(device, device.Allocate<float>(1000).Device);
        Check.That(device.Statistics.BytesInUse >= 4000);
        Check.Equal(Library.Version.ToString(3), typeof(Device).Assembly.GetName().Version!.ToString(3));
    }

    public static void TheSelfTestPasses()
    {
        using var cpu = Device.Open("cpu");
        Check.That(cpu.SelfTest().Contains("gemm"));
    }

    public static async Task StreamsAreAwaitedAndOrderedByEvents(Device device)
    {
        using var scope = new Scope();
        DeviceStream first = device.CreateStream(), second = device.CreateStream();
        var ones = device.Allocate<float>(16, 1024).Fill(1, first);
        var filled = first.Record();
        second.Wait(filled);
        var product = Blas.Gemm(ones, ones, opB: Op.Transpose, stream: second);
        var multiplied = second.Record();
        await second;
        Check.That(filled.IsReached && multiplied.IsReached);
        await multiplied;
        Check.That(product.ToArray(second).All(v => v == 1024));
    }

    public static void SquareOnAStreamOfItsOwn(Device device)
    {
        using var scope = new Scope();
        var stream = device.CreateStream();
        var ones = device.Allocate<float>(8, 8).Fill(1, stream);
        Check.That(Blas.Gemm(ones, ones, stream: stream).ToArray(stream).All(v => v == 8));
    }
}
