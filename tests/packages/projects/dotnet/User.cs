using System;
using Ballast;

internal static class User
{
    private static void Main(string[] args)
    {
        Ballast.Examples.FiveJobs.Main(args);
        using var cpu = Device.Open("cpu");
        using var a = cpu.Full(1f, 300, 300);
        using var product = a.Matmul(a);
        if (product.ToArray()[7] != 300) throw new InvalidOperationException("a large product is wrong");
    }
}
