namespace Ballast;

/// <summary>What a lambda can ask about the element at hand. It has no meaning outside an expression tree.</summary>
public static class Element
{
    /// <summary>Its row-major position: in a reduction among the reduced axes, in a scan along its axis.</summary>
    public static long Index => throw Outside();

    /// <summary>In a reduction's finish, how many elements were reduced.</summary>
    public static long Count => throw Outside();

    /// <summary>Its coordinate on an axis, which is counted from the end if negative.</summary>
    public static long Coordinate(int axis) => throw Outside();

    private static InvalidOperationException Outside() => new("Element is only for lambdas that run on a device");
}
