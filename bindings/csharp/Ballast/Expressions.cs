using System.Numerics;

namespace Ballast;

/// <summary>A reduction or a scan, as text.</summary>
/// <param name="Combine">An associative lambda of two accumulators, commutative too for a reduction.</param>
public sealed record Fold(string Combine)
{
    /// <summary>A lambda of the inputs, or "" to take them as they are.</summary>
    public string Map { get; init; } = "";

    /// <summary>A lambda of the result, or "".</summary>
    public string Finish { get; init; } = "";

    /// <summary>A number for each component: the result for an empty input. It never pads.</summary>
    public Operand[] Identity { get; init; } = [];

    /// <summary>The values of $0, $1 and so on in all three lambdas.</summary>
    public Operand[] Captures { get; init; } = [];

    /// <summary>The accumulator's dtype. By default the map's, widened where that is narrower than 32 bits.</summary>
    public DType? DType { get; init; }
}

/// <summary>
/// Map, reduce and scan from lambdas as text. Inputs broadcast. Each component of a result goes to one of
/// <c>outputs</c>, or without those to a new array.
/// </summary>
public static class Expressions
{
    /// <summary>Applies a lambda, such as "x, y => $0 * x + y", to each element.</summary>
    public static DeviceArray[] Map(
        string lambda, Operand[] inputs, Operand[]? captures = null, DeviceArray[]? outputs = null,
        DeviceStream? stream = null)
    {
        if (outputs is null)
        {
            return Array.ConvertAll(Native.MapNew(stream, lambda, inputs, captures ?? []), DeviceArray.Adopt);
        }
        Native.Map(stream, lambda, inputs, captures ?? [], outputs);
        return outputs;
    }

    /// <summary>Applies a lambda to each element of x and any more inputs, for one result of x's type.</summary>
    public static DeviceArray<T> Map<T>(this DeviceArray<T> x, string lambda, params Operand[] more)
        where T : unmanaged
    {
        DeviceArray[] results = Map(lambda, [x, .. more]);
        if (results is [DeviceArray<T> result])
        {
            return result;
        }
        string found = string.Join(", ", results.Select(each => each.DType));
        Array.ForEach(results, each => each.Dispose());
        throw new DTypeMismatchException($"`{lambda}` gives {found}, and not {x.DType}: call Expressions.Map");
    }

    /// <summary>Maps and combines along some axes, or all, in one pass. The results stay on the device.</summary>
    public static DeviceArray[] Reduce(
        Fold fold, Operand[] inputs, long[]? axes = null, bool keepDims = false, DeviceArray[]? outputs = null,
        DeviceStream? stream = null)
    {
        if (outputs is null)
        {
            return Array.ConvertAll(Native.ReduceNew(stream, fold, inputs, axes, keepDims), DeviceArray.Adopt);
        }
        Native.Reduce(stream, fold, inputs, axes, keepDims, outputs);
        return outputs;
    }

    /// <summary>Maps and combines all elements, and waits for the result: a number, or a tuple of them.</summary>
    public static TResult Reduce<TResult>(Fold fold, Operand[] inputs, DeviceStream? stream = null)
        where TResult : struct
    {
        Value[] values = Native.ReduceHost(stream, fold, inputs);
        Type[] types = Tuples.Components(typeof(TResult));
        if (values.Length != types.Length)
        {
            throw new DTypeMismatchException($"the result has {values.Length} components, and not {types.Length}");
        }
        return Tuples.Is(typeof(TResult))
            ? (TResult)Activator.CreateInstance(typeof(TResult), values.Zip(types, (v, t) => v.To(t)).ToArray())!
            : values[0].To<TResult>();
    }

    /// <summary>Maps and combines all elements of x, and waits. A 64-bit identity makes the accumulator so.</summary>
    public static TResult Reduce<TResult>(
        this DeviceArray x, string map, string combine, TResult identity, DeviceStream? stream = null)
        where TResult : struct
    {
        ArgumentNullException.ThrowIfNull(x);
        bool widens = identity is double or Complex
            || (identity is long or ulong && x.DType is DType.Int32 or DType.UInt32);
        DType? accumulator = widens ? ElementTypes.DTypeOf(typeof(TResult)) : null;
        Fold fold = new(combine) { Map = map, Identity = Tuples.Operands(identity), DType = accumulator };
        return Reduce<TResult>(fold, [x], stream);
    }

    /// <summary>Maps and combines each prefix along an axis. An exclusive one leaves out its own element.</summary>
    public static DeviceArray[] Scan(
        Fold fold, Operand[] inputs, long axis = 0, bool exclusive = false, DeviceArray[]? outputs = null,
        DeviceStream? stream = null)
    {
        if (outputs is null)
        {
            return Array.ConvertAll(Native.ScanNew(stream, fold, inputs, axis, exclusive), DeviceArray.Adopt);
        }
        Native.Scan(stream, fold, inputs, axis, exclusive, outputs);
        return outputs;
    }
}
