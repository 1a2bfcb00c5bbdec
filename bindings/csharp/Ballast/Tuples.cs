using System.Runtime.CompilerServices;

namespace Ballast;

/// <summary>Treats a number as a tuple of one.</summary>
internal static class Tuples
{
    internal static bool Is(Type type) => type.IsValueType && type.IsGenericType && type.IsAssignableTo(typeof(ITuple));

    internal static Type[] Components(Type type) => Is(type) ? type.GenericTypeArguments : [type];

    internal static Operand[] Operands(object value) => value is ITuple tuple
        ? Enumerable.Range(0, tuple.Length).Select(i => Operand.Of(tuple[i])).ToArray()
        : [Operand.Of(value)];
}
